//! Published sessions, laid out as the client would and swept.

use std::path::PathBuf;

use serde_json::Value;
use wrapup::base::hash;

use super::{recovered, sweep};
use crate::support::{Sandbox, files_under, read, remove};

#[test]
#[ignore = "needs the corpus: set WRAPUP_CORPUS"]
fn every_working_session_gets_one_log_and_a_second_sweep_writes_nothing() {
    let corpus = PathBuf::from(std::env::var_os("WRAPUP_CORPUS").unwrap());
    let home = Sandbox::new();
    home.set_clock("2030-01-01T00:00:00Z");
    for file in files_under(&corpus.join("claude")) {
        let name = file.strip_prefix(corpus.join("claude")).unwrap();
        let copy =
            home.write(home.claude_dir.join("projects").join(name), std::fs::read(&file).unwrap());
        home.age_file(&copy, 120);
    }

    let first = sweep(&home, &["--all"]);

    let logs: Vec<_> = home.logs().iter().map(|log| read(log)).collect();
    assert_eq!((recovered(&first), home.checkpoints().len()), (logs.len(), 0));
    for line in read(&corpus.join("expected.jsonl")).lines() {
        let expected: Value = serde_json::from_str(line).unwrap();
        let file = PathBuf::from(expected["file"].as_str().unwrap());
        let key =
            format!("session_token: {}", hash::token(&file.file_stem().unwrap().to_string_lossy()));
        let own: Vec<_> = logs.iter().filter(|log| log.contains(&key)).collect();
        let is_work = |path: &Value| !path.to_string().contains("/.claude/p");
        let worked = expected["files_changed"].as_array().unwrap().iter().any(is_work);
        assert!(own.len() == 1 || (own.is_empty() && !worked), "{file:?} has {} logs", own.len());
        for url in expected["pull_requests"].as_array().unwrap() {
            assert!(own[0].contains(url.as_str().unwrap()), "{file:?} lacks {url}");
        }
    }
    let stores = || {
        let files = files_under(&home.wrapup_home.join("stores")).into_iter();
        files.map(|path| (path.metadata().unwrap().modified().unwrap(), path)).collect::<Vec<_>>()
    };
    let before = stores();
    assert_eq!(recovered(&sweep(&home, &["--all"])), 0);
    remove(&super::ledger_path(&home));
    assert_eq!(sweep(&home, &["--all"])["skipped"]["saved"], logs.len());
    assert_eq!(stores(), before);
}
