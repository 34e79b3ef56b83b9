//! Search, why, tasks, digest, report, forget and redact.
