//! What a checkpoint takes from a plan: its title and its unchecked items.

use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::label::Label;
use crate::Result;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::base::frontmatter::RawFrontmatter;
use crate::base::text::one_line;
use crate::log::escape;
use crate::redact::Redactor;

pub(crate) struct Plan {
    pub path: PathBuf,
    /// Its first heading.
    pub title: Option<String>,
    /// As Markdown, on one line each.
    pub unchecked: Vec<String>,
}

impl Plan {
    pub(crate) fn read(path: &Path, redactor: &Redactor) -> Result<Self> {
        Ok(Self::parse(path, &redactor.redact(&files::read_text(path, MAX_DOCUMENT_BYTES)?)))
    }

    fn parse(path: &Path, text: &str) -> Self {
        let (_, text) = RawFrontmatter::split(text);
        let events = || Parser::new_ext(text, Options::ENABLE_TASKLISTS).into_offset_iter();
        let heading = (events().map(|(event, _)| event))
            .skip_while(|event| !matches!(event, Event::Start(Tag::Heading { .. })))
            .take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
        let words = heading.filter_map(|event| match event {
            Event::Text(words) | Event::Code(words) => Some(words.into_string()),
            Event::SoftBreak => Some(" ".to_owned()),
            _ => None,
        });
        let title = Some(one_line(&words.collect::<String>())).filter(|title| !title.is_empty());
        let unchecked = (events().filter(|(event, _)| *event == Event::TaskListMarker(false)))
            .filter_map(|(_, checkbox)| text[checkbox.end..].lines().next())
            .map(escape::inline);
        Self { path: path.to_owned(), title, unchecked: unchecked.collect() }
    }

    pub(crate) fn label(&self) -> Option<Label> {
        let by_name = || Label::derived(&self.path.file_stem()?.to_string_lossy());
        self.title.as_deref().and_then(Label::derived).or_else(by_name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_frontmatter_hold_no_heading_and_no_item() {
        let text = "---\nid: 1\n---\n```sh\n# build\n- [ ] no\n```\n\n## Tide `cache`\n\n\
                    - [x] key it\n  * [ ] expire it\n\n1. [ ] ship `v2`\n";
        let plan = Plan::parse(Path::new("p.md"), text);
        assert_eq!(plan.title.as_deref(), Some("Tide cache"));
        assert_eq!(plan.unchecked, ["expire it", "ship `v2`"]);
    }
}
