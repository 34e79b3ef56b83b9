//! The store's document: entries, their headers and their bodies.

use super::*;

#[test]
fn each_save_goes_on_top_and_the_history_stays() {
    let home = Sandbox::new();
    save(&home, "Fix Login", "## Next\n- first").ok();
    home.pass_minutes(5);
    let printed = save(&home, "fix_login", "## Next\n- second").ok();

    assert!(printed.contains("wrapup checkpoint show fix_login --newest"), "{printed}");
    assert_eq!(
        home.wrapup(&["checkpoint", "show", "fix-login"]).ok(),
        "# fix_login\n\n\
         ## 2026-03-04T09:05:00+00:00\n\n**Session**: none\n\n## Next\n- second\n\n\
         ## 2026-03-04T09:00:00+00:00\n\n**Session**: none\n\n## Next\n- first\n"
    );
    let newest = home.wrapup(&["checkpoint", "show", "fix-login", "--newest"]).ok();
    assert!(newest.contains("second") && !newest.contains("first"));
    let listed = home.wrapup(&["checkpoint", "list", "--json"]).json();
    assert_eq!((&listed[0]["label"], &listed[0]["entries"]), (&json!("fix_login"), &json!(2)));
}

#[test]
fn a_repeat_adds_nothing_but_a_return_to_an_earlier_state_is_new() {
    let home = Sandbox::new();
    for (body, total) in [("red", 1), ("red", 1), ("green", 2), ("red", 3), ("red", 3)] {
        home.pass_minutes(1);
        save(&home, "fix-login", body).ok();
        assert_eq!(entries(&original(&home)), total, "{body}");
    }
}

#[test]
fn the_header_says_where_the_work_is() {
    let home = Sandbox::new();
    home.git_init();
    let worktree = add_worktree(&home);
    home.write(worktree.join("new.rs"), "");
    let plan = home.write(home.home.join("plan.md"), "# Tide cache\n");
    let mut session = home.session_in("s1", worktree.clone());
    let args = ["checkpoint", "save", "--plan", plan.to_str().unwrap(), "--body", "-"];
    let printed = session.wrapup(&args, "### related\n- a memory\n").ok();

    let (commit, worktree) = (home.git(&["rev-parse", "--short=7", "HEAD"]), worktree.display());
    let step = format!("EnterWorktree path={worktree} before any file edit");
    let expected = format!(
        "**Plan**: `{plan}`\n**Session**: s1\n**Git**: cache @ {commit}, 1 uncommitted file(s)\n\
         **Worktree**: `{worktree}`\n**Branch**: cache\n**Primary**: `{}`\n**Resume**: {step}\n\n\
         ### related\n- Plan: `{plan}`\n- a memory\n",
        home.project.display(),
        plan = plan.display(),
    );
    assert!(original(&home).ends_with(&expected), "{}", original(&home));
    assert!(printed.contains(&step), "{printed}");
}

#[test]
fn without_a_body_the_plan_and_the_session_speak() {
    let home = Sandbox::new();
    let text = "# Tide cache\n- [x] key it\n- [ ] expire it\n";
    let plan = home.write(home.claude_dir.join("plans/calm-otter.md"), text);
    let mut session = home.start_session("s1");
    session.user_says("Plan a cache for the tide lookups");
    session.claude_uses("Write", json!({"file_path": plan, "content": text}), "File created", true);
    session.claude_edits("src/cache.rs");
    session.wrapup(&["checkpoint", "save"], "").ok();

    let saved = original(&home);
    assert!(saved.starts_with("# tide_cache\n"), "{saved}");
    let related = format!("## Related\n\n- Plan: `{}`", plan.display());
    for fact in ["**Tide cache**", "- [ ] expire it", "tide lookups", "`src/cache.rs`", &related] {
        assert!(saved.contains(fact), "{fact}: {saved}");
    }
    assert!(!saved.contains("key it"));
}

#[test]
fn a_long_body_is_remarked_on_and_saved_whole() {
    let home = Sandbox::new();
    let body = "- a durable fact\n".repeat(20_000);
    let ran = save(&home, "fix-login", &body);
    assert!(ran.stderr.contains("1,600"), "{ran:?}");
    assert!(original(&home).ends_with(&body));
}

#[test]
fn secrets_reach_no_file_and_text_stays_text() {
    let (home, copies) = with_all_memories();
    let secret = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    home.write("plan.md", format!("# Fix login\n- [ ] rotate {secret}\n"));
    home.wrapup(&["checkpoint", "save", "--plan", "plan.md"]).ok();
    let body = format!(
        "{secret} <private>my doctor</private>\n## 2026-01-01T00:00:00Z\n<script>\x1b[2J\n```"
    );
    save(&home, "fix-login", &body).ok();

    for text in copies.iter().map(|path| read(path)).chain([original(&home)]) {
        for gone in [&secret, "my doctor", "\x1b", "\n<script>", "\n```"] {
            assert!(!text.contains(gone), "{gone}: {text}");
        }
        assert_eq!(entries(&text), 2);
    }
}

#[test]
fn a_newer_format_is_left_untouched() {
    let home = Sandbox::new();
    save(&home, "fix-login", "one").ok();
    let newer = original(&home).replace("format=1", "format=2");
    home.write(&originals(&home)[0], &newer);
    assert!(save(&home, "fix-login", "two").fails(1).contains("newer wrapup"));
    assert_eq!(original(&home), newer);
}

#[test]
fn a_plan_that_was_named_must_exist() {
    let home = Sandbox::new();
    let said = home.wrapup(&["checkpoint", "save", "fix-login", "--plan", "gone.md"]).fails(1);
    assert!(said.contains("gone.md"));
    assert_nothing_written(&home);
}

#[test]
fn a_reset_makes_the_next_turn_open_a_new_automatic_checkpoint() {
    let home = Sandbox::new();
    let mut session = home.start_session("s1");
    session.work("Fix the rounding", "a.rs", "Fixed.");
    let closed = session.wrapup(&["checkpoint", "reset", "--json"], "").json();
    assert!(closed["closed"].as_str().unwrap().ends_with("-checkpoint-01.md"));
    session.work("Now the totals", "b.rs", "Done.");
    assert!(read(&home.checkpoints()[1]).contains("Now the totals"));
}
