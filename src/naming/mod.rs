//! What tells a cluster from the others: its name, its keywords and a few examples.
//!
//! `profile` works on the vectors of all the documents, and picks a sample whose texts the rest reads.

mod examples;
mod names;
mod phrases;
mod profile;
mod prose;
mod reading;
mod roles;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::kernels::documents::Word;
use crate::text::Tokenizer;
use names::Part;
use profile::{Profile, TellingWord};
pub use profile::{Profiles, profile};
pub use reading::SampledTexts;
use reading::{Reader, Reading};
use roles::{Role, Roles};

const KEYWORDS: usize = 10;

pub struct Keyword {
    pub word: i64,
    stem: String,
    pub text: String,
    pub weight: f32,
}

#[derive(Default)]
pub struct Description {
    pub name: String,
    /// Best first.
    pub keywords: Vec<Keyword>,
    /// `Doc` numbers, the most typical first.
    pub examples: Vec<i64>,
}

/// One for each cluster, with nothing in it for a cluster that has no documents.
pub struct Descriptions(pub Vec<Description>);

/// What the database knows of the profiles' words and samples.
pub struct Sources<'a> {
    pub tokenizer: Tokenizer,
    pub texts: &'a SampledTexts,
    /// By `Word`.
    pub spellings: HashMap<i64, &'a str>,
}

/// No cluster is given a name that is in `taken`.
pub fn describe(profiles: &Profiles, sources: &Sources<'_>, taken: &[String]) -> Descriptions {
    let documents = &*profiles.documents;
    let keyword = |telling: &TellingWord| {
        let Word { word, stem, .. } = documents.words[telling.column].clone();
        let text = sources.spellings.get(&word).map_or_else(|| word.to_string(), |text| text.to_string());
        Keyword { word, stem, text, weight: telling.weight }
    };
    let candidates: Vec<Vec<_>> = profiles.clusters.iter().map(|it| it.words.iter().map(keyword).collect()).collect();
    let roles = Roles::new(sources.tokenizer.languages(), &candidates);
    let reader = Reader::new(&sources.tokenizer, &roles, sources.texts);

    let described = profiles.clusters.par_iter().zip(candidates).map(|(profile, candidates)| {
        let passages = reader.read(&profile.sample);
        let reading = passages.reading();
        let mut keywords = weigh_keywords(profile, candidates, &reading, &roles);
        let parts = phrases::rank(&keywords, &reading);
        keywords.truncate(KEYWORDS);
        let examples = examples::choose(documents, profile, sources.texts, parts.first());
        (Description { name: String::new(), keywords, examples }, parts)
    });
    let (mut descriptions, parts): (Vec<_>, Vec<Vec<Part>>) = described.unzip();

    // Larger clusters choose first.
    let mut order: Vec<_> = (0..parts.len()).filter(|&cluster| profiles.clusters[cluster].size > 0).collect();
    order.sort_by_key(|&cluster| {
        (std::cmp::Reverse(profiles.clusters[cluster].size), profiles.clusters[cluster].sample[0].rows[0])
    });
    let mut names = names::Names::avoiding(taken);
    for cluster in order {
        descriptions[cluster].name = names.compose(&parts[cluster]);
    }
    Descriptions(descriptions)
}

/// Keeps the words that could stand in a name, and lowers those that the cluster's prose lacks,
/// since they come from its signatures, headers and quotations.
fn weigh_keywords(profile: &Profile, mut keywords: Vec<Keyword>, reading: &Reading<'_>, roles: &Roles) -> Vec<Keyword> {
    /// Only each text's opening is read, which may hold no more than this share of a word's uses.
    const SHARE_READ: f32 = 0.25;
    for (keyword, word) in keywords.iter_mut().zip(&profile.words) {
        let stem = reading.find_stem(&keyword.stem);
        let expected = SHARE_READ * word.share * reading.passages.len() as f32;
        keyword.weight *= ((stem.map_or(0.0, |stem| reading.frequency(stem)) + 0.5) / (expected + 0.5)).min(1.0);
        if let Some(spelling) = stem.and_then(|stem| reading.commonest_spelling(stem)) {
            keyword.text = spelling;
        }
    }
    for least in [Role::Content, Role::Vague] {
        if keywords.iter().any(|keyword| roles.of(&keyword.text) == least) {
            keywords.retain(|keyword| roles.of(&keyword.text) == least);
        }
    }
    keywords.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    keywords
}
