//! Action items go to project notes.

use serde_json::Value;

use super::vault;
use crate::support::{Sandbox, read};

fn save(home: &Sandbox, story: &str, tasks: &[&str]) -> Value {
    let body = format!("{story}\n## Action Items\n{}\n", tasks.join("\n"));
    home.wrapup_with_input(&["save", "--session", home.known("a"), "--json", "--body", "-"], body)
        .json()["routing"]
        .take()
}

fn stayed(routing: &Value) -> Vec<&str> {
    routing["stayed"]
        .as_array()
        .unwrap()
        .iter()
        .map(|task| task["reason"].as_str().unwrap())
        .collect()
}

#[test]
fn each_open_task_goes_to_its_one_best_note() {
    let home = vault("");
    let seeds =
        home.write("01-projects/garden/seed_list.md", "\u{FEFF}# Seeds\r\n\r\n## Related\r\n");
    let shed = home.write(
        "01-projects/garden/shed.md",
        "## Action Items\n- [x] Paint the shed 📅 2026-01-01\n",
    );
    let cafe = home.write("01-projects/Café-menu.md", "# Menu");
    let tasks = [
        "- [ ] Order SEED potatoes 📅 2026-03-09",
        "- [ ] Paint the shed 📅 2026-03-09",
        "- [ ] Weed the garden",
        "- [ ] Reseed the listed beds",
        "- [x] Lock the shed",
    ];
    let routing = save(&home, "Priced the café's cakes.", &tasks);

    let added = "## Action Items\r\n\r\n- [ ] Order SEED potatoes 📅 2026-03-09\r\n\r\n";
    assert_eq!(read(&seeds), format!("\u{FEFF}# Seeds\r\n\r\n{added}## Related\r\n"));
    assert_eq!(read(&shed), "## Action Items\n- [x] Paint the shed 📅 2026-01-01\n");
    assert_eq!(read(&cafe), "# Menu\n\n## Action Items\n\n- [ ] Reseed the listed beds\n");
    assert_eq!(stayed(&routing), ["a tie between seed_list.md and shed.md", "already in shed.md"]);
    assert!(tasks.iter().all(|task| home.only_log().contains(task)));

    let before = read(&seeds);
    assert_eq!(save(&home, "Then the garden shed.", &tasks)["routed"].as_array().unwrap().len(), 0);
    assert_eq!(read(&seeds), before);
}

#[test]
fn a_task_that_was_deleted_from_its_note_stays_away() {
    let home = vault("");
    let note = home.write("01-projects/shed.md", "# Shed\n");
    save(&home, "", &["- [ ] Paint the shed"]);
    assert!(read(&note).contains("Paint the shed"));
    home.write(&note, "# Shed\n");

    let routing = save(&home, "", &["- [ ] Lock the shed"]);

    assert_eq!(read(&note), "# Shed\n\n## Action Items\n\n- [ ] Lock the shed\n");
    assert_eq!(stayed(&routing), ["an earlier save sent it to a note"]);
    let body = "## Action Items\n- [ ] Paint the shed\n";
    home.wrapup_with_input(&["save", "--session", home.known("another"), "--body", "-"], body).ok();
    assert!(read(&note).contains("Paint the shed"));
}

#[test]
fn a_note_that_cannot_be_read_fails_no_wrap_up() {
    let home = vault("folders:\n  projects: work\n");
    home.write("work/shed.md", b"caf\xE9");
    let routing = save(&home, "Something else.", &["- [ ] Paint the shed", "- [ ] Call Bo"]);
    assert!(stayed(&routing)[0] == "no note matches" && stayed(&routing)[1].contains("not UTF-8"));
}

#[test]
fn a_clone_gets_no_tasks_before_init() {
    let home = Sandbox::new();
    home.write("onebrain.yml", "");
    let note = home.write("01-projects/shed.md", "# Shed\n");
    assert_eq!(save(&home, "", &["- [ ] Paint the shed"]), Value::Null);
    assert_eq!(read(&note), "# Shed\n");
}

#[test]
#[cfg(unix)]
fn no_task_is_written_through_a_link_out_of_the_project() {
    let home = vault("");
    let outside = home.write(home.home.join("shed.md"), "# Not the vault's\n");
    home.write("01-projects/other.md", "");
    std::os::unix::fs::symlink(&outside, home.project.join("01-projects/shed.md")).unwrap();
    assert_eq!(stayed(&save(&home, "", &["- [ ] Paint the shed"])), ["no note matches"]);
}
