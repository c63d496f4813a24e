//! Tells how delimited text is separated and quoted. Prose is full of commas and quotation marks,
//! so the question is as much whether a file is a table at all.

use std::borrow::Cow;
use std::cmp::Reverse;

use anyhow::{Result, bail};

use super::header::{commonest, is_usual_name};

/// Stands for no separator. UTF-8 never holds this byte.
pub const UNSEPARATED: u8 = 0xff;
/// The first is the least likely to be in a text by chance.
const SEPARATORS: [u8; 4] = [b'\t', b'|', b';', b','];
const SAMPLE_ROWS: usize = 200;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    pub quotes: bool,
    /// Whether the separators are followed by spaces, which belong to no cell.
    pub spaced: bool,
}

pub fn separator_named(name: &str) -> Result<u8> {
    Ok(match name.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => b'\t',
        b"comma" => b',',
        b"semicolon" => b';',
        b"pipe" => b'|',
        b"space" => b' ',
        b"none" => UNSEPARATED,
        [_] if !name.contains(['"', '\n', '\r']) => name.as_bytes()[0],
        _ => bail!("the separator must be one ASCII character, or tab, space or none, and not {name}"),
    })
}

/// Whether the first line says that there is one column.
pub fn starts_with_text_header(head: &[u8]) -> bool {
    let first_line = head.trim_ascii_start().split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    [&b"text"[..], b"\"text\""].iter().any(|name| first_line.trim_ascii().eq_ignore_ascii_case(name))
}

/// A row of the head, as one dialect reads it.
struct Row {
    cells: csv::ByteRecord,
    is_sound: bool,
}

impl Dialect {
    pub fn new(separator: u8) -> Self {
        Self { separator, quotes: true, spaced: false }
    }

