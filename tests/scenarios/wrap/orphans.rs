//! Orphan recovery, on checkpoints that another tool wrote.

use std::path::Path;

use serde_json::Value;

use super::{foreign_checkpoint, vault};
use crate::support::{Sandbox, files_under, read};

const TOKEN: &str = "0123456789abcdef";

fn name(day: &str, number: u32) -> String {
    format!("2026-{day}-{TOKEN}-checkpoint-{number:02}")
}

fn recover(home: &Sandbox) -> Value {
    home.wrapup(&["recover", "--orphans", "--json"]).json()
}

fn reasons(report: &Value) -> Vec<(&str, i64)> {
    let skipped = report["skipped"].as_array().unwrap().iter();
    skipped
        .map(|file| (file["reason"].as_str().unwrap(), file["age_minutes"].as_i64().unwrap()))
        .collect()
}

fn entry(path: &Path) -> String {
    let hash = wrapup::base::hash::prefix(std::fs::read(path).unwrap(), 16);
    format!("  - file: {}\n    sha256: {hash}\n", path.file_name().unwrap().display())
}

/// A recovered log as OneBrain writes one, known by its marker alone.
fn foreign_log(home: &Sandbox, path: &str, consumed: &str) {
    let text = format!(
        "---\nauto-recovered: true\n{consumed}---\n\n<!-- recovery-of: {TOKEN}:2026-03-01 -->\n# Session\n"
    );
    home.write(format!("07-logs/session/{path}"), text.replace('\n', "\r\n"));
}

#[test]
fn a_group_becomes_one_log_under_its_earliest_date_oldest_group_first() {
    let home = vault("");
    foreign_checkpoint(&home, "2026-03-02-fedcba9876543210-checkpoint-01", "Another session", 100);
    let files = [
        (name("02-28", 1), "Beans"),
        (name("03-01", 1), "Beans"),
        (name("03-01", 100), "Onions"),
        (name("03-01", 99), "Leeks"),
    ];
    let entries =
        files.map(|(name, decision)| entry(&foreign_checkpoint(&home, &name, decision, 200)));
    assert!(
        home.start_session("a")
            .banner()
            .contains("2 orphaned sessions have checkpoints → /recover")
    );
    let before = files_under(&home.project);
    let rehearsed = home.wrapup(&["recover", "--orphans", "--dry-run", "--json"]).json();
    assert_eq!(files_under(&home.project), before);

    let report = recover(&home);
    assert_eq!(report["recovered"], rehearsed["recovered"]);
    assert!(
        Path::new(report["recovered"][0]["log"].as_str().unwrap())
            .ends_with("2026/02/2026-02-28-session-01.md")
    );
    let log = read(&home.logs()[0]);
    assert!(log.contains(&format!(
        "\n---\n\n<!-- recovery-of: {TOKEN}:2026-02-28 -->\n<!-- recovery-of: {TOKEN}:2026-03-01 -->\n# Session Summary : February 28, 2026 (Session 1)\n"
    )));
    assert!(
        log.contains("- Beans\n- Leeks\n- Onions\n")
            && log.contains("auto-recovered: true")
            && !log.contains("merged")
    );
    assert!(
        entries.iter().all(|entry| log.replace('"', "").contains(entry))
            && home.checkpoints().is_empty()
    );
    assert_eq!(home.start_session("b").banner(), "");
}

