//! A project with an export and a valid proposal, for each test to spoil in one way.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use wrapup::base::hash::sha256;

use crate::support::{CommandOutput, Sandbox, files_under, read};

pub const LINES: [&str; 8] = [
    "❯ Run the tests.\n",
    "\n",
    "● Bash(cargo test)\n",
    "  ⎿  error: connection refused\n",
    "● Bash(redis-server & cargo test)\n",
    "  ⎿  test result: ok\n",
    "\n",
    "● They pass once Redis runs.\n",
];
pub const EVIDENCE: [&str; 4] = ["--export", "../exports/a.txt", "--allowed-root", "../exports"];

pub struct Case {
    pub home: Sandbox,
    pub proposal: Value,
}

pub fn evidence(line: usize) -> Value {
    json!({"line": line, "sha256": sha256(LINES[line - 1])})
}

pub fn lesson(id: &str) -> Value {
    json!({
        "id": id, "scope": "tests", "lesson": "Start Redis first.", "failure": "Refused.",
        "evidence": [evidence(4), evidence(6)],
    })
}

/// What [`lesson`] becomes in the file.
pub fn block(id: &str) -> String {
    let (four, six) = (sha256(LINES[3]), sha256(LINES[5]));
    format!(
        "\n## {id}\nScope: tests\nLesson: Start Redis first.\nFailure/limit: Refused.\n\
         Source session: s-1\nExport line hashes: 4:{}, 6:{}\n",
        &four[..12],
        &six[..12]
    )
}

pub fn file_of(ids: &[&str]) -> String {
    format!("# Learnings\n{}", ids.iter().map(|id| block(id)).collect::<String>())
}

impl Case {
    /// Proposes the lesson `redis`, in a project with no `Learnings.md`.
    pub fn new() -> Self {
        let home = Sandbox::new();
        home.write("../exports/a.txt", LINES.concat());
        let proposal = json!({
            "schema": 1, "sessionId": "s-1", "exportSha256": sha256(LINES.concat()),
            "baseSha256": sha256(""), "remove": [], "add": [lesson("redis")],
        });
        Self { home, proposal }
    }

    /// The same, on top of this `Learnings.md`.
    pub fn on(learnings: impl AsRef<[u8]>) -> Self {
        let case = Self::new();
        case.home.write("Learnings.md", &learnings);
        case.with("/baseSha256", sha256(learnings))
    }

    /// Sets the part of the proposal at a JSON pointer.
    pub fn with(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        *self.proposal.pointer_mut(pointer).unwrap() = value.into();
        self
    }

    /// Writes the proposal and an approval that matches it, which is returned.
    pub fn approve(&self) -> Value {
        self.approve_bytes(self.proposal.to_string())
    }

    /// The same, with these bytes as the proposal's file.
    pub fn approve_bytes(&self, bytes: impl AsRef<[u8]>) -> Value {
        let added = self.proposal["add"].as_array().into_iter().flatten();
        let approval = json!({
            "schema": 1, "reviewed": true, "sessionId": self.proposal["sessionId"],
            "proposalSha256": sha256(&bytes),
            "approvedIds": added.map(|lesson| &lesson["id"]).collect::<Vec<_>>(),
            "removeIds": self.proposal.get("remove").unwrap_or(&json!([])),
        });
        self.home.write("p.json", bytes);
        self.home.write("a.json", approval.to_string());
        approval
    }

    /// `wrapup learn …`
    pub fn learn(&self, args: &[&[&str]]) -> Command {
        let mut command = self.home.command("wrapup");
        command.arg("learn").args(args.concat());
        command
    }

    pub fn run(&self, args: &[&[&str]]) -> CommandOutput {
        CommandOutput::of(&mut self.learn(args), "")
    }

    /// Applies the files as they are.
    pub fn apply(&self) -> CommandOutput {
        let files = ["--proposal", "p.json", "--approval", "a.json"];
        self.run(&[&["apply", "--project", "."], &EVIDENCE, &files])
    }

    /// Approves and applies the proposal, and gives the new file.
    #[track_caller]
    pub fn passes(&self) -> String {
        self.approve();
        let said = self.apply().ok();
        let file = self.learnings();
        assert!(said.ends_with(&format!("SHA-256: {}\n", sha256(&file))), "{said}");
        assert!(!self.path(".learnings.lock").exists());
        file
    }

    /// Approves the proposal, and expects `apply` to hold it.
    #[track_caller]
    pub fn is_held(&self, cause: &str) {
        self.approve();
        self.holds(cause, Self::apply);
    }

    /// Expects a hold for this cause that changes, adds and removes no file anywhere.
    #[track_caller]
    pub fn holds(&self, cause: &str, run: impl FnOnce(&Self) -> CommandOutput) -> String {
        let before = self.snapshot();
        let ran = run(self);
        assert_eq!(ran.stdout, "", "expected a hold for: {cause}");
        let said = ran.fails(2);
        assert!(said.starts_with("HOLD: ") && said.contains(cause), "wanted {cause:?}: {said}");
        assert_eq!(said.lines().count(), 1, "{said}");
        assert!(self.snapshot() == before, "a file changed: {said}");
        said
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.home.project.join(relative)
    }

    pub fn learnings(&self) -> String {
        read(&self.path("Learnings.md"))
    }

    pub fn json(&self, relative: &str) -> Value {
        serde_json::from_str(&read(&self.path(relative))).unwrap()
    }

    fn snapshot(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let content = |path: &PathBuf| match std::fs::read_link(path) {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) => std::fs::read(path).unwrap(),
        };
        files_under(&self.home.home).iter().map(|path| (path.clone(), content(path))).collect()
    }
}
