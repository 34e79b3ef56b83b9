//! Real Serena and real Basic Memory read what was saved.
//!
//! Install each into a venv, `serena` and `basic-memory`, under `$WRAPUP_MEMORIES`. Then run
//! `unshare -rn cargo test --offline --test scenarios real_memories -- --ignored`.

use std::time::Instant;

use super::*;

/// Puts a program from its own virtual environment on the sandbox's PATH.
fn install(home: &Sandbox, program: &str) {
    let peers = std::env::var_os("WRAPUP_MEMORIES").expect("set WRAPUP_MEMORIES");
    let real = Path::new(&peers).join(program).join("bin").join(program).canonicalize().unwrap();
    std::os::unix::fs::symlink(real, home.home.join("bin").join(program)).unwrap();
}

fn run(home: &Sandbox, program: &str, args: &[&str]) -> CommandOutput {
    let quiet = [("BASIC_MEMORY_NO_PROMOS", "1"), ("BASIC_MEMORY_AUTO_UPDATE", "false")];
    CommandOutput::of(home.command(program).args(args).envs(quiet), "")
}

fn with_basic_memory() -> Sandbox {
    let home = Sandbox::new();
    home.git_init();
    install(&home, "basic-memory");
    // Its default search would download a model.
    home.set_var("BASIC_MEMORY_DEFAULT_SEARCH_TYPE", "text");
    home
}

fn tool(home: &Sandbox, args: &[&str]) -> CommandOutput {
    run(home, "basic-memory", &[&["tool"], args].concat())
}

/// Nothing but a save asks for a reindex, so this also shows that the detached one ran.
fn search_until_found(home: &Sandbox, word: &str, permalink: &str) {
    let found = || tool(home, &["search-notes", word, "--json"]).ok().contains(permalink);
    assert!((0..20).any(|_| found()), "search never found {word}");
}

#[test]
#[ignore = "needs serena-agent and basic-memory from PyPI"]
fn serena_and_basic_memory_read_back_a_save_and_search_finds_it() {
    let home = with_basic_memory();
    install(&home, "serena");
    run(&home, "serena", &["project", "create", "--language", "python", "."]).ok();
    run(&home, "basic-memory", &["project", "list"]).ok();
    let config = read(&home.home.join(".basic-memory/config.json"));

    let started = Instant::now();
    let args = ["checkpoint", "save", "Café Tides 日本", "--body", "-", "--json"];
    let report = home.wrapup_with_input(&args, "## Next\n- ask the harbourmaster").json();
    let saving = started.elapsed();
    assert_eq!(report["written"].as_array().unwrap().len(), 4, "{report}");
    let [note, permalink] =
        ["path", "permalink"].map(|key| report["written"][2][key].as_str().unwrap());
    let as_written = read(Path::new(note));

    let memory = run(&home, "serena", &["memories", "read", "café_tides_日本"]).ok();
    assert!(memory.contains("- ask the harbourmaster"), "{memory}");
    search_until_found(&home, "harbourmaster", "main/projects/project/cafe-tides-");
    let started = Instant::now();
    let found = tool(&home, &["read-note", permalink, "--json"]).json();
    let call = started.elapsed();
    println!("save {saving:.1?}, one call {call:.1?}, ratio {:.4}", saving.div_duration_f64(call));
    assert!(found["content"].as_str().unwrap().contains("- ask the harbourmaster"), "{found}");
    assert_eq!(found["permalink"], permalink);
    assert_eq!(read(Path::new(note)), as_written, "the indexer had something to add");
    assert_eq!(read(&home.home.join(".basic-memory/config.json")), config);
}

#[test]
#[ignore = "needs basic-memory from PyPI"]
fn a_note_that_basic_memory_wrote_is_continued_in_its_folder() {
    let home = with_basic_memory();
    let theirs = "# Fix Login\n\n## 2026-01-01T10:00:00Z\n\nWritten by its own tool.";
    tool(&home, &["write-note", "--title", "Fix Login", "--folder", "auth", "--content", theirs])
        .ok();
    assert!(
        save(&home, "fix-login", "- ask the lighthouse keeper")
            .ok()
            .contains("main/auth/fix-login")
    );
    search_until_found(&home, "lighthouse", "main/auth/fix-login");
    let both = tool(&home, &["read-note", "main/auth/fix-login", "--json"]).ok();
    assert!(both.contains("lighthouse") && both.contains("its own tool"), "{both}");
}
