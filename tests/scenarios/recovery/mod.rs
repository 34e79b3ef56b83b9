//! Recovery from transcripts, the sweep and sync.
