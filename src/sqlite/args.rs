//! The arguments of a scalar, aggregate or row function, read alike.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use rusqlite::functions::Context;
use rusqlite::types::{FromSql, ValueRef};
use rusqlite::{Connection, ffi};

use super::value::{Object, POINTER_TAG, Value, kind_of};

/// An argument that the caller left out reads as NULL.
#[derive(Clone, Copy)]
pub struct Args<'a>(pub(super) Origin<'a>);

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    Function(&'a Context<'a>),
    Table(&'a [Value], *mut ffi::sqlite3),
}

impl<'a> Args<'a> {
    #[inline]
    pub fn count(self) -> usize {
        match self.0 {
            Origin::Function(context) => context.len(),
            Origin::Table(values, _) => values.len(),
        }
    }

    #[inline]
    pub fn raw(self, index: usize) -> ValueRef<'a> {
        match self.0 {
            _ if index >= self.count() => ValueRef::Null,
            Origin::Function(context) => context.get_raw(index),
            Origin::Table(values, _) => values[index].as_sql(),
        }
    }

    pub fn value(self, index: usize) -> Value {
        match (self.0, self.raw(index)) {
            _ if index >= self.count() => Value::Null,
            (Origin::Table(values, _), _) => values[index].clone(),
            (Origin::Function(context), ValueRef::Null) => {
                // SAFETY: only `Value::to_sql` makes pointers with this tag.
                let object = unsafe { context.get_pointer::<Object>(index, POINTER_TAG) };
                object.map_or(Value::Null, |object| Value::Object(object.clone()))
            }
            (_, plain) => plain.into(),
        }
    }

    #[inline]
    pub fn get<T: FromSql>(self, index: usize) -> Result<T> {
        T::column_result(self.raw(index)).map_err(|_| self.unfit(index))
    }

    #[cold]
    fn unfit(self, index: usize) -> anyhow::Error {
        anyhow::anyhow!("argument {} cannot be {:.40}", index + 1, self.value(index).to_string())
    }

    /// A count or a position: an integer that is not negative.
    pub fn size(self, index: usize) -> Result<usize> {
        Ok(self.get::<u32>(index)? as usize)
    }

    /// A finite number.
    pub fn real(self, index: usize) -> Result<f64> {
        let number: f64 = self.get(index)?;
        ensure!(number.is_finite(), self.unfit(index));
        Ok(number)
    }

    /// Any value but NULL, as text.
    pub fn text(self, index: usize) -> Option<Cow<'a, str>> {
        match self.raw(index) {
            ValueRef::Null => None,
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(match str::from_utf8(bytes) {
                // Several times quicker than the lossy conversion, on text that is valid.
                Ok(text) => Cow::Borrowed(text),
                Err(_) => String::from_utf8_lossy(bytes),
            }),
            number => Some(Value::from(number).to_string().into()),
        }
    }

    pub fn object<T: Any + Send + Sync>(self, index: usize) -> Result<Arc<T>> {
        let missing = || format!("argument {} must be {}, and is NULL", index + 1, kind_of::<T>());
        self.optional_object(index)?.with_context(missing)
    }

    pub fn optional_object<T: Any + Send + Sync>(self, index: usize) -> Result<Option<Arc<T>>> {
        match self.value(index) {
            Value::Null => Ok(None),
            Value::Object(object) => object.downcast().map(Some),
            _ => bail!("argument {} must be {}", index + 1, kind_of::<T>()),
        }
    }

    /// State that lasts while the calling statement runs. For scalar functions only.
    pub fn statement_state<T: Default + Send + Sync + 'static>(self) -> Result<Arc<T>> {
        // Auxiliary data under a negative index belongs to the whole statement, not to one call.
        const SLOT: i32 = -0x0d0c_30bd;
        let Origin::Function(context) = self.0 else { bail!("a row function has no statement state") };
        Ok(context.get_aux(SLOT)?.map_or_else(|| context.set_aux(SLOT, T::default()), Ok)?)
    }

    /// Lends `work` the connection that is running the function.
    pub fn with_connection<T>(self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        // SAFETY: SQLite keeps the connection open while it runs one of its functions, and the
        // borrowed wrapper, with its statements, is dropped before we return.
        match self.0 {
            Origin::Function(context) => work(&*unsafe { context.get_connection() }?),
            Origin::Table(_, handle) => work(&unsafe { Connection::from_handle(handle) }?),
        }
    }
}
