//! The Markdown of checkpoints, logs and snapshots.
