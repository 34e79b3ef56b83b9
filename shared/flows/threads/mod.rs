//! Pause threads, notes and the habit of wrapping up.
