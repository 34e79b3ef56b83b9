//! The command on one line. Parts are left out whole and never cut, since the caller has yet to
//! redact it.

use super::syntax::{Call, Edit};
use crate::base::text::among;
use crate::base::text::one_line;

/// A message's first line stands for it, unless even that is longer than this.
const MAX_MESSAGE: usize = 100;

pub(crate) fn render(command: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, usize::MAX - span.end));
    let mut shown = String::new();
    let mut copied = 0;
    for (span, replacement) in edits {
        let Some(kept) =
            command.get(copied..span.start).filter(|_| command.is_char_boundary(span.end))
        else {
            continue;
        };
        shown.push_str(kept);
        if replacement.starts_with(';') {
            shown.truncate(shown.trim_end().len());
        }
        shown.push_str(&replacement);
        copied = span.end;
    }
    let tail = &command[copied..];
    if tail.trim().is_empty() {
        return one_line(shown.trim_end().trim_end_matches(';'));
    }
    one_line(&(shown + tail))
}

/// The edits that leave out a commit's or a pull request's long message.
pub(crate) fn long_messages(call: &Call) -> Vec<Edit> {
    let flags = match call.program {
        "git" | "jj" | "hg" | "svn" => "-m -am -qm -sm -qam --message",
        "gh" | "glab" => "-b --body --notes --description",
        _ => return Vec::new(),
    };
    let mut edits = Vec::new();
    for pair in call.args.windows(2) {
        let (flag, message) = match pair[1].text.split_once('=') {
            Some((flag, message)) if among(flag, flags) => (format!("{flag}="), message),
            _ if among(&pair[0].text, flags) => (String::new(), pair[1].text.as_str()),
            _ => continue,
        };
        let first = message.trim().lines().next().unwrap_or_default();
        let quoting = pair[1].span.len().saturating_sub(pair[1].text.len());
        if first.chars().count() > MAX_MESSAGE {
            edits.push((pair[1].span.clone(), format!("{flag}\"…\"")));
        } else if first.len() < message.trim().len() {
            edits.push((pair[1].span.clone(), format!("{flag}\"{first} …\"")));
        } else if quoting > "\"$(cat <<E)\"".len() {
            edits.push((pair[1].span.clone(), format!("{flag}\"{first}\"")));
        }
    }
    edits
}
