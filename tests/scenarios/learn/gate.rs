//! What `apply` asks of a proposal and its approval. Each limit is tried on both of its sides.

use crate::support::encodings::Charset;
use serde_json::{Value, json};
use wrapup::base::hash::sha256;

use super::case::{Case, EVIDENCE, LINES, block, evidence, file_of, lesson};
use crate::support::CommandOutput;

fn lessons(ids: &[&str]) -> Vec<Value> {
    ids.iter().map(|id| lesson(id)).collect()
}

#[test]
fn an_approved_lesson_is_written_once_and_a_replay_holds_on_the_base_hash() {
    let case = Case::new();
    assert_eq!(case.passes(), file_of(&["redis"]));
    case.holds("baseSha256", Case::apply);
}

#[test]
fn lessons_are_removed_replaced_and_sorted() {
    let mut new_b = lesson("b");
    new_b["scope"] = "café".into();
    let case = Case::on(file_of(&["d", "b", "c"]))
        .with("/remove", json!(["c", "b"]))
        .with("/add", json!([lesson("e"), new_b, lesson("A")]));
    let b = block("b").replace("tests", "café");
    assert_eq!(case.passes(), format!("{}{b}{}{}", file_of(&["A"]), block("d"), block("e")));
}

#[test]
fn a_proposal_may_only_remove_but_may_not_be_empty() {
    let case = Case::on(file_of(&["a"])).with("/add", json!([]));
    case.is_held("the proposal is empty");
    assert_eq!(case.with("/remove", json!(["a"])).passes(), "# Learnings\n");
}

#[test]
fn removed_ids_exist_and_are_unique_and_added_ids_are_new() {
    let on_a = || Case::on(file_of(&["a"]));
    on_a().with("/remove", json!(["b"])).is_held("\"b\" is unknown");
    on_a().with("/remove", json!(["redis"])).is_held("\"redis\" is unknown");
    on_a().with("/remove", json!(["a", "a"])).is_held("\"a\" is named twice");
    on_a().with("/add", lessons(&["a"])).is_held("already in use");
    on_a().with("/add", lessons(&["b", "b"])).is_held("already in use");
}

#[test]
fn five_lessons_may_be_added_at_once() {
    let ids = ["a", "b", "c", "d", "e", "f"];
    assert_eq!(Case::new().with("/add", lessons(&ids[..5])).passes(), file_of(&ids[..5]));
    Case::new().with("/add", lessons(&ids)).is_held("the limit is 5");
}

#[test]
fn an_id_is_up_to_64_ascii_letters_digits_and_dashes() {
    for id in ["a", "7", "-Z-", &"a".repeat(64)] {
        assert_eq!(Case::new().with("/add/0/id", id).passes(), file_of(&[id]));
    }
    for id in ["", "-", "---", "a_b", "a b", "é", "a\n", "a/b", &"a".repeat(65)] {
        Case::new().with("/add/0/id", id).is_held("an id is 1 to 64");
    }
}

#[test]
fn a_session_id_is_up_to_100_ascii_letters_digits_dashes_and_underscores() {
    for id in ["a", "A_9-", &"a".repeat(100)] {
        let file = Case::new().with("/sessionId", id).passes();
        assert!(file.contains(&format!("\nSource session: {id}\n")));
    }
    for id in ["", "a.b", "a b", "é", "a\n", &"a".repeat(101)] {
        Case::new().with("/sessionId", id).is_held("a session id is 1 to 100");
    }
}

#[test]
fn each_text_is_one_line_of_1_to_500_characters() {
    for key in ["scope", "lesson", "failure"] {
        let with = |text: &str| Case::new().with(&format!("/add/0/{key}"), text);
        for text in ["x", "a\tb", "## <b> `c` ---", &"日".repeat(500)] {
            let file = with(text).passes();
            assert!(file.contains(&format!(": {text}\n")));
            assert!(Case::on(&file).with("/add/0/id", "z").passes().starts_with(&file));
        }
        with("").is_held(&format!("{key} is blank"));
        with(" \t").is_held(&format!("{key} is blank"));
        with(&"x".repeat(501)).is_held(&format!("{key} is longer than 500"));
        for text in
            ["a\n## b", "a\n", "a\rb", "a\0", "\x1b[2J", "a\u{85}", "a\u{2028}", "a\u{2029}"]
        {
            with(text).is_held(&format!("{key} is not one line"));
        }
    }
}

