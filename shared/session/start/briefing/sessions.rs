//! A session in one line: its heading, an outline of an earlier one, a mention of one beside it.

use chrono::{DateTime, Local};

use super::excerpt::cut;
use super::list::List;
use super::quote::{quoted, short};
use super::quotes::{reply, request};
use crate::Env;
use crate::base::text::{ago, one_line};
use crate::facts::model::Ending;
use crate::session::start::previous::{Presence, Previous};
use crate::session::start::work::Checked;
use crate::session::state_now::StateNow;
use crate::store::names;

/// Of a token, so many digits name a session to `wrapup show`.
const NAME_DIGITS: usize = 8;
const MIN_QUOTE_CHARS: usize = 50;

impl Previous {
    pub(in crate::session::start) fn quoted_title(&self) -> String {
        quoted(&self.log.title().unwrap_or_else(|| "untitled".to_owned()), 80)
    }

    /// "2 h ago".
    pub(in crate::session::start) fn age(&self, env: &Env) -> String {
        ago((env.now.timestamp() - self.entry.ended) / 60)
    }

    /// Its opening request.
    fn opening(&self) -> Option<String> {
        self.log.logged_turns().find_map(|turn| request(&turn, false)).map(|(_, text)| text)
    }

    fn last_reply(&self) -> Option<String> {
        self.log.logged_turns().rev().find_map(|turn| reply(&turn)).map(|(_, text)| text)
    }

    /// The title, unless the opening request has the same words.
    fn title_beside(&self, opening: Option<&str>) -> Option<String> {
        let title = self.log.title().unwrap_or_default();
        let is_repeated = opening.is_some_and(|asked| asked.contains(title.trim_end_matches('…')));
        (!is_repeated).then(|| self.quoted_title())
    }

    /// The command that prints all of it.
    pub(super) fn show_command(&self) -> String {
        let name = match names::is_token(&self.entry.token) {
            true => self.entry.token[..NAME_DIGITS].into(),
            false => self.entry.path.file_stem().unwrap_or_default().to_string_lossy(),
        };
        format!("wrapup show {}", short(&name, 80))
    }
}

/// "2 h ago; awaiting an answer".
fn remarks(env: &Env, session: &Previous, now: &StateNow, with_branch: bool) -> String {
    let age = session.age(env);
    let mut remarks = vec![match session.presence {
        Presence::Closed => age,
        Presence::Open => {
            format!(
                "still open in another `{}`, last active {age}",
                session.log.front.client().name()
            )
        }
        Presence::Unclosed => format!("perhaps still open, last active {age}"),
    }];
    if let Some(branch) = session.entry.branch.as_ref().filter(|_| with_branch) {
        let fate = now.branch.as_ref().map(|it| format!(", now {}", short(&it.to_string(), 80)));
        remarks.push(format!("on branch {}{}", short(branch, 60), fate.unwrap_or_default()));
    }
    // That a turn finished does not say that the work did.
    let is_news = |ending: &Ending| !matches!(ending, Ending::Finished | Ending::Wrapped);
    let ending = session.log.ending().filter(|ending| is_news(ending) && !now.is_settled);
    remarks.extend(ending.map(|ending| ending.phrase().to_owned()));
    remarks.join("; ")
}

/// `"Title" (2 h ago; on branch limits)`.
pub(super) fn heading(env: &Env, Checked { session, now, .. }: &Checked) -> String {
    format!("{} ({})", session.quoted_title(), remarks(env, session, now, true))
}

/// The line above a session's conversation.
pub(super) fn heading_of_conversation(
    label: &str,
    env: &Env,
    session: &Previous,
    now: &StateNow,
) -> String {
    let title = session.title_beside(session.opening().as_deref()).map(|title| format!(" {title}"));
    format!("{label}{} ({}):", title.unwrap_or_default(), remarks(env, session, now, false))
}

/// A session that is open too, or that came later on another branch. Its last reply gets what the
/// rest leaves of `room`.
pub(super) fn beside(env: &Env, checked: &Checked, room: usize) -> String {
    let Checked { session, now, in_this_checkout } = checked;
    let (label, files) = match session.presence {
        Presence::Open if *in_this_checkout => {
            ("Also at work in this checkout", &now.left_uncommitted[..])
        }
        Presence::Open => ("Also at work, in another checkout", &[][..]),
        Presence::Closed | Presence::Unclosed => ("A later session", &[][..]),
    };
    let files = List::of_paths(" It has changed and not committed: ", 4, files).fitted(&mut 200);
    let (start, files) =
        (format!("{label}: {}.", heading(env, checked)), files.unwrap_or_default());
    let left = room.saturating_sub(start.chars().count() + files.chars().count());
    let said = session.last_reply().filter(|_| !now.is_settled);
    let said = said.and_then(|said| labelled(" Its last reply: ", &said, left.min(200), 40));
    format!("{start}{}{files}", said.unwrap_or_default())
}

/// A label and a quote in at most `room` characters, if that holds enough of it.
fn labelled(label: &str, text: &str, room: usize, end_percent: usize) -> Option<String> {
    let max = room.saturating_sub(label.len() + 2);
    (max >= text.chars().count().min(MIN_QUOTE_CHARS))
        .then(|| format!("{label}{}", quoted(&cut(text, max, end_percent), max)))
}

/// An earlier session in about `room` characters: what was asked, and what came of it.
pub(super) fn outline(session: &Previous, room: usize) -> String {
    let log = &session.log;
    let day = DateTime::from_timestamp(session.entry.ended, 0).unwrap_or_default();
    let mut line = format!("- {}", day.with_timezone(&Local).format("%b %-d"));
    let asked = session.opening();
    line.extend(session.title_beside(asked.as_deref()).map(|title| format!(" {title}")));
    let pull_request =
        log.pull_requests().next_back().map(|url| format!(" ({})", short(&url, 120)));
    let pull_request = pull_request.unwrap_or_default();
    let outcome = log.summary().map(|summary| one_line(&summary));
    let outcome = outcome.or_else(|| session.last_reply());
    let mut left = room.saturating_sub(line.chars().count() + pull_request.chars().count());
    for (label, text, percent) in [(", first request ", asked, 60), (", at its end ", outcome, 100)]
    {
        if let Some(quote) = text.and_then(|text| labelled(label, &text, left * percent / 100, 0)) {
            left = left.saturating_sub(quote.chars().count());
            line += &quote;
        }
    }
    line + &pull_request
}
