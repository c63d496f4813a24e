//! What part a word may play in a name.

use foldhash::HashMap;

use super::Keyword;
use crate::text::{LANGUAGES, Language, is_address, listed_words, stop_word_owners};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Content,
    /// Such as "get": only between content words.
    Vague,
    /// A function word: only between content words.
    Link,
    /// Such as "not": it may also begin a name.
    Negation,
    /// Such as "up": it may also end a name.
    Particle,
    /// Never in a name.
    Noise,
}

pub fn listed(heading: &'static str) -> impl Iterator<Item = &'static str> {
    listed_words(include_str!("roles.txt"), heading)
}

pub struct Roles(HashMap<&'static str, Role>);

impl Roles {
    /// Function words are those of English, of the corpus's languages, and of any language that
    /// is too rare to have been detected and yet fills a cluster's keywords.
    pub fn new(languages: &[&'static Language], keywords: &[Vec<Keyword>]) -> Self {
        let rare = keywords.iter().filter_map(|keywords| {
            let owners: Vec<_> = keywords.iter().take(20).map(|keyword| stop_word_owners(&keyword.text)).collect();
            let owned = |language: &usize| owners.iter().filter(|&owners| owners >> language & 1 == 1).count();
            (0..LANGUAGES.len()).max_by_key(owned).filter(|language| owned(language) >= 4)
        });
        let all =
            rare.map(|language| &LANGUAGES[language]).chain(languages.iter().copied()).chain([Language::english()]);
        let mut roles: HashMap<_, _> = all.flat_map(Language::stop_words).map(|word| (word, Role::Link)).collect();
        let lists = [
            ("vague", Role::Vague),
            ("negation", Role::Negation),
            ("particle", Role::Particle),
            ("noise", Role::Noise),
        ];
        for (heading, role) in lists {
            roles.extend(listed(heading).map(|word| (word, role)));
        }
        Self(roles)
    }

    pub fn of(&self, spelling: &str) -> Role {
        self.0.get(spelling).copied().unwrap_or_else(|| {
            let is_word = spelling.contains(char::is_alphabetic) && spelling.chars().count() <= 40;
            // A product can be named like a host, as ASP.NET is.
            let is_place = is_address(spelling) && (spelling.contains(['@', '/']) || spelling.matches('.').count() > 1);
            if is_word && !is_place { Role::Content } else { Role::Noise }
        })
    }
}