#[test]
fn a_lesson_has_1_to_6_evidence_lines() {
    let citing =
        |count| Case::new().with("/add/0/evidence", Value::from_iter((1..=count).map(evidence)));
    citing(0).is_held("1 to 6 evidence lines");
    assert!(citing(1).passes().ends_with(&format!(": 1:{}\n", &sha256(LINES[0])[..12])));
    assert_eq!(citing(6).passes().matches(", ").count(), 5);
    citing(7).is_held("1 to 6 evidence lines");
}

#[test]
fn evidence_is_a_line_of_the_export_with_its_whole_hash() {
    let citing = |line: Value, hash: &str| {
        Case::new().with("/add/0/evidence/1", json!({"line": line, "sha256": hash}))
    };
    let (first, last) = (sha256(LINES[0]), sha256(LINES[7]));
    assert!(citing(8.into(), &last).passes().ends_with(&format!(" 8:{}\n", &last[..12])));
    citing(0.into(), &first).is_held("line 0 is not in the export");
    citing(9.into(), &sha256("")).is_held("line 9 is not in the export, whose lines are 1 to 8");
    for hash in [&last, &first[..12], "", &sha256(LINES[0].trim_end())] {
        citing(1.into(), hash).is_held("line 1 does not match");
    }
    for line in [json!("1"), json!(1.0), json!(true), json!(-1), json!(null)] {
        citing(line, &first).is_held("JSON is not as expected");
    }
}

#[test]
fn the_proposal_is_bound_to_its_export_and_its_base() {
    let case = Case::new();
    case.home.write("../exports/a.txt", LINES.concat() + "more\n");
    case.is_held("exportSha256");
    Case::new().with("/baseSha256", sha256("# Learnings\n")).is_held("baseSha256");
    Case::on("# Learnings\n").with("/baseSha256", sha256("")).is_held("baseSha256");
}

#[test]
fn every_key_but_remove_is_required_and_a_lesson_has_no_other() {
    let without = |parent: &str, key: &str| {
        let mut case = Case::new();
        case.proposal.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(key);
        case
    };
    assert_eq!(without("", "remove").passes(), file_of(&["redis"]));
    for (parent, keys) in [
        ("", &["schema", "sessionId", "exportSha256", "baseSha256", "add"][..]),
        ("/add/0", &["id", "scope", "lesson", "failure", "evidence"]),
        ("/add/0/evidence/0", &["line", "sha256"]),
    ] {
        keys.iter().for_each(|key| without(parent, key).is_held(&format!("missing field `{key}`")));
    }
    let mut case = Case::new();
    case.proposal["add"][0]["note"] = "x".into();
    case.is_held("unknown field `note`");
}

#[test]
fn json_of_another_shape_is_held() {
    Case::new().with("/schema", 2).is_held("schema 2, not 1");
    Case::new().with("/schema", 0).is_held("schema 0, not 1");
    for (pointer, value) in [
        ("/schema", json!(true)),
        ("/remove", json!("a")),
        ("/add/0", json!(["a", "s", "l", "f", [evidence(1)]])),
        ("/add/0/evidence/0", json!([1, sha256(LINES[0])])),
    ] {
        Case::new().with(pointer, value).is_held("p.json: its JSON is not as expected");
    }
    let case = Case::new();
    let twice = case.proposal.to_string().replace("\"scope\"", "\"scope\":\"shown\",\"scope\"");
    for (bytes, cause) in
        [("", "EOF"), ("[1]", "expected an object"), (&twice, "duplicate field `scope`")]
    {
        case.approve_bytes(bytes);
        case.holds(cause, Case::apply);
    }
}

