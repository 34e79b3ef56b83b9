mod analysis;
mod outcomes;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", " ", "\n", "\r\n", "'", "\"", "`", "\\", "$(", "$((", "${", "$'", "$x", "(", ")", "{", "}", "[[ ", "]]", "&&", "||", "|", "&", ";", "#",
    ">", "2>&1", "<(", "<<EOF", "<<", "\nEOF\n", "EOF)", "@'", "\n'@", "=", "-", "--", "é", "日", "/", ":", "://", "@", "cat ", "cd ", "cp ",
    "sed -i ", "git commit -m ", "git -C ", "bash -c ", "sudo ", "curl -X", "ssh ", "cargo test ", "head -", "Set-Content ", "wrapup ",
    "\x1b[", "1 failed", "1 ", "ok  \t", "[a] ", "==", "a.go:1:2: ", "FAIL", "test ", "Tests ",
];

fn scrambled() -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => prop::sample::select(PIECES).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..20).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_single_lines_and_survives_storage(command in scrambled(), output in scrambled(), ok: bool) {
        for dialect in [Dialect::Posix, Dialect::PowerShell] {
            let analysis = analyze(&command, dialect);
            prop_assert!(!analysis.display.contains('\n'));
            prop_assert!(analysis.changes || analysis.writes.is_empty());
            prop_assert!(!plain(&analysis, dialect, "/app").contains('\n'));
            prop_assert!(diagnostics(&output).iter().all(|line| !line.contains('\n')));
            let stored = serde_json::to_string(&analysis).unwrap();
            prop_assert_eq!(&serde_json::from_str::<Analysis>(&stored).unwrap(), &analysis);
            prop_assert!(!judge(&analysis, ok, &output).1.contains(['\n', '\x1b']));
        }
    }
}

#[test]
fn nesting_past_the_limit_claims_nothing() {
    for opener in ["(", "$(", "\"$(", "sudo ", "eval "] {
        let command = opener.repeat(10_000) + "rm a";
        assert!(!analyze(&command, Dialect::Posix).changes, "{opener}");
    }
}
