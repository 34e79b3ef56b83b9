//! Any two texts merge into a log that holds both, and any body can be folded.

#![no_main]

use wrapup::base::encoding::Encoding;
use wrapup::log::{Document, Frontmatter, Kind, body, plain_text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok((text, _)) = Encoding::decode(bytes) else { return };
    let (first, second) = text.split_once('§').unwrap_or((&text, ""));
    let mut summary = body::parse(second, Kind::Wrap, Default::default());
    summary.front = Frontmatter::of_checkpoint("token", Default::default(), 1);
    let sources = [first, second, &summary.to_string()].map(Document::parse);

    let mut log =
        Document::new_log("token", Default::default(), wrapup::log::session_log::Status::Wrapped);
    log.absorb(sources.to_vec());
    let read_back = Document::parse(&log.to_string());
    assert_eq!(read_back.first_missing(&sources), None, "{log}");

    read_back.logged_turns().for_each(drop);
    let _ = (sources[0].consumed(), sources[0].title(), read_back.state());
    plain_text(&text);
});
