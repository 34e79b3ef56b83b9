//! Takes everything exact out of a text: commands, addresses, credentials, paths, hashes and ids.
//!
//! A small model garbles such things, and a garbled fact looks like a true one. So it sees none,
//! and what it writes passes through the same mask. In doubt, a word is masked.

use once_cell::sync::Lazy;
use regex::{Captures, Regex};

use crate::base::text::among;

const COMMAND: &str = "[command]";
const PROGRAMS: &str = "apt apt-get aws az brew bun bundle cargo cat cd chmod chown cp curl deno \
    docker dotnet find gcloud gh git go gradle grep helm kill kubectl ls make mise mkdir mv mvn \
    mysql node npm pip pip3 pnpm poetry psql pytest python python3 rm rsync rustup scp sed ssh \
    systemctl tar terraform uv wget yarn";
/// Programs whose name is never part of a sentence.
const LAUNCHERS: &str = "sudo npx uvx";
const SUBCOMMANDS: &str = "add apply build check checkout cherry-pick ci clean clippy clone commit \
    compose delete deploy destroy diff disable enable exec fetch fmt get init install issue lint \
    log logs merge migrate mod plan pr publish pull push rebase remove reset restart restore revert \
    rm rollout run start stash status stop switch sync tag test uninstall update upgrade vet";
const CONNECTIVES: &str = "after again and are because before but does fails failed first for if \
    in is it now on or passes passed please so that the then to until was when which with works";

/// `None` only if a pattern here is wrong, which the tests rule out.
static PATTERNS: Lazy<Option<Patterns>> = Lazy::new(Patterns::compile);

