//! Finds a text's tokens, and gives each a spelling and a stem.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use frostem::Stemmer;
use icu_casemap::CaseMapper;
use icu_normalizer::ComposingNormalizer;
use whatlang::Script;

use super::characters::{is_han, is_hiragana, is_invisible};
use super::composite::{Apostrophe, is_abbreviation};
use super::inflection::inflectional_stem;
use super::language::{Language, languages_named};
use super::lexicon::Lexicon;
use super::phrases::{Phrases, phrase_stem};
use super::scan::scan;
use super::settings::{Settings, Stemming};

pub struct Token {
    /// Where it stands in the text.
    pub bytes: Range<usize>,
    pub spelling: String,
    /// `None` for a token that is not counted, such as a stop word.
    pub stem: Option<String>,
}

/// What one text is counted by. It is reused from text to text.
#[derive(Default)]
pub struct Forms {
    tokens: Vec<Range<usize>>,
    /// In a `Lexicon`.
    pub numbers: Vec<u32>,
}

pub struct Tokenizer {
    settings: Settings,
    languages: Vec<&'static Language>,
    apostrophe: Apostrophe,
    /// A word is stemmed by the first of these that is for its script.
    stemmers: Vec<(Script, Stemmer)>,
    stop_words: HashSet<String>,
    phrases: Phrases,
    /// From stem to stem.
    synonyms: HashMap<String, String>,
    terms: HashSet<String>,
}

impl Tokenizer {
    pub fn new(settings: Settings) -> Result<Self> {
        let languages = languages_named(&settings.language)?;
        let stemmers = languages.iter().filter_map(|language| Some((language.script, language.stemmer()?)));
        let stop_words = settings.stop_list.iter().filter(|_| settings.stop_words).map(|word| folded(word));
        let mut tokenizer = Self {
            apostrophe: if languages.iter().any(|it| it.elides()) { Apostrophe::Elides } else { Apostrophe::Joins },
            stemmers: stemmers.collect(),
            stop_words: stop_words.collect(),
            phrases: Phrases::default(),
            synonyms: HashMap::default(),
            terms: HashSet::default(),
            languages,
            settings,
        };
        tokenizer.read_tables();
        Ok(tokenizer)
    }

    pub fn from_json(settings: &str) -> Result<Self> {
        Self::new(serde_json::from_str(settings).context("the tokeniser's settings")?)
    }

    /// An entry of several tokens, in any of the tables, is a phrase.
    fn read_tables(&mut self) {
        let Settings { phrases, synonyms, terms, stop_list, .. } = &self.settings;
        let stop_phrases = stop_list.iter().filter(|entry| entry.trim().contains(' ') && self.settings.stop_words);
        let entries = phrases.iter().chain(terms).chain(stop_phrases.clone());
        for entry in entries.chain(synonyms.iter().flat_map(|(text, means)| [text, means])) {
            let (entry, mut tokens) = (folded(entry), 0);
            scan(&entry, self.apostrophe, |_| tokens += 1);
            if tokens > 1 {
                self.phrases.add(phrase_stem(&entry, |word| self.stem_word(word).into()));
            }
        }
        let stem = |entry: &String| self.stem_token(&folded(entry)).into_owned();
        let direct: HashMap<_, _> = synonyms.iter().map(|(text, means)| (stem(text), stem(means))).collect();
        let synonyms: HashMap<_, _> = direct.keys().map(|stem| (stem.clone(), end_of_chain(&direct, stem))).collect();
        let terms = terms.iter().map(stem).map(|term| synonyms.get(&term).cloned().unwrap_or(term)).collect();
        let stop_phrases: Vec<_> = stop_phrases.map(stem).collect();
        self.stop_words.extend(stop_phrases);
        (self.synonyms, self.terms) = (synonyms, terms);
    }

    pub fn languages(&self) -> &[&'static Language] {
        &self.languages
    }

