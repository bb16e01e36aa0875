//! Where the programs keep what is the user's own: settings, keys and fetched levels.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A file in the configuration folder.
pub fn config(name: &str) -> Result<PathBuf> {
    Ok(dirs::config_dir().context("this user has no home folder")?.join("hulken").join(name))
}

/// A folder in the cache folder.
pub fn cache(name: &str) -> Result<PathBuf> {
    Ok(dirs::cache_dir().context("this user has no home folder")?.join("hulken").join(name))
}

/// Replaces a file in one step, and makes its folder if need be.
pub fn write(path: &Path, text: &str) -> Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| schemas::folder::replace(path, text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}
