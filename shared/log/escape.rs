//! Puts users' text into Markdown so that it stays text: it opens no heading, comment, tag, image
//! or query, and leaves no fence or code span open. Code keeps its exact characters.

use super::heading;
use super::syntax::{self, Fence};
use crate::base::text::{no_dataview, one_line, printable};

/// What a backslash disarms at the start of a line.
const BLOCK_SIGNS: [char; 5] = ['#', '-', '=', '[', '~'];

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
    block_start(spans(&one_line(&printable(text))), Headings::Literal, true)
}

pub fn bold(text: &str) -> String {
    let text = inline(&text.replace("**", ""));
    format!("**{text}{}**", if text.ends_with('\\') { "\\" } else { "" })
}

/// Text as a code span, on one line.
pub fn code(text: &str) -> String {
    let text = printable(text);
    let longest = text.as_bytes().split(|byte| *byte != b'`').map(<[u8]>::len).max().unwrap_or(0);
    let ticks = "`".repeat(longest + 1);
    let gap = if longest > 0 || text.is_empty() || text.starts_with('=') { " " } else { "" };
    no_dataview([&ticks, gap, &text.replace('\n', " "), gap, &ticks].concat())
}

/// "`a`, `b`".
pub fn code_list(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    texts.into_iter().map(|text| code(text.as_ref())).collect::<Vec<_>>().join(", ")
}

/// The contents of the [`code_list`] that starts a text, and what follows it.
pub(super) fn split_code_list(mut text: &str) -> (Vec<String>, &str) {
    let mut list = Vec::new();
    while let Some((content, rest)) = split_code(text) {
        list.push(content.to_owned());
        text = rest.strip_prefix(", ").unwrap_or(rest);
    }
    (list, text)
}

/// The content of the code span that starts a text, and what follows it.
pub fn split_code(text: &str) -> Option<(&str, &str)> {
    let ticks = text.len() - text.trim_start_matches('`').len();
    let end = closing_ticks(&text[ticks..], ticks).filter(|_| ticks > 0)? + ticks;
    Some((text[ticks..end].trim(), &text[end + ticks..]))
}

/// Text as pieces of Markdown: one a line, except that a fenced block is one piece.
pub fn pieces(text: &str, headings: Headings) -> Vec<String> {
    let text = printable(text);
    let mut after_text = false;
    let piece = |(text, is_fenced): (String, bool)| {
        let line = text.trim_end();
        let follows_text = std::mem::replace(&mut after_text, !line.is_empty());
        if is_fenced { no_dataview(text) } else { block_start(spans(line), headings, follows_text) }
    };
    lines_and_fences(text.trim_matches('\n')).into_iter().map(piece).collect()
}

/// Each line, or a whole fenced block, and which of the two it is.
fn lines_and_fences(text: &str) -> Vec<(String, bool)> {
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    let (mut parts, mut at, mut look_for_fences) = (Vec::new(), 0, true);
    while let Some(line) = lines.get(at) {
        let fence =
            Fence::opened_by(line).filter(|_| look_for_fences && !line.contains("dataview"));
        let fenced = fence.and_then(|fence| {
            let length = fenced_length(fence, &lines[at..]);
            // One failed search is enough: more would make hostile text take quadratic time.
            look_for_fences = length.is_some();
            length
        });
        let end = at + fenced.unwrap_or(1);
        parts.push((lines[at..end].join("\n"), fenced.is_some()));
        at = end;
    }
    parts
}

/// Pieces as a block quote.
pub fn quote(pieces: &[String]) -> String {
    let lines = pieces.iter().flat_map(|piece| piece.split('\n'));
    let quoted =
        lines.map(|line| if line.is_empty() { ">".to_owned() } else { format!("> {line}") });
    quoted.collect::<Vec<_>>().join("\n")
}

/// Escaped text as it was typed.
pub(crate) fn unescape(text: &str) -> String {
    let typed = |(text, is_fenced): (String, bool)| {
        if is_fenced {
            return text;
        }
        let (prefix, rest) = text.split_at(container_prefix(&text));
        let is_disarmed =
            rest.starts_with('\\') && rest.trim_start_matches('\\').starts_with(BLOCK_SIGNS);
        prefix.to_owned() + &unescape_spans(&rest[usize::from(is_disarmed)..])
    };
    lines_and_fences(text).into_iter().map(typed).collect::<Vec<_>>().join("\n")
}

