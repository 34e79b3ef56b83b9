//! Markdown laid out for a terminal: styled, wrapped, and with its folds open.

use anstyle::{AnsiColor, Style};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use unicode_width::UnicodeWidthStr;
use wrapup::log::fold_label;

use crate::output::{FAINT, STRONG, plain};

const CODE: Style = AnsiColor::Cyan.on_default();

/// Text that is safe to print, in one style.
type Span = (Style, String);

pub fn render(markdown: &str, width: usize) -> String {
    let mut page = Page { width, ..Page::default() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        match event {
            Event::Start(tag) => page.open(&tag, &markdown[range]),
            Event::End(tag) => page.close(tag, &markdown[range]),
            Event::Text(text) if page.in_code_block => {
                text.lines().for_each(|line| page.line(&[(CODE, format!("  {}", plain(line)))]));
            }
            Event::Text(text) | Event::InlineHtml(text) => page.push(page.style(), &text),
            Event::Code(text) => page.push(CODE, &text),
            Event::Html(html) => match fold_label(&html) {
                Some("") => {}
                Some(label) => {
                    page.gap();
                    page.line(&[(FAINT, format!("▾ {}", plain(label)))]);
                }
                None => page.line(&[(Style::new(), plain(html.trim_end()))]),
            },
            Event::TaskListMarker(done) => {
                page.push(Style::new(), if done { "[x] " } else { "[ ] " })
            }
            Event::SoftBreak | Event::HardBreak => page.flush(),
            Event::Rule => {
                page.gap();
                page.line(&[(FAINT, "─".repeat(page.room()))]);
            }
            _ => {}
        }
    }
    page.text
}

#[derive(Default)]
struct Page {
    text: String,
    width: usize,
    /// What starts the next line, for each quote and list item that is open.
    margins: Vec<String>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    styles: Vec<Style>,
    links: Vec<String>,
    /// The words that have no line yet.
    spans: Vec<Span>,
    table: Vec<Vec<Vec<Span>>>,
    in_code_block: bool,
    /// A line has been written since the last gap.
    needs_gap: bool,
}

impl Page {
    fn open(&mut self, tag: &Tag<'_>, source: &str) {
        match tag {
            Tag::Paragraph | Tag::Table(_) => self.gap(),
            Tag::Heading { level, .. } => {
                self.gap();
                self.styles.push(if (*level as u8) < 3 { STRONG.underline() } else { STRONG });
            }
            Tag::CodeBlock(_) => {
                self.gap();
                self.in_code_block = true;
            }
            Tag::BlockQuote(_) => {
                self.gap();
                self.margins.push("│ ".to_owned());
            }
            Tag::List(first) => {
                if self.lists.is_empty() {
                    self.gap()
                } else {
                    self.flush()
                }
                self.lists.push(*first);
            }
            Tag::Item => {
                let number = self.lists.last_mut().and_then(Option::as_mut);
                let number = number.map(|next| std::mem::replace(next, *next + 1));
                self.margins.push(number.map_or("• ".to_owned(), |number| format!("{number}. ")));
                self.needs_gap = false;
            }
            Tag::Strong if source.starts_with('_') => self.push(self.style(), "__"),
            Tag::Strong => self.styles.push(self.style().bold()),
            Tag::Emphasis => self.styles.push(self.style().italic()),
            Tag::Link { dest_url, .. } => self.links.push(dest_url.to_string()),
            Tag::TableHead | Tag::TableRow => self.table.push(Vec::new()),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd, source: &str) {
        match tag {
            TagEnd::Paragraph => self.flush(),
            TagEnd::Heading(_) => {
                self.flush();
                self.styles.pop();
            }
            TagEnd::CodeBlock => self.in_code_block = false,
            TagEnd::BlockQuote(_) | TagEnd::Item => {
                self.flush();
                self.margins.pop();
            }
            TagEnd::List(_) => drop(self.lists.pop()),
            // `__init__` is a name far more often than it is bold.
            TagEnd::Strong if source.starts_with('_') => self.push(self.style(), "__"),
            TagEnd::Strong | TagEnd::Emphasis => drop(self.styles.pop()),
            TagEnd::Link => {
                if let Some(url) = self.links.pop().filter(|_| !source.starts_with('<')) {
                    self.push(FAINT, &format!(" ({url})"));
                }
            }
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.spans);
                self.table.last_mut().into_iter().for_each(|row| row.push(cell.clone()));
            }
            TagEnd::Table => self.write_table(),
            _ => {}
        }
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn push(&mut self, style: Style, text: &str) {
        self.spans.push((style, plain(text)));
    }

