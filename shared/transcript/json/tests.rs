use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

wire!(Nest, "camelCase" { inner_part: Parts<'a, Leaf<'a>>, r#type, odd = "$odd" });
wire!(Leaf, "snake_case" { two_words });

fn parse(json: &str) -> Option<Raw<'_>> {
    split_value(json).filter(|(_, rest)| rest.is_empty()).map(|(value, _)| Raw(value))
}

fn text() -> impl Strategy<Value = String> {
    let filler = "a long stretch of plain text, which fills more than one whole block of bytes";
    let parts = vec!["\"", "\\", "\\\"", "\n", "\u{1}", "é", "😀", "a", "}", ",", filler];
    prop::collection::vec(prop::sample::select(parts), 0..24).prop_map(|parts| parts.concat())
}

fn value() -> impl Strategy<Value = Value> {
    let scalars = prop::sample::select(vec![json!(null), json!(true), json!(-1.5e30), json!(7)]);
    prop_oneof![scalars, text().prop_map(Value::from)].prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

fn read_back(raw: Raw) -> Value {
    match raw.0.as_bytes()[0] {
        b'"' => raw.string().into(),
        b'[' => raw.items().into_iter().map(read_back).collect(),
        b'{' => raw.entries().into_iter().map(|(key, it)| (key.string(), read_back(it))).collect(),
        _ => raw.0.parse().unwrap(),
    }
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn what_serde_json_writes_reads_back_the_same(value in value()) {
        for json in [format!("{value}"), format!("{value:#}")] {
            prop_assert_eq!(&read_back(parse(&json).unwrap()), &value);
        }
    }

    #[test]
    fn fields_read_the_same_in_any_order_and_spacing(
        keys in Just(vec!["type", "$odd", "typ", "types", "innerPar", "x", ""]).prop_shuffle(),
        values in prop::collection::vec(value(), 0..8),
        gap in prop::sample::select(vec!["", " ", "\r\n\t"]),
    ) {
        let members = || keys.iter().zip(values.iter().map(Value::to_string));
        let spelled = members().map(|(key, value)| format!("{gap}\"{key}\"{gap}:{gap}{value}{gap}"));
        let json = format!("{{{}}}", spelled.collect::<Vec<_>>().join(","));
        let mut nest = Nest::default();
        prop_assert!(nest.fill(&json).is_ok());
        for (key, field) in [("type", nest.r#type), ("$odd", nest.odd)] {
            let written = members().find(|(name, _)| **name == key).map(|(_, value)| value);
            prop_assert_eq!(field.0, written.unwrap_or_default());
        }
    }

    #[test]
    fn a_torn_row_is_noticed_also_with_another_behind_it(value in value(), cut: prop::sample::Index) {
        let json = json!({ "innerPart": value, "row": value }).to_string();
        let stump = &json[..json.floor_char_boundary(1 + cut.index(json.len() - 1))];
        for torn in [stump.to_owned(), stump.to_owned() + r#"{"parentUuid":"a"}"#] {
            prop_assert!(parse(&torn).is_none() && Nest::default().fill(&torn).is_err(), "{}", torn);
        }
    }
}

#[test]
fn a_string_ends_in_the_right_place_wherever_its_escapes_fall() {
    let endings = ["", "\\", "\\\\", "\"", "\\\"", "\"\\", "\\\"a", "😀\n"];
    for (start, ending) in ["", "\""].into_iter().flat_map(|it| endings.map(|end| (it, end))) {
        for (length, room) in (0..300).flat_map(|length| [(length, 0), (length, 130)]) {
            let text = [start, &"x".repeat(length), ending].concat();
            let (json, rest) = (Value::from(text.as_str()).to_string(), " ".repeat(room));
            assert_eq!(split_value(&(json.clone() + &rest)), Some((&*json, &*rest)));
            assert_eq!(Raw(&json).text(), text);
        }
    }
}

#[test]
fn a_string_that_ends_in_a_backslash_does_not_run_into_the_next() {
    for after in [r#"]"#, r#","b"]"#, r#", "b\\"]"#, r#",["b"]]"#, r#",{"b":"c\\","d":""}]"#] {
        for length in 0..200 {
            let text = ["\"", &"x".repeat(length), "\\"].concat();
            let json = format!("[{}{after}", Value::from(text.as_str()));
            assert_eq!(read_back(Raw(&json)), json.parse::<Value>().unwrap());
        }
    }
}

#[test]
fn a_row_that_ends_in_a_backslash_is_whole_before_the_tail_of_another() {
    let row = r#"{"type":"C:\\"}"#;
    for tail in [r#"abc"}"#, r#"a\"b"#] {
        assert_eq!(split_value(&[row, tail].concat()), Some((row, tail)));
    }
}

#[test]
fn an_object_with_a_comma_too_many_or_too_few_is_refused() {
    let rows = [r#"{"type":1,}"#, r#"{,"type":1}"#, r#"{"type":1"$odd":2}"#, r#"{"x":1 "type":2}"#];
    for json in rows.into_iter().chain([r#"{"type"}"#, r#"{"type":}"#, r#"{"type":1"#, "{"]) {
        assert!(Nest::default().fill(json).is_err(), "{json}");
    }
}

#[test]
fn each_short_escape_has_its_meaning_and_an_unknown_one_stays() {
    assert_eq!(Raw(r#""\n\t\r\b\f\"\\\/\q\é""#).text(), "\n\t\r\x08\x0C\"\\/\\q\\é");
}

#[test]
fn only_unpaired_surrogates_are_replaced() {
    let json = r#""\udc88 \ud83d\ude00 \\udc88 \ud83d\u00e9\/ \ud83d""#;
    let text = "\u{FFFD} 😀 \\udc88 \u{FFFD}é/ \u{FFFD}";
    assert_eq!(Raw(json).text(), text);
    assert_eq!(serde_json::from_str::<String>(&mend_surrogates(json)).unwrap(), text);
}

#[test]
fn deep_nesting_is_stepped_over_and_never_parsed() {
    let json = "[".repeat(100_000) + &"]".repeat(100_000);
    assert_eq!(Raw(&format!(r#"{{"type":{json}}}"#)).object::<Nest>().r#type.0, json);
    assert!(Nest::default().fill(&format!(r#"{{"innerPart":{json}}}"#)).is_ok());
}

#[test]
fn a_field_is_found_under_its_key_alone() {
    let json = r#"{"odd":1, "$odd":2, "inner_part":3, "innerPart": [{"twoWords":4,"two_words":5}, "a\nb", 6]}"#;
    let nest: Nest = Raw(json).object();
    assert_eq!((nest.odd, nest.r#type), (Raw("2"), Raw("")));
    let parts: Vec<_> = nest.inner_part.iter().collect();
    assert!(matches!(&parts[..], [Any::Object(leaf), Any::Text(text), Any::Other]
        if leaf.two_words == Raw("5") && text.text() == "a\nb"));
}

#[test]
fn the_usual_form_of_a_time_reads_as_any_other() {
    let usual = "2024-02-29T23:59:59.087Z";
    for at in 0..usual.len() {
        for sign in ["0", "1", "3", "6", "9", "/", ":", " ", "z"] {
            let text = [&usual[..at], sign, &usual[at + 1..]].concat();
            let general = DateTime::parse_from_rfc3339(&text).or_else(|_| text.parse()).ok();
            assert_eq!(Raw(&format!("\"{text}\"")).time(), general.map(|at| at.to_utc()), "{text}");
        }
    }
}

#[test]
fn a_time_may_spell_its_zone_without_a_colon() {
    let time = Raw(r#""2026-03-04T10:12:00+0100""#).time().unwrap();
    assert_eq!(time.to_rfc3339(), "2026-03-04T09:12:00+00:00");
}

#[test]
fn a_time_that_a_log_could_not_spell_is_no_time() {
    for json in
        [r#""-6-3-4T0:0:0Z""#, r#""+12026-03-04T00:00:00Z""#, r#""9999-12-31T23:59:59.000Z""#]
    {
        assert_eq!(Raw(json).time(), None, "{json}");
    }
}
