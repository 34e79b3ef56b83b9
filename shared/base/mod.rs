//! What every step needs and none owns: the environment, errors, files, text and hashes.

pub mod client;
pub mod copies;
pub mod encoding;
pub mod env;
pub mod error;
pub mod files;
pub mod hash;
pub mod text;
pub mod yaml;
