//! Whose work a session was. Where it ran counts before what was said, and doubt means `general`.

use unicode_normalization::UnicodeNormalization;

use crate::base::text::is_unspaced;
use crate::config::recovery::Recover;

pub(crate) const GENERAL: &str = "general";

/// `client:NAME`, `project:NAME` or `general`. `places` are the folder and the branch.
pub(crate) fn of(config: &Recover, places: &[&str], texts: &[&str]) -> String {
    if config.clients.is_empty() && config.projects.is_empty() {
        return GENERAL.to_owned();
    }
    for evidence in [places, texts] {
        let evidence = evidence.iter().map(|text| words(text)).collect::<Vec<_>>().join("|");
        for (kind, names) in [("client", &config.clients), ("project", &config.projects)] {
            match named_in(&evidence, names).as_slice() {
                [] => {}
                [name] => return format!("{kind}:{}", name.trim()),
                _ => return GENERAL.to_owned(),
            }
        }
    }
    GENERAL.to_owned()
}

/// The names that occur as whole words. "Acme Labs" is no mention of "Acme".
fn named_in<'a>(evidence: &str, names: &'a [String]) -> Vec<&'a String> {
    let mut names: Vec<_> = names.iter().map(|name| (words(name), name)).collect();
    names.sort_by_key(|(words, _)| std::cmp::Reverse(words.len()));
    let mut evidence = evidence.to_owned();
    names.retain(|(words, _)| {
        let found = !words.is_empty() && evidence.contains(words);
        if found {
            evidence = evidence.replace(words, "|");
        }
        found
    });
    names.into_iter().map(|(_, name)| name).collect()
}

/// Lower-case words, each in brackets. In a script without spaces, each sign is a word.
fn words(text: &str) -> String {
    let text: String = text.nfc().flat_map(char::to_lowercase).collect();
    let spaced: String = text
        .chars()
        .flat_map(|c| {
            if is_unspaced(c) { [Some(' '), Some(c), Some(' ')] } else { [Some(c), None, None] }
        })
        .flatten()
        .collect();
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.flat_map(|word| ["[", word, "]"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_needs_one_clear_name() {
        let config = Recover {
            clients: ["Acme", "Acme Labs", "Café Noir", "山田", ""].map(String::from).into(),
            projects: ["billing", "search"].map(String::from).into(),
            ..Recover::default()
        };
        for (folder, branch, text, scope) in [
            ("work/acme/site", "main", "like we did for Café Noir", "client:Acme"),
            ("work/site", "acme-labs/login", "", "client:Acme Labs"),
            ("work/site", "main", "CAFE\u{301} NOIR wants billing", "client:Café Noir"),
            ("work/site", "main", "山田さんの依頼", "client:山田"),
            ("work/billing", "main", "", "project:billing"),
            ("work/acme", "cafe\u{301}-noir", "", "general"),
            ("work/site", "main", "billing and search", "general"),
            ("work/acmeville", "main", "research", "general"),
        ] {
            assert_eq!(of(&config, &[folder, branch], &[text]), scope, "{folder} {branch} {text}");
        }
    }
}
