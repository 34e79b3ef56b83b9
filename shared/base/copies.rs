//! Tells by its name that a file is an editor's backup or a sync tool's conflict copy.

use std::path::Path;

use super::files;

/// What each tool puts into a name. An ending that a person might choose, like ` 2`, is no sign.
const SIGNS: [&str; 8] = [
    ".sync-conflict-", // Syncthing
    "conflicted copy", // Dropbox, Nextcloud
    "(case conflict",  // Dropbox
    "_conflict-20",    // ownCloud
    "(sfconflict ",    // Seafile
    "(conflicted)",    // pCloud
    "[conflicted",     // pCloud
    " - copy.",        // Explorer
];

pub(crate) fn is_copy_at(path: &Path) -> bool {
    is_copy(&files::name_of(path))
}

pub(crate) fn is_copy(file_name: &str) -> bool {
    let name = file_name.to_lowercase();
    name.starts_with(['.', '#', '~'])
        || name.ends_with('~')
        || SIGNS.iter().any(|sign| name.contains(sign))
}

#[cfg(test)]
mod tests {
    use super::is_copy;

    #[test]
    fn a_name_that_a_person_might_choose_is_no_copy() {
        for name in ["Phase 2.md", "shed-Mac.md", "Git (conflicts).md", "Site - Copywriting.md"] {
            assert!(!is_copy(name), "{name}");
        }
        assert!(is_copy("shed (Ana's conflicted copy 2026-03-04).md") && is_copy("._shed.md"));
    }
}
