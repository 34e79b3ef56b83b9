//! The skills: their texts, the permissions that they need, and whose an installed copy is.
//!
//! Invariant: a file is replaced or removed only while the seal in its frontmatter matches the rest
//! of it, which proves that wrapup wrote it and nobody has edited it.

use std::collections::BTreeSet;
use std::path::Path;

use include_dir::{Dir, include_dir};
use wrapup::Result;
use wrapup::base::client::Client;
use wrapup::base::files::{self, MAX_CONFIG_BYTES};
use wrapup::base::hash;

static SKILLS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/install/skills");
const SEAL: &str = "# Written by wrapup install, which leaves an edited copy alone. Seal ";
const DRAFTS_RULE: &str = "Edit(~/.wrapup/drafts/**)";
const OTHER_CLIENTS: &str = "Give `--session TOKEN` to each `wrapup` command that writes for this \
    session. TOKEN is on the line `wrapup session token:` in your context; never guess it. \
    Run a command shown as !`…` yourself.";

pub struct Skill {
    pub name: &'static str,
    source: String,
}

pub enum Installed {
    Absent,
    /// As some version of wrapup wrote it.
    Untouched(String),
    Edited,
    UsersOwn,
}

impl Skill {
    pub fn all() -> impl Iterator<Item = Self> {
        SKILLS.dirs().filter_map(|folder| {
            let name = folder.path().to_str()?;
            let source = folder.get_file(format!("{name}/SKILL.md"))?.contents_utf8()?;
            // A checkout on Windows may have given the sources CRLF.
            Some(Self { name, source: source.replace("\r\n", "\n") })
        })
    }

    /// The file to install.
    pub fn text(&self, client: Client) -> String {
        let text = if client == Client::Claude {
            self.source.clone()
        } else {
            self.source
                .replacen("\n---\n", &format!("\n---\n\n{OTHER_CLIENTS}\n"), 1)
                .replace("${CLAUDE_SESSION_ID}", "TOKEN")
                .replace("$ARGUMENTS", "(what the user wrote after the skill's name)")
        };
        text.replacen("\n---\n", &format!("\n{SEAL}{}\n---\n", hash::prefix(&text, 12)), 1)
    }

    /// What the settings must allow for the model to use this skill unasked. A skill that only the
    /// user may invoke carries its own grant, and no skill gets more than its subcommands.
    pub fn rules(&self) -> BTreeSet<String> {
        let frontmatter = self.source.split("\n---\n").next().unwrap_or_default();
        if frontmatter.lines().any(|line| line.trim_end() == "disable-model-invocation: true") {
            return BTreeSet::new();
        }
        let granted = frontmatter.split_once("\nallowed-tools:").unwrap_or_default().1;
        let subcommands = granted.split("Bash(wrapup ").skip(1).filter_map(|rest| {
            let (words, _) = rest.split_once(')')?;
            words
                .starts_with(|c: char| c.is_ascii_lowercase())
                .then(|| format!("Bash(wrapup {words})"))
        });
        let drafts = granted.contains(DRAFTS_RULE).then(|| DRAFTS_RULE.to_owned());
        subcommands.chain(drafts).chain([format!("Skill({})", self.name)]).collect()
    }
}

impl Installed {
    pub fn at(file: &Path) -> Result<Self> {
        let text = match files::read_text(file, MAX_CONFIG_BYTES) {
            Ok(text) => text,
            Err(error)
                if error.is_not_found()
                    && !file.is_symlink()
                    && !files::parent_of(file).is_symlink() =>
            {
                return Ok(Self::Absent);
            }
            Err(error) if error.is_passing() && files::parent_of(file).is_dir() => {
                return Err(error);
            }
            Err(_) => return Ok(Self::UsersOwn),
        };
        let Some((before, rest)) = text.split_once(SEAL) else { return Ok(Self::UsersOwn) };
        Ok(match rest.split_once('\n') {
            Some((seal, after)) if seal == hash::prefix([before, after].concat(), 12) => {
                Self::Untouched(text)
            }
            _ => Self::Edited,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(frontmatter: &str) -> Vec<String> {
        let source = format!("---\nname: x\n{frontmatter}\n---\nBash(wrapup forget:*)\n");
        Skill { name: "x", source }.rules().into_iter().collect()
    }

    #[test]
    fn only_subcommands_and_drafts_reach_the_settings() {
        let tools = "allowed-tools: Read, Bash(wrapup:*), Bash(wrapup *), Bash(git:*), \
                     Bash(wrapup save:*), Edit(~/.wrapup/drafts/**)";
        assert_eq!(rules(tools), ["Bash(wrapup save:*)", DRAFTS_RULE, "Skill(x)"]);
        assert_eq!(rules(&format!("{tools}\ndisable-model-invocation: true")), [""; 0]);
    }

    #[test]
    fn every_skill_is_one_file_that_bears_its_folders_name() {
        for skill in Skill::all() {
            let folder =
                Path::new(env!("CARGO_MANIFEST_DIR")).join("install/skills").join(skill.name);
            assert_eq!(files::names_in(&folder).unwrap(), ["SKILL.md"]);
            assert!(
                skill.source.starts_with(&format!("---\nname: {}\n", skill.name)),
                "{}",
                skill.name
            );
            assert!(skill.text(Client::Codex).contains(SEAL), "{}", skill.name);
        }
    }
}
