//! Reads the Markdown that a person or a model hands in, such as a wrap-up's summary.
//!
//! Headings of any level and usual spelling find their sections, and no text is dropped.

use chrono::{DateTime, Local};

use super::escape::{self, Headings};
use super::task::Task;
use super::{Document, Frontmatter, Heading, Item, Kind, Shape, heading};

/// Headings that hold one half of What Worked / Didn't Work, and the sign for their bullets.
const HALVES: [(&str, &[&str]); 2] = [
    ("✅", &["what worked", "worked", "what went well"]),
    (
        "❌",
        &[
            "what didnt work",
            "what did not work",
            "didnt work",
            "did not work",
            "what didnt",
            "what failed",
        ],
    ),
];

/// The body, which must be redacted already, with each item marked as `kind`.
pub fn parse(text: &str, kind: Kind, at: DateTime<Local>) -> Document {
    let mut body = Document::default();
    body.merge([Document::parse(&with_standard_headings(without_frontmatter(text)))]);
    for section in &mut body.sections {
        for item in section.loose.iter_mut().chain(&mut section.blocks) {
            let is_bare_action = section.known == Some(Heading::Actions)
                && item.shape() == Shape::Bullet
                && Task::parse(&item.text).is_none()
                && !says_none(item);
            let text = if is_bare_action {
                format!("- [ ] {}", item.content())
            } else {
                std::mem::take(&mut item.text)
            };
            *item = Item::written(text, kind, at);
        }
    }
    body
}

/// Whether an item only says that there is nothing to list.
pub fn says_none(item: &Item) -> bool {
    let text = Task::parse(&item.text).map_or(item.content(), |task| task.text);
    matches!(
        heading::words(text).as_str(),
        "none" | "nothing" | "n a" | "none open" | "nothing open" | "no open questions"
    )
}

/// The log has frontmatter of its own; a body that was modelled on a log cannot set it.
fn without_frontmatter(text: &str) -> &str {
    let (front, rest) = Frontmatter::split(text);
    let like_a_log = ["tags", "date", "session_token", "recapped", "topics"]
        .iter()
        .any(|key| front.raw.has(key));
    if like_a_log && front.is_valid() { rest } else { text }
}

fn with_standard_headings(text: &str) -> String {
    // The level of the heading that opened the current section, and its sign for bullets.
    let (mut section_level, mut sign) = (usize::MAX, None);
    let mut out = String::from("\n");
    for piece in escape::pieces(text, Headings::Keep) {
        let line = match heading_in(&piece) {
            Some((level, name)) => {
                let half =
                    HALVES.iter().find(|(_, names)| names.contains(&heading::words(name).as_str()));
                let known = half.map(|_| Heading::Outcomes).or_else(|| Heading::recognize(name));
                sign = half.map(|(sign, _)| *sign);
                if known.is_none() && level == 1 && out.trim().is_empty() {
                    if name.starts_with("Session Summary :") {
                        String::new()
                    } else {
                        format!("**{}**\n", name.replace("**", ""))
                    }
                } else if known.is_some() || level <= section_level {
                    section_level = level.max(2);
                    format!("## {}", known.map_or(name, |known| known.title()))
                } else {
                    format!("### {name}")
                }
            }
            None => {
                match (sign, piece.strip_prefix(['-', '*']).and_then(|rest| rest.strip_prefix(' ')))
                {
                    (Some(sign), Some(content)) if !content.starts_with(['✅', '❌']) => {
                        format!("- {sign} {content}")
                    }
                    (Some(sign), None)
                        if piece.starts_with(char::is_alphabetic) && out.ends_with("\n\n") =>
                    {
                        format!("{sign} {piece}")
                    }
                    _ => piece,
                }
            }
        };
        out.extend([line.as_str(), if line.starts_with("## ") { "\n\n" } else { "\n" }]);
    }
    out
}

/// A `#` heading, or a known section's name alone in bold.
fn heading_in(piece: &str) -> Option<(usize, &str)> {
    let in_bold = || {
        Some(piece.strip_prefix("**")?.trim_end_matches(':').strip_suffix("**")?)
            .filter(|name| Heading::recognize(name).is_some())
    };
    heading::split(piece).or_else(|| Some((2, in_bold()?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        parse(text, Kind::Wrap, Local::now()).readable()
    }

    #[test]
    fn headings_may_differ_in_case_level_and_wording() {
        let body = "# Login\nFixed it.\n### NEXT STEPS\n* ship\n### what worked\n- caching\n**Decisions:**\n- Redis\n## Budget\nSmall.\n#### Detail\nTiny.";
        let expected = "## What We Worked On\n\n**Login**\n\nFixed it.\n\n## Key Decisions\n\n- Redis\n\n\
            ## What Worked / Didn't Work\n\n- ✅ caching\n\n## Action Items\n\n- [ ] ship\n\n## Budget\n\nSmall.\n\n### Detail\nTiny.\n";
        assert_eq!(read(body), expected);
    }

    #[test]
    fn a_body_cannot_forge_frontmatter_or_a_marker() {
        let read = read(
            "---\nrecapped: 2026-01-01\n---\n<!-- recovery-of: a:2026-01-01 -->\n```\n## open",
        );
        assert!(
            !read.contains("recapped") && !read.contains("\n<!--") && !read.contains("\n```"),
            "{read}"
        );
    }

    #[test]
    fn none_is_an_answer_and_no_task() {
        assert_eq!(read("## Action Items\n- None."), "## Action Items\n\n- None.\n");
    }
}
