//! Similar documents by their stored embeddings.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use super::Hits;
use super::index::Index;
use crate::embedding::vector::from_bytes;
use crate::kernels::simd::dot;

/// The other documents, by the cosine of their embeddings with this one's. `None` if it has none in this run.
pub fn nearest(connection: &Connection, index: &Index, run: Option<i64>, doc: i64) -> Result<Option<Hits>> {
    let sql = "SELECT Embedder, Vector FROM ClusterRun JOIN docword_model USING (Model)
               JOIN docword_embedding USING (Embedder) WHERE Run = ?1 AND Doc = ?2";
    let own = connection.prepare_cached(sql)?.query_row((run, doc), |row| <(String, Vec<u8>)>::try_from(row));
    let Some((embedder, own)) = own.optional()? else { return Ok(None) };
    let (own, mut scores) = (from_bytes(&own)?, vec![0.0; index.len()]);

    let mut statement =
        connection.prepare("SELECT Doc, Vector FROM docword_embedding WHERE +Embedder = ?1 AND Doc <> ?2")?;
    let mut others = statement.query((embedder, doc))?;
    while let Some(other) = others.next()? {
        if let Some(row) = index.row_of(other.get(0)?) {
            scores[row] = dot(&own, &from_bytes(other.get_ref(1)?.as_blob()?)?).min(1.0);
        }
    }
    Ok(Some(Hits::from_scores(&scores)))
}
