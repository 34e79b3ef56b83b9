//! The protocol that the hooks share.
