//! Many short strings, stored and looked up cheaply.

use std::ops::{Index, Range};

use foldhash::HashMap;

/// A list of strings in one allocation.
#[derive(Default)]
pub struct Strings {
    ends: Vec<usize>,
    joined: String,
}

impl Strings {
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    pub fn bytes(&self) -> usize {
        self.joined.len()
    }
}

impl Index<usize> for Strings {
    type Output = str;

    #[inline]
    fn index(&self, position: usize) -> &str {
        &self.joined[position.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[position]]
    }
}

/// A string of up to 16 bytes, padded with zeros, so that looking it up follows no pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Short([u8; 16]);

impl std::hash::Hash for Short {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u128(u128::from_le_bytes(self.0));
    }
}

impl Short {
    /// Reads past the string and masks the excess, so that no branch depends on its length.
    #[inline]
    fn pack(text: &str, part: Range<usize>) -> Option<Self> {
        const MASKS: [[u8; 16]; 2] = [[0xff; 16], [0; 16]];
        let mask: &[u8; 16] = MASKS.as_flattened()[16_usize.checked_sub(part.len())?..].first_chunk()?;
        let rest = &text.as_bytes()[part.start..];
        let mut bytes = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 16];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        for (byte, mask) in bytes.iter_mut().zip(mask) {
            *byte = byte.to_ascii_lowercase() & mask;
        }
        Some(Self(bytes))
    }
}

/// Numbers strings in the order that they are first seen. Short ones that differ only in the case
/// of ASCII letters share a number.
#[derive(Default)]
pub struct Interner {
    short: HashMap<Short, u32>,
    long: HashMap<Box<str>, u32>,
}

impl Interner {
    pub fn with_capacity(strings: usize) -> Self {
        Self { short: HashMap::with_capacity_and_hasher(strings, Default::default()), long: HashMap::default() }
    }

    #[inline]
    pub fn get(&self, text: &str, part: Range<usize>) -> Option<u32> {
        match Short::pack(text, part.clone()) {
            Some(short) => self.short.get(&short).copied(),
            None => self.long.get(&text[part]).copied(),
        }
    }

    /// The string's number, and whether it is new.
    #[inline]
    pub fn intern(&mut self, text: &str) -> (u32, bool) {
        let next = (self.short.len() + self.long.len()) as u32;
        let number = match Short::pack(text, 0..text.len()) {
            Some(short) => *self.short.entry(short).or_insert(next),
            None => *self.long.entry(text.into()).or_insert(next),
        };
        (number, number == next)
    }
}
