//! HTML in which a string is text unless it stands in our own source.

use std::borrow::Cow;

/// Markup that `html!` made.
#[derive(Default)]
pub struct Html(pub String);

/// What may stand in a `{}` of `html!`.
pub trait Fragment {
    fn markup(&self) -> Cow<'_, str>;
}

impl Fragment for Html {
    fn markup(&self) -> Cow<'_, str> {
        Cow::Borrowed(&self.0)
    }
}

impl<T: std::fmt::Display> Fragment for T {
    fn markup(&self) -> Cow<'_, str> {
        let text = self.to_string().replace(|c: char| c.is_control() && !c.is_whitespace(), " ");
        quick_xml::escape::escape(text)
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

/// Like `format!`, but it escapes each argument that is not `Html`. `concat!` keeps a template from
/// capturing a variable, which would not be escaped.
macro_rules! html {
    ($template:literal $(, $argument:expr)* $(,)?) => {
        Html(format!(concat!($template) $(, super::markup::Fragment::markup(&$argument))*))
    };
}

pub(super) use html;
