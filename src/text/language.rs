//! The languages that have stop words or a stemmer.

use anyhow::{Context, Result};
use frostem::Stemmer;
use whatlang::{Lang, Script};

#[derive(PartialEq)]
pub struct Language {
    pub name: &'static str,
    code: &'static str,
    pub(super) script: Script,
    /// `None` for one that is never detected.
    pub(super) detected_as: Option<Lang>,
}

const fn language(name: &'static str, code: &'static str, script: Script, detected_as: Option<Lang>) -> Language {
    Language { name, code, script, detected_as }
}

/// English comes first, so that it wins ties.
pub static LANGUAGES: &[Language] = &[
    language("english", "en", Script::Latin, Some(Lang::Eng)),
    language("arabic", "ar", Script::Arabic, Some(Lang::Ara)),
    language("armenian", "hy", Script::Armenian, Some(Lang::Hye)),
    language("azerbaijani", "az", Script::Latin, Some(Lang::Aze)),
    language("basque", "eu", Script::Latin, None),
    language("belarusian", "be", Script::Cyrillic, Some(Lang::Bel)),
    language("bengali", "bn", Script::Bengali, Some(Lang::Ben)),
    language("bulgarian", "bg", Script::Cyrillic, Some(Lang::Bul)),
    language("catalan", "ca", Script::Latin, Some(Lang::Cat)),
    language("chinese", "zh", Script::Mandarin, Some(Lang::Cmn)),
    language("czech", "cs", Script::Latin, Some(Lang::Ces)),
    language("danish", "da", Script::Latin, Some(Lang::Dan)),
    language("dutch", "nl", Script::Latin, Some(Lang::Nld)),
    language("estonian", "et", Script::Latin, Some(Lang::Est)),
    language("finnish", "fi", Script::Latin, Some(Lang::Fin)),
    language("french", "fr", Script::Latin, Some(Lang::Fra)),
    language("german", "de", Script::Latin, Some(Lang::Deu)),
    language("greek", "el", Script::Greek, Some(Lang::Ell)),
    language("hebrew", "he", Script::Hebrew, Some(Lang::Heb)),
    language("hindi", "hi", Script::Devanagari, Some(Lang::Hin)),
    language("hungarian", "hu", Script::Latin, Some(Lang::Hun)),
    language("indonesian", "id", Script::Latin, Some(Lang::Ind)),
    language("irish", "ga", Script::Latin, None),
    language("italian", "it", Script::Latin, Some(Lang::Ita)),
    language("japanese", "ja", Script::Hiragana, Some(Lang::Jpn)),
    language("korean", "ko", Script::Hangul, Some(Lang::Kor)),
    language("lithuanian", "lt", Script::Latin, Some(Lang::Lit)),
    language("nepali", "ne", Script::Devanagari, Some(Lang::Nep)),
    language("norwegian", "no", Script::Latin, Some(Lang::Nob)),
    language("persian", "fa", Script::Arabic, Some(Lang::Pes)),
    language("polish", "pl", Script::Latin, Some(Lang::Pol)),
    language("portuguese", "pt", Script::Latin, Some(Lang::Por)),
    language("romanian", "ro", Script::Latin, Some(Lang::Ron)),
    language("russian", "ru", Script::Cyrillic, Some(Lang::Rus)),
    language("serbian", "sr", Script::Cyrillic, Some(Lang::Srp)),
    language("slovenian", "sl", Script::Latin, Some(Lang::Slv)),
    language("spanish", "es", Script::Latin, Some(Lang::Spa)),
    language("swedish", "sv", Script::Latin, Some(Lang::Swe)),
    language("tamil", "ta", Script::Tamil, Some(Lang::Tam)),
    language("thai", "th", Script::Thai, Some(Lang::Tha)),
    language("turkish", "tr", Script::Latin, Some(Lang::Tur)),
    language("ukrainian", "uk", Script::Cyrillic, Some(Lang::Ukr)),
    language("vietnamese", "vi", Script::Latin, Some(Lang::Vie)),
    language("none", "none", Script::Latin, None),
];

/// The languages in a list of names or codes, such as `english, es`.
pub fn languages_named(names: &str) -> Result<Vec<&'static Language>> {
    let named = |name: &str| {
        let matches = |it: &&Language| [it.name, it.code].iter().any(|known| known.eq_ignore_ascii_case(name.trim()));
        LANGUAGES.iter().find(matches).with_context(|| {
            format!("there is no language named {}. The choices are auto, {}", name.trim(), names_of(LANGUAGES))
        })
    };
    names.split([',', '+']).map(named).collect()
}

pub fn names_of<'a>(languages: impl IntoIterator<Item = &'a Language>) -> String {
    languages.into_iter().map(|language| language.name).collect::<Vec<_>>().join(", ")
}

/// The words under one heading of a file whose lines are a heading, a colon and some words.
pub fn listed_words(file: &'static str, heading: &'static str) -> impl Iterator<Item = &'static str> {
    file.lines().filter_map(move |line| line.strip_prefix(heading)?.strip_prefix(':')).flat_map(str::split_whitespace)
}

impl Language {
    pub fn english() -> &'static Self {
        &LANGUAGES[0]
    }

    /// NLTK's list and our own. NLTK's Chinese list holds topics, such as "security" and "app".
    pub fn stop_words(&self) -> impl Iterator<Item = &'static str> + use<> {
        let borrowed = stop_words::lookup(self.code).filter(|_| self.code != "zh").unwrap_or_default();
        borrowed.iter().map(|word| word.trim()).chain(listed_words(include_str!("stop_words.txt"), self.code))
    }

    pub(super) fn stemmer(&self) -> Option<Stemmer> {
        Stemmer::try_from_name(self.name).ok()
    }

    /// Whether it runs an article into the next word, as in `l'eau`.
    pub(super) fn elides(&self) -> bool {
        matches!(self.code, "ca" | "fr" | "it")
    }
}
