//! A scratch home and project, a cleared environment and a clock that only the test moves.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;

pub struct Sandbox {
    _dir: tempfile::TempDir,
    pub home: PathBuf,
    /// Where commands run. It is no git repository until `git_init`.
    pub project: PathBuf,
    pub wrapup_home: PathBuf,
    pub claude_dir: PathBuf,
    vars: Mutex<BTreeMap<String, OsString>>,
    clock: Mutex<DateTime<Utc>>,
}

/// What a program did.
#[derive(Debug)]
pub struct CommandOutput {
    /// -1 after a signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    pub fn wait(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Runs a command with this on its standard input.
    pub fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        Self::wait(Self::start(command, input))
    }

    pub fn start(command: &mut Command, input: impl AsRef<[u8]>) -> Child {
        let mut child = command
            .stdin(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("{command:?}: {error}"));
        // A program may exit without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child
    }

    /// Its stdout, after checking that it succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Its stderr, after checking that it exited with `code`.
    #[track_caller]
    pub fn fails(self, code: i32) -> String {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self.stderr
    }

    #[track_caller]
    pub fn json(self) -> Value {
        let stdout = self.ok();
        serde_json::from_str(&stdout).unwrap_or_else(|error| panic!("{error}:\n{stdout}"))
    }
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    /// The clock starts at 2026-03-04 09:00 UTC.
    pub fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let home = wrapup::base::files::real_path(dir.path()).unwrap().join("home");
        let [project, wrapup_home, claude_dir, tmp] =
            ["project", "wrapup", ".claude", "tmp"].map(|name| home.join(name));
        for folder in [&project, &claude_dir, &tmp] {
            std::fs::create_dir_all(folder).unwrap();
        }
        let vars = [
            ("HOME", home.clone().into()),
            ("USERPROFILE", home.clone().into()),
            ("WRAPUP_HOME", wrapup_home.clone().into()),
            ("CLAUDE_CONFIG_DIR", claude_dir.clone().into()),
            ("TMPDIR", tmp.clone().into()),
            ("TMP", tmp.into()),
            ("PATH", search_path(&home)),
            ("TZ", "UTC".into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
        ];
        let mut vars = BTreeMap::from(vars.map(|(name, value)| (name.to_owned(), value)));
        vars.extend(std::env::var_os("SystemRoot").map(|root| ("SystemRoot".to_owned(), root)));
        let clock = Mutex::new("2026-03-04T09:00:00Z".parse().unwrap());
        let sandbox = Self {
            _dir: dir,
            home,
            project,
            wrapup_home,
            claude_dir,
            vars: Mutex::new(vars),
            clock,
        };
        sandbox.write(
            sandbox.home.join(".gitconfig"),
            "[user]\nname = Dev\nemail = dev@example.com\n",
        );
        sandbox
    }

    pub fn set_var(&self, name: &str, value: impl AsRef<OsStr>) {
        self.vars.lock().unwrap().insert(name.to_owned(), value.as_ref().to_owned());
    }

    pub fn unset_var(&self, name: &str) {
        self.vars.lock().unwrap().remove(name);
    }

    pub fn now(&self) -> DateTime<Utc> {
        *self.clock.lock().unwrap()
    }

    pub fn set_clock(&self, time: &str) {
        *self.clock.lock().unwrap() = time.parse().unwrap();
    }

    pub fn pass(&self, time: TimeDelta) {
        *self.clock.lock().unwrap() += time;
    }

    pub fn pass_minutes(&self, minutes: i64) {
        self.pass(TimeDelta::minutes(minutes));
    }

    /// Gives a file the modification time of so many minutes before the sandbox's clock.
    pub fn age_file(&self, path: &Path, minutes: i64) {
        let file = std::fs::File::options().write(true).open(path).unwrap();
        file.set_modified((self.now() - TimeDelta::minutes(minutes)).into()).unwrap();
    }

    /// One of wrapup's binaries, or any other program by its path or a name on the sandbox's PATH.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let own = binaries().join(program.as_ref()).with_extension(std::env::consts::EXE_EXTENSION);
        let is_own = program.as_ref().to_string_lossy().starts_with("wrapup");
        let mut command = Command::new(if is_own { own.as_os_str() } else { program.as_ref() });
        command
            .env_clear()
            .envs(self.vars.lock().unwrap().iter())
            .env("WRAPUP_NOW", self.now().to_rfc3339());
        command
            .current_dir(&self.project)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn wrapup(&self, args: &[&str]) -> CommandOutput {
        self.wrapup_with_input(args, "")
    }

    pub fn wrapup_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> CommandOutput {
        CommandOutput::of(self.command("wrapup").args(args), input)
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        CommandOutput::of(self.command("git").args(args), "").ok().trim_end().to_owned()
    }

    /// Makes the project a repository with one commit on `main`.
    pub fn git_init(&self) {
        self.git(&["init", "-qb", "main"]);
        self.write("README.md", "# Demo\n");
        self.git(&["add", "."]);
        self.git(&["commit", "-qm", "Add a README"]);
    }

    /// Writes a file; a relative path is inside the project.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Writes the user's `config.toml`.
    pub fn configure(&self, toml: &str) {
        self.write(self.wrapup_home.join("config.toml"), toml);
    }

    /// The project's store.
    pub fn store(&self) -> PathBuf {
        self.wrapup(&["status", "--json"]).json()["store"].as_str().unwrap().into()
    }

    /// The sandbox as the library sees it.
    pub fn env(&self) -> wrapup::Env {
        let command = self.command("wrapup");
        let vars = command
            .get_envs()
            .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())));
        wrapup::Env::new(vars.collect(), self.project.clone()).unwrap()
    }

    /// Every log, in any store.
    pub fn logs(&self) -> Vec<PathBuf> {
        self.documents("-session-")
    }

    /// Every checkpoint, in any store.
    pub fn checkpoints(&self) -> Vec<PathBuf> {
        self.documents("-checkpoint-")
    }

    /// The text of the one log that there must be.
    #[track_caller]
    pub fn only_log(&self) -> String {
        let logs = self.logs();
        assert_eq!(logs.len(), 1, "{logs:#?}");
        read(&logs[0])
    }

    /// Text without what differs from run to run: the sandbox's path, and hashes that depend on it.
    pub fn masked(&self, text: &str) -> String {
        let hashes = regex::Regex::new(r"(project-|\.md\W+(?:sha256: )?)[0-9a-f]{10,16}").unwrap();
        let text = text.replace(self.home.to_str().unwrap(), "[home]");
        let task_ids = regex::Regex::new(r"\b[0-9a-f]{6}\b").unwrap();
        task_ids.replace_all(&hashes.replace_all(&text, "$1[hash]"), "[id]").into_owned()
    }

    fn documents(&self, infix: &str) -> Vec<PathBuf> {
        let wanted = |name: &str| name.contains(infix) && name.ends_with(".md");
        files_under(&self.home)
            .into_iter()
            .filter(|path| wanted(&wrapup::base::files::name_of(path)))
            .collect()
    }
}

