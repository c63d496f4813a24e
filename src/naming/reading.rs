//! The sampled texts, as tokens with their roles, and with the boilerplate left out.

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::profile::Copies;
use super::prose::{is_reply_subject, sentences};
use super::roles::{Role, Roles};
use crate::text::{Lexicon, Spellings, Tokenizer, is_abbreviation};

/// How much of a text is kept, and how much of its prose is read.
const OPENING_BYTES: usize = 3000;
const PROSE_BYTES: usize = 600;
/// A sentence that follows others in this many texts is a signature or a template.
const REPEATS: usize = 3;

#[derive(PartialEq, PartialOrd)]
pub struct SampledText {
    pub opening: String,
    name: String,
    pub doc: i64,
}

/// By the first row of each set of copies.
#[derive(Default)]
pub struct SampledTexts(HashMap<usize, SampledText>);

impl SampledTexts {
    /// Copies may differ in case or stop words. The least stands for them, whatever their order.
    pub fn offer(&mut self, row: usize, doc: i64, name: &str, text: &str) {
        let text =
            SampledText { opening: text[..text.floor_char_boundary(OPENING_BYTES)].into(), name: name.into(), doc };
        if self.0.get(&row).is_none_or(|known| text < *known) {
            self.0.insert(row, text);
        }
    }

    pub fn get(&self, row: usize) -> Option<&SampledText> {
        self.0.get(&row)
    }
}

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub typed: &'a str,
    pub form: usize,
    pub role: Role,
    /// What joins it to the word before; `None` after punctuation.
    pub joint: Option<&'static str>,
    /// Whether its capitals are its own, and not those of a sentence's start or a headline.
    shows_case: bool,
}

pub struct Passage<'a> {
    pub words: Vec<Word<'a>>,
    /// Copies count for more than one text, and for less than all of them.
    pub weight: f32,
}

/// The sampled texts' own sentences, and how many texts have each.
pub struct Reader<'a> {
    tokenizer: &'a Tokenizer,
    roles: &'a Roles,
    prose: HashMap<usize, Vec<&'a str>>,
    repeats: HashMap<&'a str, usize>,
}

/// One cluster's sample, as words.
#[derive(Default)]
pub struct Passages<'a> {
    lexicon: Lexicon,
    /// The role of each form in the lexicon.
    roles: Vec<Role>,
    passages: Vec<Passage<'a>>,
}

impl<'a> Reader<'a> {
    pub fn new(tokenizer: &'a Tokenizer, roles: &'a Roles, texts: &'a SampledTexts) -> Self {
        let prose: HashMap<_, _> = texts.0.par_iter().map(|(&row, text)| (row, sentences(&text.opening))).collect();
        let mut repeats = HashMap::with_capacity(prose.values().map(Vec::len).sum());
        prose.values().flatten().for_each(|&sentence| *repeats.entry(sentence).or_default() += 1);
        Self { tokenizer, roles, prose, repeats }
    }

    pub fn read(&self, sample: &[Copies]) -> Passages<'a> {
        let mut read = Passages::default();
        for Copies { rows } in sample {
            let mut words = Vec::new();
            for sentence in self.opening(rows[0]) {
                self.read_sentence(sentence, &mut read, &mut words);
            }
            if !words.is_empty() {
                read.passages.push(Passage { words, weight: 1.0 + (rows.len() as f32).ln() });
            }
        }
        read
    }

    /// A text's first sentences, but for those that others repeat once it has one of its own.
    fn opening(&self, row: usize) -> Vec<&'a str> {
        let sentences = self.prose.get(&row).map_or(&[][..], Vec::as_slice);
        let (mut opening, mut bytes, mut has_own) = (Vec::new(), 0, false);
        for &sentence in sentences {
            if bytes >= PROSE_BYTES {
                break;
            }
            let is_repeated = self.repeats[sentence] >= REPEATS;
            // A reply repeats its thread's subject.
            let is_echo = sentences.len() > 2 && is_reply_subject(sentence);
            if !(is_echo || (is_repeated && has_own)) {
                opening.push(&sentence[..sentence.floor_char_boundary(2 * PROSE_BYTES - bytes)]);
                bytes += sentence.len();
            }
            has_own |= !is_repeated && sentence.len() > 20;
        }
        opening
    }

    fn read_sentence(&self, sentence: &'a str, read: &mut Passages<'a>, words: &mut Vec<Word<'a>>) {
        let Passages { lexicon, roles, .. } = read;
        let (first, mut end) = (words.len(), None);
        self.tokenizer.scan(sentence, |token| {
            let form = lexicon.form(self.tokenizer, sentence, token.clone());
            if form == roles.len() {
                let role = self.roles.of(lexicon.spelling(form));
                roles.push(if role == Role::Content && lexicon.stem_of(form).is_none() { Role::Link } else { role });
            }
            let joint = end.replace(token.end).and_then(|end| joint(&sentence[end..token.start]));
            words.push(Word { typed: &sentence[token], form, role: roles[form], joint, shows_case: joint.is_some() });
        });
        let is_plain = |word: &Word<'_>| word.typed.len() > 3 && !word.typed.starts_with(char::is_uppercase);
        if words.len() > first + 2 && !words[first..].iter().any(is_plain) {
            words[first..].iter_mut().for_each(|word| word.shows_case = false);
        }
    }
}

