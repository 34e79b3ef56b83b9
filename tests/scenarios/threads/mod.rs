//! Pause threads, notes and wrap discipline.
