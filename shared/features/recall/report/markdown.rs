//! A log's Markdown as HTML that can only show text. Pure.
//!
//! Invariant: every tag is one that this module or the Markdown renderer wrote. A log's own HTML
//! is shown as typed, an image becomes a link, and a link that is not to the web becomes its text.

use pulldown_cmark::{
    Alignment, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream, html,
};

use crate::log::is_fold_tag;

const WEB: [&str; 2] = ["https://", "http://"];

pub(crate) fn to_html(markdown: &str) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    // For each link that is open, whether it was kept.
    let (mut links, mut in_code, mut events) = (Vec::new(), false, Vec::new());
    for event in TextMergeStream::new(Parser::new_ext(markdown, options)) {
        match event {
            Event::Html(line) if is_fold_tag(&line) => events.push(Event::Html(line)),
            Event::Html(text) | Event::InlineHtml(text) => events.push(Event::Text(text)),
            Event::Text(text) if links.is_empty() && !in_code => push_linked(&mut events, &text),
            Event::SoftBreak => events.push(Event::HardBreak),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let is_kept = WEB.iter().any(|web| dest_url.starts_with(web));
                links.push(is_kept);
                events.extend(is_kept.then(|| link_to(dest_url)));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                events.extend((links.pop() == Some(true)).then_some(Event::End(TagEnd::Link)));
            }
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                in_code = !in_code;
                events.push(event);
            }
            // Alignment is written as a style, which the page's policy forbids.
            Event::Start(Tag::Table(columns)) => {
                events.push(Event::Start(Tag::Table(vec![Alignment::None; columns.len()])));
            }
            // The page searches the text without its tags, where cells would run together.
            Event::End(TagEnd::TableCell) => events.extend([Event::Text(" ".into()), event]),
            other => events.push(other),
        }
    }
    let mut page = String::with_capacity(markdown.len() * 5 / 4);
    html::push_html(&mut page, events.into_iter());
    page
}

/// Its title shows where it leads, whatever its text says.
fn link_to(url: CowStr<'_>) -> Event<'_> {
    let (link_type, title, id) = (LinkType::Inline, url.clone(), "".into());
    Event::Start(Tag::Link { link_type, dest_url: url, title, id })
}

/// Text, with each plain web address in it as a link.
fn push_linked(events: &mut Vec<Event<'_>>, mut text: &str) {
    let owned = |text: &str| CowStr::from(text.to_owned());
    while let Some(start) = WEB.iter().filter_map(|web| text.find(web)).min() {
        let url = leading_url(&text[start..]);
        events.push(Event::Text(owned(&text[..start])));
        if url.split_once("://").is_some_and(|(_, rest)| !rest.is_empty()) {
            events.extend([link_to(owned(url)), Event::Text(owned(url)), Event::End(TagEnd::Link)]);
        } else {
            events.push(Event::Text(owned(url)));
        }
        text = &text[start + url.len()..];
    }
    events.push(Event::Text(owned(text)));
}

/// Without the punctuation of the sentence around it.
fn leading_url(text: &str) -> &str {
    let mut depth = 0;
    let ends = |c: char| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        depth < 0 || c.is_whitespace() || "<>\"`“”…、。".contains(c)
    };
    text[..text.find(ends).unwrap_or(text.len())]
        .trim_end_matches(['.', ',', ';', ':', '!', '?', '\''])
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

    #[test]
    fn a_plain_address_is_a_link_without_the_sentence_around_it() {
        for (markdown, url) in [
            ("See https://h/a_b_c.", Some("https://h/a_b_c")),
            ("(at http://h/w_(x))", Some("http://h/w_(x)")),
            ("“https://h/1”, then", Some("https://h/1")),
            ("https://h/\"onclick=x", Some("https://h/")),
            ("https:// and `https://h`", None),
            ("```\nhttps://h\n```", None),
        ] {
            let html = to_html(markdown);
            assert_eq!(html.split("href=\"").nth(1).and_then(|it| it.split('"').next()), url);
        }
    }
}
