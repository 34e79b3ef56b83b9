//! What `install` found and added, which a settings file cannot show by itself.
//!
//! It is a hint. Without it, `uninstall` still removes wrapup's hooks, skills and rules, but takes
//! an equal rule or an empty list of the user's own for wrapup's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wrapup::base::error::if_readable;
use wrapup::base::files::{self, MAX_CONFIG_BYTES};
use wrapup::base::hash;
use wrapup::{Env, Error, Result};

const FORMAT: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    format: u32,
    /// There was no settings file.
    pub created: bool,
    /// The whole text of a file that held no settings.
    pub blank: Option<String>,
    /// The text of each empty container that was filled, by pointer.
    pub filled: BTreeMap<String, String>,
    /// The permission rules that were added.
    pub rules: BTreeSet<String>,
    /// The folders that were opened in the settings.
    pub folders: BTreeSet<String>,
    /// How much of the way to the client's own list of writable folders existed.
    pub sandbox_list_depth: usize,
}

/// The folder with the receipt and the backups of one settings file.
pub fn folder(env: &Env, settings: &Path) -> PathBuf {
    let real = files::landing_place(settings);
    env.state_dir.join("installs").join(hash::prefix(real.as_os_str().as_encoded_bytes(), 8))
}

impl Receipt {
    pub fn path(env: &Env, settings: &Path) -> PathBuf {
        folder(env, settings).join("receipt.json")
    }

    pub fn load(path: &Path) -> Result<Option<Self>> {
        let bytes = if_readable(files::read(path, MAX_CONFIG_BYTES))?.unwrap_or_default();
        match serde_json::from_slice::<Self>(&bytes).ok() {
            Some(receipt) if receipt.format > FORMAT => {
                Err(Error::newer_format(path, receipt.format))
            }
            receipt => Ok(receipt),
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        serde_json::to_vec(&Self { format: FORMAT, ..self }).unwrap_or_default()
    }
}
