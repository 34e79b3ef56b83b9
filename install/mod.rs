//! Registers wrapup with a client, and checks that it works. Nothing here prints.

mod access;
pub mod doctor;
mod json;
pub mod plan;
pub mod programs;
mod receipt;
pub mod rehearsal;
pub mod schedule;
mod settings;
mod skills;
pub mod target;
mod toml_list;
