use crate::facts::model::Outcome::{self, Done, Failed, Passed, Ran};
use crate::shell::{Dialect, analyze, judge};

/// Each row is a command and its output, in which `«…»` marks the line to be shown.
#[track_caller]
fn check(ok: bool, outcome: Outcome, rows: &[(&str, &str)]) {
    let wrong = rows.iter().filter_map(|(command, output)| {
        let line = output
            .split(['«', '»'])
            .nth(1)
            .unwrap_or_default()
            .replace("  \t", " ")
            .replace('\t', " ");
        let found = judge(&analyze(command, Dialect::Posix), ok, &output.replace(['«', '»'], ""));
        (found != (outcome, line)).then(|| format!("{command} => {found:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_check_passes_by_its_own_status_or_its_summary() {
    check(
        true,
        Passed,
        &[
            ("go build ./...", ""),
            ("cargo test && echo done", "done"),
            ("set -euo pipefail\nmake test | tail\necho done", "done"),
            (
                "go test -v",
                "Error: a logged error\nFound 2 errors\n--- PASS: TestFAIL\n«ok  \tapp\t0.1s»",
            ),
            (
                "cargo test 2>&1 | grep 'test result'",
                "«test result: ok. 9 passed; 0 failed; 0 ignored»\ntest result: ok. 0 passed; 0 failed; 0 ignored",
            ),
            ("pytest | tail", "\x1b[32m==== «4 passed, 1 xfailed in 0.1s» ====\x1b[0m\r\n"),
            (
                "npx jest | tail",
                "Test Suites: 1 passed, 1 total\n«Tests: 3 passed, 3 total»\nTime: 1 s",
            ),
            ("mix test | tail", "«1 doctest, 9 tests, 0 failures»"),
            ("mise run lint | tail", "[lint:go] «0 issues.»"),
            ("ruff check --fix | tail", "«Found 2 errors (2 fixed, 0 remaining).»"),
            (
                "cargo clippy 2>&1 | tail",
                "    «Finished `dev` profile [unoptimized] target(s) in 1s»",
            ),
        ],
    );
}

#[test]
fn a_hidden_status_with_no_summary_only_ran() {
    check(
        true,
        Ran,
        &[
            ("go build ./... | head", ""),
            ("npm test || true", "something"),
            ("npm test; echo done", "done"),
            ("(cd a && npm test) | tail", "something"),
            ("bash -c 'npm test' &", ""),
            ("make test | tail -1 && echo 'All tests passed'", "All tests passed"),
            ("cargo test 2>&1 | head -1", "Finished `test` profile target(s) in 1s"),
            ("go test ./... | head -2", "ok  \ta\t0.1s\nok  \tb\t0.1s"),
            ("go test ./... | grep ok", "ok  \ta\t0.1s"),
            ("cargo test", "Command running in background with ID: b1"),
            ("npm install | tail -1", "found 0 vulnerabilities"),
        ],
    );
    check(false, Ran, &[("go test ./... | grep FAIL", "Exit code 1")]);
}

#[test]
fn failure_lines_beat_exit_zero() {
    check(
        true,
        Failed,
        &[
            (
                "go test ./... | tail",
                "ok  \ta\t0.1s\n«--- FAIL: TestSum (0.00s)»\nFAIL\nFAIL\tb\t0.1s",
            ),
            ("go test ./... | tail", "Failed to fetch: a logged error\n«FAIL\tb\t0.1s»\nFAIL"),
            ("go vet ./... 2>&1 | head", "# app\n«./a.go:3:7: undefined: x»"),
            (
                "cargo test 2>&1 | tail",
                "«test sums::add ... FAILED»\ntest result: FAILED. 1 passed; 1 failed",
            ),
            (
                "cargo build 2>&1 | tail",
                "warning: unused\n«error: expected `;`»\nerror: could not compile `a`",
            ),
            ("pytest | tail -1", "=== «3 passed, 1 error in 0.1s» ==="),
            (
                "npx vitest run | tail",
                " Test Files  1 failed (1)\n «Tests 2 failed | 5 passed (7)»",
            ),
            ("npm run build | head", "> tsc\n\n«src/a.ts(1,2): error TS2322: Type 'a' is wrong.»"),
            ("npm test", "«1 failing»"),
            ("make | tail", "«make: *** [Makefile:2: all] Error 1»"),
            ("pytest 2>&1 | tail", "«bash: pytest: command not found»"),
            (
                "git push 2>&1 | tail",
                "To a.example\n «! [rejected] main -> main (fetch first)»\nerror: failed to push some refs",
            ),
        ],
    );
}

#[test]
fn a_failure_shows_its_first_real_diagnostic() {
    check(
        false,
        Failed,
        &[
            (
                "mise run lint",
                "Exit code 1\n[lint] $ lint\n[lint] ERROR task failed\n«a.go:1:2: unchecked (errcheck)»\n1 issues:",
            ),
            (
                "cargo build",
                "Exit code 101\n   Compiling a\n«error[E0308]: mismatched types»\n --> a.rs:1:2",
            ),
            (
                "pytest",
                "E   assert 1 == 2\n«FAILED t/a.py::test_b - assert 1 == 2»\n=== 1 failed in 0.1s ===",
            ),
            ("mix test", "  «1) test adds (SumTest)»\n2 tests, 1 failure"),
            ("pyright", "  «/a.py:1:2 - error: x is unbound»\n1 error, 0 warnings"),
            ("ruff check", "«F401 [*] `os` imported but unused»\n --> a.py:1:8\nFound 1 error."),
            ("git push", "Exit code 128\n«fatal: no upstream branch»\nTo push, use"),
            (
                "git commit -m a",
                "Exit code 1\nOn branch main\n«nothing to commit, working tree clean»",
            ),
            ("false", "Exit code 1"),
        ],
    );
}

#[test]
fn other_commands_are_done_whatever_they_print() {
    check(
        true,
        Done,
        &[
            ("cat ci.log", "--- FAIL: TestSum"),
            ("rm a; ls", "b"),
            (
                "git commit -m 'Fix 2 failed tests'",
                "«[main 1a2b3c4] Fix 2 failed tests»\n 1 file changed",
            ),
            ("git push 2>&1 | tail", "To a.example\n   «1a2b3c4..5d6e7f8 main -> main»"),
            ("gh pr create --fill", "«https://a.example/b/pull/3»"),
        ],
    );
}

#[test]
fn the_summary_of_a_long_output_is_found() {
    let output = "é noise\n".repeat(100_000) + "«2 failed, 1 passed in 9s»";
    check(true, Failed, &[("pytest | cat", &output)]);
}
