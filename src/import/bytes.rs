//! A file's bytes: from disk or standard input, unpacked, and decoded to UTF-8.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::limits;
use super::options::Reading;

pub type Stream = Box<dyn Read + Send>;

/// How much of a file is looked at to tell its format and its encoding.
pub const HEAD_BYTES: usize = 128 << 10;

pub const NOT_UTF8: &str = "this is not UTF-8. Name the file's encoding with --encoding (@encoding)";

/// A stream whose first bytes can be looked at before it is read.
pub struct Peeked {
    pub head: Vec<u8>,
    rest: Stream,
}

impl Peeked {
    pub fn new(mut rest: Stream) -> io::Result<Self> {
        let mut head = Vec::with_capacity(8 << 10);
        rest.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        Ok(Self { head, rest })
    }

    /// `-` is standard input. Gzip is known by its content.
    pub fn open(path: &Path) -> Result<Self> {
        let stream: Stream = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let peeked = Self::new(stream)?;
        if !peeked.head.starts_with(&[0x1f, 0x8b]) {
            return Ok(peeked);
        }
        Self::new(Box::new(MultiGzDecoder::new(peeked.stream()))).context("the gzip file is damaged")
    }

    pub fn stream(self) -> Stream {
        Box::new(Cursor::new(self.head).chain(self.rest))
    }

    /// Whether the head is all that there is.
    pub fn is_whole(&self) -> bool {
        self.head.len() < HEAD_BYTES
    }

    /// Text may hold a stray NUL, but not many.
    pub fn is_binary(&self) -> bool {
        let controls = self.head.iter().filter(|&&byte| byte < b'\t').count();
        let is_marked = Encoding::for_bom(&self.head).is_some();
        self.head.starts_with(b"%PDF-") || (!is_marked && controls > 2 && controls * 100 > self.head.len())
    }

    pub fn decoded(self, reading: &Reading) -> Result<Self> {
        let named = |name: &String| {
            let unknown = || format!("{name} is not a known encoding. Some are utf-8, utf-16le, windows-1252 and gbk");
            Encoding::for_label_no_replacement(name.as_bytes()).with_context(unknown)
        };
        let stream = match reading.options.encoding.as_ref().map(named).transpose()? {
            Some(encoding) => decode(self.stream(), encoding),
            None => Box::new(Text::Ascii(BufReader::with_capacity(HEAD_BYTES / 2, self.stream()), reading.clone())),
        };
        Ok(Self::new(stream)?)
    }

    pub fn into_string(self) -> Result<String> {
        let mut bytes = self.head;
        self.rest.take(limits::ROW_BYTES as u64).read_to_end(&mut bytes)?;
        limits::check_row(bytes.len())?;
        String::from_utf8(bytes).ok().context(NOT_UTF8)
    }
}

/// UTF-8 passes unchecked, so that the reader can name the line of a bad byte.
fn decode(stream: Stream, encoding: &'static Encoding) -> Stream {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding((encoding != UTF_8).then_some(encoding)).bom_override(true).utf8_passthru(true).strip_bom(true);
    Box::new(builder.build(stream))
}

/// Text of an unknown encoding. ASCII tells nothing, so the detector is asked where the ASCII ends.
enum Text {
    Ascii(BufReader<Stream>, Reading),
    Decoded(Stream),
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (stream, reading) = match self {
            Self::Decoded(stream) => return stream.read(buffer),
            Self::Ascii(stream, reading) => (stream, reading),
        };
        if !stream.buffer().is_empty() || stream.fill_buf()?.is_ascii() {
            return stream.read(buffer);
        }
        let rest =
            Peeked::new(Box::new(std::mem::replace(stream, BufReader::with_capacity(0, Box::new(io::empty())))))?;
        let encoding = Encoding::for_bom(&rest.head).map(|(encoding, _)| encoding).unwrap_or_else(|| detect(&rest));
        if encoding.output_encoding() != UTF_8 {
            reading.note(format!("Reading the text as {}. --encoding names another encoding.", encoding.name()));
        }
        *self = Self::Decoded(decode(rest.stream(), encoding));
        self.read(buffer)
    }
}

fn detect(text: &Peeked) -> &'static Encoding {
    // The detector says the same of valid UTF-8, a hundred times more slowly.
    if str::from_utf8(&text.head).err().is_none_or(|error| error.error_len().is_none() && !text.is_whole()) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&text.head, text.is_whole());
    detector.guess(None, Utf8Detection::Allow)
}

/// Numbered lines, none longer than the limit.
pub struct Lines {
    reader: BufReader<Stream>,
    buffer: Vec<u8>,
    pub number: u64,
}

impl Lines {
    pub fn new(text: Peeked) -> Self {
        Self { reader: BufReader::with_capacity(HEAD_BYTES, text.stream()), buffer: Vec::new(), number: 0 }
    }

    /// The line with its ending.
    pub fn next_line(&mut self) -> Result<Option<&str>> {
        self.buffer.clear();
        self.reader.by_ref().take(limits::ROW_BYTES as u64 + 1).read_until(b'\n', &mut self.buffer)?;
        if self.buffer.is_empty() {
            return Ok(None);
        }
        self.number += 1;
        limits::check_row(self.buffer.len())?;
        str::from_utf8(&self.buffer).ok().context(NOT_UTF8).map(Some)
    }

    /// Visits the remaining lines, trimmed. An error names its line.
    pub fn for_each(&mut self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        let mut visit_all = || -> Result<()> {
            while let Some(line) = self.next_line()? {
                visit(line.trim())?;
            }
            Ok(())
        };
        visit_all().with_context(|| format!("line {}", self.number))
    }
}

/// Lines end in LF, CR LF or CR.
pub fn count_line_ends(bytes: &[u8]) -> u64 {
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
    ends.filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n')).count() as u64
}
