//! Addresses and ticket numbers in what a person typed or committed.

use std::net::Ipv4Addr;

use super::model::Reference;
use super::{Rules, add_once};

/// More than this in one text is a pasted listing, and the text itself is kept anyway.
const MAX_PER_TEXT: usize = 10;
/// An API answers with many links about one thing, the main one first.
const MAX_PER_KIND: usize = 4;
const SEARCHED_BYTES: usize = 16 << 10;
/// Names that look like a tracker's key.
const STANDARDS: [&str; 16] = [
    "AES", "BSD", "ECMA", "ES", "GPL", "GPT", "HTTP", "IEEE", "ISO", "LGPL", "RSA", "SHA", "TLS",
    "UCS", "UTC", "UTF",
];

pub(crate) fn in_text(text: &str, rules: &Rules) -> Vec<Reference> {
    let text = &text[..text.floor_char_boundary(SEARCHED_BYTES)];
    let ids = rules.ids().iter().flat_map(|pattern| pattern.find_iter(text));
    let ids = ids.filter(|id| (1..=200).contains(&id.len())).map(|id| ticket(id.as_str()));
    let apart = |c: char| {
        c.is_whitespace() || matches!(c, '(' | ')' | '[' | ']' | '<' | '>' | '"' | '\'' | '`' | ',')
    };
    let mut previous = "";
    let found = text.split(apart).filter(|word| !word.is_empty()).filter_map(|word| {
        let word = word.trim_end_matches(['.', ':', ';', '!', '?', '*']);
        let numbers_a_paste = matches!(std::mem::replace(&mut previous, word), "Image" | "text");
        url(word).or_else(|| (is_ticket(word) && !numbers_a_paste).then(|| ticket(word)))
    });
    let mut references = Vec::new();
    for reference in ids.chain(found) {
        add_once(&mut references, reference);
        if references.len() == MAX_PER_TEXT {
            break;
        }
    }
    references
}

/// What an outside service names in its answer: URLs, addresses, and ids such as `"id": 32187`.
pub(crate) fn in_answer(text: &str, rules: &Rules) -> Vec<Reference> {
    let text = &text[..text.floor_char_boundary(SEARCHED_BYTES)];
    let apart = |c: char| c.is_whitespace() || "\"',{}[]()=".contains(c);
    let words = text.split(apart).map(|word| word.trim_matches([':', '.']));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let addresses = words.iter().filter_map(|word| {
        let address: Ipv4Addr = word.split([':', '/']).next()?.parse().ok()?;
        let is_server = !address.is_loopback() && !address.is_unspecified();
        is_server.then(|| Reference::Server(address.to_string()))
    });
    let mut keys = Vec::new();
    let labelled = words.windows(2).filter_map(|pair| {
        let (key, value) = (pair[0], pair[1]);
        let is_plain = value.len() <= 64
            && value.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let found = match key.to_ascii_lowercase().as_str() {
            // A nested object's id comes later, and is someone else's.
            _ if !is_plain || keys.contains(&key) => None,
            "host" | "hostname" | "server" if value.contains('.') => {
                Some(Reference::Server(value.to_owned()))
            }
            lower
                if ["id", "number", "uuid"].contains(&lower)
                    || key.ends_with("Id")
                    || lower.ends_with("_id") =>
            {
                value
                    .contains(|c: char| c.is_ascii_digit())
                    .then(|| ticket(&format!("{key} {value}")))
            }
            _ => None,
        };
        found.inspect(|_| keys.push(key))
    });
    let mut references = Vec::new();
    let named = labelled.take(MAX_PER_KIND).chain(addresses.take(MAX_PER_KIND));
    for reference in in_text(text, rules).into_iter().take(MAX_PER_KIND).chain(named) {
        add_once(&mut references, reference);
    }
    references
}

pub(crate) fn url(word: &str) -> Option<Reference> {
    let rest = word.strip_prefix("https://").or_else(|| word.strip_prefix("http://"))?;
    (!rest.is_empty() && word.len() <= 500).then(|| Reference::Url(word.to_owned()))
}

fn ticket(id: &str) -> Reference {
    Reference::Ticket(id.to_owned())
}

/// `#123` or `ABC-123`. `#1` is more often an item of a list, and `#112233` a colour.
fn is_ticket(word: &str) -> bool {
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if let Some(number) = word.strip_prefix('#') {
        return (2..=5).contains(&number.len()) && digits(number) && !number.starts_with('0');
    }
    let Some((key, number)) = word.split_once('-') else { return false };
    (2..=10).contains(&key.len())
        && key.bytes().all(|byte| byte.is_ascii_uppercase())
        && !STANDARDS.contains(&key)
        && (1..=7).contains(&number.len())
        && digits(number)
}
