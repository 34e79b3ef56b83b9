//! PastSession a limit comes a refusal that names it. Every program here runs under a cap on its memory.
#![cfg(target_os = "linux")]

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use wrapup::base::files::name_of;

use crate::released::home_of;
use crate::support::{CommandOutput, Sandbox, Session, files_under, read, remove};

/// The cap on processor time turns a runaway into a failure; no speed is asserted.
fn capped(mut shell: Command, args: &[&str], input: &str) -> CommandOutput {
    let script = "ulimit -v 400000 && ulimit -t 120 && exec \"$@\"";
    CommandOutput::of(
        shell.env("RAYON_NUM_THREADS", "1").args(["-c", script, "sh"]).args(args),
        input,
    )
}

fn capped_hook(session: &Session<'_>, program: &str, event: &str) -> String {
    let payload = session.payload(event, json!({"source": "startup"}));
    capped(session.command("sh"), &[program], &payload).ok()
}

/// What takes a file's place.
enum Odd {
    Pipe,
    Device,
    /// 8 GiB that take no room.
    Huge,
    Text(String),
}

impl Odd {
    fn put(&self, home: &Sandbox, path: &Path) {
        remove(&home.write(path, ""));
        match self {
            Self::Pipe => {
                let mode = rustix::fs::Mode::RWXU;
                rustix::fs::mkfifoat(rustix::fs::CWD, path, mode).unwrap();
            }
            Self::Device => std::os::unix::fs::symlink("/dev/zero", path).unwrap(),
            Self::Huge => std::fs::File::create(path).unwrap().set_len(8 << 30).unwrap(),
            Self::Text(text) => drop(home.write(path, text)),
        }
        if path.is_file() {
            home.age_file(path, 24 * 60);
        }
    }
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn alias_bomb() -> String {
    let level = |n: usize| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9));
    format!("a0: &a0 x\n{}", numbered(12, level))
}

fn stored(home: &Sandbox, part: &str) -> PathBuf {
    files_under(&home.wrapup_home).into_iter().find(|path| name_of(path).contains(part)).unwrap()
}

/// The command names the file and the cause, the file stays, and a new session is captured, unless
/// the file is the user's config.
#[track_caller]
fn assert_refused(home: &Sandbox, path: &Path, odd: &Odd, args: &[&str], cause: &str) {
    odd.put(home, path);
    let ran = capped(home.command("sh"), &[&["wrapup"], args].concat(), "");
    let told = ran.stdout + &ran.stderr;
    assert!(matches!(ran.code, 0 | 1), "{args:?}: {told}");
    assert!(told.contains(&name_of(path)) && told.contains(cause), "{args:?}: {cause}: {told}");

    let mut session = home.session("new");
    assert!(capped_hook(&session, "wrapup-session-start", "SessionStart").contains(&session.token));
    session.user_says("Still captured");
    session.claude_says("Yes.");
    capped_hook(&session, "wrapup-stop", "Stop");
    let is_captured = session.checkpoint_text().contains("Still captured");
    assert_eq!(is_captured, !path.ends_with("config.toml"), "{args:?}: {cause}");
    assert!(path.symlink_metadata().is_ok());
}

#[test]
fn a_pipe_a_device_or_a_huge_file_is_refused_unread() {
    type Place = fn(&Sandbox) -> PathBuf;
    let places: [(Place, &[&str]); 8] = [
        (|home| home.wrapup_home.join("config.toml"), &["config"]),
        (|home| home.project.join(".wrapup.toml"), &["config"]),
        (|home| home.claude_dir.join("settings.json"), &["install"]),
        (|home| home.project.join("body.md"), &["save", "--session", "a", "--body", "body.md"]),
        (|home| stored(home, "-session-"), &["list"]),
        (|home| stored(home, "-checkpoint-"), &["save", "--session", "open"]),
        (|home| stored(home, "-pause-"), &["resume"]),
        (|home| stored(home, "tide_cache"), &["checkpoint", "list"]),
    ];
    let irregular = "not a regular file";
    for (odd, cause) in [(Odd::Pipe, irregular), (Odd::Device, irregular), (Odd::Huge, "limit of")]
    {
        for (place, args) in places {
            let home = home_of("format-1");
            assert_refused(&home, &place(&home), &odd, args, cause);
        }
    }
}

#[test]
fn a_start_says_once_why_it_passed_over_a_log() {
    let home = Sandbox::new();
    let work = |id| {
        let mut session = home.start_session(id);
        session.work("One", "a.rs", "Done.");
        session.exit();
    };
    work("a");
    let log = home.logs().remove(0);
    Odd::Huge.put(&home, &log);

    ["b", "c", "d"].into_iter().for_each(work);

    let told = read(&stored(&home, "errors.log"));
    assert!(told.contains(&name_of(&log)) && told.contains("limit of"), "{told}");
    assert_eq!(told.lines().count(), 1);
}

