//! Settings of the memories that labelled checkpoints are copied to.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memories {}
