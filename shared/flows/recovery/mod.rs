//! Logs from transcripts alone: by hand, and as a sweep.