#[test]
fn the_guard_is_twice_the_checkpoint_minutes_and_at_least_an_hour() {
    let settings = [
        ("", 60),
        ("10", 60),
        ("45", 90),
        ("'45'", 90),
        ("0", 60),
        ("-5", 60),
        ("soon", 60),
        ("[", 60),
    ];
    for (minutes, guard) in settings {
        let home = vault(&format!("checkpoint:\n  minutes: {minutes}\n"));
        foreign_checkpoint(&home, &name("03-01", 1), "Old", 5000);
        let newest = foreign_checkpoint(&home, &name("03-04", 1), "New", guard - 1);
        assert!(!home.start_session("a").banner().contains("orphaned"), "{minutes}");
        assert_eq!(reasons(&recover(&home)), [("active", 5000), ("active", guard - 1)]);
        home.age_file(&newest, guard);
        assert!(home.start_session("b").banner().contains("1 orphaned session"), "{minutes}");
        assert_eq!(recover(&home)["recovered"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_time_in_the_future_or_a_living_owner_makes_no_orphan() {
    let home = vault("");
    foreign_checkpoint(&home, &name("03-01", 1), "Old", 5000);
    foreign_checkpoint(&home, &name("03-01", 2), "Future", -30);
    let mut idle = home.start_session("idle");
    idle.chat("Hello", "Hello.");
    home.age_file(home.checkpoints().last().unwrap(), 9000);
    assert_eq!(
        reasons(&recover(&home)),
        [("age_unknown", 5000), ("age_unknown", -1), ("active", 9000)]
    );
}

#[test]
fn old_and_empty_tokens_are_recovered_apart_with_a_warning() {
    let home = vault("");
    for token in ["k3x9qa", "k3x9q", ""] {
        foreign_checkpoint(
            &home,
            &format!("2026-03-01-{token}-checkpoint-01"),
            &format!("By <{token}>"),
            100,
        );
    }
    let ran = home.wrapup(&["recover", "--orphans"]);
    assert!(
        ran.stderr.contains("an empty token") && ran.stderr.contains("old-style token k3x9qa"),
        "{ran:?}"
    );
    assert!(home.logs().len() == 3 && home.checkpoints().is_empty());
}

#[test]
fn only_name_and_hash_together_allow_a_delete() {
    let right = |path: &Path| format!("consumed:\n{}", entry(path));
    let proofs: [fn(&Path) -> String; 4] = [
        |_| String::new(),
        |_| "consumed: []\n".to_owned(),
        |path| format!("consumed:\n{}", entry(path).replace("-01.md", "-02.md")),
        |path| {
            format!(
                "consumed:\n  - file: {}\n    sha256: 0000000000000000\n",
                path.file_name().unwrap().display()
            )
        },
    ];
    for proof in proofs {
        let home = vault("");
        let path = foreign_checkpoint(&home, &name("03-01", 1), "Beans", 100);
        foreign_log(&home, "2026/03/2026-03-01-session-01.md", &proof(&path));
        recover(&home);
        assert!(read(&home.logs()[1]).contains("- Beans"));
    }
    let home = vault("");
    let path = foreign_checkpoint(&home, &name("03-01", 1), "Beans", 100);
    foreign_log(&home, "archive/renamed.md", &right(&path));
    assert_eq!(
        reasons(&home.wrapup(&["recover", "--orphans", "--dry-run", "--json"]).json()),
        [("already_recovered", 100)]
    );
    assert_eq!(recover(&home)["swept"], 1);
    assert!(home.logs().is_empty() && !path.exists());
}

#[test]
fn a_quoted_marker_or_a_conflict_copy_proves_nothing_and_is_kept() {
    let home = vault("");
    let path = foreign_checkpoint(&home, &name("03-01", 1), "Beans", 100);
    let consumed = format!("consumed:\n{}", entry(&path));
    home.write(
        "07-logs/session/quoting.md",
        format!("---\n{consumed}---\nSee <!-- recovery-of: {TOKEN}:2026-03-01 -->\n"),
    );
    foreign_log(&home, "2026/03/2026-03-01-session-01.sync-conflict-20260301-1-A.md", &consumed);
    let copy =
        foreign_checkpoint(&home, &format!("{} (conflicted copy)", name("03-01", 1)), "Copy", 100);
    let log = read(Path::new(recover(&home)["recovered"][0]["log"].as_str().unwrap()));
    assert!(log.contains("- Beans") && !log.contains("Copy") && copy.exists());
}

#[test]
fn when_another_log_holds_a_part_the_new_one_has_the_rest_and_names_it() {
    let home = vault("");
    let first = foreign_checkpoint(&home, &name("03-01", 1), "Beans", 100);
    foreign_checkpoint(&home, &name("03-01", 2), "Leeks", 100);
    foreign_log(
        &home,
        "2026/03/2026-03-01-session-01.md",
        &format!("consumed:\n{}", entry(&first)),
    );
    recover(&home);
    let log = read(&home.logs()[1]);
    assert!(
        log.contains("- Leeks")
            && !log.contains("Beans")
            && log.contains("`2026-03-01-session-01.md`")
    );
    assert!(home.checkpoints().is_empty());
}

#[test]
fn one_malformed_entry_voids_the_earlier_proofs_once() {
    for bad in ["sha256: ABCDEF0123456789", "sha256: abc", "hash: 0123456789abcdef"] {
        let home = vault("");
        let path = foreign_checkpoint(&home, &name("03-01", 1), "Beans", 100);
        foreign_log(
            &home,
            "2026/03/2026-03-01-session-01.md",
            &format!("consumed:\n{}", entry(&path)),
        );
        foreign_log(
            &home,
            "2026/03/2026-03-01-session-02.md",
            &format!("consumed:\n  - file: x.md\n    {bad}\n"),
        );
        let report = recover(&home);
        assert!(
            report["warnings"].to_string().contains("2026-03-01-session-02.md has a malformed")
        );
        assert!(read(&home.logs()[2]).contains("- Beans") && !path.exists());

        foreign_checkpoint(&home, &name("03-01", 1), "Beans", 100);
        assert_eq!((&recover(&home)["swept"], home.logs().len()), (&1.into(), 3));
    }
}

#[test]
fn a_reused_name_with_new_content_is_recovered_into_the_same_log() {
    let home = vault("");
    for decision in ["Beans", "Leeks"] {
        foreign_checkpoint(&home, &name("03-01", 1), decision, 100);
        recover(&home);
    }
    assert!(home.only_log().contains("- Beans\n- Leeks\n"));
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_kept() {
    for content in [&b"caf\xE9"[..], b"", b"---\nformat: 2\n---\nFrom the future"] {
        let home = vault("");
        let bad = home.write(format!("07-logs/checkpoint/{}.md", name("03-01", 1)), content);
        home.age_file(&bad, 100);
        assert_eq!(reasons(&recover(&home)), [("unread", 100)]);
        assert!(home.logs().is_empty());

        foreign_checkpoint(&home, &name("03-01", 2), "Leeks", 100);
        assert_eq!(reasons(&recover(&home)), [("unread", 100)]);
        assert!(home.only_log().contains(&format!("could not be read: `{}.md`", name("03-01", 1))));
        assert_eq!(std::fs::read(&bad).unwrap(), content);
    }
}

#[test]
fn a_file_that_can_never_be_read_is_told_of_once_and_is_an_orphan_again_when_mended() {
    for (content, advice) in [
        (&b"caf\xE9"[..], "→ save it as UTF-8, or move it out of that folder"),
        (b"---\nformat: 2\n---\nFrom the future", "→ upgrade wrapup, or move it"),
        (b"", "it has no content) → move it"),
        (b"---\ntrigger: stop\n---\n", "it has no content) → move it"),
    ] {
        let home = vault("");
        let bad = home.write(format!("07-logs/checkpoint/{}.md", name("03-01", 1)), content);
        home.age_file(&bad, 100);
        let told = home.start_session("a").banner().to_owned();
        assert!(told.contains(&name("03-01", 1)) && told.contains(advice), "{told}");
        assert_eq!(told.lines().count(), 1, "{told}");
        assert_eq!(home.start_session("b").banner(), "");
        let status = home.wrapup(&["status", "--json"]).json();
        assert!(status["orphans"] == 0 && status["warnings"].to_string().contains(advice));
        assert!(home.wrapup(&["doctor"]).stdout.contains(&name("03-01", 1)));
        assert_eq!(std::fs::read(&bad).unwrap(), content);

        foreign_checkpoint(&home, &name("03-01", 1), "Beans", 100);
        assert!(home.start_session("c").banner().contains("1 orphaned session"));
    }
}

#[test]
fn unreadable_files_hide_no_orphan_and_several_share_a_line() {
    let home = vault("");
    for name in [name("03-01", 1), "2026-03-01-fedcba9876543210-checkpoint-01".to_owned()] {
        home.age_file(&home.write(format!("07-logs/checkpoint/{name}.md"), b"caf\xE9"), 100);
    }
    let told = "wrapup: 2 checkpoints cannot be recovered, and are kept → wrapup doctor";
    assert_eq!(home.start_session("a").banner(), told);
    foreign_checkpoint(&home, &name("03-01", 2), "Leeks", 100);
    assert!(home.start_session("b").banner().contains("1 orphaned session"));
    recover(&home);
    assert_eq!(home.start_session("c").banner(), "");
}

#[test]
fn whatever_a_checkpoint_holds_survives() {
    let home = vault("");
    let text = "\n---\nSession_Token: '0123456789abcdef'\nmood: hopeful\n---\nBefore any heading.\n## SHOPPING\n- twine\n  - green\n```\n## not a heading\n";
    let utf16 = crate::support::encodings::Encoding {
        charset: crate::support::encodings::Charset::Utf16Le,
        crlf: true,
    };
    home.age_file(
        &home.write(format!("07-logs/checkpoint/{}.md", name("03-01", 1)), utf16.encode(text)),
        100,
    );
    foreign_checkpoint(&home, &name("03-01", 2), "Leeks", 100);
    recover(&home);
    for part in [
        "mood: hopeful",
        "Before any heading.",
        "## SHOPPING\n\n- twine\n  - green\n```\n## not a heading\n```\n",
        "## Key Decisions\n\n- Leeks",
    ] {
        assert!(home.only_log().contains(part), "{part}\n{}", home.only_log());
    }
}

#[test]
fn text_that_a_missing_rule_left_in_the_frontmatter_survives() {
    let home = vault("");
    let text = "---\ntags: [checkpoint, urgent]\ndate: 2026-03-01 # a Sunday\ntrigger: stop\n## Key Decisions\n- Beans\n\n---\n";
    home.age_file(&home.write(format!("07-logs/checkpoint/{}.md", name("03-01", 1)), text), 100);
    recover(&home);
    assert!(["urgent", "a Sunday", "Beans"].iter().all(|part| home.only_log().contains(part)));
}

#[test]
fn a_dry_run_sees_a_session_that_was_killed_in_its_first_turn() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("Cut off");
    session.kill();
    let rehearsed = home.wrapup(&["recover", "--orphans", "--dry-run", "--json"]).json();
    assert!(home.logs().is_empty() && home.checkpoints().is_empty());
    assert_eq!(rehearsed["recovered"][0]["log"], recover(&home)["recovered"][0]["log"]);
    assert!(home.only_log().contains("Cut off"));
}

#[test]
fn a_running_sessions_files_each_get_their_own_reason_the_gravest_first() {
    let home = vault("");
    foreign_checkpoint(&home, &name("03-04", 1), "Beans", 5);
    let held = foreign_checkpoint(&home, &name("03-04", 2), "Leeks", 6);
    foreign_log(&home, "archive/held.md", &format!("consumed:\n{}", entry(&held)));
    home.age_file(&home.write(format!("07-logs/checkpoint/{}.md", name("03-04", 3)), ""), 7);
    assert_eq!(reasons(&recover(&home)), [("unread", 7), ("already_recovered", 6), ("active", 5)]);
}

#[test]
fn a_forgotten_sessions_checkpoint_gets_no_log() {
    let home = vault("");
    foreign_checkpoint(&home, &name("03-01", 1), "Beans", 100);
    home.write(format!("07-logs/forgotten/{TOKEN}"), "");
    recover(&home);
    assert!(home.logs().is_empty());
}

#[test]
fn a_crowd_of_orphans_is_counted_and_recovered_whole() {
    let home = vault("");
    for token in 0..202 {
        foreign_checkpoint(&home, &format!("2026-03-01-{token:016x}-checkpoint-01"), "Beans", 100);
    }
    assert!(home.start_session("a").banner().contains("202 orphaned sessions"));
    recover(&home);
    assert_eq!((home.logs().len(), home.checkpoints().len()), (202, 0));
}

#[test]
fn the_report_names_five_files_and_counts_the_rest() {
    let home = vault("");
    (1..=7).for_each(|number| drop(foreign_checkpoint(&home, &name("03-04", number), "Beans", 5)));
    foreign_checkpoint(&home, "2026-03-01-fedcba9876543210-checkpoint-01", "Orphaned", 100);
    let report = home.wrapup(&["save", "--session", home.known("mine")]).ok();
    assert!(
        report.contains("Recovered 1 orphaned session")
            && report.contains("7 checkpoints still on disk"),
        "{report}"
    );
    assert!(
        report.matches("(5 min old, active)").count() == 5 && report.contains("and 2 more"),
        "{report}"
    );
}

#[test]
fn an_empty_token_is_recovered_like_any_other_and_four_orphans_show_progress() {
    let home = vault("");
    home.start_session("makes the state folder").exit();
    for token in ["", "a", "b", "c"] {
        foreign_checkpoint(&home, &format!("2026-03-01-{token}-checkpoint-01"), "Beans", 100);
    }
    let ran = home.wrapup(&["recover", "--orphans", "--json"]);
    assert!(ran.stderr.contains("session 4 of 4") && !ran.stderr.contains("cannot"), "{ran:?}");
    assert_eq!(ran.json()["recovered"].as_array().unwrap().len(), 4);
}

#[test]
fn a_dry_run_names_the_log_of_a_session_that_ended_on_an_earlier_day() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.chat("Hello", "Hi.");
    session.kill();
    home.pass_minutes(3 * 24 * 60);
    let rehearsed = home.wrapup(&["recover", "--orphans", "--dry-run", "--json"]).json();
    assert_eq!(rehearsed["recovered"], recover(&home)["recovered"]);
}
