//! Typed variables.

use anyhow::{Result, anyhow};

use crate::sqlite::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Int,
    Float,
    /// An integer or a float, kept as it is given.
    Numeric,
    Bit,
    Text,
    Blob,
    Object,
    Any,
}

impl Type {
    pub const NAMES: &str = "int, float, numeric, bit, text, blob, object or any";

    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "int" | "integer" | "bigint" => Self::Int,
            "float" | "real" => Self::Float,
            "numeric" => Self::Numeric,
            "bit" | "boolean" => Self::Bit,
            "text" => Self::Text,
            "blob" => Self::Blob,
            "object" => Self::Object,
            "any" => Self::Any,
            _ => return None,
        })
    }

    /// Converts `value` where nothing is lost, and otherwise hands it back as the error.
    fn admit(self, value: Value) -> Result<Value, Value> {
        use Value::{Blob, Integer, Null, Object, Real, Text};
        match (self, value) {
            (Self::Any, value)
            | (_, value @ Null)
            | (Self::Int | Self::Numeric, value @ Integer(_))
            | (Self::Float | Self::Numeric, value @ Real(_))
            | (Self::Bit, value @ Integer(0 | 1))
            | (Self::Text, value @ Text(_))
            | (Self::Blob, value @ Blob(_))
            | (Self::Object, value @ Object(_)) => Ok(value),
            (Self::Int, Real(number)) if number as i64 as f64 == number => Ok(Integer(number as i64)),
            (Self::Float, Integer(number)) => Ok(Real(number as f64)),
            (Self::Text, number @ (Integer(_) | Real(_))) => Ok(Text(number.to_string())),
            (Self::Int | Self::Float | Self::Numeric | Self::Bit, Text(text)) => {
                match (text.trim().parse(), text.trim().parse::<f64>()) {
                    (Ok(whole), _) => self.admit(Integer(whole)),
                    (_, Ok(number)) if number.is_finite() => self.admit(Real(number)),
                    _ => Err(Text(text)),
                }
            }
            (_, value) => Err(value),
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Int => "a whole number",
            Self::Float | Self::Numeric => "a number",
            Self::Bit => "0 or 1",
            Self::Text => "text",
            Self::Blob => "a blob",
            Self::Object | Self::Any => "an object",
        }
    }
}

#[derive(Clone)]
struct Variable {
    name: String,
    kind: Type,
    value: Value,
}

/// The variables of one call, or of the prompt. Names start with `@` and ignore letter case.
#[derive(Clone, Default)]
pub struct Variables(Vec<Variable>);

impl Variables {
    fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|variable| variable.name.eq_ignore_ascii_case(name))
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.position(name).map(|position| &self.0[position].value)
    }

    /// Declaring a name again starts it afresh, as a loop's body or a prompt needs.
    pub fn declare(&mut self, name: &str, kind: Type, value: Value) -> Result<()> {
        match self.position(name) {
            Some(position) => self.0[position].kind = kind,
            None => self.0.push(Variable { name: name.into(), kind, value: Value::Null }),
        }
        self.set(name, value)
    }

    pub fn set(&mut self, name: &str, value: Value) -> Result<()> {
        let position = self.position(name).ok_or_else(|| undeclared(name))?;
        let variable = &mut self.0[position];
        variable.value = variable
            .kind
            .admit(value)
            .map_err(|value| anyhow!("{name} must be {}, not {:.60}", variable.kind.in_words(), value.to_string()))?;
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|variable| (variable.name.as_str(), &variable.value))
    }
}

pub fn undeclared(name: &str) -> anyhow::Error {
    anyhow!("the variable {name} is not declared")
}