impl Passages<'_> {
    pub fn reading(&self) -> Reading<'_> {
        let mut uses: Vec<Uses<'_>> = (0..self.lexicon.stem_count()).map(|_| Uses::default()).collect();
        for (number, passage) in (1..).zip(&self.passages) {
            for word in passage.words.iter().filter(|word| word.role == Role::Content) {
                let Some(stem) = self.lexicon.stem_of(word.form) else { continue };
                let uses = &mut uses[stem];
                uses.words.push(word);
                if std::mem::replace(&mut uses.last_passage, number) != number {
                    uses.frequency += passage.weight;
                }
            }
        }
        Reading { lexicon: &self.lexicon, passages: &self.passages, uses }
    }
}

fn joint(gap: &str) -> Option<&'static str> {
    match gap {
        "" => Some(""),
        "-" => Some("-"),
        "'" | "’" => Some("'"),
        _ => gap.trim().is_empty().then_some(" "),
    }
}

#[derive(Default)]
struct Uses<'a> {
    words: Vec<&'a Word<'a>>,
    frequency: f32,
    /// Counted from 1.
    last_passage: usize,
}

/// One cluster's sample, with the uses of each stem.
pub struct Reading<'a> {
    pub lexicon: &'a Lexicon,
    pub passages: &'a [Passage<'a>],
    /// By stem.
    uses: Vec<Uses<'a>>,
}

impl Reading<'_> {
    pub fn find_stem(&self, stem: &str) -> Option<usize> {
        self.lexicon.find_stem(stem)
    }

    /// The weight of the passages that hold a stem.
    pub fn frequency(&self, stem: usize) -> f32 {
        self.uses[stem].frequency
    }

    pub fn commonest_spelling(&self, stem: usize) -> Option<String> {
        let words = &self.uses[stem].words;
        (!words.is_empty()).then(|| commonest(words.iter().map(|word| self.lexicon.spelling(word.form))))
    }

    /// One wording as it would stand in the middle of a sentence, given all its uses.
    pub fn write(&self, uses: &[&[Word<'_>]]) -> String {
        // Such as "New York", even where it starts every sentence that it is in.
        let titles = uses.iter().filter(|words| words.iter().all(|word| word.typed.starts_with(char::is_uppercase)));
        let is_title = uses[0].len() > 1 && uses.len() > 2 && 5 * titles.count() >= 4 * uses.len();
        let mut text = String::new();
        for (at, word) in uses[0].iter().enumerate() {
            text += word.joint.filter(|_| at > 0).unwrap_or("");
            let in_phrase = uses.iter().map(|words| &words[at]);
            let written =
                if is_title { commonest(in_phrase.map(|it| it.typed)) } else { self.with_capitals(word, in_phrase) };
            text += &written;
            // An abbreviation's token lacks its last full stop.
            if is_abbreviation(&written) {
                text.push('.');
            }
        }
        text
    }

    /// A word keeps the capitals that it mostly has, as "Israel" and "iPhone" do: in its phrase if
    /// that shows enough, or else in its cluster. With little to go by, it must always have them.
    fn with_capitals<'w>(&'w self, word: &Word<'_>, in_phrase: impl Iterator<Item = &'w Word<'w>>) -> String {
        let uses = self.lexicon.stem_of(word.form).map(|stem| &self.uses[stem]);
        let in_cluster = || uses.into_iter().flat_map(|uses| &uses.words).filter(|other| other.form == word.form);
        let in_phrase: Vec<_> = in_phrase.filter(|it| it.shows_case).map(|it| it.typed).collect();
        let shown: Vec<_> = in_cluster().filter(|it| it.shows_case).map(|it| it.typed).collect();
        let is_capital = |typed: &&str| typed.contains(char::is_uppercase);
        let anywhere: Vec<_> = in_cluster().map(|it| it.typed).collect();
        let always = Some(anywhere).filter(|all| all.iter().all(is_capital) && (all.len() >= 5 || !shown.is_empty()));

        let typed = [in_phrase, shown].into_iter().find(|typed| typed.len() >= 2).or(always).unwrap_or_default();
        let capitals: Vec<_> = typed.iter().copied().filter(is_capital).collect();
        if 2 * capitals.len() > typed.len() { commonest(capitals) } else { self.lexicon.spelling(word.form).into() }
    }
}

fn commonest<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let mut spellings = Spellings::default();
    texts.into_iter().for_each(|text| spellings.add(text, 1));
    spellings.commonest().into()
}
