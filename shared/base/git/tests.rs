use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use chrono::DateTime;
use tempfile::TempDir;

use super::{Commit, Git, TIME_LIMIT};

struct Repository(TempDir);

impl Repository {
    fn new() -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        repository.git(&["init", "-q", "-b", "main"]);
        repository
    }

    fn root(&self) -> &Path {
        self.0.path()
    }

    fn git(&self, args: &[&str]) -> String {
        let mut git = super::command(self.root());
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        git.args(["-c", "user.name=A", "-c", "user.email=a@example.com"]);
        super::output_of(git.args(args)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn commit(&self, name: &str, subject: &str) -> String {
        self.write(name, subject);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", subject]);
        self.git(&["rev-parse", "HEAD"])
    }

    fn ask(&self) -> Git {
        Git::new(self.root(), TIME_LIMIT)
    }
}

fn subjects(commits: Option<Vec<Commit>>) -> Vec<String> {
    commits.unwrap().into_iter().map(|commit| commit.subject).collect()
}

#[test]
fn status_lists_each_uncommitted_file() {
    let repository = Repository::new();
    assert_eq!(repository.ask().status().unwrap().head, None);
    repository.commit("old name", "One");
    let head = repository.commit("a.txt", "Two");
    repository.git(&["mv", "old name", "new name"]);
    repository.write("a.txt", "changed");
    repository.write("deep/é \"x\".txt", "");

    let status = repository.ask().status().unwrap();

    assert_eq!(status.uncommitted, ["a.txt", "deep/é \"x\".txt", "new name", "old name"]);
    assert_eq!((status.branch.as_deref(), status.head), (Some("main"), Some(head)));
}

#[test]
fn commits_are_found_by_hash_by_time_and_by_where_they_were_made() {
    let (here, there) = (Repository::new(), Repository::new());
    let first = there.commit("a", "Pulled");
    here.git(&["pull", "-q", there.root().to_str().unwrap(), "main"]);
    here.commit("b", "Mistyped");
    here.git(&["commit", "-q", "--amend", "-m", "Amended"]);
    here.git(&["switch", "-qc", "side"]);
    here.commit("c", "Aside");
    here.git(&["switch", "-q", "main"]);
    let git = here.ask();
    let head = git.head().unwrap();

    assert_eq!(subjects(git.commits_since(&first[..7])), ["Amended"]);
    assert_eq!(subjects(git.commits_after(DateTime::UNIX_EPOCH)), ["Amended", "Pulled"]);
    assert_eq!(git.commits_after(head.at), Some(Vec::new()));
    let made = git.commits_made_here(DateTime::UNIX_EPOCH).unwrap();
    assert_eq!(subjects(Some(made.kept)), ["Amended", "Aside"]);
    assert_eq!(subjects(Some(made.dropped)), ["Mistyped"]);
    assert_eq!(
        git.commits_made_here(head.at + Duration::from_secs(3600)),
        Some(Default::default())
    );
}

#[test]
fn a_reset_drops_only_the_commits_that_nothing_holds() {
    let repository = Repository::new();
    let reset = |to| repository.git(&["reset", "-q", "--hard", to]);
    for subject in ["Stays", "First try", "Second try"] {
        repository.commit("a", subject);
    }
    reset("HEAD~1");
    reset("HEAD~1");
    repository.commit("a", "Moved");
    repository.git(&["branch", "side"]);
    reset("HEAD~1");
    repository.commit("a", "Fetched back");
    reset("HEAD~1");
    reset("ORIG_HEAD");

    let made = repository.ask().commits_made_here(DateTime::UNIX_EPOCH).unwrap();

    assert_eq!(subjects(Some(made.kept)), ["Stays", "Moved", "Fetched back"]);
    assert_eq!(subjects(Some(made.dropped)), ["First try", "Second try"]);
}

#[test]
fn no_answer_is_not_a_clean_checkout() {
    let repository = Repository::new();
    repository.commit("a", "One");
    assert_eq!(Git::new(repository.root(), Duration::ZERO).status(), None);
    assert_eq!(repository.ask().commits_since("0123456"), None);
    assert_eq!(repository.ask().commits_since("--all"), None);
    repository.write(".git/index", "damaged");
    assert_eq!(repository.ask().status(), None);
}

#[test]
fn no_program_of_the_repository_runs_and_nothing_is_written() {
    let (repository, inner) = (Repository::new(), Repository::new());
    inner.commit(".gitattributes", "* filter=inner\n");
    let from = inner.root().to_str().unwrap();
    repository.git(&["-c", "protocol.file.allow=always", "submodule", "-q", "add", from, "sub"]);
    repository.write(".gitattributes", "a filter=one diff=x\nb filter=two.parts\n");
    repository.write("b", "One");
    repository.commit("a", "One");
    let program = repository.root().join(".git/hooks/post-index-change");
    let ran = repository.root().join(".git/ran");
    repository.write(".git/hooks/post-index-change", &format!("#!/bin/sh\n: > {ran:?}\n"));
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let program = program.to_str().unwrap();
    let filters = ["filter.one.clean", "filter.two.parts.process"];
    for key in filters.into_iter().chain(["core.fsmonitor", "diff.x.textconv", "diff.external"]) {
        repository.git(&["config", key, program]);
    }
    repository.git(&["config", "filter.one.required", "true"]);
    repository.git(&["-C", "sub", "config", "filter.inner.clean", program]);
    // The sizes stay, so git has to compare the contents.
    repository.write("a", "Two");
    repository.write("b", "One");
    repository.write("sub/.gitattributes", "* filter=inner\n");
    let index = fs::read(repository.root().join(".git/index")).unwrap();

    let git = repository.ask();
    assert_eq!(git.status(), None, "only its filter could tell whether `a` has changed");
    repository.write("a", "Longer");
    assert_eq!(git.status().unwrap().uncommitted, ["a"]);
    git.read(&["log", "-p"]).unwrap();
    git.read_files(&["blame", "a"]).unwrap();
    repository.git(&["config", "filter.a=b.clean", program]);
    assert_eq!(git.status(), None);

    assert!(!ran.exists());
    assert_eq!(fs::read(repository.root().join(".git/index")).unwrap(), index);
}
