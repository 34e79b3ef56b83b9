//! Puts users' text into Markdown so that it stays text: it opens no heading, comment, tag, image
//! or query, and leaves no fence or code span open. Code keeps its exact characters.

use std::borrow::Cow;

use super::heading;
use super::syntax::{self, Fence};
use crate::base::marks;
use crate::base::text::{self, has_byte, on_one_line, printable};

/// What to do with a heading inside the text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Headings {
    /// Show its `#` signs, as typed.
    Literal,
    /// Show it in bold, as a reply meant it.
    Bold,
    /// Leave it a heading, in Markdown that was written to be a document.
    Keep,
}

/// Text for a heading or a bullet, on one line.
pub fn inline(text: &str) -> String {
    as_inline(text).into_owned()
}

pub(super) fn as_inline(text: &str) -> Cow<'_, str> {
    block_start(spans(on_one_line(printable(text))), Headings::Literal, true)
}

pub fn bold(text: &str) -> String {
    let text = inline(&text.replace("**", ""));
    format!("**{text}{}**", if text.ends_with('\\') { "\\" } else { "" })
}

/// Text as a code span, on one line.
pub fn code(text: &str) -> String {
    let mut span = String::with_capacity(text.len() + 2);
    push_code(&mut span, text);
    span
}

pub(super) fn push_code(out: &mut String, text: &str) {
    let text = printable(text);
    let is_plain = !text.is_empty()
        && !text.starts_with('=')
        && !has_byte(&text, |byte| (byte == b'`') | (byte == b'\n'));
    if is_plain {
        return out.extend(["`", &text, "`"]);
    }
    let longest = text.as_bytes().split(|byte| *byte != b'`').map(<[u8]>::len).max().unwrap_or(0);
    let ticks = "`".repeat(longest + 1);
    let gap = if longest > 0 || text.is_empty() || text.starts_with('=') { " " } else { "" };
    out.push_str(&no_dataview([&ticks, gap, &text.replace('\n', " "), gap, &ticks].concat()));
}

/// The content of the code span that starts a text, and what follows it.
pub fn split_code(text: &str) -> Option<(&str, &str)> {
    let ticks = text.len() - text.trim_start_matches('`').len();
    let end = closing_ticks(&text[ticks..], ticks).filter(|_| ticks > 0)? + ticks;
    Some((text::trim(&text[ticks..end]), &text[end + ticks..]))
}

/// Text as pieces of Markdown: one a line, except that a fenced block is one piece.
pub fn pieces(text: &str, headings: Headings) -> Vec<String> {
    pieces_of_printable(&printable(text), headings).into_iter().map(Cow::into_owned).collect()
}

pub(super) fn pieces_of_printable(text: &str, headings: Headings) -> Vec<Cow<'_, str>> {
    let lines: Vec<&str> = text::lines(text.trim_matches('\n')).collect();
    let (mut pieces, mut at, mut look_for_fences) = (Vec::with_capacity(lines.len()), 0, true);
    while let Some(line) = lines.get(at) {
        let fence =
            Fence::opened_by(line).filter(|_| look_for_fences && !line.contains("dataview"));
        let length = fence.and_then(|fence| {
            let length = fenced_length(fence, &lines[at..]);
            // One failed search is enough: more would make hostile text take quadratic time.
            look_for_fences = length.is_some();
            length
        });
        pieces.push(match length {
            Some(length) => no_dataview(lines[at..at + length].join("\n")).into(),
            None => block_start(
                spans(text::trim_end(line).into()),
                headings,
                at > 0 && !text::trim_end(lines[at - 1]).is_empty(),
            ),
        });
        at += length.unwrap_or(1);
    }
    pieces
}

/// Pieces as a block quote.
pub fn quote(pieces: &[String]) -> String {
    let mut quoted = String::new();
    push_quote(&mut quoted, pieces);
    quoted
}

pub(super) fn push_quote(out: &mut String, pieces: &[impl AsRef<str>]) {
    let mut gap = "";
    for piece in pieces.iter().map(AsRef::as_ref) {
        let empty_last_line = (piece.is_empty() || piece.ends_with('\n')).then_some("");
        for line in text::lines(piece).chain(empty_last_line) {
            out.extend([gap, if line.is_empty() { ">" } else { "> " }, line]);
            gap = "\n";
        }
    }
}

/// Escaped text as it was typed.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find(['\\', '`']) {
        plain.push_str(&rest[..at]);
        rest = &rest[at..];
        let after = rest.trim_start_matches('\\');
        let slashes = rest.len() - after.len();
        let taken = if slashes == 0 {
            let ticks = rest.len() - rest.trim_start_matches('`').len();
            split_code(rest).map_or(ticks, |(_, after)| rest.len() - after.len())
        } else if after.starts_with(['<', '`']) {
            rest = &rest[slashes - slashes / 2..];
            slashes / 2 + slashes % 2
        } else {
            let at_line_start = plain
                .rsplit('\n')
                .next()
                .is_some_and(|line| line.len() < 40 && container_prefix(line) == line.len());
            let ours = (at_line_start && after.starts_with(['#', '-', '=', '[', '~']))
                || (plain.ends_with('!') && after.starts_with('['))
                || (plain.ends_with('%') && after.starts_with('%'));
            rest = &rest[usize::from(ours)..];
            slashes - usize::from(ours)
        };
        plain.push_str(&rest[..taken]);
        rest = &rest[taken..];
    }
    plain + rest
}

/// A backtick before `=` starts a Dataview query in Obsidian.
pub(super) fn no_dataview(text: String) -> String {
    if text.contains("`=") { text.replace("`=", "` =") } else { text }
}

