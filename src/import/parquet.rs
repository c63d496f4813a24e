//! Parquet files.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;

use super::bytes::Peeked;
use super::limits;
use super::table::{Cell, Columns, Fixed, Input, Record, Unit, json_object};

/// How much is unpacked at once.
const BATCH_ROWS: usize = 256;
const BATCH_BYTES: usize = 16 << 20;

pub fn open(path: &Path, bytes: Peeked) -> Result<Input> {
    let reader = SerializedFileReader::new(bytes.seekable(path)?).context("the Parquet file is damaged")?;
    let schema = reader.metadata().file_metadata().schema_descr();
    for column in schema.columns() {
        let is_interval = column.converted_type() == ConvertedType::INTERVAL;
        ensure!(!is_interval, "the column {} holds intervals, which cannot be read. Save it as text", column.name());
    }
    let fields = schema.root_schema().get_fields();
    let columns = Columns::distinct(fields.iter().map(|field| field.name()))?;
    let types: Vec<_> = fields.iter().map(|field| field.get_basic_info().logical_type_ref().cloned()).collect();

    let row_bytes = reader.metadata().row_groups().iter().map(mean_row_bytes).max().unwrap_or(0);
    limits::check_row(row_bytes).context("a row")?;
    let batch_rows = (BATCH_BYTES / row_bytes.max(1)).clamp(1, BATCH_ROWS);
    let rows = RowIter::from_file_into(Box::new(reader)).with_batch_size(batch_rows).zip(1..);
    let records = rows.map(move |(row, line)| {
        let fields = row.with_context(|| Unit::Row.at(line))?.into_columns().into_iter().zip(&types);
        let cells = fields.map(|((_, field), logical)| cell(as_logical(field, logical.as_ref())));
        Ok(Record { line, cells: cells.collect::<Result<_>>()? })
    });
    Ok(Input::new(Fixed(columns, records), Unit::Row))
}

/// From the file's index, so nothing is unpacked. A run of equal values takes no room there, and so is counted.
fn mean_row_bytes(group: &RowGroupMetaData) -> usize {
    let bytes = group.columns().iter().map(|part| part.uncompressed_size().max(part.num_values().saturating_mul(8)));
    usize::try_from(bytes.fold(0, i64::saturating_add) / group.num_rows().max(1)).unwrap_or(0)
}

/// The crate gives these types as bare numbers and bytes. pandas writes its dates in nanoseconds.
fn as_logical(field: Field, logical: Option<&LogicalType>) -> Field {
    match (field, logical) {
        (Field::Long(nanoseconds), Some(LogicalType::Timestamp(time))) if time.unit == TimeUnit::NANOS => {
            Field::TimestampMicros(nanoseconds.div_euclid(1000))
        }
        (Field::Long(nanoseconds), Some(LogicalType::Time(time))) if time.unit == TimeUnit::NANOS => {
            Field::TimeMicros(nanoseconds / 1000)
        }
        (Field::Bytes(bytes), Some(LogicalType::Uuid)) if bytes.len() == 16 => {
            let hex: String = bytes.data().iter().map(|byte| format!("{byte:02x}")).collect();
            Field::Str([&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
        }
        (field, _) => field,
    }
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
