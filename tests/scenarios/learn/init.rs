//! `learn init`

use crate::support::encodings::Charset;

use super::case::{Case, file_of};
use crate::support::{CommandOutput, read};

fn init(case: &Case) -> CommandOutput {
    case.run(&[&["init"]])
}

#[test]
fn init_creates_both_files_and_names_what_to_keep_out_of_git() {
    let case = Case::new();
    let said = init(&case).ok();
    assert!(said.contains(".claude/lesson-*.json") && said.contains(".learnings.lock"), "{said}");
    assert_eq!(case.learnings(), "# Learnings\n");
    assert_eq!(read(&case.path("CLAUDE.md")), "@Learnings.md\n");
}

#[test]
fn init_never_writes_over_the_file() {
    let case = Case::on(file_of(&["a"]));
    assert!(init(&case).ok().starts_with("Kept"));
    assert_eq!(case.learnings(), file_of(&["a"]));
    Case::on("# My notes\n").holds("never converted", init);
}

#[test]
fn the_import_is_added_once_and_every_other_byte_is_kept() {
    for (before, added) in [
        (&b"# Rules\n"[..], "\n@Learnings.md\n"),
        (b"# Rules", "\n\n@Learnings.md\n"),
        (b"# Rules\n\n", "@Learnings.md\n"),
        (b"\xEF\xBB\xBF# Rules\r\n", "\r\n@Learnings.md\r\n"),
        (b"caf\xE9\n", "\n@Learnings.md\n"),
        (b"Write `@Learnings.md`, not @Learnings.md.bak\n", "\n@Learnings.md\n"),
        (b"```\n@Learnings.md\n```\n<!-- @Learnings.md -->\n", "\n@Learnings.md\n"),
        (b"\xEF\xBB\xBF@Learnings.md\r\n", ""),
        (b"- See @./Learnings.md#top too", ""),
        (b"Be brief (see @Learnings.md).", ""),
    ] {
        let case = Case::new();
        let memory = case.home.write("CLAUDE.md", before);
        init(&case).ok();
        assert!(init(&case).ok().contains("already imports"));
        assert_eq!(std::fs::read(memory).unwrap(), [before, added.as_bytes()].concat());
    }
}

#[test]
fn an_import_that_would_not_work_is_held() {
    let case = Case::new();
    case.home.write("CLAUDE.md", "```sh\nmake\n");
    case.holds("ends inside a code block", init);
    case.home.write("CLAUDE.md", Charset::Utf16Le.encode("# Rules\n"));
    case.holds("save it as UTF-8", init);
}

#[cfg(unix)]
#[test]
fn a_linked_claude_md_is_read_but_not_written() {
    let case = Case::new();
    case.home.write("AGENTS.md", "# Rules\n");
    std::os::unix::fs::symlink("AGENTS.md", case.path("CLAUDE.md")).unwrap();
    case.holds("add the line @Learnings.md yourself", init);
    case.home.write("AGENTS.md", "# Rules\n\n@Learnings.md\n");
    assert!(init(&case).ok().contains("already imports"));
}
