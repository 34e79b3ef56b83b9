//! Which Serena project is written, and a worktree's own memories.

use super::*;

#[test]
fn a_named_project_must_exist_and_another_one_here_is_warned_of() {
    let home = Sandbox::new();
    home.git_init();
    let args = ["checkpoint", "save", "fix-login", "--serena", "app"];
    assert!(home.wrapup(&args).fails(1).contains("not a Serena project"));
    assert_nothing_written(&home);

    let (top, app) =
        (add_serena(&home, &home.project), add_serena(&home, &home.project.join("app")));
    home.wrapup(&args).ok();
    assert!(app.join("fix_login.md").exists() && !top.exists());
    let ran = save_in(&home, &home.project.join("app"), "fix-login", "two");
    assert!(ran.stderr.contains("another Serena project") && top.join("fix_login.md").exists());
}

#[test]
fn a_worktrees_memories_move_and_nothing_is_overwritten() {
    let home = Sandbox::new();
    home.git_init();
    let worktree = add_worktree(&home);
    let (primary, own) = (add_serena(&home, &home.project), worktree.join(".serena/memories"));
    for (name, text) in
        [("same", "same"), ("differs", "old"), ("differs__from_worktree_wt", "older")]
    {
        home.write(primary.join(format!("{name}.md")), text);
    }
    for (name, text) in [("same", "same"), ("differs", "new"), ("topic/fresh", "fresh")] {
        home.write(own.join(format!("{name}.md")), text);
    }
    let printed = save_in(&home, &worktree, "fix-login", "body").ok();

    let names = [
        "same",
        "differs",
        "differs__from_worktree_wt",
        "differs__from_worktree_wt_2",
        "topic/fresh",
    ];
    let texts = names.map(|name| read(&primary.join(format!("{name}.md"))));
    assert_eq!(texts, ["same", "old", "older", "new", "fresh"]);
    assert_eq!((files_under(&primary).len(), files_under(&own).len()), (6, 0));
    assert!(printed.contains("differs__from_worktree_wt_2.md"), "{printed}");
}

#[test]
fn a_worktrees_memories_stay_when_the_primary_is_no_project() {
    let home = Sandbox::new();
    home.git_init();
    let worktree = add_worktree(&home);
    let own = home.write(worktree.join(".serena/memories/a.md"), "a");
    let ran = save_in(&home, &worktree, "fix-login", "body");
    assert!(ran.code == 0 && ran.stderr.contains("not a Serena project"), "{ran:?}");
    assert!(own.exists() && !home.project.join(".serena").exists());
}

#[test]
fn a_protected_memory_is_not_written() {
    let home = Sandbox::new();
    home.write(".serena/project.yml", "read_only_memory_patterns: ['fix_.*']\n");
    assert!(save(&home, "fix-login", "body").fails(1).contains("read_only_memory_patterns"));
    assert!(!home.project.join(".serena/memories/fix_login.md").exists());
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_worktree_folder_that_is_a_link_is_left_alone() {
        for shared in [true, false] {
            let home = Sandbox::new();
            home.git_init();
            let (worktree, primary) = (add_worktree(&home), add_serena(&home, &home.project));
            let target = if shared { primary } else { home.home.join("elsewhere") };
            let memory = home.write(target.join("a.md"), "a");
            symlink(&target, add_serena(&home, &worktree)).unwrap();
            let ran = save_in(&home, &worktree, "fix-login", "body");
            assert_eq!((ran.code, ran.stderr.contains("links to")), (0, !shared), "{ran:?}");
            assert_eq!(read(&memory), "a");
        }
    }

    #[test]
    fn a_memories_folder_that_cannot_be_used_stops_the_save() {
        let home = Sandbox::new();
        let folder = add_serena(&home, &home.project);
        symlink("gone", &folder).unwrap();
        assert!(save(&home, "fix-login", "body").fails(1).contains("broken link"));
        home.write(".serena/gone", "a file");
        assert!(save(&home, "fix-login", "body").fails(1).contains("not a folder"));
        assert_nothing_written(&home);
    }

    #[test]
    fn a_memory_that_links_out_of_its_folder_is_not_written() {
        let home = Sandbox::new();
        let (folder, other) =
            (add_serena(&home, &home.project), home.write(home.home.join("profile"), "mine"));
        std::fs::create_dir(&folder).unwrap();
        symlink(&other, folder.join("fix_login.md")).unwrap();
        assert!(save(&home, "fix-login", "body").fails(1).contains("outside its folder"));
        assert_eq!(read(&other), "mine");
    }
}

#[test]
fn a_moved_folder_is_found_and_its_local_patterns_replace_the_projects() {
    let home = Sandbox::new();
    home.git_init();
    let central = home.home.join("central");
    let location = json!(central.join("$projectFolderName"));
    let config = format!("project_serena_folder_location: {location}\n");
    home.write(home.home.join(".serena/serena_config.yml"), config);
    home.write(central.join("project/project.yml"), "read_only_memory_patterns: ['fix_.*']\n");
    home.write(
        central.join("project/project.local.yml"),
        "read_only_memory_patterns: ['tide.*']\n",
    );

    save(&home, "fix-login", "body").ok();

    assert!(central.join("project/memories/fix_login.md").is_file());
    assert!(save(&home, "tide-cache", "body").fails(1).contains("project.local.yml"));
}
