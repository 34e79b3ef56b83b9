//! Pause threads, notes and wrap discipline.

mod notes;
