//! The page itself is tested in a browser, by tests/client/test_report.py.

use serde_json::{Value, json};

use super::{each, foreign_log, past_session};
use crate::support::{Sandbox, read};

fn data_of(page: &str) -> Value {
    let (_, data) = page.split_once("application/json\">").unwrap();
    serde_json::from_str(data.split_once("</script").unwrap().0).unwrap()
}

#[test]
fn the_page_carries_every_session_as_inert_data() {
    let home = Sandbox::new();
    past_session(&home, "a", "Escape </script><!-- in the page", "a.rs", "It is `</script>` now.");
    home.pass_minutes(24 * 60);
    let mut running = home.start_session("b");
    running.work("Write the docs", "b.md", "Written.");
    home.wrapup(&["report", "--out", "out/history.html"]).ok();

    let page = read(&home.project.join("out/history.html"));
    let data = data_of(&page);
    assert_eq!(each(&data["sessions"], "/state"), ["running", "auto-saved"]);
    assert_eq!(data["sessions"][1]["days"], json!({"2026-03-04": "09:00"}));
    assert!(each(&data["sessions"], "/html")[1].contains("<code>&lt;/script&gt;</code>"));
    assert!(!page.contains("<!--"));
}

#[test]
fn a_long_history_loses_its_oldest_text_and_the_page_says_so() {
    let home = Sandbox::new();
    let text = |kilobytes: usize| format!("## Summary\n```\n{}\n```", "<".repeat(kilobytes * 250));
    for day in 1..=7 {
        foreign_log(&home, &format!("2026-02-{day:02}"), &text(1900));
    }
    foreign_log(&home, "2026-02-08", &text(2100));
    let printed = home.wrapup(&["report", "--out", "page.html"]).ok();
    let has_text = || {
        let data = data_of(&read(&home.project.join("page.html")));
        let rows = data["sessions"].as_array().unwrap().iter();
        (rows.map(|row| row["html"].is_string()).collect::<Vec<_>>(), data["left_out"].clone())
    };
    let (kept, notice) = has_text();
    assert_eq!(kept, [false, true, true, true, true, true, false, false]);
    assert_eq!(printed.lines().last(), notice.as_str());
    assert!(printed.contains("3 logs") && printed.contains("--until 2026-02-02"), "{printed}");
    home.wrapup(&["report", "--out", "page.html", "--until", "2026-02-02"]).ok();
    assert_eq!(has_text(), (vec![true, true], Value::Null));
}

#[test]
fn a_branch_is_in_progress_until_it_is_merged() {
    let home = Sandbox::new();
    home.git_init();
    home.git(&["switch", "-qc", "limits"]);
    home.write("a.rs", "limit");
    home.git(&["add", "."]);
    home.git(&["commit", "-qm", "Limit logins"]);
    let mut session = home.start_session("a");
    session.branch = "limits".into();
    session.work("Limit the logins", "a.rs", "Done. Should I open a pull request?");
    session.exit();
    let row = || {
        home.wrapup(&["report", "--out", "../page.html"]).ok();
        data_of(&read(&home.home.join("page.html")))["sessions"][0].clone()
    };
    assert_eq!(row()["next"], "Should I open a pull request?");
    assert_eq!(row()["in_progress"], true);
    home.pass_minutes(60);
    home.git(&["switch", "-q", "main"]);
    home.git(&["merge", "-q", "--no-ff", "-m", "Merge branch 'limits'", "limits"]);
    assert_eq!(row()["in_progress"], false);
}

#[test]
fn nothing_is_written_into_the_project_unasked_or_over_another_kind_of_file() {
    let home = Sandbox::new();
    let path = home.wrapup(&["report", "--json"]).json()["path"].as_str().unwrap().to_owned();
    assert!(std::path::Path::new(&path).starts_with(&home.wrapup_home));
    let notes = home.write("notes.md", "Mine");
    assert!(home.wrapup(&["report", "--out", "notes.md"]).fails(1).contains("no HTML file"));
    assert_eq!(read(&notes), "Mine");
}

#[cfg(unix)]
#[test]
fn open_hands_the_page_to_the_browser_and_says_when_there_is_none() {
    use std::os::unix::fs::PermissionsExt;

    let home = Sandbox::new();
    let script = home.write("browser", "#!/bin/sh\necho \"$1\" > \"$HOME/opened\"\n");
    home.set_var("BROWSER", home.home.join("missing"));
    assert!(home.wrapup(&["report", "--open"]).stderr.contains("cannot open the page with"));
    std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o700)).unwrap();
    home.set_var("BROWSER", &script);
    home.wrapup(&["report", "--open", "--out", "a b.html"]).ok();
    let opened = || std::fs::read_to_string(home.home.join("opened")).unwrap_or_default();
    let is_opened = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        opened().ends_with("/project/a b.html\n")
    };
    assert!((0..3000).any(is_opened));
}
