//! Whose a skill is, and the plugin that offers the same ones.

use serde_json::json;

use super::{parse, repository, settings_file};
use crate::support::{Sandbox, files_under, read};

fn shipped() -> Vec<String> {
    let files = files_under(&repository().join("install/skills"));
    let skills = files.iter().filter(|file| file.ends_with("SKILL.md"));
    skills.map(|file| wrapup::base::files::name_of(file.parent().unwrap())).collect()
}

#[test]
fn every_skill_is_installed_and_none_is_granted_all_of_wrapup() {
    let home = Sandbox::new();
    assert_eq!(home.wrapup(&["install", "--json"]).json()["skills_written"], json!(shipped()));
    let settings = read(&settings_file(&home));
    for name in shipped() {
        let text = read(&home.claude_dir.join("skills").join(&name).join("SKILL.md"));
        let for_the_model = !text.contains("disable-model-invocation: true");
        assert_eq!(settings.contains(&format!("\"Skill({name})\"")), for_the_model, "{name}");
        assert!(!text.contains("Bash(wrapup:") && !text.contains("Bash(wrapup *"), "{name}");
    }
}

#[test]
fn a_users_own_skill_is_neither_replaced_nor_allowed_nor_removed() {
    let home = Sandbox::new();
    let own: Vec<_> = shipped()
        .iter()
        .map(|name| home.write(home.claude_dir.join(format!("skills/{name}/SKILL.md")), "Mine.\n"))
        .collect();
    assert!(home.wrapup(&["install"]).stderr.contains("a skill of your own"));
    let rules = parse(&settings_file(&home))["permissions"]["allow"].to_string();
    assert!(!rules.contains("Skill(") && !rules.contains("wrapup save"), "{rules}");
    home.wrapup(&["uninstall"]).ok();
    assert!(own.iter().all(|file| read(file) == "Mine.\n"));
}

#[test]
fn an_edited_skill_is_kept_and_an_untouched_older_one_is_renewed() {
    let home = Sandbox::new();
    home.wrapup(&["install"]).ok();
    let file = home.claude_dir.join("skills").join(&shipped()[0]).join("SKILL.md");
    let current = read(&file);

    // An older version's text, and a skill that this version has dropped.
    let seal =
        current.lines().find(|line| line.contains("Seal ")).unwrap().rsplit_once(' ').unwrap().0;
    let older =
        format!("---\n{seal} {}\n---\nOld.\n", wrapup::base::hash::prefix("---\n---\nOld.\n", 12));
    home.write(&file, older.replace('\n', "\r\n"));
    let dropped = home.write(home.claude_dir.join("skills/dropped/SKILL.md"), &older);
    home.wrapup(&["install"]).ok();
    assert_eq!(read(&file), current);
    assert!(!dropped.parent().unwrap().exists());

    let edited = current + "Answer in French.\n";
    home.write(&file, &edited);
    assert!(home.wrapup(&["install"]).stderr.contains("was edited"));
    home.wrapup(&["uninstall"]).ok();
    assert_eq!((files_under(&home.claude_dir), read(&file)), (vec![file], edited));
}

#[test]
fn skills_that_two_clients_share_go_with_the_last_of_them() {
    let home = Sandbox::new();
    let installed = || files_under(&home.home.join(".agents/skills"));
    for client in ["codex", "gemini"] {
        home.wrapup(&["install", "--client", client]).ok();
    }
    assert!(
        installed()
            .iter()
            .map(|file| read(file))
            .all(|text| text.contains("--session TOKEN") && !text.contains("${CLAUDE"))
    );
    home.wrapup(&["uninstall", "--client", "codex"]).ok();
    assert_eq!(installed().len(), shipped().len());
    home.wrapup(&["uninstall", "--client", "gemini"]).ok();
    assert!(installed().is_empty());
}

/// The plugin cannot ask the client's version, so it leaves out the one recent event.
#[test]
fn the_plugin_has_this_version_and_the_hooks_that_install_adds() {
    let manifest = parse(&repository().join("install/.claude-plugin/plugin.json"));
    assert_eq!(manifest["version"], wrapup::VERSION);
    let example = repository().join("settings.example.json");
    let mut expected = parse(&example)["hooks"].take();
    let events = expected.as_object_mut().unwrap();
    events.remove("Interrupt").unwrap();
    for groups in events.values_mut() {
        // With `args`, no shell is needed, which Windows may lack.
        groups[0]["hooks"][0]["args"] = json!([]);
    }
    assert_eq!(parse(&repository().join("install/hooks/hooks.json"))["hooks"], expected);
}
