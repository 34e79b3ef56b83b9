//! Which sessions and items a search is narrowed to. Pure.

use super::source::{LABELLED, PAUSE, Part};
use crate::features::recall::{Period, days_of};
use crate::log::{Heading, Item, Kind, LoggedTurn, Section};
use crate::session::Workspace;

/// What `--kind` takes.
pub const KINDS: [&str; 18] = [
    "turn",
    "decision",
    "task",
    "question",
    "insight",
    "outcome",
    "file",
    "command",
    "reference",
    "wrap",
    "note",
    "remember",
    "methodology",
    "research",
    "other",
    "draft",
    PAUSE,
    LABELLED,
];

#[derive(Debug, Default)]
pub struct Filter {
    pub period: Period,
    /// Any of these; none means every kind.
    pub kinds: Vec<String>,
    pub section: Option<String>,
    pub branch: Option<String>,
    /// A part of the path of a file that was changed.
    pub file: Option<String>,
}

/// What an item is: by its mark, and by where it stands.
pub(crate) fn kinds_of(
    section: Option<&Section>,
    item: &Item,
) -> impl Iterator<Item = &'static str> {
    let placed = section.and_then(|section| section.known).and_then(|heading| match heading {
        Heading::Decisions => Some("decision"),
        Heading::Actions => Some("task"),
        Heading::Questions => Some("question"),
        Heading::Insights => Some("insight"),
        Heading::Outcomes => Some("outcome"),
        Heading::Files => Some("file"),
        Heading::Commands => Some("command"),
        Heading::References | Heading::Servers => Some("reference"),
        _ => None,
    });
    placed.into_iter().chain(item.kind().map(Kind::name))
}

impl Filter {
    /// False only if no item of this text can pass, which spares parsing it.
    pub(super) fn may_pass(&self, space: &Workspace<'_>, bytes: &[u8]) -> bool {
        let holds = |text: &str| {
            let has = |window: &[u8]| window.eq_ignore_ascii_case(text.as_bytes());
            text.is_empty()
                || memchr::memmem::find(bytes, text.as_bytes()).is_some()
                || bytes.windows(text.len()).any(has)
        };
        let name = self.file.as_deref().and_then(|path| path.rsplit(['/', '\\']).next());
        name.is_none_or(holds)
            && self.branch.as_ref().is_none_or(|it| space.renames().names_of(it).any(holds))
    }

    pub(super) fn admits(&self, Part { origin, document, .. }: &Part) -> bool {
        let is_on = |branch: &String| {
            origin.branch.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(branch))
        };
        self.period.overlaps(days_of(document, origin.date))
            && self.branch.as_ref().is_none_or(is_on)
            && (self.file.is_none()
                || document.files_changed().any(|path| self.is_file(path))
                || (document.format().is_none() && self.is_file(&document.readable())))
    }

    pub(super) fn admits_item(&self, part: &Part, section: Option<&Section>, item: &Item) -> bool {
        let is_wanted = |kind: &str| self.kinds.iter().any(|own| own.eq_ignore_ascii_case(kind));
        let is_in = |name: &String| {
            section.is_some_and(|section| {
                section.name.to_lowercase().contains(&name.to_lowercase())
                    || (section.known.is_some() && section.known == Heading::recognize(name))
            })
        };
        let changed_it = || LoggedTurn::read(item).files.iter().any(|path| self.is_file(path));
        (self.kinds.is_empty() || kinds_of(section, item).chain([part.source]).any(is_wanted))
            && self.section.as_ref().is_none_or(is_in)
            && (self.file.is_none() || item.kind() != Some(Kind::Turn) || changed_it())
    }

    fn is_file(&self, path: &str) -> bool {
        let plain = |path: &str| path.replace('\\', "/").to_ascii_lowercase();
        self.file
            .as_ref()
            .is_some_and(|part| plain(path).contains(plain(part).trim_start_matches("./")))
    }
}
