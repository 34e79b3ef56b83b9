//! Which label a save gets.

use super::*;
use crate::support::Session;

fn label_of(session: &mut Session, args: &[&str]) -> Value {
    let args = [&["checkpoint", "save", "--json"], args].concat();
    session.wrapup(&args, "").json()["label"].clone()
}

#[test]
fn the_label_is_the_given_one_then_the_plans_then_the_sessions_then_a_title() {
    let home = Sandbox::new();
    home.write("titled.md", "# Tide cache\n");
    home.write("moon-phases.md", "no heading\n");
    let mut session = home.start_session("s1");
    session.chat("Make the tide lookups fast enough", "Done.");
    assert_eq!(label_of(&mut session, &[]), "make_the_tide_lookups_fast_enough");
    assert_eq!(label_of(&mut session, &["--plan", "titled.md"]), "tide_cache");
    assert_eq!(label_of(&mut session, &["--plan", "moon-phases.md"]), "moon_phases");
    assert_eq!(label_of(&mut session, &["Slow Query", "--plan", "titled.md"]), "slow_query");
    assert_eq!(label_of(&mut session, &[]), "slow_query");
}

#[test]
fn a_branch_keeps_its_label_but_the_default_branch_has_none() {
    let home = Sandbox::new();
    home.git_init();
    save(&home, "release-notes", "a").ok();
    assert!(home.wrapup(&["checkpoint", "save"]).fails(2).contains("label"));
    home.git(&["switch", "-qc", "cache"]);
    save(&home, "tide-cache", "b").ok();
    assert_eq!(home.wrapup(&["checkpoint", "save", "--json"]).json()["label"], "tide_cache");
}

#[test]
fn a_generic_label_is_refused_and_a_near_one_pointed_out() {
    let home = Sandbox::new();
    assert!(save(&home, "checkpoint 2026-03-04", "a").fails(2).contains("what the work is"));
    assert_nothing_written(&home);
    save(&home, "fix-login", "a").ok();
    assert!(save(&home, "fix-logni", "b").stderr.contains("`fix_login`"));
    assert!(home.wrapup(&["checkpoint", "show", "fix-loginn"]).fails(1).contains("fix_login"));
}

#[test]
fn a_label_that_only_a_memory_has_is_listed_shown_and_continued() {
    let home = Sandbox::new();
    let memories = add_serena(&home, &home.project);
    let theirs = home.write(
        memories.join("tide_cache.md"),
        "# tide_cache\n\n## 2026-01-01T10:00:00+01:00\n\nolder\n",
    );
    home.write(memories.join("code_style.md"), "Tabs.\n");

    let listed = home.wrapup(&["checkpoint", "list"]).ok();
    assert!(listed.contains("tide_cache") && !listed.contains("code_style"), "{listed}");
    assert!(home.wrapup(&["checkpoint", "show", "Tide Cache"]).ok().contains("older"));
    save(&home, "tidecache", "newer").ok();
    assert!(original(&home).starts_with("# tide_cache\n"));
    assert_eq!(entries(&read(&theirs)), 2);
}
