//! Published sessions, checked against the facts that an independent script drew from them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;
use wrapup::config::Config;
use wrapup::facts::{Rules, read_full};

use super::{assert_pieces_agree, whole};
use crate::support::{files_under, read};

const PIECES: [usize; 7] = [1, 30_011, 977, 150_001, 13, 4099, 70_001];

fn corpus() -> PathBuf {
    let folder = std::env::var_os("WRAPUP_CORPUS");
    PathBuf::from(folder.expect("set WRAPUP_CORPUS to the folder that holds expected.jsonl"))
}

fn sessions() -> Vec<(PathBuf, Value)> {
    let expected = read(&corpus().join("expected.jsonl"));
    let sessions = expected.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let sessions: Vec<_> =
        sessions.map(|facts| (corpus().join(facts["file"].as_str().unwrap()), facts)).collect();
    assert!(!sessions.is_empty());
    sessions
}

fn set(list: &Value) -> BTreeSet<String> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap_or_default().into()).collect()
}

#[test]
#[ignore = "needs the corpus: set WRAPUP_CORPUS"]
fn every_session_agrees_with_the_oracle() {
    let mut config = Config::default();
    config.redact.enabled = false;
    let (mut differences, mut shell_files) = (Vec::new(), 0);
    for (path, mut expected) in sessions() {
        let found = serde_json::to_value(read_full(&path, &Rules::new(&config)).unwrap().summary());
        let (mut found, file) = (found.unwrap(), expected["file"].clone());
        let keys =
            "session_id cwd prompts shell_inputs feedback answers commits pull_requests open_todos";
        // The oracle takes the client's notice of a blocked prompt for a prompt.
        let typed =
            |prompt: &Value| !prompt.to_string().starts_with("\"Operation stopped by hook:");
        expected["prompts"].as_array_mut().unwrap().retain(typed);
        // The oracle knows no quiet commit, and no reason that came as the next prompt.
        for key in ["commits", "feedback"] {
            let known = expected[key].as_array().unwrap().clone();
            found[key].as_array_mut().unwrap().retain(|item| known.contains(item));
        }
        // The oracle lists subagents' commits file by file, and we in the order they were made.
        for facts in [&mut found, &mut expected] {
            facts["commits"].as_array_mut().unwrap().sort_by_key(Value::to_string);
        }
        for key in keys.split(' ').filter(|key| found[key] != expected[key]) {
            differences.push(format!("{file} {key}:\n  {}\n  {}", found[key], expected[key]));
        }
        let (ours, theirs) = (set(&found["files_changed"]), set(&expected["files_changed"]));
        differences.extend(theirs.difference(&ours).map(|lost| format!("{file} lacks {lost}")));
        for extra in ours.difference(&theirs) {
            let name = extra.rsplit('/').next().unwrap();
            let commands = expected["commands"].to_string() + &expected["shell_inputs"].to_string();
            shell_files += 1;
            if !commands.contains(name) {
                differences.push(format!("{file} has {extra}, which no command names"));
            }
        }
    }
    println!("{} sessions; {shell_files} more files written by the shell", sessions().len());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
#[ignore = "needs the corpus: set WRAPUP_CORPUS"]
fn every_session_reads_the_same_in_pieces() {
    sessions().iter().for_each(|(path, _)| assert_pieces_agree(path, &PIECES));
}

#[test]
#[ignore = "needs the corpus: set WRAPUP_CORPUS"]
fn codex_and_gemini_sessions_have_turns_and_read_the_same_in_pieces() {
    for client in ["codex", "gemini"] {
        let paths = files_under(&corpus().join(client));
        assert!(!paths.is_empty());
        for path in paths {
            let summary = whole(&path).summary();
            assert_eq!((summary.client.name(), summary.unreadable_lines), (client, 0));
            assert!(summary.session_id.is_some() && !summary.prompts.is_empty(), "{summary:?}");
            if path.extension().unwrap() == "jsonl" {
                assert_pieces_agree(&path, &PIECES);
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus: set WRAPUP_CORPUS"]
fn no_session_has_an_unknown_row_or_tool_or_a_wrapper_in_a_request() {
    let folders = ["claude", "codex", "gemini"].map(|client| files_under(&corpus().join(client)));
    let mut found = BTreeSet::new();
    for path in folders.concat().into_iter().filter(|it| !it.to_string_lossy().contains("agent-")) {
        let survey = wrapup::transcript::Survey::of(&path).unwrap();
        found.extend(survey.unknown_rows.into_iter().chain(survey.unknown_tools));
        for turn in whole(&path).turns {
            let texts = turn.follow_ups.into_iter().chain([turn.request.text]);
            found.extend(texts.filter(|text| text.starts_with('<')));
        }
    }
    assert_eq!(found, BTreeSet::new());
}
