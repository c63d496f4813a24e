//! Numbers strings in the order that they are first seen.

use foldhash::HashMap;

/// A string of up to 15 bytes, packed so that looking it up follows no pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Short(u64, u64);

impl std::hash::Hash for Short {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u128(u128::from(self.0) << 64 | u128::from(self.1));
    }
}

impl Short {
    /// Reads the two ends, which overlap in a short string, and so needs no loop.
    #[inline]
    fn pack(text: &str) -> Option<Self> {
        let (bytes, length) = (text.as_bytes(), text.len());
        let (head, tail) = match length {
            8..16 => (u64::from_le_bytes(*bytes.first_chunk()?), u64::from_le_bytes(*bytes.last_chunk()?) >> 8),
            4..8 => (u32::from_le_bytes(*bytes.first_chunk()?).into(), u32::from_le_bytes(*bytes.last_chunk()?).into()),
            1..4 => (u64::from(bytes[0]) << 8 | u64::from(bytes[length / 2]), bytes[length - 1].into()),
            _ => return None,
        };
        Some(Self(head, tail | (length as u64) << 56))
    }
}

#[derive(Default)]
pub struct Interner {
    short: HashMap<Short, u32>,
    long: HashMap<Box<str>, u32>,
}

impl Interner {
    pub fn len(&self) -> usize {
        self.short.len() + self.long.len()
    }

    #[inline]
    pub fn get(&self, text: &str) -> Option<u32> {
        match Short::pack(text) {
            Some(short) => self.short.get(&short).copied(),
            None => self.long.get(text).copied(),
        }
    }

    /// The string's number, and whether it is new.
    #[inline]
    pub fn intern(&mut self, text: &str) -> (u32, bool) {
        let next = self.len() as u32;
        let number = match Short::pack(text) {
            Some(short) => *self.short.entry(short).or_insert(next),
            None => *self.long.entry(text.into()).or_insert(next),
        };
        (number, number == next)
    }
}
