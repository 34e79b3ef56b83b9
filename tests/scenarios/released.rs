//! What a released version stored opens, whole, in this one. Add a fixture for each new format,
//! and never change an old one.

use std::path::Path;

use crate::support::{Sandbox, files_under, read};

/// A sandbox with the fixture's home folder, in which `{HOME}` stands for its path.
pub fn home_of(release: &str) -> Sandbox {
    let home = Sandbox::new();
    home.git_init();
    home.git(&["remote", "add", "origin", "https://example.com/club/tides"]);
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(release);
    let path = home.home.to_str().unwrap().replace('\\', "/");
    for file in files_under(&fixture) {
        let copy = home.home.join(file.strip_prefix(&fixture).unwrap());
        home.age_file(&home.write(copy, read(&file).replace("{HOME}", &path)), 0);
    }
    home.pass_minutes(24 * 60);
    home
}

#[test]
fn format_1_opens_whole() {
    let home = home_of("format-1");
    let listed = home.wrapup(&["list", "--json"]).json();
    let states: Vec<_> =
        listed.as_array().unwrap().iter().map(|session| &session["state"]).collect();
    assert_eq!(states, ["orphaned", "wrapped"]);
    assert!(home.wrapup(&["resume"]).ok().contains("Print ticket 17"));
    assert!(home.wrapup(&["checkpoint", "show", "tide-cache"]).ok().contains("Expire the cache"));
    assert!(home.wrapup(&["search", "harbour", "--kind", "remember"]).ok().contains("in UTC"));

    // The open session goes on from its stored cursor, and the wrapped one from its log.
    home.wrapup(&["recover", "--orphans"]).ok();
    let open = home.wrapup(&["show", "open"]).ok();
    assert!(open.contains("Add a leap-day row") && open.contains("Seen by no hook"), "{open}");
    assert_eq!(open.matches("\n### ").count(), 2);
    home.wrapup_with_input(&["save", "--session", "closed", "--body", "-"], "Added later.").ok();
    let closed = home.wrapup(&["show", "closed"]).ok();
    assert!(closed.contains("Cached by station") && closed.contains("Added later."), "{closed}");
    assert!(home.logs().len() == 2 && home.checkpoints().is_empty());
}
