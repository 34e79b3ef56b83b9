//! Removes secrets from text where it enters.