#[test]
fn a_config_that_is_too_deep_or_has_too_much_is_refused() {
    for (file, text, cause) in [
        (".wrapup.toml", format!("exclude = {}", "[".repeat(50_000)), "recursion"),
        (".wrapup.toml", format!("{}b = 1", "a.".repeat(50_000)), "recursion"),
        (".wrapup.toml", numbered(5000, |n| format!("k{n} = 1\n")), "over 200 keys"),
        (".wrapup.toml", "oops\n".repeat(5000), "line 1"),
        (".wrapup.toml", format!("{} = 1", "k".repeat(1 << 20)), "not a setting"),
        ("onebrain.yml", format!("a: {}", "[".repeat(50_000)), "recursion"),
        ("onebrain.yml", alias_bomb(), "alias"),
    ] {
        let home = Sandbox::new();
        assert_refused(&home, &home.project.join(file), &Odd::Text(text), &["config"], cause);
    }
}

#[test]
fn a_document_with_too_many_parts_is_refused() {
    for (text, cause) in [
        ("- a\n".repeat(1_000_001), "limit of 1000000 lines"),
        (numbered(2002, |n| format!("## Part {n}\n")), "limit of 2000 sections"),
    ] {
        let (home, odd) = (home_of("format-1"), Odd::Text(text));
        let checkpoint = stored(&home, "-checkpoint-");
        assert_refused(&home, &checkpoint, &odd, &["save", "--session", "open"], cause);
        let (body, args) =
            (home.project.join("b.md"), ["save", "--session", "a", "--body", "b.md"]);
        assert_refused(&home, &body, &odd, &args, cause);
    }
}

#[test]
fn a_log_whose_frontmatter_explodes_is_left_alone_and_a_new_one_is_written() {
    for yaml in [alias_bomb(), format!("a: {}\n", "[".repeat(50_000))] {
        let home = home_of("format-1");
        let log = stored(&home, "-session-");
        let text = read(&log).replacen("tags:", &format!("{yaml}tags:"), 1);
        home.write(&log, &text);
        let args = ["wrapup", "save", "--session", "closed", "--json", "--body", "-"];
        let saved = capped(home.command("sh"), &args, "Added later.").json();
        assert!(read(Path::new(saved["log"].as_str().unwrap())).contains("Added later."));
        assert_eq!(read(&log), text);
    }
}

#[test]
fn no_hint_can_hold_a_hook_up() {
    for odd in [Odd::Pipe, Odd::Device, Odd::Huge] {
        let home = Sandbox::new();
        home.start_session("earlier").chat("Before", "Yes.");
        let mut session = home.start_session("a");
        session.chat("One", "Reply one.");
        files_under(&home.wrapup_home.join("state/v1"))
            .iter()
            .for_each(|hint| odd.put(&home, hint));
        session.user_says("Two");
        session.claude_says("Reply two.");
        capped_hook(&session, "wrapup-stop", "Stop");
        capped_hook(&home.session("b"), "wrapup-session-start", "SessionStart");
        assert_eq!(session.checkpoint_text().matches("\n### ").count(), 2);
    }
}

#[test]
fn a_transcript_of_600_mb_is_read_in_shares_and_its_odd_lines_cost_only_themselves() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.chat("Before", "Yes.");
    let (open, close) = ("[".repeat(50_000), "]".repeat(50_000));
    session.append(format!("{{\"type\":\"user\",\"message\":{{\"content\":{open}{close}}}}}\n"));
    let file = std::fs::File::options().write(true).open(&session.transcript).unwrap();
    file.set_len(600 << 20).unwrap();
    session.append("\n");
    session.user_says("After");
    session.claude_says("Indeed.");

    capped_hook(&session, "wrapup-stop", "Stop");
    assert!(!session.checkpoint_text().contains("After"), "one hook reads only its share");
    assert!(read(&home.wrapup_home.join("state/errors.log")).contains("past the size limit"));

    capped(session.command("sh"), &["wrapup", "save"], "").ok();
    assert!(session.log().contains("Before") && session.log().contains("After"));
}

#[test]
fn a_hooks_input_past_its_limit_is_dropped_and_the_next_hook_catches_up() {
    let home = Sandbox::new();
    let mut session = home.start_session("a");
    session.user_says("Not lost");
    let payload = session.payload("Stop", json!({"last_assistant_message": "REPLY"}));
    let payload = payload.replace("REPLY", &"x".repeat(33 << 20));
    capped(session.command("sh"), &["wrapup-stop"], &payload).ok();
    assert!(read(&home.wrapup_home.join("state/errors.log")).contains("32 MiB"));
    session.exit();
    assert!(session.log().contains("Not lost"));
}
