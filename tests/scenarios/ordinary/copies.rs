//! A conflict copy or a backup is never taken for the real thing, and never deleted unasked.

use std::path::{Path, PathBuf};

use wrapup::base::files::name_of;

use super::{day_of_commands, edited_files, lived_in};
use crate::support::{Sandbox, files_under, read};

/// A person might choose these, so they are copies only beside a name of a fixed form.
const NUMBERED: [&str; 4] =
    ["STEM 2.EXT", "STEM (1).EXT", "STEM copy.EXT", "STEM-DESKTOP-4F2K9QA.EXT"];
const MARKED: [&str; 10] = [
    "STEM.sync-conflict-20260304-101500-ABCDEFG.EXT",
    "STEM (Ana's conflicted copy 2026-03-04).EXT",
    "STEM (Case Conflict).EXT",
    "STEM - Copy.EXT",
    "STEM.EXT~",
    "STEM.EXT.bak",
    "#STEM.EXT#",
    ".STEM.EXT.swp",
    ".STEM.EXT.icloud",
    "._STEM.EXT",
];

fn copy_in_every_way(home: &Sandbox, path: &Path) -> Vec<(PathBuf, String)> {
    let (name, text) = (name_of(path), read(path));
    let (stem, extension) = name.rsplit_once('.').unwrap();
    let numbered = NUMBERED.iter().filter(|_| name.starts_with("20"));
    MARKED
        .iter()
        .chain(numbered)
        .map(|form| {
            let copy = path.with_file_name(form.replace("EXT", extension).replace("STEM", stem));
            home.age_file(&home.write(&copy, &text), 24 * 60);
            (copy, text.clone())
        })
        .collect()
}

#[test]
fn copies_of_every_file_change_no_result_and_stay_as_they_are() {
    let [plain, home] = [lived_in(), lived_in()];
    // Git would list the copies as uncommitted, and so would a briefing.
    [&plain, &home].iter().for_each(|home| drop(home.write(".git/info/exclude", "*")));
    let expected = day_of_commands(&plain);
    let originals = [edited_files(&home), files_under(&home.claude_dir)].concat();
    let copies: Vec<_> = originals.iter().flat_map(|path| copy_in_every_way(&home, path)).collect();

    for (printed, expected) in day_of_commands(&home).iter().zip(&expected) {
        assert_eq!(printed, expected);
    }
    home.wrapup_with_input(&["checkpoint", "save", "tide-cache", "--session", "open"], "More.")
        .ok();
    home.wrapup(&["recover", "--orphans"]).ok();
    home.wrapup(&["doctor", "--fix"]);
    home.start_session("next").exit();

    for (copy, text) in copies {
        assert_eq!(read(&copy), text, "{}", copy.display());
    }
}

#[test]
fn a_transcript_named_after_any_computer_is_no_second_session() {
    let home = Sandbox::new();
    let mut session = home.session("4f0c1a7e-52b9-4d0e-9a61-0c8f3b7d2e15");
    session.user_says("Hello");
    let copy = session.transcript.with_file_name(format!("{}-kestrel.jsonl", session.id));
    home.write(copy, read(&session.transcript));
    let found = wrapup::transcript::all(&home.env(), &mut Vec::new());
    assert_eq!(found.iter().map(|found| &found.path).collect::<Vec<_>>(), [&session.transcript]);
}

#[test]
fn forget_reaches_a_labelled_entry_in_a_conflict_copy() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.wrapup(&["checkpoint", "save", "tide-cache"], "Hush hush.").ok();
    let labelled = home.store().join("labelled");
    home.write(labelled.join("tide_cache 2.md"), read(&labelled.join("tide_cache.md")));
    home.wrapup(&["forget", &session.token, "--yes"]).ok();
    assert!(files_under(&labelled).iter().all(|path| !read(path).contains("Hush")));
}
