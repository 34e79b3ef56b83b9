//! Reviewed learnings.
