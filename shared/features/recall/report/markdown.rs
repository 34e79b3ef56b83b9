//! A log's Markdown as HTML that can only show text. Pure.
//!
//! Invariant: every tag is one that this module or the Markdown renderer wrote. A log's own HTML
//! is shown as typed, an image becomes a link, and a link that is not to the web becomes its text.

use pulldown_cmark::{Alignment, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, html};

const FOLD_END: &str = "</details>";

pub fn to_html(markdown: &str) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    // For each link that is open, whether it was kept.
    let mut links = Vec::new();
    let harmless = |event| match event {
        Event::Html(line) => Some(fold_tag(&line).map_or(Event::Text(line), Event::Html)),
        Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::SoftBreak => Some(Event::HardBreak),
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            let is_kept = ["https://", "http://"].iter().any(|web| dest_url.starts_with(web));
            links.push(is_kept);
            let (link_type, title, id) = (LinkType::Inline, dest_url.clone(), "".into());
            is_kept.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            links.pop()?.then_some(Event::End(TagEnd::Link))
        }
        // Alignment is written as a style, which the page's policy forbids.
        Event::Start(Tag::Table(columns)) => {
            Some(Event::Start(Tag::Table(vec![Alignment::None; columns.len()])))
        }
        other => Some(other),
    };
    let mut page = String::with_capacity(markdown.len() * 5 / 4);
    html::push_html(&mut page, Parser::new_ext(markdown, options).filter_map(harmless));
    page
}

/// The tags around the folded part of a long quote.
fn fold_tag(line: &str) -> Option<CowStr<'static>> {
    let line = line.trim_end();
    let label = || line.strip_prefix("<details><summary>")?.strip_suffix("</summary>");
    let is_plain = |label: &str| label.bytes().all(|b| b.is_ascii_alphanumeric() || b == b' ');
    (line == FOLD_END || label().is_some_and(is_plain)).then(|| line.to_owned().into())
}

#[cfg(test)]
mod tests {
    use super::to_html;

    #[test]
    fn nothing_in_a_log_becomes_a_tag_or_an_address_of_its_own() {
        for (markdown, expected) in [
            ("<script>x()</script>", "&lt;script&gt;x()&lt;/script&gt;"),
            ("a <img src=x onerror=y>", "<p>a &lt;img src=x onerror=y&gt;</p>\n"),
            ("[a](javascript:x()) [b](//h/c) ![c](d.png)", "<p>a b c</p>\n"),
            ("![a](https://h/i)", "<p><a href=\"https://h/i\" title=\"https://h/i\">a</a></p>\n"),
            (
                "<details><summary>2 more lines</summary>",
                "<details><summary>2 more lines</summary>",
            ),
            (
                "<details><summary><b></summary>",
                "&lt;details&gt;&lt;summary&gt;&lt;b&gt;&lt;/summary&gt;",
            ),
        ] {
            assert_eq!(to_html(markdown), expected);
        }
    }
}
