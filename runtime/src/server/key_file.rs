//! The file that keeps a server's private key, as 64 hexadecimal digits.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::net::keys::ServerKey;
use crate::net::socket::secret;
use crate::{log, user_files};

const USUAL: &str = "server.key";

/// The key in that file, or else in the user's own. It is made if there is none.
pub fn open(named: Option<&Path>) -> Result<ServerKey> {
    let path = named.map_or_else(|| user_files::config(USUAL), |path| Ok(path.to_owned()));
    match path.and_then(|path| create(&path).map(|()| path)) {
        Ok(path) => read(Some(&path)),
        // A server with nowhere to write must still run.
        Err(error) if named.is_none() => {
            log::post(format_args!("The server's key will change at its next start: {error:#}"));
            Ok(ServerKey(secret()?))
        }
        Err(error) => Err(error),
    }
}

/// As [`open`], for one that must be there.
pub fn read(named: Option<&Path>) -> Result<ServerKey> {
    let path = named.map_or_else(|| user_files::config(USUAL), |path| Ok(path.to_owned()))?;
    let text = schemas::text::read(&path)
        .with_context(|| format!("cannot read the server's key in {}", path.display()))?;
    let key = blake3::Hash::from_hex(text.trim()).ok().with_context(|| {
        format!(
            "{} is not a key, which is 64 hexadecimal digits. Restore it, or delete it to have a \
             new one made, of which players will be warned.",
            path.display()
        )
    })?;
    Ok(ServerKey(key.into()))
}

/// Of two servers that start at once, both end up with the first one's.
fn create(path: &Path) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    let text = format!("{}\n", blake3::Hash::from(secret::<32>()?));
    let folder = std::path::absolute(path)?.with_file_name("");
    let write = || {
        std::fs::create_dir_all(&folder)?;
        // Only its owner may read a temporary file.
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_data()?;
        match file.persist_noclobber(path) {
            Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
            _ => Ok(()),
        }
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
