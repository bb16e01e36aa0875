//! Images: where their bytes come from, and what is found once they are decoded.

use std::borrow::Cow;
use std::io::Cursor;
use std::path::PathBuf;

use image::{ImageFormat, ImageReader};
use schemas::render::MAX_TEXTURE_SIDE;

use super::limits::LIMIT;
use super::settings::{Reader, SETTING_NOT_DRAWN};
use super::{Fault, Judge, files, rules};
use crate::facts::Image;
use crate::finding::{Action, Kind};
use crate::level::{Alpha, Pixels, TextureSource};
use crate::paths::{self, Lookup};
use crate::stages::texture::Survey;

rules! {
    IMAGE_MISSING = Broken "image-missing", "A rendered image is missing",
    "Blender draws magenta where an image's file is gone, and black where an Image Texture has no \
     image. A modifier whose image is gone makes another shape. An image that nothing rendered \
     uses is no fault.";
    IMAGE_UNREADABLE = Broken "image-unreadable", "An image cannot be decoded",
    "The bake reads PNG in every layout, JPEG, TGA, BMP, TIFF and WebP, and tells them apart by \
     content. A material's image in another format, or one that is damaged, is refused.";
    IMAGE_UNSAVED = Broken "image-unsaved", "An image has been painted on and not saved",
    "The bake reads an image's file or its packed bytes, which do not hold the new strokes yet.";
    IMAGE_PACKED = House "image-packed", "An image is packed or generated",
    "An image that is a file of its own can be shared between scenes, compared, and edited \
     without saving the .blend again.";
    IMAGE_FORMAT = House "image-format", "A texture is not a PNG",
    "PNG loses nothing when it is saved again, and carries alpha.";
    TEXTURE_FOLDER = House "texture-folder", "A project's texture is not under assets/textures",
    "Keeping textures in one folder lets scenes and prefabs share them.";
    TEXELS_NOT_OPAQUE = House "texels-not-opaque", "An image has alpha that its material does not use",
    "Where the Image Texture's Alpha output is not linked, EEVEE darkens the colour by the alpha, \
     and so does the game. That is seldom meant. For leaves or a fence, link Alpha to the \
     Principled BSDF's Alpha, which makes a cut-out.";
    CUT_OUT_ALPHA_MODE = Look "cut-out-alpha-mode", "A cut-out's image does not have Straight alpha",
    "A cut-out is a Dithered material whose Alpha comes straight from an image. The game draws \
     it where that alpha is at least a half. Its image's Alpha is set to Straight.";
    CUT_OUT_SOFT = Advice "cut-out-soft", "A cut-out's image is mostly half transparent",
    "The game draws each texel of a cut-out either whole or not at all, where EEVEE dithers those \
     in between. Soft edges look alike in both. Glass or smoke does not, and should be Blended.";
}

const PANEL: &str = "Image Editor > Sidebar > Image";
const MAGENTA: &str = "drew it magenta";

/// An image's bytes, and how it says that they are to be read.
pub struct Loaded<'a> {
    pub pixels: Pixels<'a>,
    pub srgb: bool,
    /// What becomes of its alpha when a node uses that.
    pub alpha: Alpha,
}

pub fn is_linked(image: &Image) -> bool {
    image.packed.is_none() && image.generated.is_none()
}

/// An image that a modifier reads. Blender has read it already, in whatever format it is.
pub fn check_shaping(judge: &mut Judge<'_>, at: usize) {
    if is_linked(&judge.facts.images[at]) {
        find_file_or(judge, at, "took the mesh that Blender makes without it");
    }
}

pub fn find_file(judge: &mut Judge<'_>, at: usize) -> Option<PathBuf> {
    find_file_or(judge, at, MAGENTA)
}

fn find_file_or(judge: &mut Judge<'_>, at: usize, instead: &str) -> Option<PathBuf> {
    let image = &judge.facts.images[at];
    let (subject, holder) =
        (judge.subject(Kind::Image, &image.block), judge.file_of(image.block.library));
    match files::check_path(judge, &subject, &image.path, &holder) {
        Lookup::Found(file) | Lookup::Misspelt(file) => Some(file),
        Lookup::Missing(file) => {
            let fault = IMAGE_MISSING.fault(format!("is missing: there is no {}", file.display()));
            let fault =
                fault.at(PANEL, "File Path", "filepath").values(&image.path, "a file that exists");
            let help = "Put the file there, or choose File > External Data > Find Missing Files.";
            judge.report_on(subject, fault.help(help).instead(instead));
            None
        }
    }
}