    pub fn reader<R: std::io::Read>(self, bytes: R) -> csv::Reader<R> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(self.separator).quoting(self.quotes).has_headers(false).flexible(true);
        builder.buffer_capacity(64 << 10).from_reader(bytes)
    }

    /// The dialect that cuts `head` into the most even table; `None` if it is no table.
    /// `is_whole` says that the head's last row is not cut short.
    pub fn sniff(head: &[u8], is_whole: bool) -> Option<Self> {
        if starts_with_text_header(head) {
            return None;
        }
        let present = SEPARATORS.into_iter().filter(|&separator| head.contains(&separator));
        let scored = present.filter_map(|separator| {
            let dialect = Self::with_separator(separator, head, is_whole);
            Some((dialect.evenness(&dialect.rows(head, is_whole))?, dialect))
        });
        scored.min_by_key(|&(score, _)| Reverse(score)).map(|(_, dialect)| dialect)
    }

    pub fn with_separator(separator: u8, head: &[u8], is_whole: bool) -> Self {
        let plain = Self::new(separator);
        let rows = plain.rows(head, is_whole);
        let after_separators = || rows.iter().flat_map(|row| row.cells.iter().skip(1)).filter(|cell| !cell.is_empty());
        let spaced = rows.iter().find(|row| row.cells.len() > 1).is_some_and(|first| {
            first.cells.iter().skip(1).all(|cell| cell.starts_with(b" "))
                && after_separators().filter(|cell| cell.starts_with(b" ")).count() * 10
                    > after_separators().count() * 9
        });
        // Most programs that write tabs or bars quote nothing, so a quotation mark is then just text.
        let quotes = !b"\t|".contains(&separator) || rows.iter().all(|row| row.is_sound);
        Self { separator, quotes, spaced }
    }

    fn rows(self, head: &[u8], is_whole: bool) -> Vec<Row> {
        let mut head = Cow::Borrowed(head);
        if self.spaced {
            head.to_mut().retain(self.space_filter());
        }
        let (mut reader, mut rows, mut start) = (self.reader(&head[..]), Vec::new(), 0);
        let mut cells = csv::ByteRecord::new();
        while rows.len() < SAMPLE_ROWS && reader.read_byte_record(&mut cells).unwrap_or(false) {
            let end = reader.position().byte() as usize;
            if end == head.len() && !is_whole && !rows.is_empty() {
                break;
            }
            if !cells.as_slice().trim_ascii().is_empty() {
                rows.push(Row { is_sound: self.is_sound(&head[start..end], cells.len()), cells: cells.clone() });
            }
            start = end;
        }
        rows
    }

    /// The percentage of rows that have the usual width, and that width.
    fn evenness(self, rows: &[Row]) -> Option<(usize, usize)> {
        let is_name = |cell: &[u8]| is_usual_name(&String::from_utf8_lossy(cell));
        let named = rows.iter().take(20).find(|row| row.cells.len() > 1 && row.cells.iter().any(is_name));
        // A sentence can have one of the names between its commas: "Call, text, or write".
        let is_alone =
            |named: &Row| rows.iter().filter(|row| row.cells.len() == named.cells.len()).count() * 2 <= rows.len();
        let first = rows.first()?;
        let named = named.filter(|named| !self.spaced || named.cells == first.cells || !is_alone(named));
        let is_short = |cell: &[u8]| cell.len() <= 40 && cell.iter().filter(|&&byte| byte == b' ').count() <= 2;
        let is_word = |cell: &[u8]| !cell.contains(&b' ');
        let has_names = first.cells.len() > 1
            && first.cells.iter().all(is_short)
            && (!self.spaced || first.cells.iter().any(is_word));

        let width = named.map_or_else(|| commonest(rows.iter().map(|row| row.cells.len())), |row| row.cells.len());
        let width = if width == 1 && has_names && !self.spaced { first.cells.len() } else { width };
        let even = rows.iter().filter(|row| row.is_sound && row.cells.len() == width).count();
        let below_title = rows.len() - rows.iter().take(10).position(|row| row.cells.len() == width).unwrap_or(0);

        // In a sentence, a space follows each comma.
        let is_punctuation = self.spaced && b",;".contains(&self.separator) && !(has_names && even == rows.len());
        let is_even = even * 10 >= below_title * 8 && (even > 1 || rows.len() == 1);
        let is_table = named.is_some() || (!is_punctuation && (is_even || has_names));
        (width > 1 && is_table).then_some((even * 100 / rows.len(), width))
    }

    /// Keeps every byte but the spaces between a separator and its cell.
    pub fn space_filter(self) -> impl FnMut(&u8) -> bool + Send + use<> {
        let (mut is_quoted, mut previous) = (false, b'\n');
        move |&byte| {
            if byte == b' ' && previous == self.separator && !is_quoted {
                return false;
            }
            if byte == b'"' && (is_quoted || [self.separator, b'"', b'\n', b'\r'].contains(&previous)) {
                is_quoted = self.quotes && !is_quoted;
            }
            previous = byte;
            true
        }
    }

    /// Whether a row's quotation marks can be trusted. The `csv` crate reads on past a stray one,
    /// which would merge rows.
    pub fn is_sound(self, raw: &[u8], width: usize) -> bool {
        if !self.quotes {
            return true;
        }
        let is_boundary = |byte: Option<&u8>| byte.is_none_or(|&byte| [self.separator, b'\n', b'\r'].contains(&byte));
        let (mut marks, mut is_quoted, mut has_quoted) = (memchr::memchr_iter(b'"', raw), false, false);
        while let Some(at) = marks.next() {
            if !is_quoted {
                is_quoted = is_boundary(raw[..at].last());
                has_quoted |= is_quoted;
            } else if raw.get(at + 1) == Some(&b'"') {
                marks.next();
            } else if is_boundary(raw[at + 1..].iter().find(|&&byte| byte != b' ' || byte == self.separator)) {
                is_quoted = false;
            } else {
                return false;
            }
        }
        !(is_quoted || (has_quoted && self.is_several_rows(raw, width)))
    }

    /// Two stray marks can pair up. Then each line between them has a full row's tabs.
    fn is_several_rows(self, raw: &[u8], width: usize) -> bool {
        let lines = || raw.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
        let is_full = |line: &[u8]| memchr::memchr_iter(self.separator, line).count() + 1 == width;
        b"\t|".contains(&self.separator) && width > 1 && lines().count() > 1 && lines().all(is_full)
    }
}