/// How many lines a fenced block has, if every Markdown parser would agree on where it ends.
fn fenced_length(fence: Fence, lines: &[&str]) -> Option<usize> {
    let last = lines.iter().skip(1).position(|line| fence.is_closed_by(line))? + 1;
    let stays_in = |line: &&str| line.trim().is_empty() || syntax::indent(line) >= fence.indent;
    (syntax::indent(lines[last]) == fence.indent && lines[..last].iter().all(stays_in))
        .then_some(last + 1)
}

/// Disarms what has a meaning within a line.
fn spans(line: Cow<'_, str>) -> Cow<'_, str> {
    const LONGEST_SPAN: usize = 2000;
    let is_sign = |byte| b"\\`<!%".iter().fold(false, |any, sign| any | (*sign == byte));
    if !has_byte(&line, is_sign) {
        return line;
    }
    let (mut out, mut rest) = (String::with_capacity(line.len() + 8), &*line);
    while let Some(at) = rest.bytes().position(is_sign) {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let sign = rest.as_bytes()[0];
        let run = rest.bytes().take_while(|byte| *byte == sign).count();
        let (signs, after) = rest.split_at(run);
        rest = after;
        match sign {
            b'`' => match closing_ticks(&after[..after.floor_char_boundary(LONGEST_SPAN)], run) {
                Some(end) if !after[end + run..].starts_with('`') => {
                    out.extend([signs, &after[..end + run]]);
                    rest = &after[end + run..];
                }
                _ => out.push_str(&"\\`".repeat(run)),
            },
            b'\\' if after.starts_with(['<', '`']) => out.extend([signs, signs]),
            b'<' if after.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c)) => {
                out.push_str(&"\\<".repeat(run))
            }
            b'!' if after.starts_with('[') => out.extend([signs, "\\"]),
            b'%' => out.extend(["%", &"\\%".repeat(run - 1)]),
            _ => out.push_str(signs),
        }
    }
    no_dataview(out + rest).into()
}

/// Where the next run of exactly so many backticks starts.
fn closing_ticks(text: &str, ticks: usize) -> Option<usize> {
    let mut at = 0;
    loop {
        at += marks::positions(&text.as_bytes()[at..], b'`').next()?;
        let run = text[at..].bytes().take_while(|byte| *byte == b'`').count();
        if run == ticks {
            return Some(at);
        }
        at += run;
    }
}

/// Disarms what has a meaning at the start of a line, inside lists and quotes too.
fn block_start(line: Cow<'_, str>, headings: Headings, after_text: bool) -> Cow<'_, str> {
    let (prefix, text) = line.split_at(container_prefix(&line));
    let is_rule = |sign: char| !text.is_empty() && text.chars().all(|c| c == sign);
    match (heading::split(text), headings) {
        (Some(_), Headings::Keep) => line,
        (Some((_, title)), Headings::Bold) => {
            format!("{prefix}**{}**", title.replace("**", "")).into()
        }
        (Some(_), Headings::Literal) => format!("{prefix}\\{text}").into(),
        _ if is_rule('#')
            || text.starts_with("~~~")
            || (text.starts_with('[')
                && text.find(']').is_some_and(|at| text[at..].starts_with("]:")))
            || ((is_rule('-') || is_rule('=')) && (after_text || headings != Headings::Bold)) =>
        {
            format!("{prefix}\\{text}").into()
        }
        _ => line,
    }
}

/// The length of a line's indentation, quote signs and list signs.
fn container_prefix(line: &str) -> usize {
    let mut rest = line;
    loop {
        rest = rest.trim_start_matches([' ', '\t', '>']);
        match super::syntax::bullet_content(rest) {
            Some(content) => rest = content,
            None => return line.len() - rest.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Parser, Tag};

    use super::*;

    const HOSTILE: [&str; 24] = [
        "\n",
        "\n",
        "\n\n",
        "# ",
        "## x",
        "---",
        "===",
        "```",
        "~~~",
        "`",
        "``",
        "\\",
        "<script>",
        "<!-- ",
        "</details>",
        "![a](b)",
        "- ",
        "> ",
        "  ",
        "1. ",
        "text",
        "=",
        "\x1b[2J",
        "[a]: b",
    ];

    fn hostile_text() -> impl Strategy<Value = String> {
        prop::collection::vec(prop::sample::select(&HOSTILE[..]), 0..14)
            .prop_map(|parts| parts.concat())
    }

    fn is_structure(event: &Event<'_>) -> bool {
        matches!(
            event,
            Event::Html(_)
                | Event::InlineHtml(_)
                | Event::Start(Tag::Heading { .. } | Tag::Image { .. })
        )
    }

    proptest! {
        #![proptest_config(crate::seeded(3000))]

        #[test]
        fn no_text_becomes_structure(text in hostile_text()) {
            let quoted = quote(&pieces(&text, Headings::Literal));
            for markdown in [quoted, format!("- {}", inline(&text)), format!("- {}", code(&text))] {
                prop_assert!(!Parser::new(&markdown).any(|event| is_structure(&event)), "{markdown}");
                prop_assert!(!markdown.contains("`=") && !markdown.contains('\x1b'), "{markdown}");
            }
        }
    }

    #[test]
    fn code_and_ordinary_text_are_left_alone() {
        let text = "Use `Vec<u8>` if a < b!\n\n```html\n# <b>\n```\nC:\\temp is 5% full";
        assert_eq!(pieces(text, Headings::Literal).join("\n"), text);
    }

    #[test]
    fn escaped_text_reads_back_as_typed() {
        for text in ["# <b> ![x](y) %% `<i>` \\<u> a ` b", "---", "C:\\#1\\\\x"] {
            assert_eq!(unescape(&inline(text)), text);
        }
    }
}