pub fn load<'a>(judge: &mut Judge<'a>, at: usize) -> Option<Loaded<'a>> {
    let (facts, image) = (judge.facts, &judge.facts.images[at]);
    let mut settings = Reader::new(facts, "image", image.block.settings);
    let mut faults = Vec::new();
    if image.generated.is_none() {
        faults.extend(
            settings
                .demand(&SETTING_NOT_DRAWN, "source", "FILE")
                .map(|each| each.instead("read the one file that it names")),
        );
    }
    settings.pass_over(&["source", "colorspace_settings.is_data"]);
    let linear = image.is_data || settings.text("colorspace_settings.name") == "Linear Rec.709";
    let space = settings.demand(&SETTING_NOT_DRAWN, "colorspace_settings.name", "sRGB");
    faults.extend(space.filter(|_| !linear).map(|each| each.instead("read it as sRGB")));
    let alpha = match settings.text("alpha_mode") {
        "NONE" => Alpha::Ignored,
        _ if image.is_data => Alpha::Channel,
        "CHANNEL_PACKED" => Alpha::Channel,
        "PREMUL" => Alpha::Premultiplied,
        _ => Alpha::Coverage,
    };
    settings.finish(judge, |judge| judge.subject(Kind::Image, &image.block));
    if image.unsaved {
        let fault =
            IMAGE_UNSAVED.fault("has changes that are not saved").at(PANEL, "Save", "is_dirty");
        faults.push(
            fault
                .help("In the Image Editor, choose Image > Save.")
                .instead("read it as it was last saved"),
        );
    }
    let pixels = pixels(judge, at, &mut faults);
    faults.into_iter().for_each(|fault| judge.report(Kind::Image, &image.block, fault));
    Some(Loaded { pixels: pixels?, srgb: !linear, alpha })
}

fn pixels<'a>(judge: &mut Judge<'a>, at: usize, faults: &mut Vec<Fault>) -> Option<Pixels<'a>> {
    let (facts, image) = (judge.facts, &judge.facts.images[at]);
    if let Some(generated) = &image.generated {
        let fault =
            IMAGE_PACKED.fault("is generated, and has no file").at(PANEL, "Source", "source");
        faults.push(
            fault
                .values("Generated", "Single Image")
                .help("In the Image Editor, choose Image > Save As."),
        );
        let values = facts.array(generated.pixels).ok()?;
        return fits(generated.size, faults)
            .then_some(Pixels::Raw { size: generated.size, values });
    }
    let bytes = match image.packed {
        Some(buffer) => Cow::Borrowed(facts.bytes(buffer)),
        None => {
            let file = find_file(judge, at)?;
            if judge.project.marked && !file.starts_with(judge.project.textures()) {
                let fault = TEXTURE_FOLDER.fault("is not under assets/textures").at(
                    PANEL,
                    "File Path",
                    "filepath",
                );
                let fault = fault.values(&image.path, "a file under assets/textures");
                faults.push(fault.help("Move the file there, and link it again."));
            }
            Cow::Owned(std::fs::read(file).map_err(|error| faults.push(unreadable(error))).ok()?)
        }
    };
    let (format, size) = header(&bytes).map_err(|error| faults.push(unreadable(error))).ok()?;
    let extension = format.extensions_str()[0];
    if format != ImageFormat::Png {
        let name = format!("{format:?}").to_uppercase();
        let fault =
            IMAGE_FORMAT.fault(format!("is a {name} file")).at(PANEL, "File Path", "filepath");
        faults.push(
            fault
                .values(name, "PNG")
                .help("In the Image Editor, choose Image > Save As, and save it as a PNG."),
        );
    }
    if image.packed.is_some() {
        let fault =
            IMAGE_PACKED.fault("is packed into the .blend").at(PANEL, "Packed File", "packed_file");
        let fault = fault
            .values("packed", "a file")
            .help("Choose File > External Data > Unpack Resources.");
        faults.push(fault.fix(unpacking(judge, image, &bytes, extension)));
    }
    fits(size, faults).then_some(Pixels::Encoded(bytes))
}

/// A reader of the bytes, whose format is told by content. Only TGA has no signature.
pub fn reader(bytes: &[u8]) -> ImageReader<Cursor<&[u8]>> {
    ImageReader::with_format(
        Cursor::new(bytes),
        image::guess_format(bytes).unwrap_or(ImageFormat::Tga),
    )
}

