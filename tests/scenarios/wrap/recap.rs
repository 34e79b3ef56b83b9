//! The recap reminder, and `wrapup recap`.

use serde_json::{Value, json};

use super::vault;
use crate::support::{Sandbox, read};

fn reminder(home: &Sandbox) -> Value {
    home.wrapup(&["save", "--session", home.known("idle"), "--json"]).json()["recap"].take()
}

fn log(home: &Sandbox, date: &str, keys: &str) {
    let folder = date[..7].replace('-', "/");
    home.write(
        format!("07-logs/session/{folder}/{date}-session-01.md"),
        format!("---\ndate: {date}\n{keys}---\n"),
    );
}

#[test]
fn the_reminder_warns_past_three_logs_past_seven_days_or_never() {
    for (last, logs, warns) in
        [("2026-02-25", 3, false), ("2026-02-24", 3, true), ("2026-02-25", 4, true), ("", 0, true)]
    {
        let home = vault(&format!("stats:\n  last_recap: {last}\n"));
        log(&home, "2025-09-03", "");
        ["2025-09-04", "2026-01-01", "2026-02-01", "2026-03-01"][..logs]
            .iter()
            .for_each(|date| log(&home, date, ""));
        let reminder = reminder(&home);
        assert_eq!(
            (&reminder["unrecapped"], &reminder["warning"]),
            (&json!(logs), &json!(warns)),
            "{last}"
        );
    }
}

#[test]
fn without_a_setting_the_newest_stamp_dates_the_last_recap() {
    let home = vault("stats:\n  # none yet\n");
    log(&home, "2026-01-01", "recapped: 2026-03-02\n");
    log(&home, "2026-02-01", "recapped: \"2026-02-02\"\n");
    assert_eq!(reminder(&home)["last_recap"], "2026-03-02");
    assert!(home.wrapup(&["recap", "--mark"]).fails(2).contains("vault"));
}

#[test]
fn outside_a_vault_the_reminder_waits_until_recap_is_used() {
    let home = Sandbox::new();
    let body = "## Decisions\n- Beans first\n## Insights\n- Slugs like rain\n## Action Items\n- [ ] Buy twine\n- [x] Dig";
    home.wrapup_with_input(&["save", "--session", home.known("a"), "--body", "-"], body).ok();
    assert_eq!(reminder(&home), Value::Null);
    let (before, recap) = (home.only_log(), home.wrapup(&["recap"]).ok());
    assert!(
        ["Beans first", "Slugs like rain", "[ ] Buy twine"].iter().all(|part| recap.contains(part))
            && !recap.contains("Dig")
    );
    assert_eq!(reminder(&home)["unrecapped"], 1);

    home.wrapup(&["recap", "--mark"]).ok();
    assert_eq!(read(&home.logs()[0]), before.replace("\n---\n", "\nrecapped: 2026-03-04\n---\n"));
    assert_eq!(
        reminder(&home),
        json!({"unrecapped": 0, "last_recap": "2026-03-04", "warning": false, "in_vault": false})
    );
}
