//! Many short strings, stored and looked up cheaply.

use std::hash::BuildHasher;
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

/// A string of up to 16 bytes in lower case, padded with zeros, which compares in two steps.
#[derive(Clone, Copy, Default, PartialEq)]
struct Short(u64, u64);

impl Short {
    /// Reads past the string and masks the excess, so that no branch depends on its length.
    #[inline(always)]
    fn pack(text: &str, part: Range<usize>) -> Option<Self> {
        let excess = 16_usize.checked_sub(part.end - part.start).filter(|&excess| excess < 16)?;
        let rest = &text.as_bytes()[part.start..];
        let bytes = if let Some(&bytes) = rest.first_chunk() { bytes } else { padded(rest) };
        let both = u128::from_le_bytes(bytes) & u128::MAX >> (8 * excess);
        Some(Self(lower_case(both as u64), lower_case((both >> 64) as u64)))
    }
}

fn padded(bytes: &[u8]) -> [u8; 16] {
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(bytes);
    padded
}

/// Lowers the ASCII capitals among eight bytes at once. Each sum sets a byte's top bit from a letter on.
#[inline(always)]
fn lower_case(bytes: u64) -> u64 {
    const EACH: u64 = u64::MAX / 0xff;
    let ascii = bytes & (0x7f * EACH);
    let (from_a, past_z) = (ascii + (0x80 - b'A' as u64) * EACH, ascii + (0x7f - b'Z' as u64) * EACH);
    bytes | (from_a & !past_z & !bytes & (0x80 * EACH)) >> 2
}

/// Numbers strings in the order that they are first seen. Short ones that differ only in the case
/// of ASCII letters share a number.
///
/// This lookup is the main cost of a token. Keys stand in the order of their numbers, where common
/// words come early and so share cache lines, which they would not in a general hash map.
pub struct Interner {
    /// An open-addressed table of numbers, at most half full.
    slots: Vec<u32>,
    /// By number; zeros for a long string.
    keys: Vec<Short>,
    long: HashMap<Box<str>, u32>,
    /// Random, so that no text can be written to collide.
    seed: Short,
}

const EMPTY: u32 = u32::MAX;

impl Default for Interner {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Interner {
    pub fn with_capacity(strings: usize) -> Self {
        let long = HashMap::default();
        let seed = Short(long.hasher().hash_one(0), long.hasher().hash_one(1));
        Self { slots: vec![EMPTY; (2 * strings).next_power_of_two().max(64)], keys: Vec::new(), long, seed }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.keys.len()
    }

    /// The slot where the search for `key` starts.
    #[inline(always)]
    fn home(&self, key: Short) -> usize {
        let product = u128::from(key.0 ^ self.seed.0) * u128::from(key.1 ^ self.seed.1);
        let hash = (product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        hash as usize & (self.slots.len() - 1)
    }

    /// The slot that holds `key`, or the empty one where it belongs.
    #[inline(always)]
    fn slot(&self, key: Short) -> usize {
        let mut slot = self.home(key);
        while self.keys.get(self.slots[slot] as usize).is_some_and(|other| *other != key) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    #[inline(always)]
    pub fn get(&self, text: &str, part: Range<usize>) -> Option<u32> {
        match Short::pack(text, part.clone()) {
            Some(key) => Some(self.slots[self.slot(key)]).filter(|&number| number != EMPTY),
            None => self.long.get(&text[part]).copied(),
        }
    }

    /// The string's number, and whether it is new.
    pub fn intern(&mut self, text: &str) -> (u32, bool) {
        let (next, key) = (self.keys.len() as u32, Short::pack(text, 0..text.len()));
        let number = match key.map(|key| self.slot(key)) {
            Some(slot) => &mut self.slots[slot],
            None => self.long.entry(text.into()).or_insert(EMPTY),
        };
        if *number != EMPTY {
            return (*number, false);
        }
        *number = next;
        self.keys.push(key.unwrap_or_default());
        if 2 * self.keys.len() > self.slots.len() {
            self.grow();
        }
        (next, true)
    }

    fn grow(&mut self) {
        self.slots = vec![EMPTY; 2 * self.slots.len()];
        for (number, &key) in (0..).zip(&self.keys).filter(|&(_, &key)| key != Short::default()) {
            let slot = self.slot(key);
            self.slots[slot] = number;
        }
    }
}