/// Stored Markdown after `change` has seen each line as it was typed. A secret with `<`, `%%`, a
/// backtick or a backslash in it is stored with more backslashes, and only this finds it again.
pub fn map_as_typed(markdown: &str, change: impl Fn(&str) -> String) -> String {
    let line = |stored: &str| {
        let typed = unescape_spans(stored);
        let changed = Some(&typed).filter(|typed| *typed != stored).map(|typed| change(typed));
        changed
            .filter(|changed| *changed != typed)
            .map_or_else(|| stored.to_owned(), |it| spans(&it))
    };
    markdown.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// Undoes [`spans`].
fn unescape_spans(line: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(line.len()), line);
    while let Some(at) = rest.find(['\\', '`']) {
        plain.push_str(&rest[..at]);
        rest = &rest[at..];
        let after = rest.trim_start_matches('\\');
        let slashes = rest.len() - after.len();
        // How many bytes we added, and how many of those after them were typed.
        let (ours, typed) = if slashes == 0 {
            let ticks = rest.len() - rest.trim_start_matches('`').len();
            (0, split_code(rest).map_or(ticks, |(_, after)| rest.len() - after.len()))
        } else if after.starts_with(['<', '`']) {
            (slashes - slashes / 2, slashes / 2 + slashes % 2)
        } else {
            let ours = usize::from(splits_a_pair(&plain, after));
            (ours, slashes - ours)
        };
        plain.push_str(&rest[ours..ours + typed]);
        rest = &rest[ours + typed..];
    }
    plain + rest
}

/// `![` starts an image, and `%%` a comment in Obsidian. A backslash between the two disarms them.
fn splits_a_pair(before: &str, after: &str) -> bool {
    (before.ends_with('!') && after.starts_with('['))
        || (before.ends_with('%') && after.starts_with('%'))
}

/// How many lines a fenced block has, if every Markdown parser would agree on where it ends.
fn fenced_length(fence: Fence, lines: &[&str]) -> Option<usize> {
    let last = lines.iter().skip(1).position(|line| fence.is_closed_by(line))? + 1;
    let stays_in = |line: &&str| line.trim().is_empty() || syntax::indent(line) >= fence.indent;
    (syntax::indent(lines[last]) == fence.indent && lines[..last].iter().all(stays_in))
        .then_some(last + 1)
}

/// Disarms what has a meaning within a line.
fn spans(line: &str) -> String {
    const LONGEST_SPAN: usize = 2000;
    let is_sign = |byte| b"\\`<!%".contains(&byte);
    let (mut out, mut rest) = (String::with_capacity(line.len()), line);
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
            b'\\' if splits_a_pair(&out, after) => out.extend([signs, "\\"]),
            b'<' if after.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c)) => {
                out.push_str(&"\\<".repeat(run))
            }
            b'!' if after.starts_with('[') => out.extend([signs, "\\"]),
            b'%' => out.extend(["%", &"\\%".repeat(run - 1)]),
            _ => out.push_str(signs),
        }
    }
    no_dataview(out + rest)
}

/// Where the next run of exactly so many backticks starts.
fn closing_ticks(text: &str, ticks: usize) -> Option<usize> {
    let mut at = 0;
    loop {
        at += text[at..].find('`')?;
        let run = text[at..].bytes().take_while(|byte| *byte == b'`').count();
        if run == ticks {
            return Some(at);
        }
        at += run;
    }
}

/// Disarms what has a meaning at the start of a line, inside lists and quotes too.
fn block_start(line: String, headings: Headings, after_text: bool) -> String {
    let (prefix, text) = line.split_at(container_prefix(&line));
    let is_rule = |sign: char| !text.is_empty() && text.chars().all(|c| c == sign);
    match (heading::split(text), headings) {
        (Some(_), Headings::Keep) => line,
        (Some((_, title)), Headings::Bold) => {
            format!("{prefix}**{}**", title.replace("**", ""))
        }
        (Some(_), Headings::Literal) => format!("{prefix}\\{text}"),
        _ if is_rule('#')
            || (text.starts_with('\\')
                && text.trim_start_matches('\\').starts_with(BLOCK_SIGNS))
            || text.starts_with("~~~")
            || (text.starts_with('[')
                && text.find(']').is_some_and(|at| text[at..].starts_with("]:")))
            || ((is_rule('-') || is_rule('=')) && (after_text || headings != Headings::Bold)) =>
        {
            format!("{prefix}\\{text}")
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
    fn a_change_sees_the_text_as_it_was_typed() {
        let stored = format!("### 09:00 {}", inline("use a<b%%c`d in <x>"));
        let clean = map_as_typed(&stored, |typed| typed.replace("a<b%%c`d", "[key]"));
        assert_eq!(clean, "### 09:00 use [key] in \\<x>");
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
