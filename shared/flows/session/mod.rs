//! A session's life: capture, the fold, and the briefing of the next one.