#[test]
fn the_approval_matches_the_proposal_in_every_part() {
    let case = Case::on(file_of(&["x", "y"]))
        .with("/add", lessons(&["a", "b"]))
        .with("/remove", json!(["x", "y"]));
    let approval = case.approve();
    let holds = |spoilt: Value, cause: &str| {
        case.home.write("a.json", spoilt.to_string());
        case.holds(cause, Case::apply);
    };
    for (key, value, cause) in [
        ("schema", json!(2), "schema 2"),
        ("reviewed", json!(false), "\"reviewed\": true"),
        ("reviewed", json!("true"), "expected a boolean"),
        ("reviewed", json!(1), "expected a boolean"),
        ("sessionId", json!("s-2"), "sessionId"),
        ("proposalSha256", json!(sha256("")), "proposalSha256"),
        ("approvedIds", json!(["b", "a"]), "approvedIds"),
        ("approvedIds", json!(["a"]), "approvedIds"),
        ("approvedIds", json!(["a", "b", "c"]), "approvedIds"),
        ("removeIds", json!(["y", "x"]), "removeIds"),
        ("removeIds", json!([]), "removeIds"),
    ] {
        let mut spoilt = approval.clone();
        spoilt[key] = value;
        holds(spoilt, cause);
    }
    for key in approval.as_object().unwrap().keys() {
        let mut spoilt = approval.clone();
        spoilt.as_object_mut().unwrap().remove(key);
        holds(spoilt, &format!("missing field `{key}`"));
    }
    assert_eq!(case.passes(), file_of(&["a", "b"]));
}

#[test]
fn a_proposal_is_read_however_it_was_saved_but_hashed_raw() {
    for charset in [Charset::Utf8WithBom, Charset::Utf16Le] {
        let case = Case::new();
        let saved = charset.encode(&format!("{:#}\n", case.proposal).replace('\n', "\r\n"));
        case.approve();
        case.home.write("p.json", &saved);
        case.holds("proposalSha256", Case::apply);
        let approval = case.approve_bytes(saved);
        case.home.write("a.json", charset.encode(&approval.to_string()));
        case.apply().ok();
        assert_eq!(case.learnings(), file_of(&["redis"]));
    }
}

#[test]
fn each_json_file_may_have_24_kib() {
    let padded = |json: &Value, size: usize| format!("{:size$}", json.to_string());
    for (proposal, approval, cause) in [
        (24577, 24576, "p.json: it is larger than the limit of 24 KiB"),
        (24576, 24577, "a.json: it is larger than the limit of 24 KiB"),
        (24576, 24576, ""),
    ] {
        let case = Case::new();
        let approved = case.approve_bytes(padded(&case.proposal, proposal));
        case.home.write("a.json", padded(&approved, approval));
        if cause.is_empty() {
            case.apply().ok()
        } else {
            case.holds(cause, Case::apply)
        };
    }
}

#[test]
fn a_lock_is_a_hold_that_gives_its_age_and_is_never_broken() {
    let case = Case::on(file_of(&["a"]));
    let lock = case.home.write(".learnings.lock", "");
    for (minutes, age) in [(7, "its age is 7 min"), (60 * 24 * 400, "its age is 400 days")] {
        case.home.age_file(&lock, minutes);
        case.is_held(age);
    }
}

#[test]
fn what_a_killed_write_left_is_cleared() {
    let case = Case::new();
    let leftover = case.home.write(".Learnings.md.abc123.wrapup-tmp", "# Learn");
    case.passes();
    assert!(!leftover.exists());
}

#[test]
fn of_two_racing_applies_exactly_one_wins() {
    for _ in 0..20 {
        let mut case = Case::on(file_of(&["a"]));
        for id in ["x", "y"] {
            case = case.with("/add/0/id", id);
            case.approve();
            for file in ["p.json", "a.json"] {
                std::fs::rename(case.path(file), case.path(&format!("{id}{file}"))).unwrap();
            }
        }
        let start = |id: &str| {
            let files =
                ["--proposal", &format!("{id}p.json"), "--approval", &format!("{id}a.json")];
            case.learn(&[&["apply"], &EVIDENCE, &files]).spawn().unwrap()
        };
        let [x, y] = ["x", "y"].map(start).map(CommandOutput::wait);
        let (id, winner, loser) = if x.code == 0 { ("x", x, y) } else { ("y", y, x) };
        winner.ok();
        let said = loser.fails(2);
        assert!(said.contains("baseSha256") || said.contains("holds this lock"), "{said}");
        assert_eq!(case.learnings(), file_of(&["a", id]));
        assert!(!case.path(".learnings.lock").exists());
    }
}
