//! What git knows of a commit, a line and a file's earlier names.

use std::path::PathBuf;

use crate::base::git;
use crate::features::recall::Commit;
use crate::{Error, Result};

pub struct Repository {
    pub root: PathBuf,
}

pub struct Committed {
    pub commit: Commit,
    /// In Unix seconds. An amend or a rebase keeps the first and moves the second.
    pub authored: i64,
    pub committed: i64,
    pub files: Vec<String>,
}

pub struct Blamed {
    /// None for a line that is not committed.
    pub sha: Option<String>,
    /// The file's name at that commit.
    pub file: String,
    pub text: String,
}

impl Repository {
    /// The commit that a hash, a branch or any other revision names.
    pub fn resolve(&self, name: &str) -> Result<Option<Committed>> {
        let revision = format!("{name}^{{commit}}");
        match git::run(&self.root, ["rev-parse", "--verify", "--end-of-options", &revision]) {
            Ok(sha) => self.log(&[&sha, "--full-diff", "--"]),
            Err(error @ Error::Io { .. }) => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// The latest commit that changed `file`, of those that `revision` reaches.
    pub fn last_change(&self, revision: &str, file: &str) -> Option<Committed> {
        // The first commit has no parent, and a new repository no HEAD.
        self.log(&[revision, "--", file]).ok()?
    }

    fn log(&self, arguments: &[&str]) -> Result<Option<Committed>> {
        let format = "--format=%H%x00%at%x00%ct%x00%s";
        let options = ["log", "-1", "-z", "--name-only", "--no-show-signature", "--root", format];
        let printed = git::run(&self.root, options.iter().chain(arguments))?;
        let fields: Vec<&str> = printed.split('\0').map(|field| field.trim_matches('\n')).collect();
        let [sha, authored, committed, subject, files @ ..] = fields.as_slice() else {
            return Ok(None);
        };
        Ok(Some(Committed {
            commit: Commit { sha: (*sha).to_owned(), subject: (*subject).to_owned() },
            authored: authored.parse().unwrap_or_default(),
            committed: committed.parse().unwrap_or_default(),
            files: files.iter().filter(|f| !f.is_empty()).map(|f| (*f).to_owned()).collect(),
        }))
    }

    pub fn blame(&self, file: &str, line: u32) -> Result<Blamed> {
        let range = format!("{line},{line}");
        let options = ["blame", "--porcelain", "-w", "--no-textconv", "-L", &range, "--", file];
        let printed = git::run(&self.root, options)?;
        let field = |name: &str| printed.lines().find_map(|line| line.strip_prefix(name));
        let sha = printed.split(' ').next().filter(|sha| sha.contains(|digit| digit != '0'));
        Ok(Blamed {
            sha: sha.map(str::to_owned),
            file: field("filename ").filter(|name| !name.starts_with('"')).unwrap_or(file).into(),
            text: field("\t").unwrap_or_default().trim().to_owned(),
        })
    }

    /// A file's name, and those that it had before.
    pub fn names_of(&self, file: &str) -> Vec<String> {
        let options = ["log", "--follow", "-z", "--name-only", "--no-show-signature", "--format="];
        let printed = git::run(&self.root, options.iter().chain(&["--", file])).unwrap_or_default();
        let names = printed.split('\0').map(|name| name.trim_matches('\n')).chain([file]);
        let mut names: Vec<String> = names.filter(|n| !n.is_empty()).map(str::to_owned).collect();
        names.sort();
        names.dedup();
        names
    }
}