    /// Calls `found` with the bytes of each token, in order.
    #[inline]
    pub fn scan(&self, text: &str, mut found: impl FnMut(Range<usize>)) {
        if self.phrases.is_empty() {
            return scan(text, self.apostrophe, found);
        }
        let mut tokens = Vec::new();
        scan(text, self.apostrophe, |token| tokens.push(token));
        let mut rest = &tokens[..];
        while let Some(first) = rest.first() {
            let count = self.phrases.longest(text, rest, |word| self.stem_word(word).into());
            found(first.start..rest[count - 1].end);
            rest = &rest[count..];
        }
    }

    /// The word that a spelling counts as; `None` if it is not counted.
    pub fn stem<'a>(&'a self, spelling: &'a str) -> Option<Cow<'a, str>> {
        match fold(spelling) {
            Cow::Borrowed(folded) => self.stem_folded(folded),
            Cow::Owned(folded) => self.stem_folded(&folded).map(|stem| stem.into_owned().into()),
        }
    }

    fn stem_folded<'a>(&'a self, folded: &'a str) -> Option<Cow<'a, str>> {
        // Japanese writes its particles and endings in a kana or two.
        let is_particle = folded.len() <= 6 && folded.chars().all(is_hiragana) && self.settings.stop_words;
        let is_number = || !folded.contains(char::is_alphabetic);
        if is_particle || self.stop_words.contains(folded) || (!self.settings.numbers && is_number()) {
            return None;
        }
        let stem = self.stem_token(folded);
        if folded.contains(' ') && self.stop_words.contains(&*stem) {
            return None;
        }
        let stem = self.synonyms.get(&*stem).map_or(stem, Cow::from);
        (!stem.is_empty() && (self.terms.is_empty() || self.terms.contains(&*stem))).then_some(stem)
    }

    fn stem_token<'a>(&self, folded: &'a str) -> Cow<'a, str> {
        if !self.phrases.is_empty() {
            let stem = phrase_stem(folded, |word| self.stem_word(word).into());
            if self.phrases.contains(&stem) {
                return stem.into();
            }
        }
        self.stem_word(folded)
    }

    fn stem_word<'a>(&self, word: &'a str) -> Cow<'a, str> {
        if word.bytes().any(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'/')) {
            return if is_abbreviation(word) { word.replace('.', "").into() } else { word.into() };
        }
        if word.contains('-') {
            return self.stem_word(&word.replace('-', "")).into_owned().into();
        }
        let script = if word.is_ascii() { Some(Script::Latin) } else { whatlang::detect_script(word) };
        match (self.settings.stemming, self.stemmers.iter().find(|(own, _)| Some(*own) == script)) {
            (Stemming::None, _) | (_, None) => word.into(),
            (Stemming::Inflectional, Some((_, stemmer))) if stemmer.algorithm().name() == "english" => {
                inflectional_stem(word).into()
            }
            (_, Some((_, stemmer))) => stemmer.stem(word),
        }
    }

    /// Every token of `text`, stop words included.
    pub fn tokens(&self, text: &str) -> Vec<Token> {
        let mut tokens = Vec::new();
        self.scan(text, |bytes| {
            let mut spelling = String::new();
            spell(&text[bytes.clone()], &mut spelling);
            tokens.push(Token { bytes, stem: self.stem(&spelling).map(String::from), spelling });
        });
        tokens
    }

    /// Fills `forms` with all that `text` is counted by: its tokens, and its pairs.
    pub fn forms(&self, text: &str, lexicon: &mut Lexicon, forms: &mut Forms) {
        let Forms { tokens, numbers } = forms;
        tokens.clear();
        self.scan(text, |token| tokens.push(token));
        numbers.clear();
        for token in &*tokens {
            numbers.push(lexicon.form(self, text, token.clone()) as u32);
        }
        if !self.settings.pairs && text.is_ascii() {
            return;
        }
        for (at, pair) in tokens.windows(2).enumerate() {
            let (first, second) = (numbers[at] as usize, numbers[at + 1] as usize);
            if self.is_pair(text, &pair[0], &pair[1]) && lexicon.stem_of(first).and(lexicon.stem_of(second)).is_some() {
                let gap = if pair[0].end == pair[1].start { "" } else { " " };
                numbers.push(lexicon.pair(first, gap, second) as u32);
            }
        }
    }

    /// The segmenter leaves a Chinese word that it does not know, such as a name, as lone
    /// characters. So two of those are always a pair, unless only listed terms count.
    #[inline]
    fn is_pair(&self, text: &str, first: &Range<usize>, second: &Range<usize>) -> bool {
        let gap = &text[first.end..second.start];
        if self.settings.pairs {
            return gap.chars().all(|between| between.is_whitespace() || between == '-');
        }
        let both = &text[first.start..second.end];
        gap.is_empty() && both.chars().count() == 2 && both.chars().all(is_han) && self.terms.is_empty()
    }

    /// Each stem of `text` with its count, sorted by stem: what `DocWord` holds for that text.
    pub fn stem_counts(&self, text: &str) -> Vec<(String, f32)> {
        let (mut lexicon, mut forms) = (Lexicon::default(), Forms::default());
        self.forms(text, &mut lexicon, &mut forms);
        let mut counts: Vec<_> = (0..lexicon.stem_count()).map(|stem| (lexicon.stem(stem).to_string(), 0)).collect();
        forms
            .numbers
            .iter()
            .filter_map(|&form| lexicon.stem_of(form as usize))
            .for_each(|stem| counts[stem].1 += 1_u32);
        counts.sort_unstable();
        counts.into_iter().map(|(stem, count)| (stem, count as f32)).collect()
    }
}

