//! Inflectional stemming for English (thesis 3.4.1): it undoes plurals and tenses, and nothing else.
//! So `connects` meets `connect`, and `connection` stays apart.

use std::sync::LazyLock;

use foldhash::HashMap;

/// Each group is a word and its irregular forms. A word alone only looks inflected.
const IRREGULAR: &str = "\
    analysis analyses, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, \
    child children, choose chose chosen, come came, crisis crises, criterion criteria, die dying, draw drew drawn, \
    drive drove driven, eat ate eaten, fall fell fallen, feel felt, fight fought, find found, fly flew flown, foot \
    feet, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go goes going went gone, \
    grow grew grown, half halves, hear heard, hide hid hidden, hold held, index indices, keep kept, knife knives, \
    know knew known, lead led, lie lying, lose lost, make made, man men, matrix matrices, mean meant, meet met, \
    mouse mice, pay paid, rise rose risen, run ran, say said, see seen, seek sought, sell sold, send sent, shelf \
    shelves, show shown, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, \
    stick stuck, take took taken, teach taught, tell told, thief thieves, think thought, throw threw thrown, tie \
    tying, tooth teeth, understand understood, wear wore worn, wife wives, win won, withdraw withdrew withdrawn, \
    wolf wolves, woman women, write wrote written, agree agreed, free freed, guarantee guaranteed, bus buses, gas \
    gases, menu menus, add added adding, news, series, species, lens, ios, morning, evening";

static BASE_FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let groups = IRREGULAR.split(", ").map(|group| (group.split(' '), group.split(' ').next().unwrap_or(group)));
    groups.flat_map(|(forms, base)| forms.map(move |form| (form, base))).collect()
});

fn is_vowel(letter: u8) -> bool {
    b"aeiouy".contains(&letter)
}

/// One syllable that ends in one vowel and one consonant, such as `hop`. A final e changes its meaning.
fn is_short(word: &str) -> bool {
    match word.as_bytes() {
        [start @ .., vowel, last] => {
            is_vowel(*vowel) && !is_vowel(*last) && !b"wx".contains(last) && !start.iter().copied().any(is_vowel)
        }
        _ => false,
    }
}

fn singular(word: &str) -> String {
    match (word.strip_suffix("ies"), word.strip_suffix('s')) {
        (Some(start), _) if start.len() > 1 => format!("{start}y"),
        (_, Some(start)) if start.len() > 2 && !start.ends_with(['s', 'u', 'i']) => start.into(),
        _ => word.into(),
    }
}

fn present(word: &str) -> Option<String> {
    let start = word.strip_suffix("ing").or_else(|| word.strip_suffix("ed").filter(|start| !start.ends_with('e')))?;
    match start.as_bytes() {
        letters if !letters.iter().copied().any(is_vowel) => None,
        [_, b'i'] => Some(format!("{start}e")),
        [.., b'i'] if word.ends_with("ed") => Some(format!("{}y", &start[..start.len() - 1])),
        [.., a, b] if a == b && !b"eoflsz".contains(b) => Some(start[..start.len() - 1].into()),
        _ if is_short(start) => Some(format!("{start}e")),
        _ => Some(start.into()),
    }
}

/// The stem of a word in lower case. Like a root, it need not be a word: `change` and `changing` give `chang`.
pub fn inflectional_stem(word: &str) -> String {
    let word = word.strip_suffix("'s").unwrap_or(word);
    if !word.is_ascii() {
        return word.into();
    }
    let irregular = |word: &str| BASE_FORMS.get(word).map(|base| base.to_string());
    let mut stem = irregular(word).unwrap_or_else(|| {
        let singular = singular(word);
        irregular(&singular).or_else(|| present(&singular)).unwrap_or(singular)
    });
    // Spelling alone cannot tell which ending the base form has, so every form gives it up.
    match stem.as_bytes() {
        [_, _, .., b'i', b'e'] => stem.replace_range(stem.len() - 2.., "y"),
        [_, _, _, .., b'e'] if !is_short(&stem[..stem.len() - 1]) => stem.truncate(stem.len() - 1),
        [_, _, _, _, .., b'l', b'l'] => stem.truncate(stem.len() - 1),
        _ => {}
    }
    stem
}
