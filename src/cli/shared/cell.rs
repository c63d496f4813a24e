//! One value of a row that is printed or exported.

use std::borrow::Cow;

use anyhow::Result;
use docword::Value;

#[derive(Clone, Default)]
pub enum Cell<'a> {
    #[default]
    Empty,
    Integer(i64),
    Real(f64),
    Text(Cow<'a, str>),
    /// A number, a truth value, an array or an object, as the source wrote it. A number keeps every digit.
    Json(Cow<'a, str>),
}

impl<'a> Cell<'a> {
    pub fn from_json(json: &'a str) -> Result<Self> {
        Ok(match json {
            "null" => Self::Empty,
            text if text.starts_with('"') => Self::Text(serde_json::from_str::<String>(text)?.into()),
            // A line break in JSON is only ever layout, and would end a line of JSON Lines.
            other if other.contains(['\n', '\r']) => Self::Json(other.replace(['\n', '\r'], " ").into()),
            other => Self::Json(other.into()),
        })
    }

    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Empty => "".into(),
            Self::Integer(number) => number.to_string().into(),
            Self::Real(number) => Value::Real(*number).to_string().into(),
            Self::Text(text) | Self::Json(text) => Cow::Borrowed(text),
        }
    }

    pub fn json(&self) -> Result<Cow<'_, str>> {
        Ok(match self {
            Self::Empty => "null".into(),
            Self::Real(number) => serde_json::to_string(number)?.into(),
            Self::Text(text) => serde_json::to_string(text)?.into(),
            Self::Integer(_) | Self::Json(_) => self.text(),
        })
    }

    /// Whether a spreadsheet that read this from a CSV file would run it.
    pub fn is_formula(&self) -> bool {
        let Self::Text(text) = self else { return false };
        let is_number = || text.parse().is_ok_and(f64::is_finite);
        text.len() > 1 && text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number()
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<&'a Value> for Cell<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Null => Self::Empty,
            Value::Integer(number) => Self::Integer(*number),
            Value::Real(number) => Self::Real(*number),
            Value::Text(text) => text.as_str().into(),
            other => Self::Text(other.to_string().into()),
        }
    }
}
