//! Which Basic Memory project and folder a note goes to.

use super::*;

const NOTE: &str = "projects/project/Fix Login.md";

fn choose(home: &Sandbox, file: &str, project: Value) {
    home.write(
        format!(".claude/{file}"),
        json!({"basicMemory": {"primaryProject": project}}).to_string(),
    );
}

#[test]
fn local_settings_beat_shared_ones_and_projects_never_cross() {
    let home = Sandbox::new();
    let notes = add_basic_memory(&home);
    choose(&home, "settings.json", json!("work"));
    save(&home, "fix-login", "for work").ok();
    choose(&home, "settings.local.json", json!("main"));
    save(&home, "fix-login", "for main").ok();
    let [work, main] = ["work", "main"].map(|name| read(&notes.join(name).join(NOTE)));
    assert!(work.ends_with("for work\n") && main.ends_with("for main\n"));
    assert_eq!((entries(&work), entries(&main)), (1, 1));
}

#[test]
fn doubt_about_the_project_stops_the_save() {
    let home = Sandbox::new();
    let notes = add_basic_memory(&home);
    let refused = |cause: &str| {
        let said = save(&home, "fix-login", "body").fails(1);
        assert!(said.contains(cause), "{said}");
        assert_nothing_written(&home);
    };
    home.write(".claude/settings.json", "{,}");
    refused("not valid JSON");
    choose(&home, "settings.json", json!(7));
    refused("not a string");
    choose(&home, "settings.json", json!("main"));
    home.set_var("BASIC_MEMORY_MCP_PROJECT", "work");
    refused("BASIC_MEMORY_MCP_PROJECT");
    choose(&home, "settings.json", Value::Null);
    home.set_var("BASIC_MEMORY_CONFIG_DIR", home.home.join(".basic-memory"));
    refused("BASIC_MEMORY_CONFIG_DIR");

    home.configure("memories.basic_memory_env = true");
    save(&home, "fix-login", "body").ok();
    assert_eq!(files_under(&notes), [notes.join("work").join(NOTE)]);
}

#[test]
fn a_note_stays_where_it_was_moved_and_other_repositories_get_their_own() {
    let home = Sandbox::new();
    let notes = add_basic_memory(&home).join("main");
    save(&home, "fix-login", "one").ok();
    let moved = notes.join("Fix Login.md");
    std::fs::rename(notes.join(NOTE), &moved).unwrap();
    let others = ["a/shop", "b/shop"].map(|name| home.home.join(name));
    for _ in 0..2 {
        for other in &others {
            std::fs::create_dir_all(other).unwrap();
            save_in(&home, other, "fix-login", "theirs").ok();
        }
    }
    let printed = save(&home, "fix-login", "two").ok();

    assert!(printed.contains("main/projects/project/fix-login"), "{printed}");
    assert!(entries(&read(&moved)) == 2 && !read(&moved).contains("theirs"));
    let theirs = ["shop", "shop-2"]
        .map(|name| read(&notes.join("projects").join(name).join("Fix Login.md")));
    assert_eq!((theirs.map(|text| entries(&text)), files_under(&notes).len()), ([1, 1], 3));
}

#[test]
fn old_configs_work_a_cloud_project_is_skipped_and_an_unknown_one_fails() {
    let home = Sandbox::new();
    let notes = add_basic_memory(&home).join("main");
    let projects = json!({"main": notes, "club": notes});
    let config = json!({"default_project": "main", "projects": projects, "project_modes": {"club": "cloud"}, "kebab_filenames": true});
    home.write(home.home.join(".basic-memory/config.json"), config.to_string());
    save(&home, "fix-login", "one").ok();
    choose(&home, "settings.json", json!("club"));
    assert!(save(&home, "fix-login", "two").ok().contains("no folder on this machine"));
    choose(&home, "settings.json", json!("typo"));
    assert!(save(&home, "fix-login", "three").fails(1).contains("no project `typo`"));
    assert_eq!(entries(&read(&notes.join("projects/project/fix-login.md"))), 1);
}

#[cfg(unix)]
#[test]
fn nobody_waits_for_the_index() {
    use std::os::unix::fs::PermissionsExt;

    let home = Sandbox::new();
    add_basic_memory(&home);
    // It ends only once the saves have, or with the sandbox.
    let script =
        "#!/bin/sh\nwhile [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.05; done\necho \"$@\" >> ~/calls\n";
    let program = home.write(home.home.join("bin/basic-memory"), script);
    std::fs::set_permissions(program, std::fs::Permissions::from_mode(0o755)).unwrap();
    save(&home, "fix-login", "one").ok();
    home.write(home.home.join("go"), "");
    let calls = (0..1200).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        std::fs::read_to_string(home.home.join("calls")).ok().filter(|text| !text.is_empty())
    });
    assert_eq!(calls.as_deref(), Some("reindex --search --project=main\n"));
}

#[test]
fn the_users_primary_project_counts_unless_the_repository_names_one() {
    let (home, _) = with_all_memories();
    let choose = |name| json!({"basicMemory": {"primaryProject": name}}).to_string();
    let notes = |name| files_under(&home.home.join("notes").join(name)).len();
    home.write(home.claude_dir.join("settings.json"), choose("work"));
    save(&home, "fix-login", "body").ok();
    assert_eq!((notes("work"), notes("main")), (1, 0));

    home.write(".claude/settings.json", choose("main"));
    save(&home, "tide-cache", "body").ok();
    assert_eq!((notes("work"), notes("main")), (1, 1));
}
