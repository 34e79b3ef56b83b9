//! Which exports count as evidence, and their index.

use crate::support::encodings::Charset;
use serde_json::json;
use wrapup::base::hash::sha256;

use super::case::{Case, EVIDENCE};
use crate::support::CommandOutput;

const INDEX: &str = ".claude/lesson-evidence-index.json";

fn exporting(bytes: impl AsRef<[u8]>) -> Case {
    let case = Case::new();
    case.home.write("../exports/a.txt", &bytes);
    case.with("/exportSha256", sha256(bytes))
}

fn inspect(case: &Case) -> CommandOutput {
    case.run(&[&["inspect", "--project", "."], &EVIDENCE])
}

#[track_caller]
fn both_commands_hold(bytes: impl AsRef<[u8]>, cause: &str) {
    let case = exporting(bytes);
    case.holds(cause, inspect);
    assert!(!case.path(".claude").exists());
    case.is_held(cause);
}

#[test]
fn the_index_hashes_raw_lines_split_at_lf_alone_and_copies_no_text() {
    let lines = ["\u{FEFF}café\r\n", "\n", "a\rb\x0Cc\td\u{2028}e\n", "no line end"];
    let case = exporting(lines.concat());
    assert!(inspect(&case).ok().contains("4 lines"));
    let entry = |at: usize, length| json!({"line": at + 1, "sha256": sha256(lines[at]), "byteLength": length});
    let expected = json!({
        "format": "claude-plaintext-export-line-index-v1",
        "provenance": "owner-identified-export; completeness unverified",
        "exportSha256": sha256(lines.concat()),
        "lines": [entry(0, 10), entry(1, 1), entry(2, 12), entry(3, 11)],
    });
    assert_eq!(case.json(INDEX), expected);
    let line_feed = "01ba4719c80b6fe911b091a7c05124b64eeece964e09c058ef8f9805daca546b";
    assert_eq!(expected["lines"][1]["sha256"], line_feed);
}

#[test]
fn an_index_is_never_overwritten() {
    let case = exporting("first\n");
    inspect(&case).ok();
    case.home.write("../exports/a.txt", "second\n");
    case.holds("never overwritten", inspect);
    case.run(&[&["inspect", "--out", "./b/c.json"], &EVIDENCE]).ok();
    assert_eq!(case.json("b/c.json")["exportSha256"], sha256("second\n"));
}

#[test]
fn an_export_is_plain_utf8_text() {
    for blank in ["", " \r\n\t\x0C\n", "\u{FEFF}\n"] {
        both_commands_hold(blank, "the export is blank");
    }
    both_commands_hold(b"a\ncaf\xE9\n", "line 2 is not UTF-8");
    both_commands_hold(Charset::Utf16Le.encode("a\n"), "it is UTF-16");
    for code in [0x00, 0x08, 0x0B, 0x0E, 0x1B, 0x1F, 0x7F, 0x9F_u8] {
        let cause = format!("line 2 holds the control character U+{code:04X}");
        both_commands_hold(format!("a\nb{}\n", char::from(code)), &cause);
    }
}

#[test]
fn a_line_may_have_256_kib_and_an_export_8_mib() {
    let line = "x".repeat((256 << 10) - 1) + "\n";
    assert!(inspect(&exporting(line.repeat(32))).ok().contains("32 lines"));
    both_commands_hold(line.repeat(32) + "x", "larger than the limit of 8 MiB");
    both_commands_hold(format!("a\nx{line}"), "line 2 is longer than the limit of 256 KiB");
}

#[test]
fn a_transcript_is_no_export() {
    let case = Case::new();
    let inspect = |case: &Case, name: &str| {
        case.run(&[&["inspect", "--export", name, "--allowed-root", "."]])
    };
    for name in ["a.jsonl", "b.JSONL"] {
        case.home.write(name, "text\n");
        case.holds(".jsonl transcript", |case| inspect(case, name));
    }
    case.home.write("a.jsonl.txt", "text\n");
    #[cfg(unix)]
    for (link, target) in [("link.txt", "a.jsonl"), ("link.jsonl", "a.jsonl.txt")] {
        std::os::unix::fs::symlink(target, case.path(link)).unwrap();
        case.holds(".jsonl transcript", |case| inspect(case, link));
    }
    inspect(&case, "a.jsonl.txt").ok();
}

#[test]
fn collapsed_tool_output_gets_a_warning() {
    let said = inspect(&exporting("  Ran 1 shell command (ctrl+o to expand)  \n● Done.\n")).stderr;
    assert!(said.starts_with("warning: tool output is collapsed in 1 place "), "{said}");
    assert_eq!(inspect(&Case::new()).stderr, "");
}
