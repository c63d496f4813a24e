//! Shows a running script: rows on standard output; notes, progress and the trace on standard error.

use std::io::IsTerminal;
use std::time::Duration;

use anyhow::Result;
use docword::rusqlite::Connection;
use docword::{Observer, Step, Value};
use indicatif::{ProgressBar, ProgressStyle};

use super::cell::Cell;
use super::message::say;
use super::printer::Printer;

pub struct Console<'a> {
    printer: Option<&'a mut Printer>,
    trace: bool,
    shows_progress: bool,
    bar: Option<ProgressBar>,
    stage: String,
    on_new_stage: &'a dyn Fn(),
}

impl<'a> Console<'a> {
    pub fn new(trace: bool, printer: Option<&'a mut Printer>, on_new_stage: &'a dyn Fn()) -> Self {
        Self {
            printer,
            trace,
            shows_progress: !trace && std::io::stderr().is_terminal(),
            bar: None,
            stage: String::new(),
            on_new_stage,
        }
    }

    fn clear_bar(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

impl Drop for Console<'_> {
    fn drop(&mut self) {
        self.clear_bar();
    }
}

impl Observer for Console<'_> {
    fn columns(&mut self, names: &[&str]) -> Result<()> {
        self.clear_bar();
        self.printer.as_mut().map_or(Ok(()), |printer| printer.start(names))
    }

    fn row(&mut self, values: &[Value]) -> Result<()> {
        self.printer.as_mut().map_or(Ok(()), |printer| printer.row(values.iter().map(Cell::from)))
    }

    fn returned(&mut self, names: &[&str], values: &[Value]) -> Result<()> {
        if self.printer.as_ref().is_some_and(|printer| printer.shows_returns) {
            self.columns(names)?;
            self.row(values)?;
        }
        Ok(())
    }

    fn note(&mut self, text: &str) {
        self.clear_bar();
        say(text);
    }

    fn progress(&mut self, stage: &str, done: Option<i64>, total: Option<i64>) {
        if self.stage != stage {
            self.stage = stage.into();
            (self.on_new_stage)();
        }
        if !self.shows_progress {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let bar = ProgressBar::new_spinner();
            bar.enable_steady_tick(Duration::from_millis(120));
            bar
        });
        let template = match (done, total) {
            (Some(_), Some(_)) => "{spinner} {msg} {bar:30} {human_pos}/{human_len}",
            (Some(_), None) => "{spinner} {msg} {human_pos}",
            (None, _) => "{spinner} {msg}",
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style);
        }
        bar.set_message(stage.to_owned());
        bar.set_length(total.unwrap_or(0).unsigned_abs());
        bar.set_position(done.unwrap_or(0).unsigned_abs());
    }

    fn wants_steps(&self) -> bool {
        self.trace
    }

    fn step(&mut self, step: &Step<'_>, _: &Connection) -> Result<()> {
        let indent = "  ".repeat(step.depth);
        let text = step.text.split_whitespace().collect::<Vec<_>>().join(" ");
        let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '@').collect();
        let mentioned =
            step.variables.iter().filter(|(name, _)| words.iter().any(|word| word.eq_ignore_ascii_case(name)));
        let variables: String = mentioned.map(|(name, value)| format!(", {name} = {:.40}", brief(value))).collect();
        let (procedure, milliseconds) = (step.procedure.unwrap_or("script"), step.elapsed.as_secs_f64() * 1e3);
        say(&format!("{indent}{procedure}:{}  {text}", step.line));
        say(&format!("{indent}    -- {milliseconds:.2} ms, {} rows changed{variables}", step.rows_changed));
        Ok(())
    }
}

fn brief(value: &Value) -> String {
    match value {
        Value::Blob(bytes) => format!("<{} bytes>", bytes.len()),
        other => other.to_string().replace('\n', " "),
    }
}
