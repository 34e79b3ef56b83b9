//! The coding clients whose sessions wrapup keeps.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Client {
    #[default]
    Claude,
    Codex,
    Gemini,
}

impl Client {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Gemini];

    /// The name in flags and frontmatter, which is also the client's program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|client| client.name().eq_ignore_ascii_case(name))
    }

    /// The variables that it sets for the commands that its model runs.
    pub fn tool_call_variables(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &["CLAUDECODE", "CLAUDE_CODE_SESSION_ID"],
            Self::Codex => &["CODEX_THREAD_ID", "CODEX_SANDBOX"],
            Self::Gemini => &["GEMINI_CLI"],
        }
    }

    /// The one of them that holds the session's id.
    pub fn session_variable(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("CLAUDE_CODE_SESSION_ID"),
            Self::Codex => Some("CODEX_THREAD_ID"),
            Self::Gemini => None,
        }
    }

    pub fn resume_command(self, session_id: &str) -> String {
        match self {
            Self::Claude | Self::Gemini => format!("{} --resume {session_id}", self.name()),
            Self::Codex => format!("codex resume {session_id}"),
        }
    }
}
