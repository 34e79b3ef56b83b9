//! Scenarios that drive the real binaries, each in a sandbox of its own.

mod capture;
mod faults;
mod handoff;
mod learn;
mod limits;
mod ordinary;
mod recall;
mod recovery;
mod released;
mod setup;
mod snapshots;
pub mod support;
mod threads;
mod transcript;
mod wrap;
