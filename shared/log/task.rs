//! Task bullets: `- [ ] Oil the hinge 📅 2026-03-09`.

use super::syntax::bullet_content;
use super::{Item, escape};
use crate::base::text::{canonical, one_line};
use crate::facts::model::{self, TaskStatus};

const IN_PROGRESS: &str = " _(in progress)_";
const STALE: &str = " _(possibly stale)_";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Task<'a> {
    /// What stands between the brackets: a space while open, `x` when done, `-` when dropped.
    pub sign: char,
    /// The text after the brackets, without wrapup's remarks on its state.
    pub text: &'a str,
    pub stale: bool,
}

impl<'a> Task<'a> {
    /// Reads a bullet, at any indentation, that starts with a checkbox.
    pub fn parse(bullet: &'a str) -> Option<Self> {
        let mut chars =
            bullet_content(bullet.trim_start())?.trim_start().strip_prefix('[')?.chars();
        let sign = chars.next().filter(|sign| " xX-/".contains(*sign))?;
        let text = chars.as_str().strip_prefix("] ")?.trim();
        let plain = without_remark(text).unwrap_or(text);
        Some(Self { sign, text: plain, stale: text.ends_with(STALE) })
    }

    /// The task's words as plain text.
    pub fn plain_text(self) -> String {
        super::plain_line(self.text)
    }

    pub fn is_open(self) -> bool {
        matches!(self.sign, ' ' | '/')
    }

    /// What makes two bullets the same task: the text, without the dates that trail it.
    pub fn identity(self) -> String {
        let mut text = self.text;
        while let Some((rest, _)) = trailing_date(text, '📅').or_else(|| trailing_date(text, '✅'))
        {
            text = rest;
        }
        one_line(&canonical(text))
    }

    pub fn due(self) -> Option<&'a str> {
        let undone = trailing_date(self.text, '✅').map_or(self.text, |(rest, _)| rest);
        trailing_date(undone, '📅').map(|(_, date)| date)
    }
}

/// A task bullet with another sign between its brackets.
pub fn with_sign(bullet: &str, sign: char) -> String {
    let Some((before, after)) = bullet.split_once('[') else { return bullet.to_owned() };
    let rest = after.get(1..).unwrap_or_default();
    let (line, details) = rest.split_at(rest.find('\n').unwrap_or(rest.len()));
    let line = without_remark(line.trim_end()).unwrap_or(line);
    format!("{before}[{sign}{line}{details}")
}

fn without_remark(line: &str) -> Option<&str> {
    line.strip_suffix(STALE).or_else(|| line.strip_suffix(IN_PROGRESS))
}

/// Each task of some items, nested ones too, with its line.
pub fn tasks_in<'a>(items: impl Iterator<Item = &'a Item>) -> impl Iterator<Item = Task<'a>> {
    items.flat_map(|item| {
        let mut fences = super::syntax::Fences::default();
        item.text.lines().filter(move |line| !fences.inside(line)).filter_map(Task::parse)
    })
}

pub(super) fn write(task: &model::Task) -> String {
    let (sign, remark) = match task.status {
        TaskStatus::Completed => ('x', ""),
        TaskStatus::Dropped => ('-', ""),
        _ if task.stale => (' ', STALE),
        TaskStatus::InProgress => (' ', IN_PROGRESS),
        TaskStatus::Pending => (' ', ""),
    };
    format!("- [{sign}] {}{remark}", escape::inline(&task.text))
}

fn trailing_date(text: &str, emoji: char) -> Option<(&str, &str)> {
    let (rest, date) = text.rsplit_once(emoji)?;
    let date = date.trim_start_matches('\u{FE0F}').trim();
    date.parse::<chrono::NaiveDate>().is_ok().then_some((rest.trim_end(), date))
}

/// The task as a bullet.
impl std::fmt::Display for Task<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "- [{}] {}{}", self.sign, self.text, if self.stale { STALE } else { "" })
    }
}
