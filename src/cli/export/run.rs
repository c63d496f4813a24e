//! One run's columns in an export.

use std::collections::BTreeMap;

use anyhow::Result;
use docword::{Database, Value};
use foldhash::HashMap;

use super::original::Layout;
use super::results::each_result;
use crate::cli::shared::{Cell, unlocated};

pub const COLUMNS: [&str; 4] = ["Cluster", "ClusterName", "ClusterScore", "ClusterStatus"];
const NOT_IN_RUN: &str = "not in run";

pub struct Member {
    cluster: Value,
    score: Value,
    status: Value,
}

pub struct Cluster {
    pub name: Value,
    pub keywords: Value,
    pub example: Value,
}

pub struct Run {
    pub number: i64,
    pub name: Option<String>,
    pub corpus: String,
    pub source: Value,
    pub layout: Layout,
    pub clusters: BTreeMap<i64, Cluster>,
    pub members: HashMap<i64, Member>,
}

/// How many exported rows are in each cluster, and how many have none for each reason.
#[derive(Default)]
pub struct Tally {
    pub clusters: BTreeMap<i64, usize>,
    /// By cluster, its rows that fit it badly.
    pub unplaced: BTreeMap<i64, usize>,
    pub reasons: BTreeMap<String, usize>,
}

impl Run {
    /// The named runs; or the corpus's latest; or else the current one and those beside it.
    pub fn choose(database: &Database, named: &[String], corpus: Option<&str>) -> Result<Vec<Self>> {
        let arguments = [serde_json::to_string(named)?.into(), corpus.into()];
        let chosen = database.execute("EXEC Export_ChooseRuns ?1, ?2", &arguments).map_err(unlocated)?;
        let mut runs = Vec::new();
        each_result(database, "Export_Runs", chosen, |[number, name, corpus, source, layout]| {
            let text = |value: &Value| (*value != Value::Null).then(|| value.to_string());
            runs.push(Self {
                number: number.as_integer().unwrap_or_default(),
                name: text(name),
                corpus: corpus.to_string(),
                source: source.clone(),
                layout: text(layout).map(|json| serde_json::from_str(&json)).transpose()?.unwrap_or_default(),
                clusters: BTreeMap::new(),
                members: HashMap::default(),
            });
            Ok(())
        })?;
        runs.iter_mut().try_for_each(|run| run.read_results(database))?;
        Ok(runs)
    }

    fn read_results(&mut self, database: &Database) -> Result<()> {
        each_result(database, "Export_Clusters", self.number, |row| {
            let [number, name, keywords, example] = row.clone();
            self.clusters.extend(number.as_integer().zip(Some(Cluster { name, keywords, example })));
            Ok(())
        })?;
        each_result(database, "Export_Members", self.number, |row| {
            let [doc, cluster, score, status] = row.clone();
            self.members.extend(doc.as_integer().zip(Some(Member { cluster, score, status })));
            Ok(())
        })
    }

    /// What tells this run's columns from those of the other `runs`.
    pub fn title(&self, runs: &[Self]) -> String {
        let shares_corpus = runs.iter().any(|other| other.number != self.number && other.corpus == self.corpus);
        match &self.name {
            Some(name) => name.clone(),
            None if shares_corpus || self.layout.text.is_empty() => format!("Run {}", self.number),
            None => self.layout.text.join(" + "),
        }
    }

    /// A cell for each of [`COLUMNS`].
    pub fn cells(&self, doc: Option<i64>) -> [Cell<'_>; 4] {
        let Some(member) = doc.and_then(|doc| self.members.get(&doc)) else {
            return [Cell::Empty, Cell::Empty, Cell::Empty, NOT_IN_RUN.into()];
        };
        let cluster = member.cluster.as_integer().and_then(|number| self.clusters.get(&number));
        let name = cluster.map_or(&Value::Null, |cluster| &cluster.name);
        [&member.cluster, name, &member.score, &member.status].map(Cell::from)
    }

    pub fn tally(&self, docs: &[Option<i64>]) -> Tally {
        let mut tally = Tally::default();
        for &doc in docs {
            match self.cells(doc) {
                [Cell::Integer(cluster), .., status] => {
                    *tally.clusters.entry(cluster).or_default() += 1;
                    *tally.unplaced.entry(cluster).or_default() += usize::from(status.text() == "unplaced");
                }
                [.., Cell::Empty] => *tally.reasons.entry("no cluster".into()).or_default() += 1,
                [.., reason] => *tally.reasons.entry(reason.text().into()).or_default() += 1,
            }
        }
        tally
    }
}