fn header(bytes: &[u8]) -> Result<(ImageFormat, [u32; 2]), String> {
    use ImageFormat::{Bmp, Jpeg, Png, Tga, Tiff, WebP};
    let format = reader(bytes).format().unwrap_or(Tga);
    if ![Png, Jpeg, Tga, Bmp, Tiff, WebP].contains(&format) {
        return Err(format!("{format:?} files are not read"));
    }
    match reader(bytes).into_dimensions() {
        Ok(size) => Ok((format, size.into())),
        Err(_) if format == Tga => Err("it is not a picture of any known format".into()),
        Err(error) => Err(error.to_string()),
    }
}

fn fits([width, height]: [u32; 2], faults: &mut Vec<Fault>) -> bool {
    let fits = width.max(height) <= MAX_TEXTURE_SIDE && width.min(height) > 0;
    if !fits {
        let (found, most) =
            (format!("{width} x {height}"), format!("{MAX_TEXTURE_SIDE} x {MAX_TEXTURE_SIDE}"));
        let fault = LIMIT
            .fault(format!("is {found} texels, and the most is {most}"))
            .at(PANEL, "Size", "size");
        faults.push(
            fault
                .values(found, most)
                .help("In the Image Editor, choose Image > Resize.")
                .instead(MAGENTA),
        );
    }
    fits
}

fn unreadable(cause: impl std::fmt::Display) -> Fault {
    let fault = IMAGE_UNREADABLE.fault(format!("cannot be read: {}", cause.to_string().trim()));
    fault.at(PANEL, "File Path", "filepath").help("Save it again as a PNG.").instead(MAGENTA)
}

/// The fix for a packed image. It never writes over another picture.
fn unpacking(judge: &Judge<'_>, image: &Image, bytes: &[u8], extension: &str) -> Option<Action> {
    let name = &image.block.name;
    let named = name.rsplit_once('.').filter(|(_, end)| ImageFormat::from_extension(end).is_some());
    let stem = paths::portable_stem(named.map_or(name, |(stem, _)| stem));
    let plain = judge.project.textures().join(format!("{stem}.{extension}"));
    let rivals =
        judge.facts.images.iter().filter(|each| each.packed.is_some() && each.block.name != *name);
    let taken = std::fs::read(&plain).is_ok_and(|there| there != bytes)
        || rivals
            .map(|each| paths::portable_stem(&each.block.name).to_lowercase())
            .any(|each| each.starts_with(&stem.to_lowercase()));
    let distinct = || {
        plain.with_file_name(format!(
            "{stem}-{:.8}.{extension}",
            blake3::hash(bytes).to_hex().as_str()
        ))
    };
    let file = if taken { distinct() } else { plain.clone() };
    let path = paths::stored(&file, paths::folder_of(&judge.file_of(image.block.library)))?;
    (!judge.facts.path.is_empty()).then_some(Action::Unpack { file, path })
}

/// The rules that need an image's texels.
pub fn check_texels(judge: &mut Judge<'_>, source: &TextureSource<'_>, survey: &Survey) {
    let fault = if let Some(error) = &survey.error {
        unreadable(error)
    } else if source.style.alpha == Alpha::Darkens && !survey.opaque {
        let fault = TEXELS_NOT_OPAQUE
            .fault("has texels that are not opaque, in a material that does not use its alpha");
        let help = "Link the Image Texture's Alpha to the Principled BSDF's Alpha, or set the image's Alpha to None.";
        fault.at(PANEL, "Alpha", "alpha_mode").values("alpha below 1", "opaque texels").help(help)
    } else if source.style.cut_out && survey.soft_share > 0.5 {
        let fault = CUT_OUT_SOFT.fault("is half transparent over most of a cut-out");
        let fault =
            fault.at("Material Properties > Settings", "Render Method", "surface_render_method");
        let fault = fault
            .values("Dithered", "Blended")
            .help("Set the material's Render Method to Blended.");
        fault.instead("cut it at an alpha of one half")
    } else {
        return;
    };
    judge.report(Kind::Image, &judge.facts.images[source.image].block, fault);
}

pub fn check_cut_out(judge: &mut Judge<'_>, at: usize) {
    let block = &judge.facts.images[at].block;
    if let Some(fault) = Reader::new(judge.facts, "image", block.settings).demand(
        &CUT_OUT_ALPHA_MODE,
        "alpha_mode",
        "STRAIGHT",
    ) {
        let fault = fault.ending(", and is a cut-out's");
        judge.report(Kind::Image, block, fault.instead("cut it by the alpha that this gives"));
    }
}
