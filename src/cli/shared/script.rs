//! Builds a script of `EXEC` statements. Users' values are bound, never pasted into the text.

use anyhow::Result;
use docword::Value;
use serde::Serialize;

#[derive(Default)]
pub struct Script {
    pub text: String,
    pub arguments: Vec<Value>,
    /// Whether the latest `EXEC` has an argument yet.
    has_argument: bool,
}

impl Script {
    pub fn calling(procedure: &str) -> Self {
        let mut script = Self::default();
        script.exec(procedure);
        script
    }

    /// Starts another `EXEC`. The methods below add its arguments.
    pub fn exec(&mut self, procedure: &str) -> &mut Self {
        self.text += &format!("; EXEC {procedure}");
        self.has_argument = false;
        self
    }

    /// An argument in our own words, such as `@run = @run OUTPUT`.
    pub fn raw(&mut self, argument: &str) -> &mut Self {
        self.text += if std::mem::replace(&mut self.has_argument, true) { ", " } else { " " };
        self.text += argument;
        self
    }

    /// An argument, unless it is NULL.
    pub fn with(&mut self, parameter: &str, value: impl Into<Value>) -> &mut Self {
        match value.into() {
            Value::Null => self,
            value => {
                self.arguments.push(value);
                self.raw(&format!("@{parameter} = ?{}", self.arguments.len()))
            }
        }
    }

    /// An argument for each field of `options`, but those that are `None` or an empty list. A list
    /// goes as a JSON array.
    pub fn with_all(&mut self, options: &impl Serialize) -> Result<&mut Self> {
        let fields: serde_json::Map<_, _> = serde_json::from_value(serde_json::to_value(options)?)?;
        for (parameter, value) in fields {
            if value.as_array().is_none_or(|list| !list.is_empty()) {
                self.with(&parameter, value);
            }
        }
        Ok(self)
    }
}
