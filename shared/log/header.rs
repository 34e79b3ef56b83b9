//! A log's title, and the line under its heading that sums the session up.

use chrono::{DateTime, Local, Offset};

use super::escape::{bold, code, unescape};
use super::{Document, Heading, Item, Kind, LoggedTurn, Mark, Task};
use crate::base::text::{count, head, one_line};

const TITLE_CHARS: usize = 80;

impl Document {
    /// What the session was about: the title that a person or wrapup gave it, else its first words.
    pub fn title(&self) -> Option<String> {
        self.stated_title().or_else(|| {
            let mut items = self.items(Heading::WorkedOn).chain(self.all_items());
            let first = items.find(|item| Task::parse(&item.text).is_none_or(Task::is_open))?;
            let is_turn = first.kind() == Some(Kind::Turn);
            let words =
                one_line(&if is_turn { LoggedTurn::read(first).title } else { first.plain_text() });
            Some(head(words.split(". ").next()?.trim_end_matches('.'), TITLE_CHARS).into_owned())
        })
    }

    /// The title in an edited header, else that of the frontmatter.
    pub(super) fn stated_title(&self) -> Option<String> {
        let edited = self.header().filter(|header| !header.is_pristine());
        let in_bold = edited.and_then(|header| header.text.strip_prefix("**")?.split_once("**"));
        in_bold.map(|(title, _)| unescape(title)).or_else(|| self.front.raw.get("title"))
    }

    /// Whether a person changed or removed the title, in the frontmatter or in the header. The
    /// transcript's title must then never replace theirs: it may hold what they took out.
    pub(super) fn is_retitled(&self) -> bool {
        let disagrees = match (self.header(), self.front.raw.get("title")) {
            (Some(header), _) if !header.is_pristine() => true,
            (Some(header), Some(title)) => !header.text.starts_with(&bold(&title)),
            (Some(header), None) => header.text.starts_with("**"),
            (None, _) => {
                self.format().is_some()
                    && self.front.raw.has("session")
                    && self.header_text().is_some()
            }
        };
        disagrees || self.front.raw.flag("retitled")
    }

    pub(super) fn keep_title(&mut self, title: Option<String>) {
        self.front.set_title(title);
        self.front.raw.set_flag("retitled", true);
    }

    /// Whether the header counts other turns than there are.
    pub(super) fn has_lost_turns(&self) -> bool {
        let counted = |part: &str| part.split_once(" turn")?.0.parse::<usize>().ok();
        let in_header =
            self.header().and_then(|header| header.text.rsplit(" · ").find_map(counted));
        in_header.is_some_and(|turns| turns != self.turns().count())
    }

    fn header(&self) -> Option<&Item> {
        self.preamble.iter().find(|item| item.kind() == Some(Kind::Header))
    }

    /// Writes the line under the title afresh, unless someone has edited it.
    pub fn refresh_header(&mut self) {
        let Some(text) = self.header_text() else { return };
        let header = Item::generated(text, Mark::of(Kind::Header));
        match self.preamble.iter_mut().find(|item| item.kind() == Some(Kind::Header)) {
            Some(old) if old.is_pristine() => *old = header,
            Some(_) => {}
            None => self.preamble.push(header),
        }
    }

    pub(super) fn header_text(&self) -> Option<String> {
        let front = &self.front;
        let mut parts = Vec::from_iter(front.raw.get("title").map(|title| bold(&title)));
        parts.push(time_span(front.raw.time("started")?, front.raw.time("ended")?));
        let counts = [
            (self.turns().count(), "turn"),
            (self.files_changed().count(), "file"),
            (self.commits().count(), "commit"),
        ];
        parts.extend(
            counts
                .into_iter()
                .filter(|(number, _)| *number > 0)
                .map(|(number, noun)| count(number, noun)),
        );
        parts.extend(front.raw.get("branch").map(|branch| format!("branch {}", code(&branch))));
        parts.extend(
            front
                .raw
                .get("checkout")
                .filter(|_| front.raw.flag("worktree"))
                .map(|path| format!("worktree {}", code(&path))),
        );
        let continued = front.continued_from();
        parts.extend(continued.map(|token| format!("continues session {}", code(&token))));
        let resume = self.resume_command().map(|command| format!("\nResume: {}", code(&command)));
        Some(parts.join(" · ") + &resume.unwrap_or_default())
    }
}

/// "09:12–10:40 UTC+1", with dates when the day changes.
fn time_span(start: DateTime<Local>, end: DateTime<Local>) -> String {
    let minutes = end.offset().fix().local_minus_utc() / 60;
    let zone = match (minutes, minutes.abs() / 60, minutes.abs() % 60) {
        (0, ..) => String::new(),
        (_, hours, 0) => format!("{}{hours}", if minutes < 0 { '-' } else { '+' }),
        (_, hours, rest) => format!("{}{hours}:{rest:02}", if minutes < 0 { '-' } else { '+' }),
    };
    let pattern = if start.date_naive() == end.date_naive() { "%H:%M" } else { "%b %-d %H:%M" };
    format!("{}–{} UTC{zone}", start.format(pattern), end.format(pattern))
}
