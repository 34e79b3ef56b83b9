//! What git knows of a commit, a line a function and a file's earlier names.

use crate::base::git::Git;
use crate::base::text::among;
use crate::features::recall::Commit;
use crate::{Error, Result};

pub(crate) struct Repository(pub Git);

pub(crate) struct Committed {
    pub commit: Commit,
    /// In Unix seconds. An amend or a rebase keeps the first and moves the second.
    pub authored: i64,
    pub committed: i64,
    pub files: Vec<String>,
}

pub(crate) struct Blamed {
    /// None for a line that is not committed.
    pub sha: Option<String>,
    /// The file's name at that commit.
    pub file: String,
    pub text: String,
}

impl Repository {
    /// The commit that a hash, a branch or any other revision names.
    pub(crate) fn resolve(&self, name: &str) -> Result<Option<Committed>> {
        let revision = format!("{name}^{{commit}}");
        match self.0.read(&["rev-parse", "--verify", "--end-of-options", &revision]) {
            Ok(sha) => self.log(&[&sha, "--full-diff", "--"]),
            Err(error @ Error::Io { .. }) => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// The latest commit that changed `file`, of those that `revision` reaches.
    pub(crate) fn last_change(&self, revision: &str, file: &str) -> Option<Committed> {
        // The first commit has no parent, and a new repository no HEAD.
        self.log(&[revision, "--", file]).ok()?
    }

    fn log(&self, arguments: &[&str]) -> Result<Option<Committed>> {
        let format = "--format=%H%x00%at%x00%ct%x00%s";
        let options = ["log", "-1", "-z", "--name-only", "--root", format];
        let printed = self.0.read(&[&options, arguments].concat())?;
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

    pub(crate) fn blame(&self, file: &str, line: u32) -> Result<Blamed> {
        let range = format!("{line},{line}");
        let options = ["blame", "--porcelain", "-w", "-L", &range, "--", file];
        let printed = self.0.read_files(&options)?;
        let field = |name: &str| printed.lines().find_map(|line| line.strip_prefix(name));
        let sha = printed.split(' ').next().filter(|sha| sha.contains(|digit| digit != '0'));
        Ok(Blamed {
            sha: sha.map(str::to_owned),
            file: field("filename ").filter(|name| !name.starts_with('"')).unwrap_or(file).into(),
            text: field("\t").unwrap_or_default().trim().to_owned(),
        })
    }

    /// The file and line of each definition of a function, type or constant, those in tests last.
    pub(crate) fn definitions(&self, name: &str) -> Vec<(String, u32)> {
        let options =
            ["grep", "-zInwF", "--no-color", "--no-column", "--no-recurse-submodules", "-e", name];
        let printed = self.0.read_files(&options).unwrap_or_default();
        let place = |found: &str| {
            let (file, rest) = found.split_once('\0')?;
            let (line, text) = rest.split_once('\0')?;
            let is_prose = [".md", ".rst", ".txt"].iter().any(|end| file.ends_with(end));
            Some((file.to_owned(), line.parse().ok()?)).filter(|_| !is_prose && defines(text, name))
        };
        let mut places: Vec<_> = printed.lines().filter_map(place).collect();
        places.sort_by_key(|(file, _)| file.contains("test"));
        places
    }

    /// A file's name, and those that it had before.
    pub(crate) fn names_of(&self, file: &str) -> Vec<String> {
        let options = ["log", "--follow", "-z", "--name-only", "--format=", "--", file];
        let printed = self.0.read(&options).unwrap_or_default();
        let names = printed.split('\0').map(|name| name.trim_matches('\n')).chain([file]);
        let mut names: Vec<String> = names.filter(|n| !n.is_empty()).map(str::to_owned).collect();
        names.sort();
        names.dedup();
        names
    }
}

/// Judged by its shape, for any language: after a keyword, or as a method that opens a block.
fn defines(line: &str, name: &str) -> bool {
    const KEYWORDS: &str = "fn def defp defmacro func fun function sub class struct enum trait \
        interface type module const let var val static";
    const STATEMENTS: &str =
        "return await if else while for switch match new throw assert defer go";
    let line = line.trim();
    line.match_indices(name).any(|(at, _)| {
        let (before, after) = (&line[..at], &line[at + name.len()..]);
        let words: Vec<_> = before.split_whitespace().collect();
        let is_plain = !before.contains(['=', '.', '/', '#', '"']) && !before.ends_with('(');
        let is_alone = !after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let after_keyword = is_plain && words.last().is_some_and(|word| among(word, KEYWORDS));
        let after_receiver = before.starts_with("func (") && before.ends_with(") ");
        let opens_block = is_plain
            && !words.iter().any(|word| among(word, STATEMENTS))
            && after.starts_with('(')
            && line.ends_with('{')
            && after.matches('(').count() == after.matches(')').count();
        is_alone && (after_keyword || after_receiver || opens_block)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_definition_is_told_from_a_use() {
        for (line, is_definition) in [
            ("pub(crate) fn limit(tries: u32) {", true),
            ("async def limit(self):", true),
            ("func (s *Server) limit(n int) error {", true),
            ("export const limit = () => {", true),
            ("  private void limit(int n) {", true),
            ("if limit(3) {", false),
            ("limit(() => {", false),
            ("let x = limit(3);", false),
            ("// the fn limit is slow", false),
        ] {
            assert_eq!(super::defines(line, "limit"), is_definition, "{line}");
        }
    }
}
