//! Reading transcripts.
