//! Links and awkward folder names.

use std::os::unix::fs::symlink;
use std::path::Path;

use super::{commands, script, settings_file};
use crate::support::{CommandOutput, Sandbox, read};

const PROGRAMS: [&str; 4] = ["wrapup", "wrapup-stop", "wrapup-session-start", "wrapup-session-end"];

/// A child copies them: a file that this process wrote while another test forked could not be run.
fn copy_programs(home: &Sandbox, folder: &Path) {
    std::fs::create_dir_all(folder).unwrap();
    let built = PROGRAMS.map(|name| Path::new(env!("CARGO_BIN_EXE_wrapup")).with_file_name(name));
    CommandOutput::of(home.command("/bin/cp").args(built).arg(folder), "").ok();
}

#[test]
fn linked_settings_are_edited_where_they_really_are() {
    let home = Sandbox::new();
    let real = home.write(home.home.join("dotfiles/claude.json"), "{}\n");
    symlink(&real, settings_file(&home)).unwrap();
    home.wrapup(&["install"]).ok();
    assert_eq!(commands(&real, "Stop").len(), 1);
    home.wrapup(&["uninstall"]).ok();
    assert!(settings_file(&home).is_symlink());
    assert_eq!(read(&real), "{}\n");
}

#[test]
fn a_folder_name_that_a_shell_would_split_or_expand_still_runs() {
    let home = Sandbox::new();
    let folder = home.home.join(r#"my $tools/it's "a" \b"#);
    copy_programs(&home, &folder);
    let install = || {
        CommandOutput::of(home.command(folder.join("wrapup")).args(["install", "--json"]), "")
            .json()
    };
    install();
    let command = commands(&settings_file(&home), "Stop").remove(0);
    let ran =
        CommandOutput::of(home.command("sh").args(["-c", &format!("{command} --version")]), "");
    assert!(command.contains("my $tools"));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert_eq!(install()["changed"], false);
}

#[test]
fn the_link_is_registered_and_not_the_versioned_folder_behind_it() {
    let home = Sandbox::new();
    let (cellar, bin) = (home.home.join("cellar/1.0"), home.home.join("bin"));
    copy_programs(&home, &cellar);
    for name in PROGRAMS {
        symlink(cellar.join(name), bin.join(name)).unwrap();
    }
    CommandOutput::of(home.command(cellar.join("wrapup")).arg("install"), "").ok();
    assert_eq!(
        commands(&settings_file(&home), "Stop"),
        [bin.join("wrapup-stop").to_str().unwrap()]
    );
}

#[test]
fn a_missing_hook_program_stops_the_install_before_any_change() {
    let home = Sandbox::new();
    let folder = home.home.join("partial");
    copy_programs(&home, &folder);
    std::fs::rename(folder.join("wrapup-stop"), folder.join("other")).unwrap();
    let error = CommandOutput::of(home.command(folder.join("wrapup")).arg("install"), "").fails(1);
    assert!(error.contains("wrapup-stop is missing"), "{error}");
    assert!(!settings_file(&home).exists());
}

#[test]
fn the_self_test_fails_when_a_registered_program_keeps_nothing() {
    for name in &PROGRAMS[1..] {
        let home = Sandbox::new();
        let folder = home.home.join("broken");
        copy_programs(&home, &folder);
        script(&home, &folder.join(name), "#!/bin/sh\n");
        let error =
            CommandOutput::of(home.command(folder.join("wrapup")).arg("install"), "").fails(1);
        assert!(error.contains(&format!("from {name}, and saw none")), "{error}");
    }
}
