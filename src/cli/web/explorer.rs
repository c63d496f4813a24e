//! What the page may ask: views, edits, lessons and the SQL box. Requests and answers are JSON.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use docword::Database;
use docword::rusqlite::MAIN_DB;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::answer::Answer;
use super::job::Jobs;
use super::sandbox::Sandbox;
use super::{lesson, lock, open_reader};
use crate::cli::shared::{Script, load_procedures, unlocated};

/// The procedures that the page may call to write, with their parameters. None of these takes SQL.
type Procedures = &'static [(&'static str, &'static [&'static str])];
const MAKE_A_RUN: Procedures = &[
    ("Rename", &["run", "cluster", "name"]),
    ("Move", &["run", "docs", "cluster"]),
    ("Merge", &["run", "clusters"]),
    ("Split", &["run", "cluster", "k"]),
    ("EM", &["within", "clusters", "search", "k"]),
];
const MAKE_NO_RUN: Procedures = &[
    ("UseRun", &["run"]),
    ("DropRun", &["run"]),
    ("Evaluate", &["run"]),
    ("Sweep", &["corpus", "k_min", "k_max", "step"]),
];

/// A map is about 150 kB.
const MAPS_KEPT: usize = 50;

#[derive(Deserialize)]
struct Call {
    procedure: String,
    #[serde(default)]
    arguments: Map<String, Json>,
}

impl Call {
    fn add_to(&self, script: &mut Script, takes: impl Fn(&str) -> bool) -> Result<()> {
        if let Some(name) = self.arguments.keys().find(|name| !takes(name)) {
            bail!("the page cannot give {} a parameter named {name}", self.procedure);
        }
        script.exec(&self.procedure).with_all(&self.arguments).map(drop)
    }
}

/// Makes maps, and keeps them until anyone writes to the database.
struct Maps {
    database: Database,
    data_version: i64,
    made: HashMap<Vec<u8>, String>,
}

/// Slow reads have connections of their own, so that no other view waits for them.
pub struct Explorer {
    path: PathBuf,
    file: Option<u64>,
    read_only: bool,
    procedures: Vec<PathBuf>,
    views: Mutex<Database>,
    searches: Mutex<Database>,
    maps: Mutex<Maps>,
    sandbox: Mutex<Sandbox>,
    jobs: Jobs,
}

/// Outside Unix an open file cannot be replaced, so any number will do.
fn file_identity(path: &Path) -> Option<u64> {
    let file = path.metadata().ok();
    #[cfg(unix)]
    return file.as_ref().map(std::os::unix::fs::MetadataExt::ino);
    #[cfg(not(unix))]
    return file.map(|_| 0);
}

impl Explorer {
    pub fn open(path: &Path, read_only: bool, procedures: Vec<PathBuf>) -> Result<Self> {
        // A mistake in the student's script shows now, and not only in the first lesson.
        load_procedures(&Database::open(":memory:")?, &procedures)?;
        Ok(Self {
            views: open_reader(path)?.into(),
            searches: open_reader(path)?.into(),
            maps: Maps { database: open_reader(path)?, data_version: 0, made: HashMap::new() }.into(),
            sandbox: Sandbox::new(open_reader(path)?)?.into(),
            read_only: read_only || Database::open(path)?.connection().is_readonly(MAIN_DB)?,
            path: path.into(),
            file: file_identity(path),
            procedures,
            jobs: Jobs::default(),
        })
    }

    pub fn answer(&self, endpoint: &str, body: &[u8]) -> Result<String> {
        // The readers would go on showing the old file, while edits went to the new one.
        let is_same = file_identity(&self.path) == self.file;
        ensure!(is_same, "the database's file has been deleted or replaced: start docword serve again");
        let answer = match endpoint {
            "view" => return self.view(body),
            "about" => self.about()?,
            "edit" => self.edit(&serde_json::from_slice(body)?)?,
            "sql" => json!(lock(&self.sandbox).query(&serde_json::from_slice::<String>(body)?)?),
            "lesson" => lesson::record(&serde_json::from_slice(body)?, &self.path, &self.procedures, &self.jobs)?,
            "progress" => json!(self.jobs.progress()),
            "cancel" => {
                self.jobs.cancel();
                json!({})
            }
            _ => bail!("there is no endpoint {endpoint}"),
        };
        Ok(answer.to_string())
    }

    /// Builds the search index before anyone waits for it. A fault will show in the first real search.
    pub fn warm_up(&self) {
        lock(&self.searches).execute("SELECT count(*) FROM docword_search('docword')", &[]).ok();
    }

    pub fn stop(&self) {
        self.jobs.stop();
    }

    fn about(&self) -> Result<Json> {
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(json!({
            "file": name(&self.path),
            "readOnly": self.read_only,
            "initialised": lock(&self.views).is_initialised()?,
            "procedures": self.procedures.iter().map(|path| name(path)).collect::<Vec<_>>(),
        }))
    }

    fn view(&self, body: &[u8]) -> Result<String> {
        let call: Call = serde_json::from_slice(body)?;
        let is_view = |name: &str| name.starts_with("Explore_") && name == call.procedure;
        ensure!(docword::built_in_names().any(is_view), "{} is not a view", call.procedure);
        let mut script = Script::default();
        call.add_to(&mut script, |name| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'))?;
        let select = |database: &Database| anyhow::Ok(serde_json::to_string(&Answer::of(database, &script)?)?);
        match &*call.procedure {
            "Explore_Search" | "Explore_SearchTree" | "Explore_Similar" => select(&lock(&self.searches)),
            "Explore_Map" => lock(&self.maps).kept_or(body, select),
            _ => select(&lock(&self.views)),
        }
    }

    fn edit(&self, call: &Call) -> Result<Json> {
        ensure!(!self.read_only, "the database is open for reading only");
        let edit = MAKE_A_RUN.iter().chain(MAKE_NO_RUN).find(|(name, _)| *name == call.procedure);
        let (_, parameters) = edit.with_context(|| format!("the page cannot call {}", call.procedure))?;
        let mut script = Script::default();
        script.text += "DECLARE @was int = (SELECT CurrentRun FROM docword_state)";
        call.add_to(&mut script, |name| parameters.contains(&name))?;
        if MAKE_A_RUN.iter().any(|(name, _)| *name == call.procedure) {
            script.exec("Browse_KeepCurrent").raw("@was");
        }
        let database = Database::open(&self.path)?;
        let done = self.jobs.run(&database, |job| database.run(&script.text, &script.arguments, job));
        let (value, notes) = done.map_err(unlocated)?;
        Ok(json!({ "value": value.to_json(), "notes": notes }))
    }
}

impl Maps {
    fn kept_or(&mut self, request: &[u8], make: impl FnOnce(&Database) -> Result<String>) -> Result<String> {
        let data_version = self.database.connection().pragma_query_value(None, "data_version", |row| row.get(0))?;
        if std::mem::replace(&mut self.data_version, data_version) != data_version || self.made.len() > MAPS_KEPT {
            self.made.clear();
        }
        if !self.made.contains_key(request) {
            self.made.insert(request.into(), make(&self.database)?);
        }
        Ok(self.made[request].clone())
    }
}
