//! The kinds of character that the tokeniser tells apart.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

/// A letter, a digit or a mark on one.
#[inline]
pub fn is_word_character(character: char) -> bool {
    const WORD: GeneralCategoryGroup =
        GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Mark).union(GeneralCategoryGroup::Number);
    match character {
        '\0'..='\x7f' => character.is_ascii_alphanumeric(),
        // These marks pick the style of an emoji.
        '\u{fe00}'..='\u{fe0f}' => false,
        _ => WORD.contains(CodePointMapData::<GeneralCategory>::new().get(character)),
    }
}

/// A soft hyphen or a zero-width joiner, which shapes a word and does not end it.
#[inline]
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}')
}

/// A Chinese character, in Chinese or Japanese.
#[inline]
pub fn is_han(character: char) -> bool {
    matches!(character, '々' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

#[inline]
pub fn is_hiragana(character: char) -> bool {
    matches!(character, '\u{3041}'..='\u{309f}')
}

/// Of a script that puts no space between words: Han, kana, Thai, Lao, Burmese or Khmer.
#[inline]
pub fn is_unspaced(character: char) -> bool {
    character >= '\u{e00}'
        && (is_han(character)
            || matches!(character, '\u{3041}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}')
            || matches!(character, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'))
}
