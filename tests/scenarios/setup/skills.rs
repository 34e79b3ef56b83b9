//! Whose a skill is.