/// Follows synonyms of synonyms. A ring of them ends at its first stem in the alphabet.
fn end_of_chain(synonyms: &HashMap<String, String>, stem: &str) -> String {
    let mut chain = vec![stem];
    while let Some(next) = synonyms.get(chain[chain.len() - 1]) {
        if let Some(ring) = chain.iter().position(|seen| seen == next) {
            return chain[ring..].iter().min().unwrap_or(&stem).to_string();
        }
        chain.push(next);
    }
    chain[chain.len() - 1].into()
}

/// Writes a token as people would in a name: in lower case, with accents composed.
#[inline]
pub(super) fn spell(token: &str, spelling: &mut String) {
    spelling.clear();
    if token.is_ascii() {
        spelling.push_str(token);
        spelling.make_ascii_lowercase();
    } else {
        // Thai would lose its composed vowel to the compatibility form.
        let is_thai = token.starts_with(|first| matches!(first, '\u{e00}'..='\u{eff}'));
        let normalizer = if is_thai { ComposingNormalizer::new_nfc() } else { ComposingNormalizer::new_nfkc() };
        let lower = normalizer.normalize(token).replace('İ', "i").to_lowercase();
        spelling.extend(lower.chars().filter(|&it| !is_invisible(it)).map(|it| if it == '’' { '\'' } else { it }));
    }
    if spelling.bytes().any(|byte| byte.is_ascii_whitespace()) {
        *spelling = spelling.split_whitespace().collect::<Vec<_>>().join(" ");
    }
}

/// Unites spellings that differ only by case, such as `straße` and `strasse`, or by the dots of `ё`.
#[inline]
pub(super) fn fold(spelling: &str) -> Cow<'_, str> {
    if spelling.is_ascii() {
        spelling.into()
    } else {
        CaseMapper::new().fold_string(spelling).replace('ё', "е").into()
    }
}

/// An entry of a table, in the shape that tokens are compared in.
fn folded(entry: &str) -> String {
    let mut spelling = String::new();
    spell(entry.trim().trim_end_matches('.'), &mut spelling);
    fold(&spelling).into_owned()
}
