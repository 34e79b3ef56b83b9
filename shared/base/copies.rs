//! Tells by its name that a file is an editor's or a sync tool's copy of another.

use std::path::Path;

use super::files;
use super::text::has_byte;

/// What Syncthing, Dropbox, Nextcloud, ownCloud, Seafile, pCloud and Explorer put into a name.
const SIGNS: [&str; 8] = [
    ".sync-conflict",
    "conflicted copy",
    "(conflict",
    "[conflict",
    " conflict)",
    "_conflict-20",
    "(sfconflict",
    " - copy",
];
/// Words of the usual computer names, one of which OneDrive appends.
const COMPUTERS: [&str; 7] = ["DESKTOP", "LAPTOP", "PC", "MacBook", "MBP", "iMac", "Mac"];

pub fn is_copy_at(path: &Path) -> bool {
    is_copy(&files::name_of(path), |original| path.with_file_name(original).exists())
}

/// An ending that a person might also choose, like ` 2`, counts only if the original `exists`.
pub fn is_copy(file_name: &str, exists: impl Fn(&str) -> bool) -> bool {
    if file_name.starts_with(['.', '#', '~']) || file_name.ends_with('~') {
        return true;
    }
    if !may_be_marked(file_name) {
        return false;
    }
    let (stem, extension) = file_name.split_at(file_name.rfind('.').unwrap_or(file_name.len()));
    let ends_a_copy = |(at, _): (usize, &str)| {
        is_copy_ending(&stem[at..]) && exists(&format!("{}{extension}", &stem[..at]))
    };
    let lower = file_name.to_lowercase();
    SIGNS.iter().any(|sign| lower.contains(sign)) || stem.match_indices([' ', '-']).any(ends_a_copy)
}

/// Spares the search in a session's id and a log's name. Each sign and ending has one of these.
fn may_be_marked(name: &str) -> bool {
    has_byte(name, |byte| {
        !byte.is_ascii() | (byte == b' ') | (byte == b't') | byte.is_ascii_uppercase()
    })
}

/// ` 2`, ` (1)`, ` copy`, ` copy 2` or `-DESKTOP-4F2K`.
fn is_copy_ending(ending: &str) -> bool {
    match ending.strip_prefix(' ') {
        Some(mark) => {
            let number = mark.trim_start_matches("copy ").trim_matches(['(', ')']);
            mark == "copy" || number.parse::<u8>().is_ok_and(|number| number < 20)
        }
        None => {
            ending[1..].starts_with(char::is_uppercase)
                && ending.split(['-', ' ']).any(|word| COMPUTERS.contains(&word))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{SIGNS, is_copy};

    #[test]
    fn each_sign_alone_makes_a_copy() {
        for sign in SIGNS {
            assert!(is_copy(&format!("a{sign}.md"), |_| false), "{sign}");
        }
    }

    #[test]
    fn a_name_that_a_person_chose_is_no_copy() {
        let exists = |name: &str| name == "shed.md";
        for name in ["shed.md", "shed-door.md", "shed-laptop.md", "shed 2026.md", "phase 2.md"] {
            assert!(!is_copy(name, exists), "{name}");
        }
        assert!(is_copy("shed copy 2.md", exists) && is_copy("shed-Anas-MacBook-Air.md", exists));
    }
}
