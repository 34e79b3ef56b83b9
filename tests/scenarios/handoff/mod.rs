//! Handoffs.

mod basic_memory;
mod labels;
mod memories;
#[cfg(unix)]
mod real_memories;
mod reload;
mod saving;
mod serena;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{CommandOutput, Sandbox, files_under, read};

fn save(home: &Sandbox, label: &str, body: &str) -> CommandOutput {
    save_in(home, &home.project, label, body)
}

fn save_in(home: &Sandbox, dir: &Path, label: &str, body: &str) -> CommandOutput {
    let args = ["checkpoint", "save", label, "--body", "-"];
    CommandOutput::of(home.command("wrapup").current_dir(dir).args(args), body)
}

/// Makes a folder a Serena project, and gives its memories folder.
fn add_serena(home: &Sandbox, dir: &Path) -> PathBuf {
    home.write(dir.join(".serena/project.yml"), "project_name: demo\nlanguage_servers: []\n");
    dir.join(".serena/memories")
}

/// Gives Basic Memory the local projects `main` (the default) and `work`, and returns their parent.
fn add_basic_memory(home: &Sandbox) -> PathBuf {
    let notes = home.home.join("notes");
    let project = |name: &str| -> Value {
        std::fs::create_dir_all(notes.join(name)).unwrap();
        json!({"path": notes.join(name), "mode": "local"})
    };
    let config = json!({"default_project": "main", "projects": {"main": project("main"), "work": project("work")}});
    home.write(home.home.join(".basic-memory/config.json"), config.to_string());
    notes
}

fn auto_memory(home: &Sandbox) -> PathBuf {
    let slug = home.project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    home.claude_dir.join("projects").join(slug).join("memory")
}

/// A repository with all three memories. Gives the paths of the label `fix_login` in each.
fn with_all_memories() -> (Sandbox, [PathBuf; 3]) {
    let home = Sandbox::new();
    home.git_init();
    let paths = [
        add_serena(&home, &home.project).join("fix_login.md"),
        add_basic_memory(&home).join("main/projects/project/Fix Login.md"),
        auto_memory(&home).join("fix-login.md"),
    ];
    (home, paths)
}

fn add_worktree(home: &Sandbox) -> PathBuf {
    let path = home.home.join("wt");
    home.git(&["worktree", "add", "-qb", "cache", path.to_str().unwrap()]);
    path
}

/// The store's labelled documents.
fn originals(home: &Sandbox) -> Vec<PathBuf> {
    let mut files = files_under(&home.wrapup_home);
    files.retain(|path| path.parent().unwrap().ends_with("labelled"));
    files
}

#[track_caller]
fn original(home: &Sandbox) -> String {
    let files = originals(home);
    assert_eq!(files.len(), 1, "{files:?}");
    read(&files[0])
}

fn entries(text: &str) -> usize {
    text.lines().filter(|line| line.starts_with("## 20")).count()
}

#[track_caller]
fn assert_nothing_written(home: &Sandbox) {
    assert_eq!(originals(home), Vec::<PathBuf>::new());
    assert!(!auto_memory(home).exists());
}