struct Patterns {
    /// Each with its replacement, in order.
    spans: Vec<(Regex, &'static str)>,
    word: Regex,
    /// The kinds of word that are masked; the first match wins.
    kinds: Vec<(Regex, &'static str)>,
}

impl Patterns {
    fn compile() -> Option<Self> {
        let table = |rows: &[(&str, &'static str)]| -> Option<Vec<_>> {
            rows.iter().map(|(pattern, mask)| Some((Regex::new(pattern).ok()?, *mask))).collect()
        };
        let spans = table(&[
            (r"(?s)-----BEGIN .*?(-----END [^\n]*|\z)", "[secret]"),
            (r"(?ms)^[ \t]*(```|~~~).*?(^[ \t]*(```|~~~)[^\n]*|\z)", "[code]"),
            (r"``[^\n]+?``|`[^`\n]+`", "[code]"),
            (r"(?m)^[ \t]*(\$ |PS> |![a-z./])[^\n]*", COMMAND),
            (r"[A-Za-z][A-Za-z0-9+.-]*://[^\s<>]*[^\s<>.,;:!?)]", "[address]"),
            (r#""([A-Za-z]:\\|~?/)[^"\n]*"|'([A-Za-z]:\\|~?/)[^'\n]*'"#, "[path]"),
            (
                r#"(?i)(password|passwd|passphrase|secret|token|api[ _-]?key|bearer)("?[ \t]*[:=][ \t]*|[ \t]+is[ \t]+)("[^"\n]*"|\S+)"#,
                "$1$2[secret]",
            ),
        ])?;
        let kinds = table(&[
            (r"^(and/or|e\.g|i\.e|I/O|v?[0-9]+(\.[0-9]+){1,2}%?|[0-9]{1,2}(:[0-9]{2}){1,2})$", ""),
            (
                r".@.|([0-9]{1,3}\.){3}[0-9]|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F]|\w:[0-9]{2,5}$|^localhost$",
                "[address]",
            ),
            (r"\w[/\\]|[/\\][\w.]|(^|\w)\.\w", "[path]"),
            (r"[A-Z]{2,}[A-Z0-9]*-[0-9]+|#[0-9]+|^[A-Za-z]{1,8}-?[0-9]{3,}$|^[0-9]{5,}$", "[id]"),
            (r"[0-9a-fA-F]{7,}", "[hash]"),
            (
                r"\w=\S|^[\w+-]{8,}[0-9][\w+-]*[A-Za-z]|[A-Za-z]{2}[0-9]+[A-Za-z]+[0-9]|[A-Za-z]{32}",
                "[secret]",
            ),
        ])?;
        Some(Self { spans, word: Regex::new(r"[\w@:/\\.~%#=+$-]*[\w/]").ok()?, kinds })
    }

    fn mask_word<'a>(&self, word: &'a str) -> &'a str {
        match self.kinds.iter().find(|(kind, _)| kind.is_match(word)) {
            // "feedback" and "succeeded" hold seven hex letters, and are no hashes.
            Some((_, "[hash]")) if word.len() < 16 && word.chars().all(char::is_alphabetic) => word,
            Some((_, "")) | None => word,
            Some((_, mask)) => mask,
        }
    }
}

#[derive(Default)]
pub(crate) struct Mask {
    /// The user's own id patterns.
    ids: Vec<Regex>,
    /// Commands, paths and servers that the session is known to have used, longest first.
    facts: Vec<String>,
}

impl Mask {
    pub(crate) fn new(id_patterns: &[String], facts: impl IntoIterator<Item = String>) -> Self {
        let mut facts: Vec<_> = facts.into_iter().filter(|fact| fact.len() > 2).collect();
        facts.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        facts.dedup();
        Self { ids: id_patterns.iter().filter_map(|id| Regex::new(id).ok()).collect(), facts }
    }

    pub(crate) fn apply(&self, text: &str) -> String {
        let Some(patterns) = &*PATTERNS else { return String::new() };
        let mut text = text.to_owned();
        for (span, mask) in &patterns.spans {
            text = span.replace_all(&text, *mask).into_owned();
        }
        for fact in &self.facts {
            text = replace_words(&text, fact, "[code]");
        }
        for id in self.ids.iter().filter(|id| !id.is_match("")) {
            text = id.replace_all(&text, "[id]").into_owned();
        }
        let text = patterns
            .word
            .replace_all(&text, |word: &Captures| patterns.mask_word(&word[0]).to_owned());
        text.lines().map(mask_commands).collect::<Vec<_>>().join("\n")
    }
}

/// Replaces `fact` wherever it is not a piece of a longer word or path.
fn replace_words(text: &str, fact: &str, mask: &str) -> String {
    let joins = |c: char| c.is_alphanumeric() || "/\\_".contains(c);
    let (mut masked, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(fact) {
        if !text[..at].ends_with(joins) && !text[at + fact.len()..].starts_with(joins) {
            masked.extend([&text[copied..at], mask]);
            copied = at + fact.len();
        }
    }
    masked + &text[copied..]
}

/// Masks commands that were typed into a sentence, from the program to the end of the clause.
fn mask_commands(line: &str) -> String {
    let listed = |list: &str, word: &str| {
        let word = word.trim_matches(['"', '\'', '(', ')', '*', ',', '.', ';', ':', '!', '?']);
        among(word, list)
    };
    let ends_clause = |word: &str| word.ends_with([',', '.', '!', '?']) && word.len() > 1;
    let (mut kept, mut words) = (Vec::new(), line.split_whitespace().peekable());
    while let Some(word) = words.next() {
        let takes = |next: &&str| {
            let flag = next.len() > 1 && next.starts_with('-');
            let argument = flag || next.starts_with('[') || listed(SUBCOMMANDS, next);
            listed(LAUNCHERS, word)
                || (listed(PROGRAMS, word) && argument)
                || (word == "[path]" && flag)
        };
        if ends_clause(word) || !words.peek().is_some_and(takes) {
            kept.push(word.to_owned());
            continue;
        }
        let (mut last, mut quoted) = (word, false);
        while let Some(next) =
            words.next_if(|next| quoted || !(ends_clause(last) || listed(CONNECTIVES, next)))
        {
            quoted ^= next.matches('"').count() % 2 == 1;
            last = next;
        }
        let stop = if ends_clause(last) { &last[last.len() - 1..] } else { "" };
        kept.push(format!("{COMMAND}{stop}"));
    }
    kept.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everything_exact_is_masked() {
        let mask =
            Mask::new(&[r"case \d+".to_owned()], ["deploy-tool all".to_owned(), "db7".to_owned()]);
        for (text, masked) in [
            ("Run `cargo test` first", "Run [code] first"),
            ("Try:\n```sh\nrm -rf x\n```\nthen stop", "Try:\n[code]\nthen stop"),
            ("$ frob --all", "[command]"),
            ("Please git push origin main, then rest", "Please [command], then rest"),
            ("git commit -m \"fix the thing\" and go", "[command] and go"),
            ("I ran sudo reboot.", "I ran [command]."),
            ("then ./deploy.sh --prod eu", "then [command]"),
            ("deploy-tool all on db7", "[code] on [code]"),
            ("See https://example.com/a?b=c.", "See [address]."),
            ("Mail ana@example.com", "Mail [address]"),
            ("At 10.0.0.7, fe80::1 and box:8080", "At [address], [address] and [address]"),
            (r"Edit src/café.rs, C:\Users\a and .env", "Edit [path], [path] and [path]"),
            ("Open \"/srv/my files/x\" or notes.md.", "Open [path] or [path]."),
            ("The password is hunter2 now", "The password is [secret] now"),
            ("Use DB_PASS=abc or q8Zr2Lm9Xw", "Use [secret] or [secret]"),
            ("Commit 3fa91c2 broke it", "Commit [hash] broke it"),
            ("Fixes OPS-12, #481, INC00123 and case 7", "Fixes [id], [id], [id] and [id]"),
        ] {
            assert_eq!(mask.apply(text), masked);
        }
    }

    #[test]
    fn plain_prose_is_left_alone() {
        let text = "The git history is messy, e.g. at 09:12. Make it go faster: 5 tries, 2.5 s. Feedback succeeded.";
        assert_eq!(Mask::default().apply(text), text);
    }
}
