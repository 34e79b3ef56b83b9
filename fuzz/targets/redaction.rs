//! Redaction never panics, and leaves nothing that it would remove the next time.

#![no_main]

use wrapup::redact::Redactor;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let redactor = Redactor::new(&Default::default());
    let once = redactor.redact(text);
    assert_eq!(redactor.redact(&once), once);
});
