//! What holds for every memory, and auto-memory's own rules.

use crate::support::encodings::{Charset, Encoding};

use super::*;

#[test]
fn each_memory_gets_the_same_text_in_its_own_wrapping() {
    let (home, [serena, note, auto]) = with_all_memories();
    let printed = save(&home, "fix-login", "## Next\n- test it").ok();

    let text = original(&home);
    assert_eq!(read(&serena), text);
    let front = "---\ntitle: Fix Login\ntype: guide\npermalink: main/projects/project/fix-login\ntags:\n- checkpoint\n";
    assert!(read(&note).starts_with(front) && read(&note).ends_with(&text), "{}", read(&note));
    assert!(read(&auto).contains("metadata:\n  type: project\n") && read(&auto).ends_with(&text));
    save(&home, "fix-login", "again").ok();
    let index = read(&auto_memory(&home).join("MEMORY.md"));
    assert_eq!(index, "- [Fix Login](fix-login.md) — checkpoints of this work\n");
    let serena: PathBuf = serena.components().collect();
    for place in [serena.to_str().unwrap(), "main/projects/project/fix-login"] {
        assert!(printed.contains(place), "{printed}");
    }
}

#[test]
fn a_memory_that_is_absent_or_off_is_skipped_unless_it_is_required() {
    let home = Sandbox::new();
    home.write(home.claude_dir.join("settings.json"), r#"{"autoMemoryEnabled": false}"#);
    add_basic_memory(&home);
    home.configure("[memories]\nbasic_memory = 'off'");
    let printed = save(&home, "fix-login", "one").ok();
    for reason in [".serena/project.yml", "memories.basic_memory is off", "autoMemoryEnabled"] {
        assert!(printed.contains(reason), "{printed}");
    }
    assert!(!home.project.join(".serena").exists() && !auto_memory(&home).exists());

    home.configure("[memories]\nserena = 'required'");
    home.set_var("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0");
    assert!(save(&home, "fix-login", "two").fails(1).contains("Serena"));
    assert!(original(&home).contains("two") && auto_memory(&home).exists());
}

#[test]
fn redact_and_forget_reach_memories_that_were_since_turned_off() {
    let (home, copies) = with_all_memories();
    let mut session = home.start_session("a");
    session.wrapup(&["checkpoint", "save", "fix-login", "--body", "-"], "Use ACME-1 now").ok();
    home.write(home.claude_dir.join("settings.json"), r#"{"autoMemoryEnabled": false}"#);
    home.configure(
        "redact.patterns = ['ACME-1']\n[memories]\nserena = 'off'\nbasic_memory = 'off'",
    );
    home.wrapup(&["redact"]).ok();
    assert!(copies.iter().all(|copy| read(copy).contains("Use [REDACTED] now")));
    home.wrapup(&["forget", "--yes", &session.token]).ok();
    assert!(copies.iter().all(|copy| !copy.exists()));
}

#[test]
fn a_retry_completes_the_memory_that_failed_and_doubles_nothing() {
    let (home, copies) = with_all_memories();
    std::fs::create_dir_all(&copies[1]).unwrap();
    assert!(save(&home, "fix-login", "first").fails(1).contains("Basic Memory"));
    home.pass_minutes(3);
    save(&home, "fix-login", "second").fails(1);
    save(&home, "fix-login", "first").fails(1);
    std::fs::remove_dir(&copies[1]).unwrap();
    save(&home, "fix-login", "second").ok();
    save(&home, "fix-login", "first").ok();

    assert_eq!(entries(&original(&home)), 2);
    for copy in copies {
        assert!(read(&copy).ends_with(&original(&home)), "{}", read(&copy));
    }
}

#[test]
fn sixteen_racing_saves_give_sixteen_entries_everywhere() {
    let (home, copies) = with_all_memories();
    let start = |n| {
        let args = ["checkpoint", "save", "fix-login", "--body", "-"];
        CommandOutput::start(home.command("wrapup").args(args), format!("racer {n}."))
    };
    for child in (0..16).map(start).collect::<Vec<_>>() {
        CommandOutput::wait(child).ok();
    }
    let text = original(&home);
    assert_eq!(entries(&text), 16);
    assert!((0..16).all(|n| text.contains(&format!("racer {n}."))));
    assert!(copies.iter().all(|copy| read(copy).ends_with(&text)));
}

#[test]
fn what_others_added_is_kept_however_the_file_was_saved() {
    let (home, copies) = with_all_memories();
    let theirs = "## 2026-02-01T08:00:00Z\n\nCafé, from Ana.\n";
    let encoding = Encoding { charset: Charset::Utf16Le, crlf: true };
    for copy in &copies {
        home.write(
            copy,
            encoding.encode(&format!("---\nmine: 1\n---\n# Login\n\nRead me.\n\n{theirs}")),
        );
    }
    save(&home, "fix-login", "ours").ok();
    for copy in &copies {
        let (text, found) =
            wrapup::base::encoding::Encoding::decode(&std::fs::read(copy).unwrap()).unwrap();
        assert!(
            text.starts_with("---\nmine: 1\n")
                && text.contains("# Login\n\nRead me.\n\n## 2026-03")
        );
        assert!(text.ends_with(&format!("ours\n\n{theirs}")) && found.crlf, "{text}");
    }
}

#[test]
fn a_long_history_moves_to_linked_archives_even_after_a_kill() {
    let (home, copies) = with_all_memories();
    let body = |n| format!("entry {n}. {}", "word ".repeat(1800));
    (0..3).for_each(|n| drop(save(&home, "fix-login", &body(n)).ok()));
    // As if killed after writing the archive, and before shortening the document.
    let before = read(&copies[0]);
    save(&home, "fix-login", &body(3)).ok();
    home.write(&copies[0], before);
    (3..10).for_each(|n| drop(save(&home, "fix-login", &body(n)).ok()));

    let store = originals(&home).remove(0);
    let links = [
        "`mem:fix_login_checkpoint_archive_3`",
        "[[Fix Login Checkpoint Archive 3]]",
        "(fix-login-checkpoint-archive-3.md)",
        "(fix_login_checkpoint_archive_3.md)",
    ];
    for (copy, link) in copies.iter().chain([&store]).zip(links) {
        let all: String =
            files_under(copy.parent().unwrap()).iter().map(|path| read(path)).collect();
        assert!((0..10).all(|n| all.matches(&format!("entry {n}.")).count() == 1), "{copy:?}");
        assert!(read(copy).len() < 33_000 && read(copy).contains(link), "{copy:?}");
        assert_eq!(all.matches("Earlier entries:").count(), 3);
    }
    assert_eq!(home.wrapup(&["checkpoint", "list", "--json"]).json()[0]["entries"], 10);
}

#[test]
fn only_a_trusted_project_may_move_auto_memory() {
    let home = Sandbox::new();
    home.write(".claude/settings.json", r#"{"autoMemoryDirectory": "~/elsewhere"}"#);
    save(&home, "fix-login", "one").ok();
    assert!(!home.home.join("elsewhere").exists());
    let key = home.project.to_string_lossy().replace('\\', "/");
    let trust = json!({"projects": {key: {"hasTrustDialogAccepted": true}}});
    home.write(home.claude_dir.join(".claude.json"), trust.to_string());
    save(&home, "fix-login", "two").ok();
    assert!(read(&home.home.join("elsewhere/fix-login.md")).contains("two"));
}

#[test]
fn forgetting_a_session_takes_its_entries_out_of_every_memory() {
    let (home, copies) = with_all_memories();
    save(&home, "fix-login", "stays").ok();
    let mut session = home.start_session("s1");
    for label in ["fix-login", "telling-name"] {
        session.wrapup(&["checkpoint", "save", label, "--body", "-"], "must go").ok();
    }
    let env = home.env();
    let space = wrapup::session::Workspace::here(&env).unwrap();
    let forget =
        |dry_run| wrapup::features::handoff::forget(&space, &session.token, dry_run).unwrap().len();
    assert_eq!([true, false, false].map(forget), [8, 8, 0]);
    assert!(files_under(&env.state_dir.join("reload")).is_empty());

    for copy in copies.iter().chain(&originals(&home)) {
        let all: String =
            files_under(copy.parent().unwrap()).iter().map(|path| read(path)).collect();
        assert!(
            all.contains("stays") && !all.contains("must go") && !all.contains("telling"),
            "{all}"
        );
    }
}

#[test]
fn uninstall_names_the_copies_that_it_leaves() {
    let (home, copies) = with_all_memories();
    save(&home, "fix-login", "body").ok();
    let left = home.wrapup(&["uninstall", "--json"]).json()["left_in_memories"].take();
    assert_eq!(serde_json::from_value::<Vec<PathBuf>>(left).unwrap(), copies);
}
