//! `docword_predict(text [, run [, embedding]])`.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result};
use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension};

use super::embedding::given_embedding;
use crate::embedding::{self, Encoder, vector};
use crate::import::Source;
use crate::model::Model;
use crate::model::clusters::Numbering;
use crate::model::predictor::Predictor;
use crate::model::run::Run;
use crate::schema;
use crate::sqlite::{Registry, Rows, Value};
use crate::text::NonAnswers;

/// One query may compare a few runs, row by row.
const CACHED_RUNS: usize = 4;

/// The argument that names a run, and `docword_state`, which changes with any run.
#[derive(PartialEq)]
struct Key {
    wanted: Value,
    current: Option<i64>,
    stamp: Option<i64>,
}

struct LoadedRun {
    key: Key,
    checksum: i64,
    predictor: Arc<Predictor>,
    numbering: Numbering,
    names: HashMap<u32, Option<String>>,
    non_answers: NonAnswers,
    /// Opened by the first text that has no stored embedding.
    encoder: OnceLock<Encoder>,
}

/// The latest last.
#[derive(Default)]
struct Cache(Vec<Arc<LoadedRun>>);

pub fn register(registry: Registry<'_>) -> Result<()> {
    // A whole source as one table, so that `Predict` gives one result for a file.
    registry.rows("source_texts", "source", "Name, Text", |args| {
        let (source, mut rows) = (args.object::<Source>(0)?, Vec::new());
        while let Some(batch) = source.next_batch()? {
            rows.extend(
                batch.documents.iter().map(|document| [document.name.as_str().into(), document.text.as_deref().into()]),
            );
        }
        Ok(rows.into_iter().collect())
    })?;
    let cache = Mutex::new(Cache::default());
    registry.rows("docword_predict", "text, run, embedding", "Cluster, ClusterName, Score, Rank", move |args| {
        let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
        let run = args.with_connection(|connection| cache.find(connection, args.value(1)))?;
        let text = args.text(0).unwrap_or_default();
        if run.non_answers.contains(&text) {
            return Ok(Rows::default());
        }
        let embedding = match given_embedding(args, 2).context("cannot read the embedding")? {
            None => args.with_connection(|connection| run.embedding(connection, &text))?,
            given => given,
        };
        let ranked = run.predictor.predict(&text, embedding.as_deref(), &run.numbering)?;
        Ok(Rows::new(ranked.len(), move |row, column| match column {
            0 => ranked[row].cluster.into(),
            1 => run.names.get(&ranked[row].cluster).cloned().flatten().into(),
            2 => ranked[row].score.into(),
            _ => (row + 1).into(),
        }))
    })
}

impl LoadedRun {
    /// The one that is stored for this text, or else the model's. A new text has none from a column.
    fn embedding(&self, connection: &Connection, text: &str) -> Result<Option<Vec<f32>>> {
        let Some(embedded) = self.predictor.model.embedded().filter(|_| !text.trim().is_empty()) else {
            return Ok(None);
        };
        let embedder = &embedded.space.embedder;
        let sql = "SELECT Vector FROM docword_embedding WHERE Digest = ?1 AND Embedder = ?2
                   AND length(Vector) = 4 * ?3 ORDER BY Vector";
        let wanted = (embedding::digest(text), embedder, embedded.space.mean.len() as i64);
        if let Some(stored) = connection.query_row(sql, wanted, |row| row.get::<_, Vec<u8>>(0)).optional()? {
            return vector::from_bytes(&stored).map(Some);
        }
        if embedding::is_column(embedder) {
            return Ok(None);
        }
        if self.encoder.get().is_none() {
            self.encoder.set(embedding::reopen(embedder)?).ok();
        }
        Ok(self.encoder.wait().embed(&[text])?.pop())
    }
}

impl Cache {
    fn find(&mut self, connection: &Connection, wanted: Value) -> Result<Arc<LoadedRun>> {
        // An open statement holds one snapshot for all that is read below.
        let state = connection.prepare("SELECT CurrentRun, Stamp FROM main.docword_state");
        let mut state = state.or_else(|error| schema::require(connection).and(Err(error.into())))?;
        let mut rows = state.raw_query();
        let row = rows.next()?.context("docword_state is empty")?;
        let key = Key { wanted, current: row.get(0)?, stamp: row.get(1)? };
        if let Some(run) = self.0.iter().find(|run| run.key == key) {
            return Ok(run.clone());
        }
        let run = Arc::new(self.load(connection, key)?);
        self.0.push(run.clone());
        self.0.drain(..self.0.len().saturating_sub(CACHED_RUNS));
        Ok(run)
    }

    fn load(&self, connection: &Connection, key: Key) -> Result<LoadedRun> {
        schema::require(connection)?;
        let Run { number: run, corpus } = Run::find(connection, &key.wanted)?;
        let sql = "SELECT Model, Checksum FROM ClusterRun JOIN docword_model USING (Model) WHERE Run = ?1";
        let found = connection.query_one(sql, [run], |row| <(i64, i64)>::try_from(row)).optional()?;
        let (model, checksum) = found.with_context(|| format!("the model of run {run} is missing"))?;

        let predictor = match self.0.iter().find(|cached| cached.checksum == checksum) {
            Some(cached) => cached.predictor.clone(),
            None => {
                let sql = "SELECT Bytes FROM docword_model WHERE Model = ?1";
                let bytes: Vec<u8> = connection.query_one(sql, [model], |row| row.get(0))?;
                Arc::new(Predictor::new(Model::from_bytes(&bytes)?)?)
            }
        };

        let (mut numbering, mut names) = (Numbering::default(), HashMap::default());
        let sql = "SELECT Component, Cluster, Name FROM docword_component JOIN docword_cluster USING (Run, Cluster)
                   WHERE Run = ?1";
        for row in connection.prepare(sql)?.query_map([run], |row| <(u32, u32, Option<String>)>::try_from(row))? {
            let (component, cluster, name) = row?;
            numbering.insert(component, cluster)?;
            names.insert(cluster, name);
        }

        let mut non_answers = NonAnswers::default();
        let sql = "SELECT CAST(Text AS TEXT) FROM docword_non_answer WHERE coalesce(Corpus, ?1) = ?1";
        for text in connection.prepare(sql)?.query_map([corpus], |row| row.get::<_, String>(0))? {
            non_answers.insert(&text?);
        }
        Ok(LoadedRun { key, checksum, predictor, numbering, names, non_answers, encoder: OnceLock::new() })
    }
}
