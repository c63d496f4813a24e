//! Finds a procedure by name: the connection's own, a built-in, or one stored in the database.
//!
//! A stored procedure never stands in for a built-in, so opening someone's database cannot change
//! what `EXEC EM` does.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use include_dir::{Dir, include_dir};
use rusqlite::{Connection, OptionalExtension};

use super::ast::{Action, Parameter, Procedure};
use super::parser::parse;
use super::variables::Type;
use crate::sqlite::has_table;

static SQL: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/sql");

/// Parsed when first called, so that start-up does not grow with the library.
struct BuiltIn {
    name: &'static str,
    text: &'static str,
    parsed: OnceLock<Arc<Procedure>>,
}

/// By name in lower case. In `sql/`, `CREATE PROCEDURE` and its last `END` each start a line.
static BUILT_IN: LazyLock<BTreeMap<String, BuiltIn>> = LazyLock::new(|| {
    let (mut procedures, mut folders) = (BTreeMap::new(), vec![&SQL]);
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        let files = folder.files().filter_map(|file| file.contents_utf8());
        for text in files.flat_map(|file| file.split_inclusive("\nEND")) {
            let heading = text.lines().find_map(|line| line.strip_prefix("CREATE PROCEDURE "));
            if let Some(name) = heading.and_then(|heading| heading.split_whitespace().next()) {
                let text = text.trim_start_matches(|c: char| c == ';' || c.is_whitespace());
                procedures.insert(name.to_lowercase(), BuiltIn { name, text, parsed: OnceLock::new() });
            }
        }
    }
    procedures
});

/// The names of all built-in procedures.
pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.values().map(|procedure| procedure.name)
}

/// The appendix's steps answer to their bare names too: `PAM_BUILD` is `thesis.PAM_BUILD`.
fn built_in(name: &str) -> Option<&'static BuiltIn> {
    let name = name.to_lowercase();
    BUILT_IN.get(&name).or_else(|| BUILT_IN.get(&format!("thesis.{name}")))
}

fn parse_definition(name: &str, text: &str) -> Result<Arc<Procedure>> {
    let statements = parse(text).with_context(|| format!("the procedure {name}"))?;
    match statements.into_iter().next().map(|statement| statement.action) {
        Some(Action::Create(procedure)) => Ok(procedure),
        _ => bail!("the stored text of {name} is not a procedure"),
    }
}

/// The procedures that stand in for built-ins on one connection.
#[derive(Clone, Default)]
pub struct Catalog {
    stand_ins: BTreeMap<&'static str, Arc<Procedure>>,
}

impl Catalog {
    pub fn is_built_in(name: &str) -> bool {
        built_in(name).is_some()
    }

    /// The built-in's name, if a procedure of the user's stands in for it.
    pub fn replaced(&self, name: &str) -> Option<&'static str> {
        built_in(name).map(|original| original.name).filter(|name| self.stand_ins.contains_key(name))
    }

    pub fn find(&self, connection: &Connection, name: &str) -> Result<Arc<Procedure>> {
        if let Some(original) = built_in(name) {
            if let Some(procedure) = self.stand_ins.get(original.name).or(original.parsed.get()) {
                return Ok(procedure.clone());
            }
            let procedure = parse_definition(name, original.text)?;
            return Ok(original.parsed.get_or_init(|| procedure).clone());
        }
        let mut stored = Vec::new();
        if has_table(connection, "docword_procedure")? {
            let sql = "SELECT Text FROM docword_procedure WHERE Name = ?1";
            if let Some(text) = connection.query_one(sql, [name], |row| row.get::<_, String>(0)).optional()? {
                return parse_definition(name, &text);
            }
            let mut names = connection.prepare("SELECT Name FROM docword_procedure")?;
            stored = names.query_map([], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?;
        }
        Err(unknown_procedure(name, &stored))
    }

    /// Its own parameters, then the inputs of each procedure that it is `LIKE`.
    pub fn parameters(&self, connection: &Connection, procedure: &Procedure) -> Result<Vec<Parameter>> {
        let mut parameters = procedure.parameters.clone();
        let mut likes = procedure.likes.clone();
        let mut next = 0;
        while let Some(name) = likes.get(next) {
            let other = self.find(connection, name)?;
            // Only options pass on: an object, or a parameter with no default, is working state.
            for inherited in
                other.parameters.iter().filter(|p| !p.output && p.default.is_some() && p.kind != Type::Object)
            {
                if !parameters.iter().any(|own| own.name.eq_ignore_ascii_case(&inherited.name)) {
                    parameters.push(inherited.clone());
                }
            }
            let unseen: Vec<_> = other.likes.iter().filter(|name| !likes.contains(name)).cloned().collect();
            likes.extend(unseen);
            next += 1;
        }
        Ok(parameters)
    }

    pub fn create(&mut self, connection: &Connection, procedure: &Arc<Procedure>) -> Result<()> {
        if let Some(original) = built_in(&procedure.name) {
            self.stand_ins.insert(original.name, procedure.clone());
        } else {
            let sql = "INSERT OR REPLACE INTO docword_procedure (Name, Text) VALUES (?1, ?2)";
            connection.execute(sql, [&procedure.name, &procedure.text])?;
        }
        Ok(())
    }

    pub fn remove(&mut self, connection: &Connection, name: &str, if_exists: bool) -> Result<()> {
        let removed = match built_in(name) {
            Some(original) => self.stand_ins.remove(original.name).is_some(),
            None => connection.execute("DELETE FROM docword_procedure WHERE Name = ?1", [name])? > 0,
        };
        ensure!(removed || if_exists, "there is no procedure of your own named {name}");
        Ok(())
    }
}

fn unknown_procedure(name: &str, stored: &[String]) -> anyhow::Error {
    let known: Vec<&str> = stored.iter().map(String::as_str).chain(built_in_names().map(|name| name as &str)).collect();
    let likeness =
        |other: &str| strsim::jaro_winkler(&name.to_lowercase(), other.to_lowercase().trim_start_matches("thesis."));
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = nearest.filter(|nearest| likeness(nearest) > 0.8).map(|nearest| format!(" Did you mean {nearest}?"));
    // Steps have an underscore in their names, and would bury the procedures that users call.
    let main = known.iter().filter(|name| !name.contains('_') || !Catalog::is_built_in(name));
    let main: Vec<_> = main.copied().collect();
    anyhow!("there is no procedure named {name}.{} The procedures are {}", hint.unwrap_or_default(), main.join(", "))
}
