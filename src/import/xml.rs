//! XML (thesis 3.2.1): an element for each document, whose attributes and children are its columns.

use std::io::{BufRead, BufReader, Read, Take};

use anyhow::{Context, Result, bail, ensure};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::bytes::{HEAD_BYTES, Peeked, Stream};
use super::limits;
use super::markup::{BREAK, html_text, tidy};
use super::options::Reading;
use super::table::{Cell, Columns, Record, Table, Unit};

/// What the thesis, TREC and Reuters call a document.
const DOCUMENT_TAGS: [&str; 3] = ["doc", "document", "reuters"];

pub struct Xml {
    reader: Reader<Counted>,
    buffer: Vec<u8>,
    /// The element of a document; `None` where each outermost element is one.
    tag: Option<String>,
    /// Whether a document with no `text` child has all that is in it as its text.
    is_file_of_folder: bool,
    columns: Columns,
}

impl Xml {
    /// A file that is a table: the element that repeats is the row.
    pub fn of_records(text: Peeked, reading: &Reading) -> Self {
        let tag = reading.options.sheet.clone().or_else(|| repeated_element(&text.head, |_| true));
        if let Some(tag) = &tag {
            reading.note(format!("Reading each <{tag}> as a document. --element names another."));
        }
        Self::new(text, tag, false)
    }

    /// A file in a folder, which is one document unless it plainly holds several.
    pub fn of_documents(text: Peeked, reading: &Reading) -> Self {
        let tag = reading.options.sheet.clone().or_else(|| repeated_element(&text.head, is_document_tag));
        Self::new(text, tag, true)
    }

    fn new(text: Peeked, tag: Option<String>, is_file_of_folder: bool) -> Self {
        let stream = BufReader::with_capacity(HEAD_BYTES / 4, text.stream()).take(0);
        let mut reader = Reader::from_reader(Counted { stream, line: 1 });
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        Self { reader, buffer: Vec::new(), tag, is_file_of_folder, columns: Columns::default() }
    }

    fn read(&mut self) -> Result<Option<Record>> {
        loop {
            self.buffer.clear();
            self.reader.get_mut().stream.set_limit(limits::ROW_BYTES as u64);
            match self.reader.read_event_into(&mut self.buffer)? {
                Event::Start(start) if self.tag.as_ref().is_none_or(|tag| tag.eq_ignore_ascii_case(&name(&start))) => {
                    let start = start.into_owned();
                    return self.document(&start).map(Some);
                }
                Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    fn document(&mut self, start: &BytesStart<'_>) -> Result<Record> {
        let mut record = Record { line: self.reader.get_ref().line, cells: Vec::new() };
        for attribute in start.html_attributes() {
            let attribute = attribute?;
            let key: &str = attribute.key.as_ref();
            let value = quick_xml::escape::unescape(&attribute.value).unwrap_or_else(|_| attribute.value.clone());
            *record.cell_mut(self.columns.place(key)?) = Cell::Text(value.into());
        }
        // `all` gathers the whole text, of which the child that is open starts at `child_from`.
        let (mut all, mut depth, mut has_own_text) = (String::new(), 0, false);
        let (mut child, mut child_from) = (0, 0);
        loop {
            self.buffer.clear();
            match self.reader.read_event_into(&mut self.buffer)? {
                Event::Start(element) => {
                    if depth == 0 {
                        (child, child_from) = (self.columns.place(&name(&element))?, all.len());
                    }
                    all.push(if has_own_text { ' ' } else { BREAK });
                    depth += 1;
                }
                Event::End(_) if depth == 0 => break,
                Event::End(_) => {
                    all.push(if has_own_text { ' ' } else { BREAK });
                    depth -= 1;
                    if depth == 0 {
                        append(record.cell_mut(child), tidy(&all[child_from..]));
                    }
                }
                Event::Text(text) => {
                    has_own_text |= depth == 0 && !text.trim().is_empty();
                    all += &text;
                }
                Event::CData(text) => {
                    has_own_text |= depth == 0;
                    all += &text;
                }
                // HTML's entities are common in XML. A file's own are left as they are written.
                Event::GeneralRef(entity) => {
                    let character = html_text(&format!("&{};", &*entity));
                    all += if character.is_empty() { " " } else { &character };
                }
                Event::Eof => {
                    limits::check_row(limits::ROW_BYTES + 1 - self.reader.get_ref().stream.limit() as usize)?;
                    bail!("the file ends inside the <{}> of line {}", name(start), record.line);
                }
                _ => {}
            }
        }
        let mut named_text =
            self.columns.names.iter().enumerate().filter(|(_, name)| name.eq_ignore_ascii_case("text"));
        let has_text = named_text.any(|(column, _)| *record.cell(column) != Cell::Missing);
        if !has_text && (has_own_text || self.is_file_of_folder || self.tag.is_none()) {
            *record.cell_mut(self.columns.place("text")?) = Cell::Text(tidy(&all));
        }
        Ok(record)
    }
}

/// A child that repeats adds a line to its cell.
fn append(cell: &mut Cell, text: String) {
    match cell {
        Cell::Text(earlier) => earlier.extend(["\n", &text]),
        _ => *cell = Cell::Text(text),
    }
}

fn name(element: &BytesStart<'_>) -> String {
    AsRef::<str>::as_ref(&element.local_name()).into()
}

fn is_document_tag(name: &str) -> bool {
    DOCUMENT_TAGS.iter().any(|tag| tag.eq_ignore_ascii_case(name))
}

/// The outermost element that follows a sibling of its own name, or else one with a document's name.
fn repeated_element(head: &[u8], is_allowed: impl Fn(&str) -> bool) -> Option<String> {
    const DEEPEST: usize = 3;
    let mut reader = Reader::from_reader(head);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    // For each open element, its latest child.
    let (mut latest, mut found) = (vec![String::new()], Vec::new());
    loop {
        match reader.read_event() {
            Ok(Event::Start(start)) => {
                let (name, depth) = (name(&start), latest.len());
                let repeats = std::mem::replace(latest.last_mut()?, name.clone()) == name;
                if depth <= DEEPEST && is_allowed(&name) && (repeats || is_document_tag(&name)) {
                    found.push(((!is_document_tag(&name), !repeats, depth), name));
                }
                latest.push(String::new());
            }
            Ok(Event::End(_)) => _ = latest.pop(),
            Ok(Event::Eof) | Err(_) => return found.into_iter().min_by_key(|found| found.0).map(|(_, name)| name),
            Ok(_) => {}
        }
    }
}

impl Table for Xml {
    fn columns(&self) -> &[String] {
        &self.columns.names
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        let record = self.read().with_context(|| Unit::Line.at(self.reader.get_ref().line))?;
        if let (None, Some(tag)) = (&record, &self.tag) {
            ensure!(!self.columns.names.is_empty(), "there is no <{tag}> with anything in it");
        }
        Ok(record)
    }
}

/// Counts the lines that the parser has passed, and gives it no more than one document's worth.
struct Counted {
    stream: Take<BufReader<Stream>>,
    line: u64,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}

impl BufRead for Counted {
    fn fill_buf(&mut self) -> std::io::Result<&[u8]> {
        self.stream.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        let passed = self.stream.get_ref().buffer().iter().take(amount);
        self.line += passed.filter(|&&byte| byte == b'\n').count() as u64;
        self.stream.consume(amount);
    }
}
