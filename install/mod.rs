//! Registers wrapup with a client.
