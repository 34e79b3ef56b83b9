//! The sections that wrapup knows, in the order that a log shows them.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Heading {
    WhereItStopped,
    WhereIStopped,
    ResumeWith,
    WorkedOn,
    Decisions,
    Insights,
    Outcomes,
    Actions,
    Questions,
    Files,
    Commands,
    References,
    Servers,
}

use Heading::*;

/// Each heading with its title and the other names that people and models give it.
const NAMES: [(Heading, &str, &[&str]); 13] = [
    (WhereItStopped, "Where It Stopped", &[]),
    (
        WhereIStopped,
        "Where I Stopped",
        &["where we stopped", "where i left off", "where we left off"],
    ),
    (ResumeWith, "Resume With", &["resume", "first step"]),
    (
        WorkedOn,
        "What We Worked On",
        &[
            "summary",
            "session summary",
            "what happened",
            "what happened and why",
            "what we did",
            "what i did",
            "what i worked on",
            "what was done",
            "worked on",
            "work done",
            "overview",
        ],
    ),
    (Decisions, "Key Decisions", &["decisions", "decision", "decisions made"]),
    (
        Insights,
        "Insights & Learnings",
        &[
            "insights",
            "insight",
            "learnings",
            "key insights",
            "key learnings",
            "lessons",
            "lessons learned",
            "takeaways",
        ],
    ),
    (
        Outcomes,
        "What Worked / Didn't Work",
        &[
            "worked didnt work",
            "what worked and what didnt",
            "what worked and what did not",
            "what worked what didnt",
            "what worked what didnt work",
            "what worked did not work",
            "what worked and didnt work",
            "what worked and what didnt work",
        ],
    ),
    (
        Actions,
        "Action Items",
        &[
            "actions",
            "action",
            "action item",
            "next",
            "next steps",
            "next step",
            "whats next",
            "what comes next",
            "todo",
            "todos",
            "to do",
            "to dos",
            "tasks",
            "follow ups",
            "followups",
            "follow up",
        ],
    ),
    (
        Questions,
        "Open Questions",
        &[
            "questions",
            "question",
            "open question",
            "open loops",
            "open issues",
            "unresolved",
            "unresolved questions",
        ],
    ),
    (Files, "Files Changed", &["changed files", "files modified"]),
    (Commands, "Commands & Outputs", &[]),
    (References, "References", &[]),
    (Servers, "Servers", &[]),
];

impl Heading {
    pub fn title(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// The heading that a name means, whatever its case, punctuation or emoji.
    pub fn recognize(name: &str) -> Option<Self> {
        if let Some((heading, ..)) = NAMES.iter().find(|(_, title, _)| *title == name) {
            return Some(*heading);
        }
        let name = words(name);
        let matches = |(_, title, others): &&(Self, &str, &[&str])| {
            words(title) == name || others.contains(&name.as_str())
        };
        NAMES.iter().find(matches).map(|(heading, ..)| *heading)
    }

    /// Verbatim lists, which come after the story.
    pub fn is_evidence(self) -> bool {
        self >= Files
    }
}

/// A name as lower-case words, with no punctuation.
pub(super) fn words(name: &str) -> String {
    let plain = name.to_lowercase().replace('&', " and ").replace(['\'', '’'], "");
    plain
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The level and text of a line that is a `#` heading. Pasted, it may have a no-break space.
pub(super) fn split(line: &str) -> Option<(usize, &str)> {
    let level = line.bytes().take_while(|byte| *byte == b'#').count();
    let text = &line[level..];
    let is_heading = (1..=6).contains(&level) && text.starts_with([' ', '\t', '\u{A0}']);
    is_heading.then(|| (level, text.trim())).filter(|(_, title)| !title.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_heading_is_known_by_its_title_in_any_case() {
        for (heading, title, _) in NAMES {
            assert_eq!(heading.title(), title);
            assert_eq!(Heading::recognize(&title.to_uppercase()), Some(heading));
        }
    }

    #[test]
    fn usual_synonyms_are_known_and_other_names_are_not() {
        assert_eq!(Heading::recognize("✅ Next steps:"), Some(Actions));
        assert_eq!(Heading::recognize("Insights and learnings"), Some(Insights));
        assert_eq!(Heading::recognize("What worked / didn’t work"), Some(Outcomes));
        assert_eq!(Heading::recognize("Shopping list"), None);
    }
}
