//! Which corpus and run a call is about, and the stamps that say whether they have changed.

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, OptionalExtension};

use crate::model::run::Run;
use crate::schema;
use crate::sqlite::Value;

pub struct Scope {
    pub corpus: String,
    /// `None` if the corpus has never been clustered.
    pub run: Option<i64>,
}

/// What a cached corpus must still match. Stamps roll back with the data.
#[derive(PartialEq)]
pub struct Version {
    vectors: Option<i64>,
    /// That of the last write to `DocText` that no procedure has seen.
    latest_change: Option<i64>,
    /// For a corpus without text, since `DocWord` has no trigger: the writes of other connections,
    /// and of this one.
    writes: Option<(i64, i64)>,
}

pub struct State {
    /// `None` where nothing would show a change, so that nothing may be cached.
    pub version: Option<Version>,
    pub clusters: Option<i64>,
    /// `None` for a corpus of inserted rows that no procedure has seen.
    pub has_text: Option<bool>,
}

impl Scope {
    /// With neither a run nor a corpus, it is the current run's, or the only corpus. Checking the
    /// schema costs as much as a warm query, so it is done only to explain a failure.
    pub fn of_search(connection: &Connection, run: &Value, corpus: Option<&str>) -> Result<Self> {
        Self::find(connection, run, corpus).or_else(|error| schema::require(connection).and(Err(error)))
    }

    /// The scope of one document, and its `Doc`. An integer is a `Doc`, and text is a `Name`.
    pub fn of_document(connection: &Connection, doc: &Value, run: &Value, corpus: Option<&str>) -> Result<(Self, i64)> {
        schema::require(connection)?;
        let (column, unknown) = match doc {
            Value::Integer(_) => ("Doc", format!("no document has the Doc {doc}. To give a Name, give it as text")),
            Value::Text(_) => ("Name", format!("no document is named {doc}")),
            _ => bail!("a document is given by its Doc, as an integer, or by its Name, as text"),
        };
        let sql = format!("SELECT Doc, coalesce(Corpus, 'vectors') FROM DocText WHERE {column} = ?1");
        let mut statement = connection.prepare(&sql)?;
        let found = statement.query_map([doc], |row| <(i64, String)>::try_from(row))?.collect::<Result<Vec<_>, _>>()?;
        let scope = match &found[..] {
            [] => bail!(unknown),
            [(_, own)] if *run == Value::Null => Self::find(connection, run, corpus.or(Some(own)))?,
            _ => Self::find(connection, run, corpus)?,
        };
        let within = found.iter().find(|(_, corpus)| *corpus == scope.corpus);
        let &(doc, _) = within.with_context(|| format!("the document {doc} is not in the corpus {}", scope.corpus))?;
        Ok((scope, doc))
    }

    fn find(connection: &Connection, run: &Value, corpus: Option<&str>) -> Result<Self> {
        if *run != Value::Null {
            let Run { number, corpus: own } = Run::find(connection, run)?;
            let asked = corpus.unwrap_or(&own);
            ensure!(asked == own, "run {run} is of the corpus {own}, not {asked}");
            return Ok(Self { corpus: own, run: Some(number) });
        }
        let sql = "SELECT Corpus, Run FROM docword_state CROSS JOIN ClusterRun ON Run = CurrentRun";
        let current = connection.query_row(sql, [], |row| Ok(Self { corpus: row.get(0)?, run: row.get(1)? }));
        if let Some(scope) = current.optional()?.filter(|scope| corpus.is_none_or(|asked| asked == scope.corpus)) {
            return Ok(scope);
        }
        let corpus = checked_corpus(connection, corpus)?;
        let sql = "SELECT max(Run) FROM ClusterRun WHERE Corpus = ?1";
        let run = connection.query_one(sql, [&corpus], |row| row.get(0))?;
        Ok(Self { corpus, run })
    }

    pub fn state(&self, connection: &Connection) -> Result<State> {
        let sql = "SELECT c.Stamp, (SELECT Stamp FROM docword_change ORDER BY rowid DESC), s.Stamp, c.HasText
                   FROM docword_state s LEFT JOIN docword_corpus c ON c.Corpus = ?1";
        let (vectors, latest_change, clusters, has_text) =
            connection.query_row(sql, [&self.corpus], |row| row.try_into())?;
        let version = |writes| Some(Version { vectors, latest_change, writes });
        let version = match has_text {
            // A rollback would leave the counts of writes as they are.
            Some(false) if !connection.is_autocommit() => None,
            Some(false) => {
                let sql = "SELECT data_version, total_changes() FROM pragma_data_version";
                version(Some(connection.query_row(sql, [], |row| row.try_into())?))
            }
            _ => version(None),
        };
        Ok(State { version, clusters, has_text })
    }
}

/// The named corpus, or the only one. Rows that were inserted by hand may have begun a new one.
fn checked_corpus(connection: &Connection, asked: Option<&str>) -> Result<String> {
    let sql = "SELECT Corpus FROM docword_corpus
               UNION SELECT Corpus FROM docword_change CROSS JOIN DocText USING (Doc) WHERE Corpus IS NOT NULL";
    let names = connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?;
    match (asked, &names[..]) {
        (_, []) => bail!("there are no documents: import some, or EXEC Init after inserting DocWord rows"),
        (Some(asked), _) if names.iter().any(|name| name == asked) => Ok(asked.into()),
        (Some(asked), _) => bail!("there is no corpus named {asked}. The corpora are {}", names.join(", ")),
        (None, [only]) => Ok(only.clone()),
        (None, _) => bail!("choose one of the corpora {} with --corpus (the fourth argument in SQL)", names.join(", ")),
    }
}
