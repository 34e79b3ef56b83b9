//! The skills: their texts, the permissions that they need, and whose an installed copy is.
//!
//! Invariant: a file is replaced or removed only while the seal in its frontmatter matches the rest
//! of it, which proves that wrapup wrote it and nobody has edited it.

use std::path::Path;

use include_dir::{Dir, include_dir};
use wrapup::Result;
use wrapup::base::client::Client;
use wrapup::base::files::{self, MAX_CONFIG_BYTES};
use wrapup::base::hash;

static SKILLS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/install/skills");
const SEAL: &str = "# Written by wrapup install, which leaves an edited copy alone. Seal ";
const OTHER_CLIENTS: &str = "Give `--session TOKEN` to each `wrapup` command that writes for this \
    session. TOKEN is on the line `wrapup session token:` in your context; never guess it. \
    Run a command shown as !`…` yourself. Give a file tool the home folder in full, not as `~`. \
    In Gemini CLI only, the `~` of `~/.wrapup/drafts` stands for the project's temporary \
    directory: write that in full, in commands too.";
/// These clients ignore `disable-model-invocation`.
const USER_ONLY: &str = " Go on only if the user asked for this skill by its name.";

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
            let user_only = if self.is_for_the_user_only() { USER_ONLY } else { "" };
            self.source
                .replacen("\n---\n", &format!("\n---\n\n{OTHER_CLIENTS}{user_only}\n"), 1)
                .replace("${CLAUDE_SESSION_ID}", "TOKEN")
                .replace("$ARGUMENTS", "(what the user wrote after the skill's name)")
        };
        text.replacen("\n---\n", &format!("\n{SEAL}{}\n---\n", hash::prefix(&text, 12)), 1)
    }

    pub fn is_for_the_user_only(&self) -> bool {
        self.frontmatter().any(|line| line.trim_end() == "disable-model-invocation: true")
    }

    /// The subcommands of `wrapup` that its `allowed-tools` grant to a shell tool.
    pub fn commands<'a>(&'a self, tool: &'a str) -> impl Iterator<Item = &'a str> {
        let granted = self.frontmatter().filter_map(|line| line.strip_prefix("allowed-tools:"));
        granted.flat_map(|line| line.split(',')).filter_map(move |rule| {
            rule.trim().strip_prefix(tool)?.strip_prefix("(wrapup ")?.strip_suffix(":*)")
        })
    }

    fn frontmatter(&self) -> impl Iterator<Item = &str> {
        self.source.lines().skip(1).take_while(|line| *line != "---")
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

    #[test]
    fn only_subcommands_are_granted() {
        let source = "---\nallowed-tools: Read, Bash(wrapup:*), Bash(wrapup *), Bash(git:*), \
                      Bash(wrapup save:*)\n---\nallowed-tools: Bash(wrapup forget:*)\n";
        let skill = Skill { name: "x", source: source.into() };
        assert_eq!(Vec::from_iter(skill.commands("Bash")), ["save"]);
    }

    #[test]
    fn a_skill_grants_powershell_what_it_grants_bash() {
        for skill in Skill::all() {
            assert!(skill.commands("Bash").eq(skill.commands("PowerShell")), "{}", skill.name);
        }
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
