//! Parquet files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;

use super::bytes::Peeked;
use super::limits;
use super::table::{Cell, Columns, Fixed, Input, Record, Unit, json_object};

/// Few enough that long texts do not fill the memory.
const ROWS_AT_ONCE: usize = 256;

pub fn open(path: &Path, bytes: Peeked) -> Result<Input> {
    let reader = SerializedFileReader::new(seekable(path, bytes)?).context("the Parquet file is damaged")?;
    let fields = reader.metadata().file_metadata().schema().get_fields();
    let columns = Columns::distinct(fields.iter().map(|field| field.name()))?;
    // pandas writes its dates in nanoseconds, which the crate gives as bare numbers.
    let in_nanoseconds = fields.iter().map(|field| {
        matches!(field.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp(time)) if time.unit == TimeUnit::NANOS)
    });
    let in_nanoseconds: Vec<_> = in_nanoseconds.collect();

    let rows = RowIter::from_file_into(Box::new(reader)).with_batch_size(ROWS_AT_ONCE).zip(1..);
    let records = rows.map(move |(row, line)| {
        let fields = row.with_context(|| Unit::Row.at(line))?.into_columns().into_iter().zip(&in_nanoseconds);
        let cells = fields.map(|field| match field {
            ((_, Field::Long(nanoseconds)), true) => cell(Field::TimestampMicros(nanoseconds.div_euclid(1000))),
            ((_, field), _) => cell(field),
        });
        Ok(Record { line, cells: cells.collect::<Result<_>>()? })
    });
    Ok(Input::new(Fixed(columns, records), Unit::Row))
}

/// Parquet is read from its end, so a pipe or a gzip file is first copied aside.
fn seekable(path: &Path, bytes: Peeked) -> Result<File> {
    if path.is_file() && path.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("gz")) {
        return Ok(File::open(path)?);
    }
    let mut copy = tempfile::tempfile()?;
    limits::check_unpacked(std::io::copy(&mut bytes.stream().take(limits::UNPACKED_BYTES + 1), &mut copy)?.into())?;
    Ok(copy)
}

fn cell(field: Field) -> Result<Cell> {
    Ok(match field {
        Field::Null => Cell::Null,
        Field::Str(text) => Cell::Text(text),
        Field::Bytes(bytes) => Cell::Blob(bytes.data().into()),
        Field::Float16(number) => Cell::number(number.to_f32()),
        Field::Float(number) => Cell::number(number),
        Field::Double(number) => Cell::number(number),
        Field::Decimal(_) => Cell::Json(field.to_string().trim_end_matches('.').into()),
        Field::Date(_) | Field::TimeMillis(_) | Field::TimeMicros(_) => Cell::Text(field.to_string()),
        Field::TimestampMillis(_) | Field::TimestampMicros(_) => {
            let moment = field.to_string();
            Cell::Text(moment.trim_end_matches(" +00:00").trim_end_matches('0').trim_end_matches('.').into())
        }
        Field::ListInternal(list) => {
            let mut json = b"[".to_vec();
            for element in list.elements() {
                json.extend((json.len() > 1).then_some(b','));
                cell(element.clone())?.write_json(&mut json)?;
            }
            Cell::Json(String::from_utf8(json)? + "]")
        }
        Field::Group(row) => object(row.into_columns().into_iter())?,
        Field::MapInternal(map) => {
            let name = |key: &Field| if let Field::Str(name) = key { name.clone() } else { key.to_string() };
            object(map.entries().iter().map(|(key, value)| (name(key), value.clone())))?
        }
        whole_number_or_truth => Cell::Json(whole_number_or_truth.to_string()),
    })
}

fn object(members: impl Iterator<Item = (String, Field)>) -> Result<Cell> {
    let members = members.map(|(name, field)| Ok((name, cell(field)?))).collect::<Result<Vec<_>>>()?;
    json_object(members.iter().map(|(name, cell)| (name.as_str(), cell))).map(Cell::Json)
}
