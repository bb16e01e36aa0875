//! Turns the model's images into PNG files in the project, reusing any that has the same texels.

use std::collections::HashMap;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use image::imageops::FilterType;
use image::{DynamicImage, GenericImageView, ImageFormat};
use schemas::render::MAX_TEXTURE_SIDE;

use super::files;
use super::source::{Source, file_named_by, item};
use crate::paths;

/// How many folders deep the project's textures are looked for.
const DEPTH: u32 = 8;

pub struct Texture {
    /// The path relative to the project's textures folder, with forward slashes.
    pub file: String,
    pub png: Vec<u8>,
    pub is_new: bool,
    pub size: [u32; 2],
    /// Whether each texel is either clear or opaque.
    pub hard_alpha: bool,
    texels: blake3::Hash,
}

pub struct Textures {
    pub all: Vec<Texture>,
    folder: PathBuf,
    model: String,
    by_image: HashMap<usize, usize>,
}

impl Textures {
    pub fn new(folder: PathBuf, model: &str) -> Self {
        Self { all: Vec::new(), folder, model: model.to_owned(), by_image: HashMap::new() }
    }

    pub fn add(&mut self, source: &Source, index: usize) -> Result<&Texture> {
        if !self.by_image.contains_key(&index) {
            let at = self.read(source, index)?;
            self.by_image.insert(index, at);
        }
        Ok(&self.all[self.by_image[&index]])
    }

    fn read(&mut self, source: &Source, index: usize) -> Result<usize> {
        let image = item(&source.root.images, index, "image")?;
        let bytes = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => source.view(view)?.to_vec(),
            (Some(uri), _) => source.fetch(uri)?,
            _ => bail!("it has no data"),
        };
        let uri = image.uri.as_deref().filter(|uri| !uri.starts_with("data:"));
        let name = uri.map(file_named_by).or(image.name.clone()).unwrap_or(index.to_string());
        let (picture, png) = as_png(source, &name, bytes)?;
        let size = picture.dimensions();
        let texels = texels_of(&picture);
        if let Some(at) = self.all.iter().position(|each| each.texels == texels) {
            return Ok(at);
        }
        let found = self.find(&self.folder, DEPTH, size, texels);
        let is_new = found.is_none();
        let (file, png) = found.unwrap_or_else(|| (self.free_name(&name), png));
        let hard_alpha = picture.pixels().all(|(_, _, texel)| [0, u8::MAX].contains(&texel[3]));
        self.all.push(Texture { file, png, is_new, size: size.into(), hard_alpha, texels });
        Ok(self.all.len() - 1)
    }

    /// Searches `folder` for a PNG with these texels, and returns its name and its bytes.
    fn find(
        &self,
        folder: &Path,
        depth: u32,
        size: (u32, u32),
        texels: blake3::Hash,
    ) -> Option<(String, Vec<u8>)> {
        let mut entries: Vec<_> = folder.read_dir().ok()?.flatten().map(|it| it.path()).collect();
        entries.sort();
        entries.iter().find_map(|path| {
            if path.is_dir() {
                return self.find(path, depth.checked_sub(1)?, size, texels);
            }
            let is_png = path.is_file() && path.extension()?.eq_ignore_ascii_case("png");
            if !is_png || image::image_dimensions(path).ok()? != size {
                return None;
            }
            let png = fs::read(path).ok()?;
            let same = texels_of(&image::load_from_memory(&png).ok()?) == texels;
            let name = path.strip_prefix(&self.folder).ok()?.to_str()?.replace('\\', "/");
            same.then_some((name, png))
        })
    }

    fn free_name(&self, image: &str) -> String {
        let own = Path::new(image).file_stem().unwrap_or_default().to_string_lossy();
        let model = paths::portable_stem(&self.model);
        let own = paths::portable_stem(&own);
        let repeats = own.to_lowercase().starts_with(&model.to_lowercase());
        let stem = files::stem(&if repeats { own } else { format!("{model}_{own}") });
        files::first_name(&stem, "png", |name| {
            let ours = self.all.iter().any(|each| each.file.to_lowercase() == name.to_lowercase());
            !ours && files::is_free(&self.folder, name)
        })
    }
}

/// The largest side of a source image, in texels. Above [`MAX_TEXTURE_SIDE`] it is scaled down.
const MAX_SIDE: u32 = 2 * MAX_TEXTURE_SIDE;

fn as_png(source: &Source, name: &str, bytes: Vec<u8>) -> Result<(DynamicImage, Vec<u8>)> {
    let unreadable = || format!("{name:?} is not a PNG, JPEG or WebP that can be read");
    let format = image::guess_format(&bytes).ok().with_context(unreadable)?;
    let mut reader = image::ImageReader::with_format(Cursor::new(&bytes), format);
    let (width, height) =
        crate::texture_source::reader(&bytes).into_dimensions().with_context(unreadable)?;
    ensure!(
        width.max(height) <= MAX_SIDE,
        "its image {name:?} is {width} x {height} texels, and the most is {MAX_SIDE} along a side"
    );
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(schemas::archive::MAX_BYTES as u64);
    reader.limits(limits);
    let mut picture = reader.decode().with_context(unreadable)?;
    if picture.width().max(picture.height()) > MAX_TEXTURE_SIDE {
        source.warn(format!("its image {name:?} is scaled down to {MAX_TEXTURE_SIDE} texels"));
        picture = picture.resize(MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE, FilterType::Triangle);
    } else if format == ImageFormat::Png {
        return Ok((picture, bytes));
    }
    let mut png = Cursor::new(Vec::new());
    picture.write_to(&mut png, ImageFormat::Png).with_context(unreadable)?;
    Ok((picture, png.into_inner()))
}

/// A hash of the texels that does not depend on the file's bit depth, palette or compression.
fn texels_of(picture: &DynamicImage) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&picture.width().to_le_bytes());
    hasher.update(bytemuck::cast_slice(picture.to_rgba16().as_raw())).finalize()
}
