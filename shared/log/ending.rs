//! The one table of words for how a turn ended.

use crate::facts::model::Ending;

struct Words {
    ending: Ending,
    /// In a mark.
    name: &'static str,
    /// Opens Where It Stopped.
    sentence: &'static str,
    /// Describes a session: "Latest session, awaiting an answer".
    phrase: &'static str,
    /// Ends the activity line of a turn that did not finish.
    activity: Option<&'static str>,
}

#[rustfmt::skip]
const WORDS: [Words; 6] = [
    Words { ending: Ending::Finished, name: "finished", sentence: "Finished.", phrase: "finished", activity: None },
    Words { ending: Ending::Awaiting, name: "awaiting", sentence: "Awaiting your answer.", phrase: "awaiting an answer", activity: None },
    Words { ending: Ending::Interrupted, name: "interrupted", sentence: "Interrupted.", phrase: "interrupted", activity: Some("interrupted") },
    Words { ending: Ending::ApiError, name: "error", sentence: "Stopped by an API error.", phrase: "stopped by an API error", activity: Some("stopped by an API error") },
    Words { ending: Ending::Wrapped, name: "wrapped", sentence: "Finished, and wrapped up.", phrase: "finished", activity: None },
    Words { ending: Ending::CutOff, name: "cut-off", sentence: "Cut off before a closing reply.", phrase: "cut off in mid-turn", activity: Some("no closing reply") },
];

impl Ending {
    fn words(self) -> &'static Words {
        WORDS.iter().find(|words| words.ending == self).unwrap_or(&WORDS[0])
    }

    /// One word, for marks and JSON: "awaiting", "cut-off".
    pub fn name(self) -> &'static str {
        self.words().name
    }

    /// "Awaiting your answer."
    pub fn sentence(self) -> &'static str {
        self.words().sentence
    }

    /// "awaiting an answer", "cut off in mid-turn".
    pub fn phrase(self) -> &'static str {
        self.words().phrase
    }

    /// Whether the model stopped before it was done with the request.
    pub fn is_cut_short(self) -> bool {
        self.activity().is_some()
    }

    pub(super) fn activity(self) -> Option<&'static str> {
        self.words().activity
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        WORDS.iter().map(|words| words.ending)
    }

    pub(super) fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|ending| ending.name() == name)
    }
}