    fn room(&self) -> usize {
        self.width.saturating_sub(self.margins.concat().width()).max(20)
    }

    /// Ends the block before, and leaves one empty line after it.
    fn gap(&mut self) {
        self.flush();
        if self.needs_gap {
            self.line(&[]);
            self.needs_gap = false;
        }
    }

    /// Writes the waiting words, in lines that break at spaces.
    fn flush(&mut self) {
        let mut words: Vec<Vec<Span>> = Vec::new();
        for (style, text) in std::mem::take(&mut self.spans) {
            for part in text.split_inclusive(' ').map(|part| (style, part.to_owned())) {
                match words.last_mut().filter(|word| word.iter().all(|it| !it.1.ends_with(' '))) {
                    Some(word) => word.push(part),
                    None => words.push(vec![part]),
                }
            }
        }
        let (mut line, room) = (Vec::new(), self.room());
        for word in words {
            if !line.is_empty() && width_of(&line) + width_of(&word) > room {
                self.line(&std::mem::take(&mut line));
            }
            line.extend(word);
        }
        if !line.is_empty() {
            self.line(&line);
        }
    }

    fn line(&mut self, spans: &[Span]) {
        let margin = self.margins.concat();
        let mut line = if margin.is_empty() { margin } else { format!("{FAINT}{margin}{FAINT:#}") };
        for run in spans.chunk_by(|a, b| a.0 == b.0) {
            let (style, text) = (run[0].0, String::from_iter(run.iter().map(|it| it.1.as_str())));
            line += &format!("{style}{text}{style:#}");
        }
        self.text.extend([line.trim_end(), "\n"]);
        // An item's sign stands on its first line only.
        for margin in self.margins.iter_mut().filter(|margin| *margin != "│ ") {
            *margin = " ".repeat(margin.width());
        }
        self.needs_gap = true;
    }

    /// In columns if they fit, else each row as a paragraph.
    fn write_table(&mut self) {
        let rows = std::mem::take(&mut self.table);
        let widest = |column| {
            rows.iter().filter_map(|row| row.get(column)).map(|it: &Vec<Span>| width_of(it)).max()
        };
        let widths: Vec<usize> = (0..).map_while(widest).collect();
        let fits = widths.iter().map(|width| width + 3).sum::<usize>() <= self.room();
        for (index, row) in rows.into_iter().enumerate() {
            for (column, cell) in row.into_iter().enumerate() {
                let padding = if fits { widths[column] - width_of(&cell) } else { 0 };
                self.spans.extend((column > 0).then(|| (FAINT, " │ ".to_owned())));
                let in_head =
                    |(style, text): Span| (if index == 0 { style.bold() } else { style }, text);
                self.spans.extend(cell.into_iter().map(in_head));
                self.push(Style::new(), &" ".repeat(padding));
            }
            self.flush();
        }
    }
}

fn width_of(spans: &[Span]) -> usize {
    spans.iter().map(|(_, text)| text.width()).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_turn_is_laid_out_with_no_markup_and_no_escape() {
        let markdown = "### 09:00 Fix \\<b> in __init__.py &#27;[2J\n\n> **Two** ways, of which `one` is long:\n>\n\
            > 1. a list item that has to wrap somewhere\n>\n> | a | bb |\n> |---|---|\n> | ccc | d |\n\n\
            <details><summary>3 more lines</summary>\n\n> ```\n> x  = 1\n> ```\n\n</details>\n\n- [ ] Go";
        let page = anstream::adapter::strip_str(&super::render(markdown, 36)).to_string();
        let lines: Vec<&str> = page.lines().map(str::trim_end).collect();
        insta::assert_snapshot!(lines.join("\n"), @r"
        09:00 Fix <b> in __init__.py ␛[2J

        │ Two ways, of which one is long:
        │
        │ 1. a list item that has to wrap
        │    somewhere
        │
        │ a   │ bb
        │ ccc │ d

        ▾ 3 more lines

        │   x  = 1

        • [ ] Go
        ");
    }
}
