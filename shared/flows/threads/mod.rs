//! Work that spans sessions, and the habit of closing it.

pub mod note;
