//! The text that a reader sees in HTML and in Markdown.

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::is_among;

/// Elements that run on with the text around them. Any other tag ends a line.
const INLINE: &str =
    "a abbr b big cite code del em font i ins kbd mark q s small span strike strong sub sup tt u var wbr";
const BLOCKS: &str = "article blockquote body center dd div dl dt h1 h2 h3 h4 h5 h6 head html li ol p pre section \
                      table td th title tr ul";
const UNSEEN: &str = "iframe noembed noscript script style template";

/// A text's visible part, if it is HTML. `asked` overrules the look of it.
pub fn visible_text(text: &str, asked: Option<bool>) -> Option<String> {
    match asked {
        Some(false) => None,
        None if memchr::memchr2(b'<', b'&', text.as_bytes()).is_none() => None,
        _ if asked.is_some() || has_tags(text) => Some(html_text(text)),
        _ => has_entities(text).then(|| {
            // News feeds escape their HTML.
            let unescaped = strings(&text.replace('<', "&lt;"));
            if has_tags(&unescaped) { html_text(&unescaped) } else { unescaped }
        }),
    }
}

/// Plain text also has `<` in it, and may speak of a `<div>`. HTML closes its tags, or breaks its lines.
fn has_tags(text: &str) -> bool {
    memchr::memchr_iter(b'<', text.as_bytes()).any(|at| {
        let tag = &text.as_bytes()[at + 1..];
        let (is_closing, tag) = tag.strip_prefix(b"/").map_or((false, tag), |tag| (true, tag));
        let (name, rest) = tag.split_at(tag.iter().take(12).take_while(|byte| byte.is_ascii_alphanumeric()).count());
        match rest {
            [b'>', ..] if is_closing => [INLINE, BLOCKS, UNSEEN].iter().any(|names| is_among(name, names)),
            [b'>' | b'/' | b' ', ..] => is_among(name, "br html") || (at == 0 && is_among(name, "p h1 h2 body title")),
            _ => false,
        }
    })
}

fn has_entities(text: &str) -> bool {
    memchr::memchr_iter(b'&', text.as_bytes()).any(|at| {
        let mut parts = text.as_bytes()[at + 1..text.len().min(at + 10)].splitn(2, |&byte| byte == b';');
        match (parts.next(), parts.next()) {
            (Some([b'#', b'0'..=b'9' | b'x', ..]), Some(_)) => true,
            (Some(name), Some(_)) => is_among(name, "amp lt gt quot apos nbsp"),
            _ => false,
        }
    })
}

/// A line for each block, with single spaces.
pub fn html_text(html: &str) -> String {
    tidy(&strings(html))
}

pub fn tidy(text: &str) -> String {
    let mut tidy = String::with_capacity(text.len());
    for line in text.split(BREAK) {
        let mut gap = '\n';
        for word in line.split_whitespace() {
            tidy.extend((!tidy.is_empty()).then_some(std::mem::replace(&mut gap, ' ')));
            gap = ' ';
            tidy.push_str(word);
        }
    }
    tidy
}

/// Marks the end of a block until the text is tidied, since a line break in markup is a mere space.
pub const BREAK: char = '\u{c}';

/// The character data outside scripts and styles.
fn strings(html: &str) -> String {
    let (mut text, mut unseen_from) = (Vec::with_capacity(html.len() / 2), None);
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| -> Option<()> {
        match event {
            CallbackEvent::String { value } => text.extend_from_slice(value),
            // An unseen element is cut out where it ends, so one that never ends hides nothing.
            CallbackEvent::OpenStartTag { name } if is_among(name, UNSEEN) => _ = unseen_from.get_or_insert(text.len()),
            CallbackEvent::EndTag { name } if is_among(name, UNSEEN) => {
                text.truncate(unseen_from.take().unwrap_or(text.len()));
                text.push(b' ');
            }
            CallbackEvent::OpenStartTag { name } | CallbackEvent::EndTag { name } if !is_among(name, INLINE) => {
                text.push(BREAK as u8);
            }
            _ => {}
        }
        None
    });
    emitter.naively_switch_states(true);
    let Ok(()) = Tokenizer::new_with_emitter(html, emitter).try_for_each(|token| token.map(drop));
    String::from_utf8(text).unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into())
}

/// Without marks, links' targets or front matter.
pub fn markdown_text(markdown: &str) -> String {
    let front_matter = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | front_matter;
    // The parser misses lines that end in CR alone.
    let markdown = markdown.replace("\r\n", "\n").replace('\r', "\n");
    let (mut text, mut block_start) = (String::new(), 0);
    for event in Parser::new_ext(&markdown, options) {
        match event {
            Event::Text(part) | Event::Code(part) | Event::Html(part) => text += &part,
            Event::Start(Tag::HtmlBlock | Tag::MetadataBlock(_)) => block_start = text.len(),
            Event::End(TagEnd::MetadataBlock(_)) => text.truncate(block_start),
            Event::End(TagEnd::HtmlBlock) => {
                let html = text.split_off(block_start);
                text += &strings(&html);
                text.push(BREAK);
            }
            Event::SoftBreak | Event::InlineHtml(_) => text.push(' '),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image) => {}
            Event::End(_) | Event::HardBreak | Event::Start(Tag::List(_)) => text.push(BREAK),
            _ => {}
        }
    }
    tidy(&text)
}
