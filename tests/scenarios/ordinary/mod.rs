//! Files as people, editors and sync tools really leave them.

mod config;
mod copies;
mod saved;

use std::path::PathBuf;

use wrapup::base::files::name_of;

use crate::support::{Sandbox, files_under};

/// A vault with one file of each kind that people edit.
fn lived_in() -> Sandbox {
    let home = crate::released::home_of("format-1");
    home.configure("briefing = \"full\"\n[folders]\nprojects = \"notes\"\n");
    home.write(".wrapup.toml", "[nudge]\nminutes = 5\n");
    home.write("onebrain.yml", "checkpoint:\n  messages: 9\nfolders:\n  projects: notes\n");
    home.wrapup(&["init"]).ok();
    home.write("notes/garden/tool_shed.md", "## Action Items\n- [ ] Paint the café shed\n");
    edited_files(&home).iter().for_each(|path| home.age_file(path, 24 * 60));
    home
}

fn edited_files(home: &Sandbox) -> Vec<PathBuf> {
    let mut files = ["07-logs", "notes"].map(|dir| files_under(&home.project.join(dir))).concat();
    files.retain(|path| name_of(path) != ".gitignore");
    files.extend([".wrapup.toml", "onebrain.yml"].map(|name| home.project.join(name)));
    files.push(home.wrapup_home.join("config.toml"));
    assert_eq!(files.len(), 9, "{:?}", files.iter().map(|file| name_of(file)).collect::<Vec<_>>());
    files
}

/// What a day of commands prints, in lower case and on one line each. Those that write come last.
fn day_of_commands(home: &Sandbox) -> Vec<String> {
    let body = "## Action Items\n- [ ] Paint the café shed\n- [ ] Hang up each tool\n";
    let commands: [&[&str]; 13] = [
        &["config"],
        &["list"],
        &["brief"],
        &["tasks"],
        &["threads"],
        &["resume"],
        &["checkpoint", "list"],
        &["search", "cache"],
        &["recover", "--list"],
        &["sweep"],
        &["save", "--session", "closed", "--thread", "--body", "-"],
        &["show", "closed"],
        &["show", "open"],
    ];
    let printed = |args: &[&str]| {
        let ran = home.wrapup_with_input(args, body);
        let text = format!("{args:?} exits with {}: {}{}", ran.code, ran.stdout, ran.stderr);
        assert_eq!(ran.code, 0, "{text}");
        let text = text.replace(&name_of(home.home.parent().unwrap()), "");
        wrapup::base::text::one_line(&text).to_lowercase()
    };
    commands.map(printed).into()
}
