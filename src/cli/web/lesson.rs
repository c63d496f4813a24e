//! Runs a method in plain SQL on a small copy in memory, and records each statement for the page to
//! step through.

mod tables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use docword::rusqlite::Connection;
use docword::{Database, Observer, Step};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::answer::{Answer, variables};
use super::job::Jobs;
use crate::cli::shared::{Script, load_procedures, unlocated};
use tables::{Change, WorkingTables};

const METHODS: [&str; 3] = ["PAM", "EM", "CDC"];
const MAX_DOCUMENTS: u32 = 60;
/// A student's loop may never end.
const MAX_STEPS: usize = 3_000;
const MAX_ROWS: usize = 200_000;

#[derive(Deserialize)]
pub struct Request {
    method: String,
    k: u32,
    seed: i64,
    /// How many of the database's documents to copy; with none, the built-in example is used.
    documents: Option<u32>,
    run: Option<i64>,
}

pub fn record(request: &Request, source: &Path, procedures: &[PathBuf], jobs: &Jobs) -> Result<Json> {
    ensure!(METHODS.contains(&&*request.method), "the lessons are {}", METHODS.join(", "));
    let copy = Database::open(":memory:")?;
    let ((mut lesson, corpus), notes) = jobs.run(&copy, |job| {
        job.progress("Copying the documents", None, None);
        fill(&copy, request, source).map_err(unlocated)?;
        load_procedures(&copy, procedures)?;
        let corpus = Answer::of(&copy, &Script::calling("Lesson_Corpus"))?;

        let mut script = Script::calling(&format!("thesis.{}", request.method));
        script.with("k", request.k).with("seed", request.seed);
        let tables = WorkingTables::new(&request.method);
        let mut recorder = Recorder { job, tables, steps: Vec::new(), hidden_from: None, rows: 0 };
        // The steps that led to an error are the lesson that a student needs most.
        let failure = copy.run(&script.text, &script.arguments, &mut recorder).err();
        let failure = failure.map(|error| docword::describe(&error));
        let names = recorder.steps.iter().map(|step| &step.procedure);
        let sources: BTreeMap<_, _> = names.map(|name| (name, copy.explain(name).ok())).collect();
        Ok((json!({ "steps": recorder.steps, "sources": sources, "failure": failure }), corpus))
    })?;
    (lesson["corpus"], lesson["notes"]) = (json!(corpus), json!(notes));
    Ok(lesson)
}

fn fill(copy: &Database, request: &Request, source: &Path) -> Result<()> {
    let Some(documents) = request.documents else { return copy.execute("EXEC Lesson_Example", &[]).map(drop) };
    ensure!((2..=MAX_DOCUMENTS).contains(&documents), "a lesson takes from 2 to {MAX_DOCUMENTS} documents");
    copy.execute("EXEC Init", &[])?;
    copy.connection().execute("ATTACH ?1 AS source", [read_only_uri(source)?])?;
    copy.execute("EXEC Lesson_Copy ?1, ?2, ?3", &[request.run.into(), documents.into(), request.k.into()])?;
    // The student's procedures see the copy alone.
    Ok(copy.connection().execute_batch("DETACH source")?)
}

/// Without `mode=ro`, the copy's transaction would take the source's write lock as well.
fn read_only_uri(path: &Path) -> Result<String> {
    let path = std::path::absolute(path)?;
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    Ok(format!("file:{escaped}?mode=ro"))
}

#[derive(Serialize)]
struct Recorded {
    procedure: String,
    depth: usize,
    line: usize,
    text: String,
    variables: Map<String, Json>,
    changes: BTreeMap<String, Change>,
}

struct Recorder<'a> {
    job: &'a mut dyn Observer,
    tables: WorkingTables,
    steps: Vec<Recorded>,
    /// The depth of the housekeeping procedure that is running. What it changes goes with its `EXEC`.
    hidden_from: Option<usize>,
    rows: usize,
}

/// Whether a built-in procedure checks, prepares or saves, and is no part of the method.
fn is_housekeeping(procedure: &str) -> bool {
    match procedure.strip_prefix("thesis.") {
        Some(name) => ["Require", "Prepare", "Save", "CDC_CheckSize"].iter().any(|prefix| name.starts_with(prefix)),
        None => docword::built_in_names().any(|name| name == procedure),
    }
}

impl Observer for Recorder<'_> {
    fn note(&mut self, text: &str) {
        self.job.note(text);
    }

    fn wants_steps(&self) -> bool {
        true
    }

    fn step(&mut self, step: &Step<'_>, connection: &Connection) -> Result<()> {
        let Some(procedure) = step.procedure else { return Ok(()) };
        let still_hidden = self.hidden_from.filter(|&depth| step.depth > depth);
        self.hidden_from = still_hidden.or(is_housekeeping(procedure).then_some(step.depth));
        let is_check = step.text.starts_with("EXEC thesis.Require") || step.text.starts_with("PROGRESS");
        if self.hidden_from.is_none() && !is_check {
            ensure!(
                self.steps.len() < MAX_STEPS && self.rows < MAX_ROWS,
                "the lesson was stopped after {} steps, the most that it can hold",
                self.steps.len()
            );
            self.job.progress("Recording the steps", Some(self.steps.len() as i64), None);
            let Step { depth, line, text, .. } = *step;
            let (procedure, text, changes) = (procedure.into(), text.into(), BTreeMap::new());
            self.steps.push(Recorded { procedure, depth, line, text, variables: variables(step), changes });
        }
        if let Some(latest) = self.steps.last_mut().filter(|_| step.rows_changed > 0) {
            for (table, change) in self.tables.changes(connection)? {
                self.rows += change.rows.len();
                latest.changes.insert(table, change);
            }
        }
        Ok(())
    }
}
