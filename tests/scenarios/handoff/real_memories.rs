//! Real Serena and real Basic Memory read what was saved. See docs/handoff.md for the set-up.

use std::time::{Duration, Instant};

use super::*;

/// Puts a program from its own virtual environment on the sandbox's PATH.
fn install(home: &Sandbox, program: &str) {
    let peers = std::env::var_os("WRAPUP_MEMORIES").expect("set WRAPUP_MEMORIES");
    let real = Path::new(&peers).join(program).join("bin").join(program).canonicalize().unwrap();
    std::os::unix::fs::symlink(real, home.home.join("bin").join(program)).unwrap();
}

fn run(home: &Sandbox, program: &str, args: &[&str]) -> Ran {
    let quiet = [("BASIC_MEMORY_NO_PROMOS", "1"), ("BASIC_MEMORY_AUTO_UPDATE", "false")];
    Ran::of(home.command(program).args(args).envs(quiet), "")
}

#[test]
#[ignore = "needs serena-agent and basic-memory from PyPI"]
fn serena_and_basic_memory_read_back_a_save_and_search_finds_it() {
    let home = Sandbox::new();
    home.git_init();
    install(&home, "serena");
    // Embeddings would need a download.
    home.set_var("BASIC_MEMORY_SEMANTIC_SEARCH_ENABLED", "false");
    install(&home, "basic-memory");
    run(&home, "serena", &["project", "create", "--language", "python", "."]).ok();
    run(&home, "basic-memory", &["project", "list"]).ok();
    let basic_memory = |args: &[&str]| run(&home, "basic-memory", &[&["tool"], args].concat());
    let theirs = "# Fix Login\n\n## 2026-01-01T10:00:00Z\n\nWritten by its own tool.";
    basic_memory(&["write-note", "--title", "Fix Login", "--folder", "auth", "--content", theirs])
        .ok();
    let config = read(&home.home.join(".basic-memory/config.json"));

    let started = Instant::now();
    let args = ["checkpoint", "save", "Café Tides 日本", "--body", "-", "--json"];
    let report = home.wrapup_with_input(&args, "## Next\n- ask the harbourmaster").json();
    let saving = started.elapsed();
    let places = report["written"].as_array().unwrap();
    assert_eq!(places.len(), 4, "{report}");
    let note = PathBuf::from(places[2]["path"].as_str().unwrap());
    let as_written = read(&note);
    save(&home, "fix-login", "- ask the lighthouse keeper").ok();

    let memory = run(&home, "serena", &["memories", "read", "café_tides_日本"]).ok();
    assert!(memory.contains("- ask the harbourmaster"), "{memory}");
    // Nothing but the saves has asked for a reindex.
    for (word, title) in [("harbourmaster", "Tides"), ("lighthouse", "Fix Login")] {
        while !basic_memory(&["search-notes", word]).ok().contains(title) {
            assert!(started.elapsed() < Duration::from_secs(600), "search never found {word}");
        }
    }
    let both = basic_memory(&["read-note", "main/auth/fix-login", "--json"]).ok();
    assert!(both.contains("lighthouse") && both.contains("its own tool"), "{both}");
    let started = Instant::now();
    let found =
        basic_memory(&["read-note", places[2]["permalink"].as_str().unwrap(), "--json"]).json();
    let call = started.elapsed();
    assert!(found["content"].as_str().unwrap().contains("- ask the harbourmaster"), "{found}");
    assert_eq!(found["permalink"], places[2]["permalink"]);
    assert_eq!(read(&note), as_written, "the indexer had something to add");
    assert_eq!(read(&home.home.join(".basic-memory/config.json")), config);
    println!("save {saving:.1?}, one call {call:.1?}, ratio {:.4}", saving.div_duration_f64(call));
}
