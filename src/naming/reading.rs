//! The sampled texts, as tokens with their roles, and with the boilerplate left out.

use foldhash::{HashMap, HashSet};

use super::profile::Profiles;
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

pub struct Reader<'a> {
    lexicon: Lexicon,
    clusters: Vec<Vec<Passage<'a>>>,
}

impl<'a> Reader<'a> {
    pub fn new(tokenizer: &Tokenizer, roles: &Roles, texts: &'a SampledTexts, profiles: &Profiles) -> Self {
        let prose: HashMap<_, _> = texts.0.iter().map(|(&row, text)| (row, sentences(&text.opening))).collect();
        let mut repeats: HashMap<&str, usize> = HashMap::default();
        prose.values().flatten().for_each(|sentence| *repeats.entry(sentence).or_default() += 1);

        let (mut lexicon, mut form_roles) = (Lexicon::default(), Vec::new());
        let mut read = |sentence: &'a str, words: &mut Vec<Word<'a>>| {
            let (first, mut end) = (words.len(), None);
            tokenizer.scan(sentence, |token| {
                let form = lexicon.form(tokenizer, sentence, token.clone());
                if form == form_roles.len() {
                    let role = roles.of(lexicon.spelling(form));
                    form_roles.push(if role == Role::Content && lexicon.stem_of(form).is_none() {
                        Role::Link
                    } else {
                        role
                    });
                }
                let joint = end.replace(token.end).and_then(|end| joint(&sentence[end..token.start]));
                words.push(Word {
                    typed: &sentence[token],
                    form,
                    role: form_roles[form],
                    joint,
                    shows_case: joint.is_some(),
                });
            });
            let is_plain = |word: &Word<'_>| word.typed.len() > 3 && !word.typed.starts_with(char::is_uppercase);
            if words.len() > first + 2 && !words[first..].iter().any(is_plain) {
                words[first..].iter_mut().for_each(|word| word.shows_case = false);
            }
        };
        let mut passage = |rows: &[usize]| {
            let (mut words, mut bytes, mut has_own) = (Vec::new(), 0, false);
            let sentences = prose.get(&rows[0])?;
            for sentence in sentences {
                let is_repeated = repeats[sentence] >= REPEATS;
                // A reply repeats its thread's subject.
                let is_echo = sentences.len() > 2 && is_reply_subject(sentence);
                if bytes < PROSE_BYTES && !(is_repeated && has_own) && !is_echo {
                    read(&sentence[..sentence.floor_char_boundary(2 * PROSE_BYTES - bytes)], &mut words);
                    bytes += sentence.len();
                }
                has_own |= !is_repeated && sentence.len() > 20;
            }
            (!words.is_empty()).then(|| Passage { words, weight: 1.0 + (rows.len() as f32).ln() })
        };
        let samples =
            profiles.clusters.iter().map(|profile| profile.sample.iter().filter_map(|it| passage(&it.rows)).collect());
        Self { clusters: samples.collect(), lexicon }
    }

    pub fn reading(&self, cluster: usize) -> Reading<'_> {
        let (passages, mut uses) = (&self.clusters[cluster], HashMap::<usize, Uses<'_>>::default());
        let mut seen = HashSet::default();
        for passage in passages {
            seen.clear();
            for word in passage.words.iter().filter(|word| word.role == Role::Content) {
                let Some(stem) = self.lexicon.stem_of(word.form) else { continue };
                let uses = uses.entry(stem).or_default();
                uses.words.push(word);
                uses.frequency += if seen.insert(stem) { passage.weight } else { 0.0 };
            }
        }
        Reading { lexicon: &self.lexicon, passages, uses }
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
}

/// One cluster's sample.
pub struct Reading<'a> {
    pub lexicon: &'a Lexicon,
    pub passages: &'a [Passage<'a>],
    uses: HashMap<usize, Uses<'a>>,
}

impl Reading<'_> {
    pub fn find_stem(&self, stem: &str) -> Option<usize> {
        self.lexicon.find_stem(stem)
    }

    /// The weight of the passages that hold a stem.
    pub fn frequency(&self, stem: usize) -> f32 {
        self.uses.get(&stem).map_or(0.0, |uses| uses.frequency)
    }

    pub fn commonest_spelling(&self, stem: usize) -> Option<String> {
        Some(commonest(self.uses.get(&stem)?.words.iter().map(|word| self.lexicon.spelling(word.form))))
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
        let uses = self.lexicon.stem_of(word.form).and_then(|stem| self.uses.get(&stem));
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
