//! Holds a zipped workbook to the limits before `calamine` unpacks it.

use std::fs::File;
use std::io::{BufReader, Read};

use anyhow::Result;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::import::limits;

/// An archive that cannot be read is left for `calamine` to refuse.
pub fn check_archive(file: &File) -> Result<()> {
    let Ok(mut archive) = ZipArchive::new(BufReader::new(file)) else { return Ok(()) };
    // `decompressed_size` gives no answer for an archive that was written as a stream, as many workbooks are.
    let sizes = (0..archive.len()).filter_map(|part| Some(archive.by_index_raw(part).ok()?.size()));
    limits::check_unpacked(sizes.fold(0, u64::saturating_add))?;
    archive.by_name("content.xml").map_or(Ok(()), check_opendocument)
}

/// OpenDocument writes a run of equal cells or rows once, and `calamine` spells out the whole rectangle.
fn check_opendocument(content: impl Read) -> Result<()> {
    let (mut reader, mut buffer) = (Reader::from_reader(BufReader::new(content)), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    // The rows and columns passed so far, how often the latest of each repeats, and the sheet's widest row.
    let (mut rows, mut row_repeats, mut columns, mut cell_repeats, mut width) = (0_u64, 0, 0_u64, 0, 0);
    let mut text_bytes = 0_u64;
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(element)) => match element.name().as_ref() {
                "table:table" => (rows, width) = (0, 0),
                "table:table-row" => {
                    row_repeats = repeats(&element, "table:number-rows-repeated");
                    (rows, columns) = (rows.saturating_add(row_repeats), 0);
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    cell_repeats = repeats(&element, "table:number-columns-repeated");
                    columns = columns.saturating_add(cell_repeats);
                    if has_value(&element) {
                        width = width.max(columns);
                        limits::check_columns(width.try_into()?)?;
                        limits::check_cells(rows.saturating_mul(width))?;
                    }
                }
                _ => {}
            },
            Ok(Event::Text(text)) => {
                let copies = row_repeats.saturating_mul(cell_repeats);
                text_bytes = text_bytes.saturating_add(copies.saturating_mul(text.trim().len() as u64));
                limits::check_unpacked(text_bytes)?;
            }
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
}

fn repeats(element: &BytesStart<'_>, attribute: &str) -> u64 {
    let given = element.try_get_attribute(attribute).ok().flatten();
    given.and_then(|given| given.value.parse().ok()).unwrap_or(1)
}

fn has_value(cell: &BytesStart<'_>) -> bool {
    let mut attributes = cell.attributes().flatten();
    attributes
        .any(|attribute| attribute.key.as_ref().starts_with("office:") || attribute.key.as_ref() == "table:formula")
}
