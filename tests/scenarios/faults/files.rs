//! The commands that write other files: after a fault and a second run, every byte is as it would be.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use super::commands::with_a_log;
use super::strace::{Trial, at_every_call_in};
use crate::learn::case::{Case, EVIDENCE, file_of, lesson};
use crate::learn::review::on_terminal;
use crate::recovery::schedule::with_schedulers;
use crate::support::{CommandOutput, Sandbox, files_under, remove};
use crate::wrap::foreign_checkpoint;

/// An empty list of the user's own, which only the receipt tells from one that `install` added.
const SETTINGS: &str = "{\n\t\"model\": \"opus\",\n\t\"permissions\": {\"allow\": [ ]}\n}\n";

type Files = BTreeMap<PathBuf, String>;

/// Every file but hints, the test's own notes, and the temporaries that a kill may leave.
fn outcome(home: &Sandbox) -> Files {
    let ignored = ["bin", "calls", "tmp", "trace", "wrapup/state/locks", "wrapup/state/v1"];
    // Each trial restores the project's folder, and so gives it another fingerprint.
    let births = regex::Regex::new(r#""(folder|git_dir)": "\w+""#).unwrap();
    let entry = |path: PathBuf| {
        let name = path.strip_prefix(&home.home).unwrap().to_owned();
        let counts = !ignored.iter().any(|ignored| name.starts_with(ignored))
            && name.extension().is_none_or(|end| end != "wrapup-tmp" && end != "backup");
        let text =
            String::from_utf8_lossy(&counts.then(|| std::fs::read(path).unwrap())?).into_owned();
        Some((name, births.replace_all(&text, "").into_owned()))
    };
    files_under(&home.home).into_iter().filter_map(entry).collect()
}

/// `twice` runs the command with the fault, and then without.
fn converges_by(home: &Sandbox, name: &str, twice: impl Fn(&Trial) -> CommandOutput) {
    let (before, expected) = (outcome(home), OnceCell::new());
    at_every_call_in(home, name, |home, trial| {
        let again = twice(trial);
        let after = outcome(home);
        assert!(after != before, "{}: {again:?}", trial.name);
        let expected: &Files = expected.get_or_init(|| after.clone());
        for path in expected.keys().chain(after.keys()) {
            assert_eq!(expected.get(path), after.get(path), "{}: {path:?} {again:?}", trial.name);
        }
    });
}

fn converges(home: &Sandbox, args: &[&str]) {
    converges_by(home, &args.join(" "), |trial| {
        trial.run(home, home.command("wrapup").args(args), "");
        home.wrapup(args)
    });
}

fn installed() -> Sandbox {
    let home = Sandbox::new();
    home.write(home.claude_dir.join("settings.json"), SETTINGS);
    home.wrapup(&["install"]).ok();
    home
}

#[test]
#[ignore = "needs strace"]
fn install() {
    let home = installed();
    // As before a first install, but for most skills, since each goes the same way.
    files_under(&home.claude_dir.join("skills"))[..2].iter().for_each(|skill| remove(skill));
    home.write(home.claude_dir.join("settings.json"), SETTINGS);
    remove(&home.wrapup_home);
    converges(&home, &["install"]);
}

#[test]
#[ignore = "needs strace"]
fn uninstall() {
    let home = installed();
    files_under(&home.claude_dir.join("skills"))[2..].iter().for_each(|skill| remove(skill));
    converges(&home, &["uninstall"]);
    assert_eq!(crate::support::read(&home.claude_dir.join("settings.json")), SETTINGS);
}

#[test]
#[ignore = "needs strace"]
fn doctor_fix() {
    let home = installed();
    home.wrapup(&["init", "--logs", "07-logs"]).ok();
    foreign_checkpoint(&home, "2026-03-01-0123456789abcdef-checkpoint-01", "Beans", 100);
    converges(&home, &["doctor", "--fix"]);
}

#[test]
#[ignore = "needs strace"]
fn report() {
    let home = Sandbox::new();
    with_a_log(&home);
    converges(&home, &["report"]);
}

#[test]
#[ignore = "needs strace"]
fn schedule() {
    let programs = ["systemctl", "crontab", "launchctl", "schtasks"];
    for scheduler in ["systemd", "cron", "launchd", "schtasks"] {
        for action in ["install", "remove"] {
            let home = with_schedulers(&programs);
            home.set_var("USERNAME", "ana");
            home.write("../table", "0 3 * * * backup\n");
            if action == "remove" {
                home.wrapup(&["schedule", "install", "--scheduler", scheduler]).ok();
            }
            converges(&home, &["schedule", action, "--scheduler", scheduler]);
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn learn_init() {
    let home = Sandbox::new();
    home.write("CLAUDE.md", "# Rules\n");
    converges(&home, &["learn", "init"]);
}

#[test]
#[ignore = "needs strace"]
fn learn_inspect() {
    converges(&Case::new().home, &[&["learn", "inspect"][..], &EVIDENCE].concat());
}

#[test]
#[ignore = "needs strace"]
fn learn_propose() {
    let (case, mut draft) = (Case::new(), lesson("redis"));
    draft["evidence"] = serde_json::json!([4, 6]);
    case.home.write("draft.json", serde_json::json!({"add": [draft]}).to_string());
    let args = ["learn", "propose", "--session", "s-1", "--body", "draft.json"];
    converges(&case.home, &[&args[..], &EVIDENCE].concat());
}

#[test]
#[ignore = "needs strace"]
fn learn_review() {
    let case = Case::new().with("/add", serde_json::json!([lesson("a"), lesson("b")]));
    case.home.write("p.json", case.proposal.to_string());
    let review = || case.learn(&[&["review", "--proposal", "p.json"], &EVIDENCE]);
    let answer = |command: Command| {
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let line: String = words.map(|word| format!("'{}' ", word.display())).collect();
        on_terminal(&case, &line, "y\nn\n")
    };
    converges_by(&case.home, "learn review", |trial| {
        trial.check(&answer(trial.faulty(&case.home, &review())), &[0, 1, 2]);
        answer(review())
    });
}

#[test]
#[ignore = "needs strace"]
fn learn_apply() {
    let case = Case::on(file_of(&["a"]));
    case.approve();
    let files = ["--proposal", "p.json", "--approval", "a.json"];
    converges_by(&case.home, "learn apply", |trial| {
        trial.run(&case.home, &mut case.learn(&[&["apply"], &EVIDENCE, &files]), "");
        let whole = [file_of(&["a"]), file_of(&["a", "redis"])];
        assert!(whole.contains(&case.learnings()), "{}", trial.name);
        // Other curators share this lock, so only a person removes it.
        if case.path(".learnings.lock").exists() {
            case.apply().fails(2);
            remove(&case.path(".learnings.lock"));
        }
        case.apply()
    });
}

#[test]
#[ignore = "needs strace"]
fn learn_check() {
    let case = Case::on(file_of(&["a"]));
    converges(&case.home, &["learn", "check", "a", "--session", "s-2", "--result", "used"]);
}
