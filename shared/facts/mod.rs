//! Turns a transcript's events into what happened, turn by turn. Text is redacted as it enters.

pub mod model;
pub mod redact;
pub mod shell;
