//! The format and limits of `Learnings.md`.

use crate::support::encodings::{Charset, Encoding};
use serde_json::json;

use super::case::{Case, block, file_of};

#[test]
fn an_introduction_is_kept_to_the_byte() {
    for introduction in ["", "\n", "\nRead these.  \n\n### Why\n- é\n", "Close.\n\n\n"] {
        let head = format!("# Learnings\n{introduction}");
        assert_eq!(Case::on(&head).passes(), format!("{head}{}", block("redis")));
        let file = format!("{head}{}", block("a"));
        assert_eq!(Case::on(&file).passes(), format!("{file}{}", block("redis")));
    }
}

#[test]
fn crlf_and_a_bom_are_kept() {
    for (charset, crlf) in
        [(Charset::Utf8, true), (Charset::Utf8WithBom, false), (Charset::Utf8WithBom, true)]
    {
        let saved = |ids| Encoding { charset, crlf }.encode(&file_of(ids));
        assert_eq!(Case::on(saved(&["a"])).passes().as_bytes(), saved(&["a", "redis"]));
    }
}

#[test]
fn blank_lines_around_lessons_and_a_missing_last_line_end_do_no_harm() {
    let file = file_of(&["a", "b"]);
    for saved in [
        file.trim_end(),
        &format!("{file}\n \n"),
        &file.replace("\n\n", "\n"),
        &file.replace("\n## b", "\n\n\n## b"),
    ] {
        assert_eq!(Case::on(saved).passes(), file_of(&["a", "b", "redis"]));
    }
    for saved in ["", "# Learnings"] {
        assert_eq!(Case::on(saved).passes(), file_of(&["redis"]));
    }
}

#[test]
fn a_lesson_that_a_person_reworded_is_kept_as_it_is() {
    let file = file_of(&["a"]);
    for saved in [
        file.replace("Lesson: ", "Rule: "),
        file.replace("s-1", "s 1 "),
        file.replacen('\n', "  \n", 1),
        format!("{file}\nA note.  \n### Why\n"),
        "# Learnings\n\n## a\n".to_owned(),
        "# Learnings\n\n## Testing tips \n\n- Start Redis\n```\n## z\n```\n".to_owned(),
    ] {
        assert_eq!(Case::on(&saved).passes(), format!("{saved}{}", block("redis")));
    }
    let shortened = Case::on("# Learnings\n\n## a\nStart Redis.\n").with("/remove", json!(["a"]));
    assert_eq!(shortened.passes(), file_of(&["redis"]));
}

#[test]
fn another_format_is_held_with_its_line() {
    let file = file_of(&["a"]);
    for (saved, cause) in [
        ("# Notes\n".to_owned(), "line 1 is not `# Learnings`;"),
        ("# Learnings so far\n".to_owned(), "line 1"),
        (format!("\n{file}"), "line 1"),
        (file_of(&["a", "b", "a"]), "the id a twice"),
        (file.replace('\n', "\r"), "CR alone"),
    ] {
        Case::on(saved).is_held(cause);
    }
    Case::on(Charset::Utf16Le.encode(&file)).is_held("UTF-16");
    Case::on(Charset::Utf16Be.encode(&file)).is_held("UTF-16");
    Case::on(b"# Learnings\ncaf\xE9\n").is_held("line 2 is not UTF-8");
}

#[test]
fn the_file_may_have_20_lessons() {
    let with_lessons = |count: usize| {
        let blocks: String = (0..count).map(|number| block(&number.to_string())).collect();
        Case::on(format!("# Learnings\n{blocks}"))
    };
    assert_eq!(with_lessons(19).passes().matches("\n## ").count(), 20);
    with_lessons(20).is_held("21 lessons, and the limit is 20");
    assert_eq!(
        with_lessons(20).with("/remove", json!(["0"])).passes().matches("\n## ").count(),
        20
    );
}

#[test]
fn the_file_may_have_24_kib_before_and_after() {
    let head = |size: usize| format!("# Learnings\n{}\n", "x".repeat(size - 13));
    let room = 24576 - block("redis").len();
    assert_eq!(Case::on(head(room)).passes().len(), 24576);
    Case::on(head(room + 1)).is_held("would pass the limit of 24 KiB");

    let shrinking = |room| {
        let case = Case::on(head(room) + &block("redis"));
        case.with("/add", json!([])).with("/remove", json!(["redis"]))
    };
    assert_eq!(shrinking(room).passes(), head(room));
    shrinking(room + 1).is_held("larger than the limit of 24 KiB");
}
