//! SQL values, and the Rust objects that travel through SQL as pointers.

use std::any::{Any, type_name};
use std::ffi::CStr;
use std::fmt;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use rusqlite::ToSql;
use rusqlite::types::{ToSqlOutput, ValueRef};

/// The tag on every pointer that we give SQLite. Each points to a boxed [`Object`].
pub(super) const POINTER_TAG: &CStr = c"docword object";

/// A matrix, a model or other working state, held in a procedure's variable.
///
/// Plain SQL sees it as NULL, and it is lost in a `FROM` subquery, a sort or `coalesce`.
#[derive(Clone)]
pub struct Object {
    kind: &'static str,
    inner: Arc<dyn Any + Send + Sync>,
}

pub(super) fn kind_of<T>() -> &'static str {
    let name = type_name::<T>();
    let name = name.split('<').next().unwrap_or(name);
    name.rsplit("::").next().unwrap_or(name)
}

impl Object {
    pub(crate) fn downcast<T: Any + Send + Sync>(&self) -> Result<Arc<T>> {
        let wrong = |_| anyhow!("expected {}, and got {}", kind_of::<T>(), self.kind);
        self.inner.clone().downcast().map_err(wrong)
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.inner, &other.inner)
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", self.kind)
    }
}

/// The value of a variable, an argument or a result's cell.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// SQL's NULL.
    #[default]
    Null,
    /// A 64-bit integer.
    Integer(i64),
    /// A 64-bit float.
    Real(f64),
    /// Text.
    Text(String),
    /// Bytes.
    Blob(Vec<u8>),
    /// Working state of a procedure.
    Object(Object),
}

impl Value {
    pub(crate) fn object<T: Any + Send + Sync>(inner: T) -> Self {
        Self::shared(Arc::new(inner))
    }

    pub(crate) fn shared<T: Any + Send + Sync>(inner: Arc<T>) -> Self {
        Self::Object(Object { kind: kind_of::<T>(), inner })
    }

    /// Reads one cell of a result, an object included.
    pub(crate) fn from_row(row: &rusqlite::Row<'_>, column: usize) -> Result<Self> {
        Ok(match row.get_ref(column)? {
            // SAFETY: only `to_sql` below makes pointers with this tag.
            ValueRef::Null => unsafe { row.get_pointer::<_, Object>(column, POINTER_TAG) }?
                .map_or(Self::Null, |object| Self::Object(object.clone())),
            plain => plain.into(),
        })
    }

    pub(crate) fn as_sql(&self) -> ValueRef<'_> {
        match self {
            Self::Null | Self::Object(_) => ValueRef::Null,
            Self::Integer(number) => ValueRef::Integer(*number),
            Self::Real(number) => ValueRef::Real(*number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Blob(bytes) => ValueRef::Blob(bytes),
        }
    }

    /// The integer, if this is one.
    pub fn as_integer(&self) -> Option<i64> {
        self.as_sql().as_i64().ok()
    }

    /// The value as JSON. Bytes and objects become their printed text.
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Integer(number) => (*number).into(),
            Self::Real(number) => (*number).into(),
            _ => self.to_string().into(),
        }
    }
}

impl ToSql for Value {
    #[inline]
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(match self {
            Self::Object(object) => ToSqlOutput::new_boxed(object.clone(), POINTER_TAG),
            plain => ToSqlOutput::Borrowed(plain.as_sql()),
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Integer(number) => write!(f, "{number}"),
            Self::Real(number) => write!(f, "{number:?}"),
            Self::Text(text) => f.write_str(text),
            Self::Blob(bytes) => {
                f.write_str("x'")?;
                bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
                f.write_str("'")
            }
            Self::Object(object) => write!(f, "{object:?}"),
        }
    }
}

impl From<ValueRef<'_>> for Value {
    fn from(value: ValueRef<'_>) -> Self {
        match value {
            ValueRef::Null => Self::Null,
            ValueRef::Integer(number) => Self::Integer(number),
            ValueRef::Real(number) => Self::Real(number),
            ValueRef::Text(text) => Self::Text(String::from_utf8_lossy(text).into_owned()),
            ValueRef::Blob(bytes) => Self::Blob(bytes.to_vec()),
        }
    }
}

/// Booleans become 0 and 1; arrays and objects become JSON text.
impl From<serde_json::Value> for Value {
    fn from(json: serde_json::Value) -> Self {
        match json {
            serde_json::Value::Null => Self::Null,
            serde_json::Value::Bool(flag) => flag.into(),
            serde_json::Value::Number(n) => n.as_i64().map_or(n.as_f64().into(), Self::Integer),
            serde_json::Value::String(text) => Self::Text(text),
            nested => Self::Text(nested.to_string()),
        }
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

macro_rules! value_from {
    ($($source:ty => |$name:ident| $value:expr),* $(,)?) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from($name: $source) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    bool => |flag| Self::Integer(flag.into()),
    i32 => |number| Self::Integer(number.into()),
    u32 => |number| Self::Integer(number.into()),
    i64 => |number| Self::Integer(number),
    usize => |number| Self::Integer(number as i64),
    f32 => |number| Self::Real(number.into()),
    f64 => |number| Self::Real(number),
    &str => |text| Self::Text(text.to_owned()),
    String => |text| Self::Text(text),
    Vec<u8> => |bytes| Self::Blob(bytes),
}
