//! The three hooks.
