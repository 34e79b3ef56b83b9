//! Projects that come together or go apart across machines.

use super::bare_remote;
use crate::support::Sandbox;

const STARTER: &str = "https://example.com/org/starter";

fn machines(origin: Option<&str>) -> [Sandbox; 2] {
    let machines = [Sandbox::new(), Sandbox::new()];
    let remote = bare_remote(&machines[0]);
    for home in &machines {
        home.git_init();
        origin.iter().for_each(|url| drop(home.git(&["remote", "add", "origin", url])));
        home.wrapup(&["sync", "--remote", &remote]).ok();
    }
    machines
}

fn work(home: &Sandbox, id: &str) {
    let mut session = home.start_session(id);
    session.work(&format!("Work of {id}"), "a.rs", "Done.");
    session.exit();
}

/// Syncs until neither machine has anything to send.
fn sync(machines: &[Sandbox; 2]) {
    let round = || machines.each_ref().map(|it| it.wrapup(&["sync", "--json"]).json()["sent"] == 0);
    assert!((0..4).any(|_| round() == [true; 2]), "the machines never agree");
}

fn sessions(home: &Sandbox) -> String {
    let listed = home.wrapup(&["list", "--json"]).json();
    let ids = listed.as_array().unwrap().iter().map(|it| it["session_id"].as_str().unwrap());
    let mut ids: Vec<_> = ids.collect();
    ids.sort_unstable();
    ids.join(" ")
}

#[test]
fn a_remote_added_after_the_first_sync_joins_both_histories() {
    let machines = &machines(None);
    machines.iter().zip(["a", "b"]).for_each(|(home, id)| work(home, id));
    sync(machines);
    for (home, id) in machines.iter().zip(["c", "d"]) {
        home.git(&["remote", "add", "origin", STARTER]);
        work(home, id);
    }
    sync(machines);
    for home in machines {
        assert_eq!((sessions(home).as_str(), home.logs().len()), ("a b c d", 4));
    }
}

#[test]
fn a_remote_renamed_on_one_machine_and_later_on_the_other_strands_nothing() {
    let machines = &machines(Some(STARTER));
    machines.iter().zip(["a", "b"]).for_each(|(home, id)| work(home, id));
    for (home, id) in machines.iter().zip(["c", "d"]) {
        sync(machines);
        home.git(&["remote", "set-url", "origin", "https://example.com/club/tides"]);
        work(home, id);
    }
    sync(machines);
    machines.iter().for_each(|home| assert_eq!(sessions(home), "a b c d"));
}

#[test]
fn clones_of_a_starter_on_two_machines_part_when_their_origins_do() {
    let machines = &machines(Some(STARTER));
    machines.iter().zip(["a", "b"]).for_each(|(home, id)| work(home, id));
    sync(machines);
    for (home, id) in machines.iter().zip(["c", "d"]) {
        home.git(&["remote", "set-url", "origin", &format!("https://example.com/{id}/site")]);
        work(home, id);
    }
    sync(machines);
    assert_eq!(machines.each_ref().map(sessions), ["a c", "b d"]);
    machines.iter().for_each(|home| assert_eq!(home.logs().len(), 4));
}

#[test]
fn notes_of_one_day_from_two_machines_stand_once_and_a_removed_one_stays_out() {
    let machines @ [desktop, laptop] = &machines(Some(STARTER));
    desktop.wrapup(&["note", "Sow beans"]).ok();
    laptop.wrapup(&["note", "Sow leeks"]).ok();
    sync(machines);
    desktop.wrapup(&["note", "Sow peas"]).ok();
    laptop.wrapup(&["note", "Sow kale"]).ok();
    let without_beans = regex::Regex::new(r"- Sow beans.*\n(\s*<!--.*\n)?").unwrap();
    laptop.write(&laptop.logs()[0], without_beans.replace(&laptop.only_log(), "").as_bytes());
    sync(machines);
    for log in machines.each_ref().map(Sandbox::only_log) {
        let counts = ["beans", "leeks", "peas", "kale"].map(|crop| log.matches(crop).count());
        assert_eq!(counts, [0, 1, 1, 1], "{log}");
    }
}

#[test]
fn a_session_forgotten_elsewhere_goes_from_an_adopted_store_too() {
    let machines @ [desktop, laptop] = &machines(Some(STARTER));
    ["a", "b"].iter().for_each(|id| work(desktop, id));
    sync(machines);
    desktop.wrapup(&["init", "--logs", "logs"]).ok();
    work(desktop, "stays");
    laptop.wrapup(&["forget", "a", "--yes"]).ok();
    sync(machines);
    assert_eq!(machines.each_ref().map(sessions), ["b stays", "b"]);
}
