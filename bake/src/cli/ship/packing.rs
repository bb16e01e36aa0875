//! Writes files into a zip or a tar, all under one folder. The same files give the same bytes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;

/// Every file's time, which is the start of 2026. Some tools warn of one in 1970.
const TIME: u64 = 1_767_225_600;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Zip,
    TarGz,
    Tar,
}

pub enum Content {
    Text(String),
    File(PathBuf),
    Program(PathBuf),
}

impl Format {
    /// What this system's users open without a thought.
    pub const USUAL: Self = if cfg!(target_os = "linux") { Self::TarGz } else { Self::Zip };

    pub fn of(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy().to_lowercase().replace(".tgz", ".tar.gz");
        let is_named = |format: &Self| name.ends_with(&format!(".{}", format.extension()));
        let format = [Self::Zip, Self::TarGz, Self::Tar].into_iter().find(is_named);
        format.with_context(|| format!("{} must end in .zip, .tar.gz or .tar", path.display()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Zip => "zip",
            Self::TarGz => "tar.gz",
            Self::Tar => "tar",
        }
    }
}

impl Content {
    /// With its length and its permissions.
    fn open(&self) -> Result<(Box<dyn Read + '_>, u64, u32)> {
        let (path, mode) = match self {
            Self::Text(text) => return Ok((Box::new(text.as_bytes()), text.len() as u64, 0o644)),
            Self::File(path) => (path, 0o644),
            Self::Program(path) => (path, 0o755),
        };
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let length = file.metadata()?.len();
        Ok((Box::new(file), length, mode))
    }
}

type Files<'a> = (&'a str, &'a [(String, Content)]);

/// What was at `out` stays until all is written. Returns the length.
pub fn write(out: &Path, format: Format, files: Files<'_>) -> Result<u64> {
    let folder = std::path::absolute(out)?.with_file_name("");
    fs::create_dir_all(&folder)?;
    let partial = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let mut file = BufWriter::new(partial.as_file());
    match format {
        Format::Zip => write_zip(&mut file, files)?,
        Format::Tar => write_tar(&mut file, files)?,
        Format::TarGz => {
            let mut compressed = GzEncoder::new(&mut file, Compression::default());
            write_tar(&mut compressed, files)?;
            compressed.finish()?;
        }
    }
    file.flush()?;
    drop(file);
    Ok(partial.persist(out)?.metadata()?.len())
}

fn write_zip(out: impl Write + Seek, (folder, files): Files<'_>) -> Result<()> {
    let mut zip = zip::ZipWriter::new(out);
    for (name, content) in files {
        let (mut bytes, _, mode) = content.open()?;
        zip.start_file(
            format!("{folder}/{name}"),
            SimpleFileOptions::default().unix_permissions(mode),
        )?;
        io::copy(&mut bytes, &mut zip)?;
    }
    zip.finish()?;
    Ok(())
}

fn write_tar(out: impl Write, (folder, files): Files<'_>) -> Result<()> {
    let mut tar = tar::Builder::new(out);
    for (name, content) in files {
        let (bytes, length, mode) = content.open()?;
        let mut header = tar::Header::new_gnu();
        header.set_size(length);
        header.set_mode(mode);
        header.set_mtime(TIME);
        header.set_uid(0);
        header.set_gid(0);
        tar.append_data(&mut header, format!("{folder}/{name}"), bytes)?;
    }
    Ok(tar.finish()?)
}
