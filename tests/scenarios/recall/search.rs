use crate::support::encodings::{Charset, Encoding};
use chrono::TimeDelta;

use super::{each, foreign_log, past_session};
use crate::support::{CommandOutput, Sandbox, read};

fn hits(home: &Sandbox, args: &[&str], field: &str) -> Vec<String> {
    each(&home.wrapup(&[&["search", "--json"], args].concat()).json()["hits"], field)
}

#[test]
fn the_turn_with_most_of_the_words_comes_first_with_its_place() {
    let home = Sandbox::new();
    let wanted = past_session(
        &home,
        "a",
        "Keep the counter across restarts",
        "src/limits.rs",
        "It is in Redis now.",
    );
    past_session(&home, "b", "Upgrade the Redis client library", "Cargo.toml", "Done.");
    let found = home.wrapup(&["search", "--json", "why", "are", "counters", "in", "REDIS?"]).json();
    let first = &found["hits"][0];
    assert_eq!(first["session"]["token"], wanted);
    assert_eq!(
        [&first["kind"], &first["section"], &first["date"]],
        ["turn", "What We Worked On", "2026-03-04"]
    );
    assert_eq!(found["hits"].as_array().unwrap().len(), 2, "the title and the state repeat a turn");
    let coloured = CommandOutput::of(
        home.command("wrapup").args(["search", "counters"]).env("CLICOLOR_FORCE", "1"),
        "",
    )
    .ok();
    assert!(coloured.contains("Keep the \x1b[1m\x1b[33mcounter\x1b[0m across"), "{coloured}");
}

#[test]
fn of_equal_matches_the_newest_comes_first_however_many_there_are() {
    let home = Sandbox::new();
    let store = home.store();
    for day in (0..120).map(|ago| home.now().date_naive() - TimeDelta::days(ago)) {
        let section = if day.to_string() == "2025-11-10" { "Key Decisions" } else { "Summary" };
        let log = format!(
            "---\ndate: {day}\n---\n## {section}\n- Fed the otter{}\n",
            " and more".repeat(section.len())
        );
        home.write(store.join(format!("session/{day}-session-01.md")), log);
    }
    assert_eq!(hits(&home, &["otter", "-n", "2"], "/date"), ["2026-03-04", "2026-03-03"]);
    assert_eq!(hits(&home, &["otter", "--kind", "decision"], "/date"), ["2025-11-10"]);
    assert_eq!(hits(&home, &["otter", "--until", "2025-11-06"], "/date").len(), 2);
}

#[test]
fn a_phrase_must_match_whole_unless_nothing_has_it() {
    let home = Sandbox::new();
    foreign_log(
        &home,
        "2026-03-01",
        "## Key Decisions\n- Use a token bucket\n- A bucket for each token\n- 設定ファイルを更新",
    );
    assert_eq!(hits(&home, &["token bucket"], "/text"), ["Use a token bucket"]);
    assert_eq!(hits(&home, &["設定の更新"], "/text"), ["設定ファイルを更新"]);
    let loose = home.wrapup(&["search", "leaky bucket"]).ok();
    assert!(
        loose.starts_with("Nothing has that phrase.") && loose.contains("each token"),
        "{loose}"
    );
    assert!(home.wrapup(&["search", "zebra"]).ok().starts_with("Nothing found in 1 log."));
    assert!(home.wrapup(&["search", " "]).fails(2).contains("nothing to search for"));
}

#[test]
fn a_typo_is_forgiven_only_when_nothing_matches() {
    let home = Sandbox::new();
    let body =
        "## Key Decisions\n- The Connection was refused\n- Call `retryBackoff`\n- A core form";
    foreign_log(&home, "2026-03-01", body);
    for typo in ["conection", "connectoin", "xonnection", "connnection", "conection was refused"] {
        let printed = home.wrapup(&["search", typo]).ok();
        let (notice, rest) = printed.split_once('\n').unwrap();
        let typed = typo.split(' ').next().unwrap();
        assert_eq!(notice, format!("Nothing has “{typed}”. Searched for “connection” instead."));
        assert!(rest.contains("The Connection was refused"), "{printed}");
    }
    assert_eq!(hits(&home, &["bakcoff"], "/text"), ["Call `retryBackoff`"]);
    for words in [&["cors"][..], &["conection", "form"], &["connection", "--kind", "task"]] {
        let found = home.wrapup(&[&["search", "--json"], words].concat()).json();
        assert_eq!(found["corrected"], serde_json::json!([]), "{words:?}");
    }
}

