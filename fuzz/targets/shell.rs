//! Any command can be analysed, and any output judged.

#![no_main]

use wrapup::shell::{Dialect, analyze, judge};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (command, output) = text.split_once('§').unwrap_or((text, ""));
    for dialect in [Dialect::Posix, Dialect::PowerShell] {
        judge(&analyze(command, dialect), output.len() % 2 == 0, output);
    }
});
