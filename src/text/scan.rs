//! Finds the stretches of a text that hold tokens, 64 bytes at a time.
//!
//! A *stretch* runs from a letter or digit to the last one before the next space, bracket or quote.
//! Nearly all are one plain word. The others go to `composite`, which reads them with care.

use std::ops::Range;

use super::composite::{self, Apostrophe};

const WINDOW: usize = u64::BITS as usize;

/// Punctuation that may stand inside a token, as in `isn't`, `3.14` or a URL.
#[inline]
fn is_glue(byte: u8) -> bool {
    matches!(byte, b'%'..=b'\'' | b','..=b'/' | b':' | b'=' | b'?' | b'@' | b'_' | b'~')
}

/// Beyond letters and digits, what may end a token: the signs of `C++` and `C#`, and all but ASCII.
#[inline]
fn is_unusual(byte: u8) -> bool {
    matches!(byte, b'+' | b'#' | 0x80..)
}

/// A bit for each byte that passes `test`. Written so that the compiler tests many at once.
#[inline(always)]
fn mask(window: &[u8; WINDOW], test: impl Fn(u8) -> bool) -> u64 {
    let mut flags = [0; WINDOW];
    for at in 0..WINDOW {
        flags[at] = u8::from(test(window[at]));
    }
    let mut mask = 0;
    for &eight in flags.as_chunks().0 {
        // The product gathers the low bits of eight bytes in its top byte.
        mask = mask >> 8 | u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) & 0xff << 56;
    }
    mask
}

struct Masks {
    /// ASCII letters and digits.
    plain: u64,
    /// Bytes that may start or end a stretch.
    solid: u64,
    /// Bytes that may be in one.
    within: u64,
}

impl Masks {
    #[inline(never)]
    fn of(bytes: &[u8]) -> Self {
        let mut padded = [b' '; WINDOW];
        let window = bytes.first_chunk().unwrap_or_else(|| {
            padded[..bytes.len()].copy_from_slice(bytes);
            &padded
        });
        let plain = mask(window, |byte| byte.is_ascii_alphanumeric());
        let solid = plain | mask(window, is_unusual);
        Self { plain, solid, within: solid | mask(window, is_glue) }
    }
}

/// Calls `found` with the bytes of each token, in order.
#[inline]
pub fn scan(text: &str, apostrophe: Apostrophe, mut found: impl FnMut(Range<usize>)) {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        let Masks { plain, mut solid, within } = Masks::of(&bytes[at..]);
        let mut next = at + WINDOW;
        while solid != 0 {
            let first = solid & solid.wrapping_neg();
            let start = at + first.trailing_zeros() as usize;
            // Adding a bit to a run of ones carries to the bit just past the run.
            let Some(carried) = within.checked_add(first) else {
                next = if start > at { start } else { long_stretch(text, start, apostrophe, &mut found) };
                break;
            };
            let stretch = solid & (within ^ carried);
            let token = start..at + WINDOW - stretch.leading_zeros() as usize;
            if stretch & (plain ^ plain.wrapping_add(first)) == stretch && stretch & !plain == 0 {
                found(token);
            } else {
                composite::split(text, token, apostrophe, &mut found);
            }
            solid ^= stretch;
        }
        at = next;
    }
}

/// Splits a stretch that fills a whole window, and returns its end.
fn long_stretch(text: &str, start: usize, apostrophe: Apostrophe, found: &mut dyn FnMut(Range<usize>)) -> usize {
    let is_solid = |byte: &u8| byte.is_ascii_alphanumeric() || is_unusual(*byte);
    let rest = &text.as_bytes()[start..];
    let length = rest.iter().take_while(|byte| is_solid(byte) || is_glue(**byte)).count();
    let trimmed = rest[..length].iter().rposition(is_solid).map_or(0, |last| last + 1);
    composite::split(text, start..start + trimmed, apostrophe, found);
    start + length
}