#[test]
fn a_pasted_error_shows_its_session_and_what_made_the_command_pass() {
    let home = Sandbox::new();
    let error = "error[E0425]: cannot find function `round_half` in this scope";
    let mut session = home.start_session("a");
    session.user_says("Round the invoices");
    session.claude_runs("cargo build", &format!("   Compiling shop\n{error}\n"), false);
    session.claude_says("The issue is that the function round_half is private to its module.");
    session.claude_runs("cargo clippy", "error: unused variable: `cents`", false);
    session.claude_says("It does not build yet.");
    session.stop_hook();
    session.user_says("Go on");
    session.claude_edits("src/money.rs");
    session.claude_runs("cargo build", "Finished", true);
    session.claude_says("It builds.");
    session.exit();
    past_session(&home, "b", "Find the function with the error in its scope", "b.rs", "Found.");

    let first = |words: &[&str]| {
        home.wrapup(&[&["search", "--json"], words].concat()).json()["hits"][0]["fix"].clone()
    };
    let unquoted: Vec<&str> = error.split(' ').collect();
    for words in [&[error][..], &unquoted, &[&format!("src/tax.rs:9: {error}")]] {
        assert_eq!(first(words)["passed_after"], serde_json::json!(["src/money.rs"]), "{words:?}");
    }
    assert!(first(&["unused variable: `cents`"])["passed_after"].is_null());
    assert!(first(&["invoices"]).is_null());
    insta::assert_snapshot!("pasted_error", home.wrapup(&["search", error, "-n", "1"]).ok());
}

#[test]
fn each_filter_narrows() {
    let home = Sandbox::new();
    let old = past_session(&home, "a", "Tune the cache for reads", "src/read.rs", "Tuned.");
    home.pass(TimeDelta::days(10));
    let mut session = home.start_session("b");
    session.branch = "faster".into();
    session.user_says("Tune the cache for writes");
    session.claude_plans(&[("Measure the cache", "pending")]);
    session.claude_edits("src/write.rs");
    session.claude_says("Tuned.");
    session.exit();
    let tokens = |args: &[&str]| hits(&home, &[&["cache"], args].concat(), "/session/token");
    assert_eq!(tokens(&["--until", "yesterday"]), [old.as_str()]);
    assert_eq!(tokens(&["--file", "read.rs"]), [old.as_str()]);
    for args in [["--since", "7d"], ["--branch", "Faster"]] {
        assert_eq!(tokens(&args), [session.token.as_str(); 2]);
    }
    for args in [["--kind", "task"], ["--section", "next steps"]] {
        assert_eq!(
            hits(&home, &[&["cache"], &args[..]].concat(), "/text"),
            ["[ ] Measure the cache"]
        );
    }
    assert!(
        home.wrapup(&["search", "x", "--since", "soon"]).fails(2).contains("“soon” is not a day")
    );
}

#[test]
fn running_sessions_snapshots_labels_and_other_projects_are_searched() {
    let home = Sandbox::new();
    let mut running = home.start_session("a");
    running.work("Feed the otter", "a.rs", "Fed.");
    running
        .wrapup(&["checkpoint", "save", "zoo", "--body", "-"], "## Next\n- Wash the otter\n")
        .ok();
    home.write(
        home.store().join("pause/2026-03-01-zoo-pause-01.md"),
        "## Resume With\nWalk the otter\n",
    );
    let other = home.write(home.home.join("other/x"), "").with_file_name("");
    home.session_in("b", other).work("Weigh the otter", "b.rs", "Heavy.");
    for (word, source) in [("feed", "session"), ("wash", "labelled"), ("walk", "pause")] {
        assert!(hits(&home, &[word], "/source").contains(&source.to_owned()), "{word}");
    }
    assert!(hits(&home, &["weigh"], "/source").is_empty());
    assert_eq!(hits(&home, &["weigh", "--all"], "/session/project"), ["other"]);
}

#[test]
fn a_log_is_found_however_it_was_saved_and_a_bad_one_is_named() {
    let home = Sandbox::new();
    let log = foreign_log(
        &home,
        "2026-03-01",
        "## Key Decisions\n- Meet at the Café\n  on Monday \x1b[2J",
    );
    let text = read(&log);
    for charset in [Charset::Utf8, Charset::Utf8WithBom, Charset::Utf16Le, Charset::Utf16Be] {
        home.write(&log, Encoding { charset, crlf: true }.encode(&text));
        assert_eq!(hits(&home, &["cafe on monday"], "/text"), ["Meet at the Café on Monday ␛[2J"]);
    }
    home.write(&log, b"- Meet at the Caf\xE9");
    let ran = home.wrapup(&["search", "meet"]);
    assert!(ran.stderr.contains("2026-03-01-session-01.md: line 1 is not UTF-8"), "{ran:?}");
}

#[test]
fn the_budget_bounds_the_output() {
    let home = Sandbox::new();
    let bullets: String =
        (0..40).map(|n| format!("- {n} {}\n", "otter words ".repeat(300))).collect();
    foreign_log(&home, "2026-03-01", &format!("## Insights\n{bullets}"));
    for limit in ["1", "6", "40"] {
        let printed = home.wrapup(&["search", "otter", "--budget", "2000", "-n", limit]).ok();
        assert!((1400..=2000).contains(&printed.chars().count()), "{printed}");
    }
}
