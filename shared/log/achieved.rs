//! What a session achieved, and the line that says so at the top of Where It Stopped.

use super::escape::inline;
use super::{Document, Heading, Item, Kind, LoggedTurn, Mark, commit, plain_line};
use crate::base::text::{count, head};
use crate::facts::model::Commit;

const OPENING_CHARS: usize = 240;
const COMMITS_NAMED: usize = 3;

/// The start of what the model reported of these turns, as plain text on one line.
pub fn report_of(turns: &[LoggedTurn]) -> Option<String> {
    main_turn(turns).map(|turn| opening(turn.reply())).filter(|text| !text.is_empty())
}

/// "Pushed." says nothing of the work. The reply to the largest change does.
fn main_turn(turns: &[LoggedTurn]) -> Option<&LoggedTurn> {
    turns.iter().filter(|turn| !turn.reply().is_empty()).max_by_key(|turn| turn.files.len())
}

/// A reply's first paragraphs, as many as it takes to say something.
pub fn opening(reply: &str) -> String {
    const ENOUGH_CHARS: usize = 60;
    let mut text = String::new();
    let prose = reply.split("```").next().unwrap_or_default();
    for paragraph in prose.split("\n\n").filter(|paragraph| !paragraph.starts_with('|')) {
        if text.chars().count() >= ENOUGH_CHARS && !text.ends_with(':') {
            break;
        }
        text = format!("{text} {}", plain_line(paragraph)).trim().to_owned();
    }
    head(text.trim_end_matches(':'), OPENING_CHARS).into_owned()
}

/// "Committed `3fa91c2` Limit logins; `77aa0b1` Add a test; and 2 more."
pub fn write_commits(commits: &[Commit]) -> Option<String> {
    let mut named: Vec<String> = commits.iter().take(COMMITS_NAMED).map(commit::write).collect();
    let more = commits.len() - named.len();
    named.extend((more > 0).then(|| format!("and {}", count(more, "more commit"))));
    (!named.is_empty()).then(|| format!("Committed {}.", named.join("; ").trim_end_matches('.')))
}

impl Document {
    /// Writes the line afresh, unless someone has edited it.
    pub(super) fn refresh_achieved(&mut self) {
        let is_line = |item: &Item| item.kind() == Some(Kind::Header);
        self.retain(Heading::WhereItStopped, |item| !(is_line(item) && item.is_pristine()));
        let sentences = self.achieved();
        let section = self.sections.iter_mut().find(|it| it.known == Some(Heading::WhereItStopped));
        if let Some(section) =
            section.filter(|it| !sentences.is_empty() && !it.items().any(is_line))
        {
            let text = format!("**Done:** {}", sentences.join(" "));
            section.loose.insert(0, Item::generated(text, Mark::of(Kind::Header)));
        }
    }

    fn achieved(&self) -> Vec<String> {
        let committed = write_commits(&self.commits().collect::<Vec<_>>());
        let report = || {
            let turns: Vec<LoggedTurn> = self.turns().map(LoggedTurn::read).collect();
            // The last reply is quoted just below.
            let report = report_of(&turns).filter(|_| main_turn(&turns) != turns.last())?;
            Some(format!("“{}”", inline(&report)))
        };
        let urls: Vec<String> = self.pull_requests().map(|url| inline(&url)).collect();
        let opened = (!urls.is_empty()).then(|| format!("Opened {}", urls.join(" and ")));
        committed.or_else(report).into_iter().chain(opened).collect()
    }
}
