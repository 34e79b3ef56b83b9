//! Markdown as plain text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::base::text::one_line;

/// The words of some Markdown, one block a line, without the signs that lay it out.
///
/// Code keeps its exact characters, and a code span its backticks. A tag stays, since `Vec<u8>` is
/// far likelier than HTML; only comments and a fold's own tags go.
pub fn plain_text(markdown: &str) -> String {
    let mut out = String::with_capacity(markdown.len());
    // The next number of each open list.
    let mut lists: Vec<Option<u64>> = Vec::new();
    let mut link_targets = Vec::new();
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let (before, source) = (&markdown[..range.start], &markdown[range]);
        match event {
            Event::Text(text) => out.push_str(&text),
            Event::Code(code) if code.contains('`') => out.extend(["`` ", &code, " ``"]),
            Event::Code(code) => out.extend(["`", &code, "`"]),
            Event::Html(html) | Event::InlineHtml(html) if !is_layout(&html) => out.push_str(&html),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => {
                out.push_str(literal_signs(before, &source[..1]));
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => {
                out.push_str(literal_signs(before, &source[..2]));
            }
            Event::Start(Tag::Link { dest_url, .. }) => link_targets.push(dest_url),
            Event::End(TagEnd::Link) => {
                if let Some(target) = link_targets.pop().filter(|url| !out.ends_with(&**url)) {
                    out.extend([" (", &target, ")"]);
                }
            }
            Event::Start(Tag::List(first)) => lists.push(first),
            Event::End(TagEnd::List(_)) => drop(lists.pop()),
            Event::Start(Tag::Item) => {
                end_line(&mut out);
                match lists.last_mut() {
                    Some(Some(number)) => {
                        out.push_str(&format!("{number}. "));
                        *number += 1;
                    }
                    _ => out.push_str("- "),
                }
            }
            Event::Start(Tag::TableCell) if !out.is_empty() && !out.ends_with('\n') => {
                out.push_str(" | ");
            }
            Event::SoftBreak
            | Event::HardBreak
            | Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_))
            | Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::Item
                | TagEnd::CodeBlock
                | TagEnd::HtmlBlock
                | TagEnd::TableHead
                | TagEnd::TableRow,
            ) => end_line(&mut out),
            _ => {}
        }
    }
    out.trim_end().to_owned()
}

/// [`plain_text`] on one line.
pub fn plain_line(markdown: &str) -> String {
    one_line(&plain_text(markdown))
}

fn end_line(out: &mut String) {
    if !out.is_empty() && !out.ends_with('\n') {
        out.push('\n');
    }
}

fn is_layout(html: &str) -> bool {
    let html = html.trim();
    html.starts_with("<!--") && html.ends_with("-->")
        || html.starts_with("<details><summary>") && html.ends_with("</summary>")
        || html == "</details>"
}

/// The signs around emphasis, where they more likely belong to a name, a glob or a product:
/// `__init__`, `src/*/lib/*.rs`, `2*3*4`.
fn literal_signs<'a>(before: &str, signs: &'a str) -> &'a str {
    let inside_word = before.ends_with(|c: char| c.is_ascii_alphanumeric() || "/.".contains(c));
    if signs.starts_with('_') || inside_word { signs } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_goes_and_words_stay() {
        let markdown = "## Done\n<!-- wrapup turn id=a -->\n\n> **Two** *things*:\n>\n> 1. see [it](https://a.b)\n\
            > 2. \\<b>\n\n<details><summary>3 more lines</summary>\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n</details>";
        let expected = "Done\nTwo things:\n1. see it (https://a.b)\n2. <b>\na | b\n1 | 2";
        assert_eq!(plain_text(markdown), expected);
    }

    #[test]
    fn code_and_what_looks_like_code_keep_their_signs() {
        for text in [
            "`src/**/*.ts` and `f(**kwargs)`",
            "src/**/*.ts and lib/**/*.ts, f(**kwargs)",
            "__init__.py has Vec<u8> and 2*3*4",
        ] {
            assert_eq!(plain_text(text), text);
        }
        assert_eq!(plain_text("```sh\n# **all**\n```"), "# **all**");
    }
}
