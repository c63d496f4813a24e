//! Texts that decline to answer, such as "N/A".

use foldhash::HashSet;

/// Matches whole texts, whatever their letter case, spaces and punctuation.
#[derive(Default)]
pub struct NonAnswers {
    keys: HashSet<String>,
    /// In characters. A longer text is passed over after reading this many.
    longest: usize,
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

impl NonAnswers {
    pub fn insert(&mut self, text: &str) {
        let key: String = letters(text).collect();
        self.longest = self.longest.max(key.chars().count());
        // An entry of punctuation alone, such as "-", matches as it is written.
        self.keys.insert(if key.is_empty() { text.trim().into() } else { key });
    }

    pub fn contains(&self, text: &str) -> bool {
        // Nearly every real answer leaves here, with nothing allocated.
        if text.bytes().filter(u8::is_ascii_alphanumeric).nth(self.longest).is_some() {
            return false;
        }
        let key: String = letters(text).take(self.longest + 1).collect();
        self.keys.contains(if key.is_empty() { text.trim() } else { &key })
    }
}
