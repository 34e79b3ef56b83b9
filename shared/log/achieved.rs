//! What a session achieved, and the line that says so at the top of Where It Stopped.

use super::escape::inline;
use super::{Document, Heading, Item, Kind, LoggedTurn, Mark, commit, plain_line};
use crate::base::text::{among, count, head};
use crate::facts::cues::has_five_words;
use crate::facts::model::Commit;

const OPENING_CHARS: usize = 240;
const COMMITS_NAMED: usize = 3;

/// The start of what the model reported of these turns, as plain text on one line.
pub fn report_of(turns: &[LoggedTurn]) -> Option<String> {
    // A later reply of the same turn may only acknowledge a background task.
    let reply = main_turn(turns)?.replies.iter().max_by_key(|reply| reply.len())?;
    Some(opening(reply)).filter(|text| !text.is_empty())
}

/// "Pushed." says nothing of the work. The reply to the largest change does.
fn main_turn(turns: &[LoggedTurn]) -> Option<&LoggedTurn> {
    turns.iter().filter(|turn| !turn.reply().is_empty()).max_by_key(|turn| turn.files.len())
}

/// A reply's first prose, as much as it takes to say something, past any "Perfect! All done."
pub fn opening(reply: &str) -> String {
    const ENOUGH_CHARS: usize = 100;
    let prose: String = reply.split("```").step_by(2).collect();
    let is_heading =
        |line: &str| line.starts_with('#') || line.starts_with("**") && line.ends_with("**");
    let lines = prose.lines().map(str::trim).filter(|it| !it.starts_with('|') && !is_heading(it));
    let mut text = String::new();
    for line in lines.map(plain_line).filter(|line| !line.is_empty()) {
        if text.chars().count() >= ENOUGH_CHARS && !text.ends_with(':') {
            break;
        }
        let sentences = line.split_inclusive(". ").flat_map(|part| part.split_inclusive("! "));
        let said: String = sentences.skip_while(|it| text.is_empty() && is_filler(it)).collect();
        text = format!("{text} {said}").trim().to_owned();
    }
    if text.is_empty() {
        text = plain_line(&prose);
    }
    head(text.trim_end_matches(':'), OPENING_CHARS).into_owned()
}

/// Whether a sentence only cheers, or announces the rest.
fn is_filler(sentence: &str) -> bool {
    const WORDS: &str = "a accomplished all and are changed changes clean complete completed did \
        done everything excellent great green here i implementation implemented is lint linting \
        made now of pass passes passing perfect s successfully summary tests the ve was what";
    let sentence = sentence.to_lowercase();
    let mut words = sentence.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
    words.all(|word| among(word, WORDS))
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
            has_five_words(&report).then(|| format!("“{}”", inline(&report)))
        };
        let urls: Vec<String> = self.pull_requests().map(|url| inline(&url)).collect();
        let opened = (!urls.is_empty()).then(|| format!("Opened {}", urls.join(" and ")));
        committed.or_else(report).into_iter().chain(opened).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::opening;

    #[test]
    fn an_opening_skips_what_says_nothing_and_never_bad_news() {
        for (reply, expected) in [
            (
                "Perfect! All done. Here's a summary:\n\n## Changes\n\nLogins are **limited**.",
                "Logins are limited.",
            ),
            ("Done. Tests fail.", "Tests fail."),
            ("Not done.\n```\nlog\n```\nIt hangs.", "Not done. It hangs."),
            ("Done.", "Done."),
        ] {
            assert_eq!(opening(reply), expected);
        }
    }
}
