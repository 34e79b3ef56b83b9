//! However a file was saved, every command makes the same of it.

use crate::support::encodings::{Charset, Encoding};
use regex::{Captures, Regex};
use wrapup::base::files::name_of;

use super::{day_of_commands, edited_files, lived_in};
use crate::support::{read, remove};

/// Takes a file's name and text, and gives its bytes.
type Saving = fn(&str, &str) -> Vec<u8>;

const WAYS: [(&str, Saving); 9] = [
    ("a BOM", |_, text| Charset::Utf8WithBom.encode(text)),
    ("CRLF", |_, text| Encoding { charset: Charset::Utf8, crlf: true }.encode(text)),
    ("PowerShell", |_, text| Encoding { charset: Charset::Utf16Le, crlf: true }.encode(text)),
    ("blank lines", |_, text| format!("\n{}\n\n", text.replace("\n\n", "\n \n\n")).into()),
    ("capitals", |_, text| {
        let capitals = |found: &Captures| found[0].to_uppercase();
        replace(text, r#"(?m)^(## [A-Z].*|\[\w+\]|[a-z_]+(:| =))|"full""#, capitals)
    }),
    ("re-quoted frontmatter", |name, text| {
        let quoted = |found: &Captures| format!("\"{}\": '{}'", &found[1], &found[2]);
        let plain_value = r#"(?m)^([a-z_]+): "?([^"\[\n]+)"?$"#;
        if name.starts_with("20") { replace(text, plain_value, quoted) } else { text.into() }
    }),
    ("reordered frontmatter", |_, text| {
        let rotated = |found: &Captures| format!("---\n{}{}---\n", &found[2], &found[1]);
        replace(text, r"\A---\n((?:\w.*\n){4})((?:.*\n)+?)---\n", rotated)
    }),
    ("decomposed accents", |_, text| text.replace('é', "e\u{301}").into()),
    ("no-break spaces", |_, text| {
        let pasted = |found: &Captures| found[0].replace(' ', "\u{A0}");
        replace(text, r"(?m)^### .*|^## [A-Z].*|^\*\*Cache.*|Paint .*|messages: ", pasted)
    }),
];

fn replace(text: &str, pattern: &str, with: impl Fn(&Captures) -> String) -> Vec<u8> {
    Regex::new(pattern).unwrap().replace_all(text, with).into_owned().into()
}

#[test]
fn every_way_of_saving_gives_the_same_results() {
    let expected = day_of_commands(&lived_in());
    assert!(expected[10].contains("already in tool_shed.md"), "{}", expected[10]);
    assert!(!expected[11].contains("`time:"), "a snapshot's own key is no reference");
    for (way, save) in WAYS {
        let home = lived_in();
        let mut changed = 0;
        for path in edited_files(&home) {
            let (name, text) = (name_of(&path), read(&path));
            let bytes = save(&name, &text);
            changed += usize::from(bytes != text.as_bytes());
            let capitals = way == "capitals" && name.starts_with("20");
            remove(&path);
            let path = path.with_file_name(if capitals { capitalized(&name) } else { name });
            home.age_file(&home.write(path, bytes), 24 * 60);
        }
        assert!(changed > 0, "{way} changes nothing");
        for (printed, expected) in day_of_commands(&home).iter().zip(&expected) {
            assert_eq!(printed, expected, "with {way}");
        }
    }
}

fn capitalized(name: &str) -> String {
    let parts = [".md", "session", "checkpoint", "pause"];
    parts.iter().fold(name.to_owned(), |name, part| name.replace(part, &part.to_uppercase()))
}

#[test]
fn a_legacy_encoding_is_named_with_its_line_and_the_file_is_kept() {
    for (file, args) in [
        ("config.toml", &["config"][..]),
        ("onebrain.yml", &["config"]),
        ("-session-", &["list"]),
        ("-checkpoint-", &["recover", "--orphans"]),
        ("-pause-", &["resume"]),
        ("_active.md", &["doctor"]),
    ] {
        let home = lived_in();
        let path =
            edited_files(&home).into_iter().find(|path| name_of(path).contains(file)).unwrap();
        let bytes = [b"# caf\xE9\n", read(&path).as_bytes()].concat();
        home.age_file(&home.write(&path, &bytes), 24 * 60);
        let ran = home.wrapup(args);
        let told = ran.stdout + &ran.stderr;
        assert!(
            told.contains(&format!("{}: line 1 is not UTF-8", name_of(&path))),
            "{file}: {told}"
        );
        assert_eq!(std::fs::read(&path).unwrap(), bytes);
    }
}
