//! What is checked out, and what is not committed.

use super::Git;

/// So many paths fit on any system's command line.
const MAX_PATHS: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Status {
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    /// The full hash; `None` before the first commit.
    pub head: Option<String>,
    /// Each file that is changed, staged, removed or untracked.
    pub uncommitted: Vec<String>,
}

impl Git {
    /// The one question whose cost grows with the number of files.
    pub fn status(&self) -> Option<Status> {
        let filters = self.filters().ok()?;
        let args = [
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
            // Looking inside a submodule would run git under that repository's settings.
            "--ignore-submodules=dirty",
        ];
        let printed = self.read_without(&filters, &args).ok()?;
        let unstaged = printed.split('\0').filter(|entry| entry.starts_with("1 .M"));
        let unstaged: Vec<&str> =
            unstaged.filter_map(|it| it.splitn(9, ' ').nth(8)).take(MAX_PATHS).collect();
        let is_sure = filters.is_empty() || unstaged.is_empty() || self.are_changed(&unstaged)?;
        is_sure.then(|| parse_status(&printed))
    }

    /// With its filter off, a file of Git LFS or git-crypt looks changed when it was only touched.
    /// Only a new size shows that it is.
    fn are_changed(&self, paths: &[&str]) -> Option<bool> {
        let attributes =
            self.read(&[&["check-attr", "-z", "filter", "--"], paths].concat()).ok()?;
        let fields: Vec<&str> = attributes.split('\0').collect();
        for filtered in
            fields.chunks_exact(3).filter(|it| !["unspecified", "unset"].contains(&it[2]))
        {
            let entry = self.read(&["ls-files", "--debug", "--", filtered[0]]).ok()?;
            let size = entry.rsplit_once("size: ")?.1.split('\t').next()?.parse::<u64>().ok()?;
            // Git notes 0 for a size that it does not trust.
            if size == 0 || size == self.root.join(filtered[0]).metadata().ok()?.len() {
                return Some(false);
            }
        }
        Some(true)
    }
}

fn parse_status(printed: &str) -> Status {
    let mut status = Status::default();
    for entry in printed.split('\0') {
        let field = |index: usize| entry.splitn(index + 1, ' ').nth(index).map(str::to_owned);
        match entry.split_once(' ') {
            Some(("#", header)) if header.starts_with("branch.oid ") => {
                status.head = field(2).filter(|sha| sha != "(initial)");
            }
            Some(("#", header)) if header.starts_with("branch.head ") => {
                status.branch = field(2).filter(|name| name != "(detached)");
            }
            Some(("1", _)) => status.uncommitted.extend(field(8)),
            Some(("u", _)) => status.uncommitted.extend(field(10)),
            Some(("?", _)) => status.uncommitted.extend(field(1)),
            _ => {}
        }
    }
    status.uncommitted.sort();
    status.uncommitted.dedup();
    status
}
