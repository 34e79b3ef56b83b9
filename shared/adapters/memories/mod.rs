//! Serena, Basic Memory and Claude Code's auto-memory.
