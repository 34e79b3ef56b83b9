//! Labelled checkpoints.
