//! The library behind the wrapup hooks and CLI.
//!
//! Only the programs are a contract: this API is internal, and changes without notice.
//!
//! A turn moves one way: [`transcript`] → [`facts`] → [`log`] → [`store`]. [`session`] drives those
//! steps through a session's life, and [`features`] build on it. Both return reports as data;
//! [`hook`] and the CLI are the edges that print.

#![warn(unreachable_pub)]

pub mod base;
pub mod config;
pub mod facts;
pub mod features;
pub mod hook;
pub mod kept_out;
pub mod log;
pub mod redact;
pub mod session;
pub mod shell;
pub mod store;
pub mod transcript;

pub use base::env::Env;
pub use base::error::{Error, Result};

/// The version that every binary of one install reports.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Settings for a property test that tries the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

#[cfg(test)]
fn scratch_env(dir: &std::path::Path) -> Env {
    let vars = ["HOME", "USERPROFILE", "WRAPUP_HOME"].map(|name| (name.into(), dir.into()));
    Env::new(vars.into(), dir.to_owned()).unwrap()
}
