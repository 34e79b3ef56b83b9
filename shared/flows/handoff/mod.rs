//! Labelled checkpoints: one running record for a piece of work.
