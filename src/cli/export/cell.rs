//! One value of an exported row.

use std::borrow::Cow;

use anyhow::Result;
use docword::Value;

#[derive(Clone, Default)]
pub enum Cell<'a> {
    #[default]
    Empty,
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

    pub fn text(&self) -> &str {
        match self {
            Self::Empty => "",
            Self::Text(text) | Self::Json(text) => text,
        }
    }

    pub fn json(&self) -> Result<Cow<'_, str>> {
        Ok(match self {
            Self::Empty => "null".into(),
            Self::Text(text) => serde_json::to_string(text)?.into(),
            Self::Json(json) => Cow::Borrowed(json),
        })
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
            Value::Text(text) => text.as_str().into(),
            Value::Integer(_) | Value::Real(_) => Self::Json(value.to_json().to_string().into()),
            other => Self::Text(other.to_string().into()),
        }
    }
}
