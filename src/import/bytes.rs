//! A file's bytes: from disk or standard input, unpacked, and decoded to UTF-8.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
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

pub const NOT_UTF8: &str = "this is not UTF-8. Name the file's encoding with --encoding (@encoding). With utf-8, a bad \
                            byte is read as \u{fffd}";

/// The name's ending in lower case, past any `.gz`.
pub fn ending(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, ending)| ending).into()
}

/// A stream whose first bytes can be looked at before it is read.
pub struct Peeked {
    pub head: Vec<u8>,
    rest: Stream,
    is_unpacked: bool,
}

impl Peeked {
    pub fn new(mut rest: Stream) -> io::Result<Self> {
        let mut head = Vec::with_capacity(8 << 10);
        rest.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        Ok(Self { head, rest, is_unpacked: false })
    }

    /// `-` is standard input. Gzip is known by its content.
    pub fn open(path: &Path) -> Result<Self> {
        let stream: Stream = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let peeked = Self::new(stream)?;
        if !peeked.head.starts_with(&[0x1f, 0x8b]) {
            return Ok(peeked);
        }
        let unpacked = Self::new(Box::new(MultiGzDecoder::new(peeked.stream()))).context("the gzip file is damaged")?;
        Ok(Self { is_unpacked: true, ..unpacked })
    }

    /// For a format that is read from its end. A pipe or a gzip file is first copied aside.
    pub fn seekable(self, path: &Path) -> Result<File> {
        if path != "-" && path.is_file() && !self.is_unpacked {
            return Ok(File::open(path)?);
        }
        let mut copy = tempfile::tempfile()?;
        limits::check_unpacked(io::copy(&mut self.stream().take(limits::UNPACKED_BYTES + 1), &mut copy)?)?;
        copy.rewind()?;
        Ok(copy)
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
            Some(encoding) => decode(self.stream(), Some(encoding)),
            None => Box::new(Text { stream: self.stream(), undecided: Some(reading.clone()) }),
        };
        Ok(Self::new(stream)?)
    }

    /// `None` for UTF-8, even with a few bad bytes: the detector would rule it out for one, and so garble the rest.
    fn legacy_encoding(&self) -> Option<&'static Encoding> {
        let (mut letters, mut faults) = (0, 0);
        for chunk in self.head.utf8_chunks() {
            letters += chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
            faults += usize::from(!chunk.invalid().is_empty());
        }
        if faults <= letters || Encoding::for_bom(&self.head).is_some() {
            return None;
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&self.head, self.is_whole());
        Some(detector.guess(None, Utf8Detection::Allow)).filter(|&guess| guess != UTF_8)
    }

    pub fn into_string(self) -> Result<String> {
        let mut bytes = self.head;
        self.rest.take(limits::ROW_BYTES as u64).read_to_end(&mut bytes)?;
        limits::check_row(bytes.len())?;
        String::from_utf8(bytes).ok().context(NOT_UTF8)
    }
}

/// With no encoding and no byte-order mark, the bytes pass unchecked, so that the reader can name the
/// line of one that is not UTF-8.
fn decode(stream: Stream, encoding: Option<&'static Encoding>) -> Stream {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(encoding).bom_override(true).utf8_passthru(encoding.is_none()).strip_bom(true);
    Box::new(builder.build(stream))
}

/// Text of an unknown encoding. ASCII tells nothing, so the detector is asked where the ASCII ends.
struct Text {
    stream: Stream,
    undecided: Option<Reading>,
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // The first letter must fall well within the head that the detector sees.
        let most = buffer.len().min(HEAD_BYTES / 2);
        let read = self.stream.read(&mut buffer[..most])?;
        let Some(reading) = self.undecided.take_if(|_| !buffer[..read].is_ascii()) else { return Ok(read) };
        let unread = std::mem::replace(&mut self.stream, Box::new(io::empty()));
        let rest = Peeked::new(Box::new(Cursor::new(buffer[..read].to_vec()).chain(unread)))?;
        let encoding = rest.legacy_encoding();
        if let Some(encoding) = encoding {
            reading.note(format!("Reading the text as {}. --encoding names another encoding.", encoding.name()));
        }
        self.stream = decode(rest.stream(), encoding);
        self.stream.read(buffer)
    }
}

/// Lines, none longer than the limit.
pub struct Lines {
    reader: BufReader<Stream>,
    buffer: Vec<u8>,
}

impl Lines {
    pub fn new(text: Peeked) -> Self {
        Self { reader: BufReader::with_capacity(HEAD_BYTES, text.stream()), buffer: Vec::new() }
    }

    /// The line with its ending.
    pub fn next_line(&mut self) -> Result<Option<&str>> {
        self.buffer.clear();
        self.reader.by_ref().take(limits::ROW_BYTES as u64 + 1).read_until(b'\n', &mut self.buffer)?;
        if self.buffer.is_empty() {
            return Ok(None);
        }
        limits::check_row(self.buffer.len())?;
        str::from_utf8(&self.buffer).ok().context(NOT_UTF8).map(Some)
    }

    /// Visits the remaining lines, trimmed. An error names its line.
    pub fn for_each(&mut self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        let mut number = 1;
        while let Some(text) = self.next_line().with_context(|| format!("line {number}"))? {
            for line in text.trim_end_matches(['\r', '\n']).split('\r') {
                visit(line.trim()).with_context(|| format!("line {number}"))?;
                number += 1;
            }
        }
        Ok(())
    }
}

/// Lines end in LF, CR LF or CR.
pub fn count_line_ends(bytes: &[u8]) -> u64 {
    let Some(first) = memchr::memchr2(b'\n', b'\r', bytes) else { return 0 };
    let bytes = &bytes[first..];
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}
