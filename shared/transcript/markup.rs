//! The XML-like tags that clients put around and beside messages. It is not XML: nothing in it is
//! escaped, so an element ends at the first closing tag of its name.

use std::borrow::Cow;

pub(super) struct Element<'a> {
    pub name: &'a str,
    pub attributes: &'a str,
    pub body: &'a str,
    /// What follows its closing tag.
    pub rest: &'a str,
}

/// The element that a text begins with.
pub(super) fn first_element(text: &str) -> Option<Element<'_>> {
    let (tag, after) = text.trim_start().strip_prefix('<')?.split_once('>')?;
    let (name, attributes) = tag.split_once(char::is_whitespace).unwrap_or((tag, ""));
    let (body, rest) = after.split_once(&format!("</{name}>"))?;
    Some(Element { name, attributes, body: body.trim(), rest })
}

/// The body of the first `<name>` in a text; empty if there is none.
pub(super) fn inside<'a>(name: &str, text: &'a str) -> &'a str {
    let after = text.split_once(&format!("<{name}>")).map_or("", |(_, after)| after);
    after.split_once(&format!("</{name}>")).map_or("", |(body, _)| body.trim())
}

/// The text with the bodies of its leading elements in their place.
pub(super) fn unwrap(text: &str) -> String {
    let (mut parts, mut rest) = (Vec::new(), text);
    while let Some(element) = first_element(rest) {
        parts.push(element.body);
        rest = element.rest;
    }
    parts.push(rest.trim());
    parts.join("\n\n").trim().to_owned()
}

/// The text without the elements of these names.
pub(super) fn without<'a>(names: &[&str], text: &'a str) -> Cow<'a, str> {
    let mut text = Cow::Borrowed(text);
    for name in names {
        let (open, close) = (format!("<{name}"), format!("</{name}>"));
        let (mut kept, mut rest) = (String::new(), &*text);
        while let Some((before, tag)) = rest.split_once(&open)
            && let Some((_, after)) = tag.split_once(&close)
        {
            kept.push_str(before);
            rest = after;
        }
        if rest.len() < text.len() {
            text = Cow::Owned(kept + rest);
        }
    }
    text
}

/// Whether a text has nothing but the placeholders, like `[Image #1]`, that stand for images.
pub(super) fn names_only_images(text: &str) -> bool {
    let is_placeholder = |part: &str| {
        let number = part.strip_prefix("[Image #").and_then(|rest| rest.strip_suffix(']'));
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    text.trim().split_inclusive(']').map(str::trim).all(is_placeholder)
}