#[track_caller]
pub fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// Removes a file, a link or a folder, as a user might.
#[track_caller]
#[expect(clippy::disallowed_methods, reason = "this plays the user")]
pub fn remove(path: &Path) {
    if path.symlink_metadata().unwrap().is_dir() {
        std::fs::remove_dir_all(path)
    } else {
        std::fs::remove_file(path)
    }
    .unwrap();
}

/// Every file below a folder, sorted. Links are not followed.
pub fn files_under(dir: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(dir).into_iter().flatten().flatten() {
        if entry.file_type().unwrap().is_dir() {
            found.extend(files_under(&entry.path()));
        } else {
            found.push(entry.path());
        }
    }
    found.sort();
    found
}

fn binaries() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_wrapup")).parent().unwrap()
}

/// wrapup's binaries, `~/bin` and a few plain tools: never a folder that could hold a real client.
fn search_path(home: &Path) -> OsString {
    let bin = home.join("bin");
    std::fs::create_dir_all(&bin).unwrap();
    let mut folders = vec![binaries().to_owned(), bin.clone()];
    let outer = std::env::var_os("PATH").unwrap_or_default();
    for tool in ["git", "sh", "cat", "sleep", "strace"] {
        let name = format!("{tool}{}", std::env::consts::EXE_SUFFIX);
        let Some(folder) =
            std::env::split_paths(&outer).find(|folder| folder.join(&name).is_file())
        else {
            continue;
        };
        #[cfg(unix)]
        std::os::unix::fs::symlink(folder.join(&name), bin.join(&name)).unwrap();
        folders.extend(cfg!(windows).then_some(folder));
    }
    std::env::join_paths(folders).unwrap()
}
