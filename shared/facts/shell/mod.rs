//! What a shell command does, judged on its parsed words, and how it went.
