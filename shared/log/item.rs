//! The unit that is merged, verified and searched, and the comment that gives it an identity.

use std::fmt::{self, Write};

use chrono::{DateTime, FixedOffset, Local, SecondsFormat};

use super::syntax::{Fences, bullet_content};
use super::{BOUNDARY, heading};
use crate::base::hash;
use crate::base::text::canonical;
use crate::facts::model::Ending;

pub(crate) const RECOVERY_MARKER: &str = "<!-- recovery-of: ";
const MARK_START: &str = "<!-- wrapup ";
const MARK_END: &str = " -->";

/// A paragraph, a bullet with what is indented under it, or a `###` heading with what follows it.
#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    /// Markdown, without the mark and without a last line end.
    pub text: String,
    pub mark: Option<Mark>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Prose,
    Bullet,
    Block,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Turn,
    /// A part of a wrap-up's summary.
    Wrap,
    Note,
    Remember,
    Methodology,
    Research,
    Other,
    /// Prose from a local model, which nobody has verified.
    Draft,
    /// Where the session stands. The latest state replaces the one before it.
    State,
    /// A line that sums a log up, and is written afresh at each fold.
    Header,
    /// What the person decided in the turn that the id names.
    Decision,
    /// In a checkpoint, a to-do that an earlier turn worded. It may update a bullet, but does not
    /// bring back one that a person took out.
    Repeat,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Mark {
    pub kind: Kind,
    pub id: Option<String>,
    pub at: Option<DateTime<FixedOffset>>,
    /// Of two versions of one item, the one with the higher revision is the later.
    pub rev: u64,
    /// A hash of the text as wrapup wrote it, which shows whether someone has edited it since.
    pub sum: Option<String>,
    /// How a turn ended; on the first item of a state, the session's last turn.
    pub end: Option<String>,
}

impl Kind {
    const NAMES: [(Self, &str); 12] = [
        (Self::Turn, "turn"),
        (Self::Wrap, "wrap"),
        (Self::Note, "note"),
        (Self::Remember, "remember"),
        (Self::Methodology, "methodology"),
        (Self::Research, "research"),
        (Self::Other, "other"),
        (Self::Draft, "draft"),
        (Self::State, "state"),
        (Self::Header, "header"),
        (Self::Decision, "decision"),
        (Self::Repeat, "repeat"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn is_note(self) -> bool {
        matches!(
            self,
            Self::Note | Self::Remember | Self::Methodology | Self::Research | Self::Other
        )
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES
            .iter()
            .find(|(_, known)| known.eq_ignore_ascii_case(name))
            .map(|(kind, _)| *kind)
    }
}

impl Item {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), mark: None }
    }

    /// Something that a person or a model wrote. The same words of the same kind are one item.
    pub fn written(text: impl Into<String>, kind: Kind, at: DateTime<Local>) -> Self {
        let text = text.into();
        let id = hash::prefix(format!("{} {text}", kind.name()), 8);
        Self {
            text,
            mark: Some(Mark { id: Some(id), at: Some(whole_seconds(at)), ..Mark::of(kind) }),
        }
    }

    /// Something that wrapup wrote, and may write again.
    pub(super) fn generated(text: String, mark: Mark) -> Self {
        Self { mark: Some(Mark { sum: Some(sum(&text)), ..mark }), text }
    }

    pub fn kind(&self) -> Option<Kind> {
        self.mark.as_ref().map(|mark| mark.kind)
    }

    pub fn id(&self) -> Option<&str> {
        self.mark.as_ref()?.id.as_deref()
    }

    /// When the item was written, where its mark says.
    pub fn at(&self) -> Option<DateTime<Local>> {
        Some(self.mark.as_ref()?.at?.with_timezone(&Local))
    }

    pub(super) fn ending(&self) -> Option<Ending> {
        Ending::from_name(self.mark.as_ref()?.end.as_deref()?)
    }

    pub fn rev(&self) -> u64 {
        self.mark.as_ref().map_or(0, |mark| mark.rev)
    }

    /// Whether wrapup wrote exactly this, so that a later version may replace it.
    pub fn is_pristine(&self) -> bool {
        self.mark.as_ref().and_then(|mark| mark.sum.as_ref()).is_some_and(|written| {
            *written == sum(&self.text) || *written == sum(&canonical(&self.text))
        })
    }

    /// Changes the text on wrapup's own account, so that it is not taken for a person's edit.
    pub fn rewrite(&mut self, text: String) {
        let was_pristine = self.is_pristine();
        self.text = text;
        if let Some(mark) = self.mark.as_mut().filter(|_| was_pristine) {
            mark.sum = Some(sum(&self.text));
        }
    }

    /// Makes an edited item the person's own. Only a mark keeps a quote with its paragraph.
    pub(super) fn disown(&mut self) {
        let has_quote = self.shape() == Shape::Prose && self.text.contains("\n>");
        self.mark = has_quote.then(|| Mark::of(Kind::Other));
    }

    pub fn shape(&self) -> Shape {
        shape_of(self.first_line())
    }

    pub(super) fn first_line(&self) -> &str {
        self.text.split('\n').next().unwrap_or_default()
    }

    /// The text without its bullet sign.
    pub fn content(&self) -> &str {
        bullet_content(&self.text).unwrap_or(&self.text)
    }

    /// A bullet's mark ends its first line; any other follows the item's first paragraph.
    pub(super) fn write(&self, out: &mut String, marks: bool) {
        if !marks {
            let lines = self.text.split('\n').filter(|line| !is_recovery_marker(line));
            return lines.for_each(|line| out.extend([line, "\n"]));
        }
        let Some(mark) = &self.mark else { return out.extend([&self.text, "\n"]) };
        let (first, rest) = self.text.split_at(self.mark_offset());
        out.extend([first, if self.shape() == Shape::Bullet { " " } else { "\n" }]);
        mark.write(out);
        out.extend([rest, "\n"]);
    }

    fn mark_offset(&self) -> usize {
        if self.shape() != Shape::Prose {
            return self.first_line().len();
        }
        let (mut fences, mut offset) = (Fences::default(), 0_usize);
        for line in self.text.split('\n') {
            if !fences.inside(line) && line.trim().is_empty() {
                return offset.saturating_sub(1);
            }
            offset += line.len() + 1;
        }
        self.text.len()
    }
}

