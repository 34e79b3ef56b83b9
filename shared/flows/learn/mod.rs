//! Reviewed learnings: lessons reach `Learnings.md` only with evidence and approval.
