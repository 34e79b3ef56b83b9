//! Wrapping up, and orphan recovery.
