//! What is built on sessions and their logs. A feature returns its report as data, and keeps its
//! adapters to outside tools beside it.

pub mod adopt;
pub mod backfill;
pub mod carried;
pub mod continuation;
pub mod drafts;
pub mod handoff;
pub mod learn;
pub mod note;
pub mod projects;
pub mod recall;
pub mod relay;
pub mod start;
pub mod status;
pub mod sync;
pub mod threads;
pub mod wrap;
