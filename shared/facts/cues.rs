//! What can be told from the shape of a request or a reply, with no model.

use super::rules::shortened;
use crate::base::text;
use crate::base::text::among;

const FAREWELLS: &str = "bye goodbye goodnight night later tomorrow cya thanks thank thx ty cheers \
    done wrap wrapup wrapping save pause handoff end close finish stop quit exit day all";
const FILLER: &str = "a an and call can could d for good great here i is it let lets ll m me much my \
    nice now off ok okay our perfect please pls re s see session so that the then there things this \
    time to today tonight up us very we work you yes";
const CHOOSING: &str = "and approach choice do for go i is it just let lets like ll no number ok \
    okay one option pick please pls prefer s sounds good take thanks the then try use we with yeah yes";
const POINTING: &str = "agreed ahead all both continue either fine former latter neither no nope ok okay \
    proceed sure them these those yeah yep yes";
const RESUMING: &str = "accident again by carry do go going keep mistake on oops resume retry sorry \
    try was";
const ORDINALS: [&str; 5] = ["first", "second", "third", "fourth", "fifth"];

pub(crate) fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

/// "bye", "ok, let's wrap up", "save session": nothing is asked but an end.
pub(crate) fn is_goodbye(request: &str) -> bool {
    let asks = request.contains('?') && !request.contains("wrap") && !request.contains("save");
    request.len() <= 80
        && !asks
        && words(request).any(|word| among(&word, FAREWELLS))
        && words(request).all(|word| among(&word, FAREWELLS) || among(&word, FILLER))
}

/// Whether words typed after a refusal can say why, as "go on" or a goodbye cannot.
pub(crate) fn may_be_reason(request: &str) -> bool {
    let idle = |word: &String| [FILLER, POINTING, RESUMING].iter().any(|list| among(word, list));
    let meant = words(request).filter(|word| !idle(word)).count();
    (meant >= 2 || meant == 1 && has_five_words(request)) && !is_goodbye(request)
}

/// The skill that a request begins with: `/name`, or `$name` in Codex.
pub(crate) fn skill_called(request: &str) -> Option<&str> {
    request.trim_start().strip_prefix(['/', '$'])?.split_whitespace().next()
}

/// Too short to be understood without the reply before it.
pub(crate) fn leans_on_reply(request: &str) -> bool {
    let points = |word: String| among(&word, POINTING) || word.parse::<u8>().is_ok();
    letter_named(request).is_some()
        || request.len() <= 50
            && match request.split_whitespace().count() {
                ..=2 => !has_five_words(request),
                3..=7 => {
                    words(request).any(points)
                        || option_named(request).is_some()
                        || words(request).all(|word| among(&word, CHOOSING) || word == "that")
                }
                _ => false,
            }
}

pub(crate) fn has_five_words(text: &str) -> bool {
    let unspaced = |c: &char| text::is_unspaced(*c);
    text.split_whitespace().count() + text.chars().filter(unspaced).count() / 2 >= 5
}

/// A plan's title.
pub(crate) fn heading(plan: &str) -> Option<String> {
    let line = plan.lines().take(10).find(|line| line.starts_with('#'))?;
    let title = line.trim_start_matches('#').trim();
    let labels = ["Plan:", "Implementation Plan:", "Plan -", "Plan —"];
    let title = labels.iter().find_map(|label| title.strip_prefix(label)).unwrap_or(title);
    let generic = ["", "Plan", "Implementation Plan", "Context", "Summary", "Overview", "Goal"];
    (!generic.contains(&title.trim())).then(|| shortened(title, 120))
}

/// The end of a reply, from its last paragraph or from the question before a closing list.
pub(crate) fn end_of(reply: &str) -> String {
    let paragraph = reply.rfind("\n\n").unwrap_or(0);
    let start = closing_question(reply).map_or(paragraph, |question| question.min(paragraph));
    text::tail(&text::one_line(&reply[start..]), 300).into_owned()
}

pub(crate) fn ends_in_question(reply: &str) -> bool {
    closing_question(reply).is_some()
}

/// Where the line starts that asks a question in the last paragraph, or just before a last list.
pub(crate) fn closing_question(reply: &str) -> Option<usize> {
    if !has_question_mark(reply) {
        return None;
    }
    let (mut start, mut in_prose) = (reply.len(), false);
    for line in reply.split_inclusive('\n').rev() {
        start -= line.len();
        let text = line.trim();
        if text.starts_with("```") || text.is_empty() && in_prose {
            return None;
        }
        let listed =
            text.starts_with(['-', '•']) || text.starts_with("* ") || label(text).is_some();
        if asks(text) && !text.starts_with(['#', '|', '>']) {
            return Some(start);
        }
        in_prose |= !listed && !text.is_empty() && !line.starts_with("  ");
    }
    None
}

fn has_question_mark(text: &str) -> bool {
    text.contains(['?', '？'])
}

fn asks(line: &str) -> bool {
    if !has_question_mark(line) {
        return false;
    }
    let outside_code = line.split('`').step_by(2).collect::<Vec<_>>().join("_");
    let ends = |word: &str| word.trim_end_matches(['*', ')']).ends_with('?') && word.len() > 1;
    outside_code.contains('？') || outside_code.split_whitespace().any(ends)
}

/// The label in a request such as "let's do 2", "option B" or "the first one".
fn option_named(request: &str) -> Option<String> {
    let mut picks: Vec<_> = words(request).filter(|word| !among(word, CHOOSING)).collect();
    let pick = picks.pop().filter(|_| picks.is_empty())?;
    match ORDINALS.iter().position(|ordinal| *ordinal == pick) {
        Some(index) => Some((index + 1).to_string()),
        None => (pick.len() == 1).then_some(pick),
    }
}

/// The letter in a longer request that opens like "B) but…" or "I think A) is fine".
fn letter_named(request: &str) -> Option<String> {
    let mut words = request.split_whitespace().take(4);
    let first =
        words.find(|word| !matches!(*word, "I" | "think" | "prefer" | "ok," | "let's" | "do"))?;
    let letter = first.trim_end_matches([',', '.']).strip_suffix(')')?;
    matches!(letter.as_bytes(), [b'A'..=b'F']).then(|| letter.to_owned())
}

/// The option of the reply that a request picks.
pub(crate) fn chosen_option(request: &str, reply: &str) -> Option<String> {
    let pick = option_named(request).or_else(|| letter_named(request))?;
    let offered =
        |line: &&str| label(line).is_some_and(|(name, _)| name.eq_ignore_ascii_case(&pick));
    let mut lines = reply.lines().rev().filter(offered);
    // Numbered pros or steps may follow an option that is named as one.
    let line = lines.clone().find(|line| line.contains("Option ")).or_else(|| lines.next())?;
    let option = shortened(&label(line)?.1.replace("**", ""), 200);
    // A lettered question, or "Something else?", does not say what was decided.
    (!option.is_empty() && !option.ends_with('?')).then_some(option)
}

/// The label and the text of a line such as `2. Use Redis` or `**Option B:** Use Redis`.
fn label(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches(['#', '*', '-', '(', ' ']);
    let named = line.strip_prefix("Option ");
    let (name, rest) = named.unwrap_or(line).split_at_checked(1)?;
    let marked = rest.starts_with(['.', ')', ':']) && rest[1..].starts_with([' ', '*'])
        || named.is_some() && rest.starts_with([' ', '*']);
    let rest = rest.trim_start_matches(['.', ')', ':', '*', '-', '—', '–', ' ']);
    (marked && name.chars().all(|c| c.is_ascii_alphanumeric())).then_some((name, rest))
}