impl Mark {
    pub(super) fn of(kind: Kind) -> Self {
        Self { kind, id: None, at: None, rev: 0, sum: None, end: None }
    }

    fn write(&self, out: &mut String) {
        out.extend([MARK_START, self.kind.name()]);
        self.id.iter().for_each(|id| out.extend([" id=", id]));
        if let Some(at) = self.at {
            out.extend([" at=", &at.to_rfc3339_opts(SecondsFormat::Secs, true)]);
        }
        if self.rev > 0 {
            let _ = write!(out, " rev={:x}", self.rev);
        }
        self.sum.iter().for_each(|sum| out.extend([" sum=", sum]));
        self.end.iter().for_each(|end| out.extend([" end=", end]));
        out.push_str(MARK_END);
    }

    /// Reads a line that is a mark and nothing else.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let inside = line.strip_prefix(MARK_START)?.trim_end().strip_suffix(MARK_END)?;
        let mut words = inside.split(' ');
        let mut mark = Self::of(Kind::from_name(words.next()?)?);
        for word in words {
            let (key, value) = word.split_at(word.bytes().position(|byte| byte == b'=')?);
            match (key, &value[1..]) {
                ("id", id) => mark.id = Some(id.to_owned()),
                ("at", time) => mark.at = Some(DateTime::parse_from_rfc3339(time).ok()?),
                ("rev", rev) => mark.rev = u64::from_str_radix(rev, 16).ok()?,
                ("sum", sum) => mark.sum = Some(sum.to_owned()),
                ("end", end) => mark.end = Some(end.to_owned()),
                _ => return None,
            }
        }
        Some(mark)
    }

    /// Takes a mark off the end of a bullet's first line.
    pub(super) fn split_off(line: &str) -> (&str, Option<Self>) {
        let marked = || {
            let at = line.trim_end().ends_with(MARK_END).then(|| line.rfind(MARK_START))??;
            let text =
                line[..at].strip_suffix(' ').filter(|text| shape_of(text) == Shape::Bullet)?;
            Some((text, Some(Self::parse(&line[at..])?)))
        };
        marked().unwrap_or((line, None))
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        out.write_str(&text)
    }
}

/// A document's line without wrapup's comments, or nothing if it is only a comment.
pub fn without_marks(line: &str) -> Option<&str> {
    let hidden = line == BOUNDARY || Mark::parse(line).is_some() || is_recovery_marker(line);
    (!hidden).then(|| Mark::split_off(line).0)
}

pub(super) fn is_recovery_marker(line: &str) -> bool {
    line.starts_with(RECOVERY_MARKER) && line.trim_end().ends_with("-->")
}

pub(super) fn whole_seconds(time: DateTime<Local>) -> DateTime<FixedOffset> {
    chrono::SubsecRound::trunc_subsecs(time, 0).fixed_offset()
}

pub(super) fn shape_of(first_line: &str) -> Shape {
    match heading::split(first_line) {
        Some((3.., _)) => Shape::Block,
        _ if bullet_content(first_line).is_some() => Shape::Bullet,
        _ => Shape::Prose,
    }
}

/// Blind to blank lines and to spaces at line ends, which editors change unasked.
fn sum(text: &str) -> String {
    hash::prefix(significant_lines(text), 6)
}

pub(super) fn significant_lines(text: &str) -> String {
    let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
    lines.flat_map(|line| [line, "\n"]).collect()
}
