//! Where the gate may read and write.

use super::case::{Case, EVIDENCE, LINES, file_of};
use crate::support::CommandOutput;

/// Applies with one flag changed.
fn apply_with(case: &Case, flag: &str, value: &str) -> CommandOutput {
    let files = ["--project", ".", "--proposal", "p.json", "--approval", "a.json"];
    let mut args = [&EVIDENCE[..], &files].concat();
    let at = args.iter().position(|arg| *arg == flag).unwrap();
    args[at + 1] = value;
    case.run(&[&["apply"], &args])
}

#[test]
fn a_missing_or_unreadable_input_is_a_hold() {
    let case = Case::on(file_of(&["a"]));
    case.approve();
    for flag in ["--project", "--export", "--allowed-root", "--proposal", "--approval"] {
        case.holds("nowhere", |case| apply_with(case, flag, "nowhere"));
    }
    for flag in ["--project", "--allowed-root"] {
        case.holds("not a folder", |case| apply_with(case, flag, "../exports/a.txt"));
    }
    for (flag, folder) in [("--export", "../exports"), ("--proposal", "."), ("--approval", ".")] {
        case.holds("not a regular file", |case| apply_with(case, flag, folder));
    }
    case.home.write("a.json", b"{\"\xE9\"}");
    case.holds("a.json: line 1 is not UTF-8", Case::apply);

    let case = Case::new();
    case.home.write("Learnings.md/note", "");
    case.is_held("not a regular file");
}

#[test]
fn inputs_lie_inside_their_folders() {
    let case = Case::new();
    case.approve();
    case.home.write("../exports-2/a.txt", LINES.concat());
    for path in ["../exports-2/a.txt", "../exports/../exports-2/a.txt"] {
        case.holds("outside the allowed root", |case| apply_with(case, "--export", path));
    }
    for (flag, name) in [("--proposal", "p.json"), ("--approval", "a.json")] {
        let outside = format!("../project-2/{name}");
        case.home.write(&outside, std::fs::read(case.path(name)).unwrap());
        case.holds("outside the project", |case| apply_with(case, flag, &outside));
    }
}

#[test]
fn an_index_goes_inside_the_project() {
    let case = Case::new();
    let absolute = case.path("index.json");
    for (out, cause) in [
        ("../index.json", "with no .."),
        ("a/../index.json", "with no .."),
        (absolute.to_str().unwrap(), "relative to the project"),
        (".", "names the project"),
    ] {
        case.holds(cause, |case| case.run(&[&["inspect", "--out", out], &EVIDENCE]));
    }
}

#[test]
fn the_project_is_the_top_of_the_checkout_by_default() {
    let case = Case::new();
    case.home.git_init();
    case.home.write("src/lib.rs", "");
    case.run(&[&["init", "-C", "src"]]).ok();
    assert_eq!(case.learnings(), "# Learnings\n");
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn an_input_is_judged_by_where_its_link_leads() {
        let case = Case::new();
        case.approve();
        for (name, cause) in [
            ("../exports/a.txt", "outside the allowed root"),
            ("p.json", "outside the project"),
            ("a.json", "outside the project"),
        ] {
            let (path, moved) = (case.path(name), case.path("../moved"));
            std::fs::rename(&path, &moved).unwrap();
            symlink(&moved, &path).unwrap();
            case.holds(cause, Case::apply);
            std::fs::rename(&moved, path.with_extension("real")).unwrap();
            symlink(path.with_extension("real"), &moved).unwrap();
            std::fs::rename(&moved, &path).unwrap();
        }
        symlink("project", case.path("../alias")).unwrap();
        apply_with(&case, "--project", "../alias").ok();
        assert_eq!(case.learnings(), file_of(&["redis"]));
    }

    #[test]
    fn nothing_is_written_through_a_link() {
        for target in ["empty.md", "../empty.md", "../dangling.md"] {
            let case = Case::new();
            case.home.write("empty.md", "");
            case.home.write("../empty.md", "");
            symlink(target, case.path("Learnings.md")).unwrap();
            case.is_held("it is a link");
            case.holds("it is a link", |case| case.run(&[&["init"]]));
        }
        let case = Case::new();
        symlink("../exports", case.path(".claude")).unwrap();
        case.holds("it is a link", |case| case.run(&[&["inspect"], &EVIDENCE]));
        symlink("../dangling", case.path(".learnings.lock")).unwrap();
        case.is_held("its age is unknown");
    }

    #[test]
    fn the_file_is_replaced_whole_and_keeps_its_mode() {
        let case = Case::on("# Learnings\n");
        let (file, twin) = (case.path("Learnings.md"), case.path("../twin.md"));
        std::fs::set_permissions(&file, std::fs::Permissions::from_mode(0o664)).unwrap();
        std::fs::hard_link(&file, &twin).unwrap();
        case.passes();
        assert_eq!(std::fs::read(twin).unwrap(), b"# Learnings\n");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o664);
    }

    #[test]
    fn a_write_that_fails_is_a_hold_and_frees_the_lock() {
        let case = Case::on(file_of(&["a"]));
        case.approve();
        let no_room = "trap '' XFSZ; ulimit -f 0; exec wrapup learn apply \"$@\"";
        let mut shell = case.home.command("sh");
        shell.args(["-c", no_room, "sh", "--proposal", "p.json", "--approval", "a.json"]);
        case.holds("cannot write", |_| CommandOutput::of(shell.args(EVIDENCE), ""));
    }
}
