//! The session's title: the first that there is of several candidates.

use serde::{Deserialize, Serialize};

use super::cues;
use super::model::{Request, RequestKind};
use super::rules::shortened;
use crate::base::text::{self, among};

const MAX_CHARS: usize = 80;
const COUNTED_FILES: usize = 8;
const TRUNKS: [&str; 5] = ["main", "master", "trunk", "develop", "dev"];
/// How people lead up to what they want.
const OPENINGS: [&str; 22] = [
    "[image #1]",
    "hey",
    "hi",
    "hello",
    "claude",
    "ok",
    "okay",
    "so",
    "now",
    "also",
    "please",
    "pls",
    "can you",
    "could you",
    "would you",
    "can we",
    "could we",
    "help me",
    "let's",
    "i want you to",
    "i need you to",
    "i'd like you to",
];
/// Words that any request might have.
const VAGUE: &str = "a about again ahead all also am an and any anything are as at back be bit branch \
    broken bug but by can change changes check claude code commit continue could d did do does doing done \
    error errors feedback few file files fine first fix for from get getting go going good got had has \
    have hello help here hey hi how i idea if image in into is isn issue it its just know last let \
    like ll look looking looks m make me more morning my need next no not now of off ok okay on one \
    or our out over please problem push question quick re right s see should small so some something sure \
    t take tell thank thanks that the them then there these thing things think this those time to \
    today try up us ve wait want was we weird what when where which why will with work working would \
    wrong yes you your";
/// How much of a request is searched for a title.
const SEARCHED_CHARS: usize = 600;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Titles {
    custom: Option<String>,
    client: Option<String>,
    plan: Option<String>,
    commit: Option<String>,
    /// The first sentence of any request that names some work.
    request: Option<String>,
    /// The same of a paste, a timer or a message.
    untyped_request: Option<String>,
    /// A request with one word of substance, and one with none.
    short_request: Option<String>,
    vague_request: Option<String>,
    edits: Vec<(String, u32)>,
}

impl Titles {
    pub(crate) fn set_custom(&mut self, title: &str) {
        self.custom = fitted(title);
    }

    pub(crate) fn set_client(&mut self, title: &str) {
        self.client = fitted(title);
    }

    pub(crate) fn offer_plan(&mut self, heading: Option<String>) {
        self.plan = self.plan.take().or_else(|| fitted(&heading?));
    }

    pub(crate) fn offer_commit(&mut self, subject: Option<String>) {
        let tells = |subject: &String| !subject.starts_with("Merge ");
        self.commit = self.commit.take().or_else(|| fitted(&subject.filter(tells)?));
    }

    pub(crate) fn withdraw_commit(&mut self, subject: &str) {
        self.commit.take_if(|title| fitted(subject).as_ref() == Some(title));
    }

    /// The `paste` speaks only for words that say nothing, such as "take a look at this".
    pub(crate) fn offer_request(&mut self, request: &Request, paste: Option<&String>) {
        if request.kind == RequestKind::CarriedPlan {
            self.offer_plan(cues::heading(&request.text));
        }
        if self.request.is_none() && request.kind != RequestKind::Unrecognized {
            let can_name = |it: &String| request.kind != RequestKind::ShellInput && names_work(it);
            let mut sentences = sentences_of(&request.text);
            if sentences.iter().all(|sentence| weight(sentence) == 0) {
                sentences.extend(paste.into_iter().flat_map(|paste| sentences_of(paste)));
            }
            let first = sentences.iter().find(|sentence| weight(sentence) > 0);
            let is_typed = matches!(request.kind, RequestKind::Typed | RequestKind::SlashCommand);
            let slot = if is_typed { &mut self.request } else { &mut self.untyped_request };
            *slot = slot.take().or_else(|| fitted(sentences.iter().find(|it| can_name(it))?));
            self.short_request = self.short_request.take().or_else(|| fitted(first?));
            self.vague_request = self.vague_request.take().or_else(|| fitted(sentences.first()?));
        }
    }

    pub(crate) fn count_edit(&mut self, shown: &str) {
        if let Some((_, edits)) = self.edits.iter_mut().find(|(file, _)| file == shown) {
            *edits = edits.saturating_add(1);
        } else {
            self.edits.truncate(COUNTED_FILES - 1);
            self.edits.push((shown.to_owned(), 1));
        }
        self.edits.sort_by_key(|(_, edits)| std::cmp::Reverse(*edits));
    }

    pub(crate) fn best(self, branch: Option<&str>) -> Option<String> {
        let branch = branch.filter(|branch| !TRUNKS.contains(branch)).and_then(fitted);
        let file = self.edits.first().and_then(|(file, _)| fitted(file));
        let named = self.custom.or(self.client).or(self.plan).or(self.commit);
        named
            .or(self.request)
            .or(self.untyped_request)
            .or(branch)
            .or(self.short_request)
            .or(file)
            .or(self.vague_request)
    }
}

fn fitted(text: &str) -> Option<String> {
    Some(shortened(text, MAX_CHARS)).filter(|title| !title.is_empty())
}

/// The first sentences of a request, each without its polite opening.
fn sentences_of(request: &str) -> Vec<String> {
    let start = text::head(request, SEARCHED_CHARS);
    let lines = start.lines().filter(|line| !line.starts_with("```"));
    let sentences = lines
        .flat_map(|line| line.split_inclusive(". "))
        .flat_map(|part| part.split_inclusive("? "))
        .flat_map(|part| part.split_inclusive("! "));
    let tidy = |sentence: &str| {
        let sentence = sentence.trim_start_matches(['#', '>', ' ']).trim_end();
        let rest = without_opening(sentence);
        let is_cut = rest.len() < sentence.len() && weight(rest) > 0;
        let kept =
            if is_cut { capitalized(rest.trim_end_matches('?')) } else { sentence.to_owned() };
        kept.trim_end_matches(['.', ':']).to_owned()
    };
    sentences.map(tidy).filter(|sentence| !sentence.is_empty()).collect()
}

fn without_opening(mut sentence: &str) -> &str {
    let after = |sentence: &str, opening: &str| {
        let (start, rest) = sentence.split_at_checked(opening.len())?;
        (start.eq_ignore_ascii_case(opening) && rest.starts_with([' ', ','])).then_some(start.len())
    };
    while let Some(length) = OPENINGS.iter().find_map(|opening| after(sentence, opening)) {
        sentence = sentence[length..].trim_start_matches([' ', ',']);
    }
    sentence
}

/// A path or a name from code keeps its spelling.
fn capitalized(sentence: &str) -> String {
    let mut sentence = sentence.to_owned();
    let word = sentence.split(' ').next().unwrap_or_default();
    if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        sentence[..1].make_ascii_uppercase();
    }
    sentence
}

fn names_work(sentence: &str) -> bool {
    weight(sentence) >= if cues::has_five_words(sentence) { 1 } else { 2 }
}

/// How many words of substance fit into a title.
fn weight(sentence: &str) -> usize {
    let shown = text::head(sentence, MAX_CHARS);
    let prose = shown.split_whitespace().filter(|word| !word.contains("://"));
    let words = prose.flat_map(cues::words).filter(|word| !among(word, VAGUE));
    words.filter(|word| word.contains(char::is_alphabetic)).count()
}
