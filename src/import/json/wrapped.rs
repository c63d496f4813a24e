//! The table inside a file of one object: `{"data": [{...}, ...]}`, or a member for each column, as pandas writes.

use std::fmt;
use std::io::Cursor;

use anyhow::{Result, bail, ensure};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Json, row};
use crate::import::columns::named;
use crate::import::options::{Reading, listed, pick};
use crate::import::table::{Cell, Columns, Fixed, Input, Record, Unit};

/// `None` if the object is itself the one row.
pub fn table(names: &[String], object: &Record, reading: &Reading) -> Result<Option<Input>> {
    if named(names, "text").is_some_and(|at| matches!(object.cell(at), Cell::Text(_))) {
        return Ok(None);
    }
    let nested = |at: usize| match object.cell(at) {
        Cell::Json(json) => json.as_str(),
        _ => "",
    };
    let holds_objects =
        |&at: &usize| nested(at).strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'));
    let arrays: Vec<_> = (0..names.len()).filter(holds_objects).collect();
    let chosen = match (&reading.options.sheet, &arrays[..]) {
        (Some(name), _) => pick("member", name, names)?,
        (None, [only]) => *only,
        (None, []) => return by_columns(names, (0..names.len()).map(nested)),
        (None, _) => bail!("several members hold rows. Choose one with --sheet (@sheet):{}", listed(names, arrays)),
    };
    reading.note(format!("Reading the rows in the member {}.", names[chosen]));
    let input = Input::new(Json::new(Box::new(Cursor::new(nested(chosen).to_owned()))), Unit::Line);
    Ok(Some(Input { part: (arrays.first() != Some(&chosen)).then(|| names[chosen].clone()), ..input }))
}

fn by_columns<'a>(names: &[String], columns: impl Iterator<Item = &'a str>) -> Result<Option<Input>> {
    let (mut records, mut first_keys) = (Vec::<Record>::new(), None);
    for json in columns {
        let Ok(column) = serde_json::Deserializer::from_str(json).deserialize_any(Column::default()) else {
            return Ok(None);
        };
        let rows = (column.values.len(), column.keys);
        ensure!(
            *first_keys.get_or_insert_with(|| rows.clone()) == rows,
            "the members are not columns of the same rows"
        );
        records.resize_with(column.values.len(), Record::default);
        for ((record, value), line) in records.iter_mut().zip(column.values).zip(1..) {
            record.line = line;
            record.cells.push(row::cell(value)?);
        }
    }
    let columns = Columns::distinct(names.iter().map(String::as_str))?;
    Ok(Some(Input::new(Fixed(columns, records.into_iter().map(Ok)), Unit::Row)))
}

/// An array's values, or an object's with the rows' keys, in their order.
#[derive(Default)]
struct Column<'a> {
    keys: Vec<String>,
    values: Vec<&'a RawValue>,
}

impl<'de> Visitor<'de> for Column<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut values: A) -> Result<Self, A::Error> {
        while let Some(value) = values.next_element()? {
            self.values.push(value);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = members.next_entry()? {
            self.keys.push(key);
            self.values.push(value);
        }
        Ok(self)
    }
}
