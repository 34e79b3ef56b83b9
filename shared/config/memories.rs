//! Settings of the memories that handoffs are copied to.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memories {
    pub serena: Use,
    pub basic_memory: Use,
    pub auto_memory: Use,
    /// `BASIC_MEMORY_CONFIG_DIR` and `BASIC_MEMORY_HOME` are meant, and no leftover of another shell.
    pub basic_memory_env: bool,
    /// Looks into those that are turned off too, here or in the client, for copies from before.
    #[serde(skip)]
    pub even_if_off: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Use {
    /// Written when it is there.
    #[default]
    Auto,
    Off,
    /// Its absence is a failure.
    Required,
}
