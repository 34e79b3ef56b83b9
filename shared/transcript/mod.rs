//! Streams a client's transcript as events.
