//! Images: where their bytes come from, and what is found once they are decoded.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use image::{ColorType, ImageDecoder, ImageFormat, ImageReader};
use schemas::render::MAX_TEXTURE_SIDE;

use super::limits::LIMIT;
use super::motion::unstored::ANIMATION;
use super::settings::{Reader, SETTING_NOT_DRAWN};
use super::{Fault, Judge, files, rules};
use crate::facts::Image;
use crate::facts::supplement::Decoded;
use crate::finding::{Action, Kind};
use crate::paths::{self, Lookup};
use crate::texture_source::{Alpha, Pixels, Survey, TextureSource, reader};

rules! {
    IMAGE_MISSING = Broken "image-missing", "A rendered image is missing",
    "Blender draws magenta where an image's file is gone, and black where an Image Texture has no \
     image. A modifier whose image is gone makes another shape. An image that nothing rendered \
     uses is no fault.";
    IMAGE_UNREADABLE = Broken "image-unreadable", "An image cannot be decoded",
    "The bake takes every format that Blender opens, and tells them apart by content. A \
     material's image in another format, or one that is damaged, is refused.";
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
    CUT_OUT_ALPHA_MODE = House "cut-out-alpha-mode", "A cut-out's image does not have Straight alpha",
    "A cut-out is a Dithered material whose Alpha comes straight from an image. Every alpha mode \
     is drawn as EEVEE draws it, but Straight is what a PNG holds, and the others seldom show \
     what was painted.";
    CUT_OUT_SOFT = Advice "cut-out-soft", "A Dithered material's image is mostly half transparent",
    "It is drawn as EEVEE draws it, in its true order at every pixel. That takes several passes \
     over all that is half transparent in the view. Glass or smoke that does not cross itself \
     looks the same as Blended, which takes one.";
}

const PANEL: &str = "Image Editor > Sidebar > Image";
const LINEAR: &str = "Linear Rec.709";
const MAGENTA: &str = "drew it magenta";
/// The magic bytes, in hex, of the formats that the bake decodes itself: PNG and JPEG. Blender
/// decodes the rest.
pub const PLAIN_FORMATS: [&str; 2] = ["89504e47", "ffd8ff"];

/// An image's pixels, and whether they are sRGB-encoded.
pub struct Loaded<'a> {
    pub pixels: Pixels<'a>,
    pub srgb: bool,
}

pub fn is_linked(image: &Image) -> bool {
    image.packed.is_none() && image.generated.is_none()
}

/// Whether Blender has decoded the image to floats.
pub fn is_float(judge: &Judge<'_>, at: usize) -> bool {
    judge.facts.supplement.decoded.get(&at).is_some_and(|decoded| decoded.is_float)
}

/// The channels of the image's file, if the bake decodes that itself.
fn colour_type(judge: &Judge<'_>, at: usize) -> Option<ColorType> {
    let image = &judge.facts.images[at];
    match image.packed {
        Some(buffer) => Some(reader(judge.facts.bytes(buffer)).into_decoder().ok()?.color_type()),
        None => {
            let holder = judge.file_of(image.block.library);
            let file = paths::resolve(&image.path, paths::folder_of(&holder));
            let reader = ImageReader::open(file.is_file().then_some(file)?).ok()?;
            Some(reader.with_guessed_format().ok()?.into_decoder().ok()?.color_type())
        }
    }
}

pub fn may_have_alpha(judge: &Judge<'_>, at: usize) -> bool {
    colour_type(judge, at).is_none_or(ColorType::has_alpha)
}

/// Whether EEVEE stores the image as a single channel.
pub fn is_grey(judge: &Judge<'_>, at: usize) -> bool {
    let facts = judge.facts;
    let image = &judge.facts.images[at];
    let (is_grey, is_deep) = match facts.supplement.decoded.get(&at) {
        Some(decoded) => (decoded.grey, decoded.is_float),
        None => match colour_type(judge, at) {
            Some(ColorType::L8) => (true, false),
            other => (other == Some(ColorType::L16), true),
        },
    };
    // Converting a deep image to linear light expands it to RGB, unless it is non-colour data.
    is_grey && (!is_deep || image.is_data)
}

/// How the image's alpha is interpreted by a node that uses it.
pub fn alpha_of(judge: &Judge<'_>, at: usize) -> Alpha {
    let image = &judge.facts.images[at];
    match Reader::new(judge.facts, "image", image.block.settings).text("alpha_mode") {
        _ if image.is_data => Alpha::Channel,
        // Blender drops alpha only when it reads a file, so a generated image keeps its alpha.
        "NONE" if image.generated.is_none() => Alpha::Ignored,
        "NONE" | "CHANNEL_PACKED" => Alpha::Channel,
        "PREMUL" => Alpha::Premultiplied,
        _ => Alpha::Coverage,
    }
}

/// Checks only the files of an image that Blender reads itself, for a modifier or the World.
pub fn check_files(judge: &mut Judge<'_>, at: usize, instead: &str) {
    let tiles = judge.facts.supplement.tiles.get(&at);
    let images = tiles.map_or(vec![at], |tiles| tiles.iter().map(|(_, tile)| *tile).collect());
    for at in images {
        if is_linked(&judge.facts.images[at]) {
            find_file(judge, at, instead);
        }
    }
}

fn source_of<'a>(judge: &Judge<'a>, image: &Image) -> &'a str {
    Reader::new(judge.facts, "image", image.block.settings).text("source")
}

/// Whether the image's reported path is one UDIM tile or one frame, and not its stored path.
fn is_one_of_several(judge: &Judge<'_>, image: &Image) -> bool {
    ["TILED", "SEQUENCE"].contains(&source_of(judge, image))
}

fn find_file(judge: &mut Judge<'_>, at: usize, instead: &str) -> Option<PathBuf> {
    let image = &judge.facts.images[at];
    let subject = judge.subject(Kind::Image, &image.block);
    let holder = judge.file_of(image.block.library);
    let can_fix = !is_one_of_several(judge, image);
    match files::check_path(judge, &subject, &image.path, &holder, can_fix) {
        Lookup::Found(file) | Lookup::Misspelt(file) => {
            if source_of(judge, image) == "SEQUENCE" {
                // Geometry Nodes may read any frame.
                judge.inputs.extend(paths::series_of(&file));
            }
            Some(file)
        }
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
    let facts = judge.facts;
    let image = &judge.facts.images[at];
    let mut settings = Reader::new(facts, "image", image.block.settings);
    let mut faults = Vec::new();
    // An extractor that sends no supplement does not resolve the files of tiles and frames.
    let is_found = is_one_of_several(judge, image) && facts.supplement.blender.is_some();
    if image.generated.is_none() && !is_found {
        faults.extend(
            settings
                .require(&SETTING_NOT_DRAWN, "source", "FILE")
                .map(|each| each.instead("read the one file that it names")),
        );
    } else if settings.text("source") == "SEQUENCE" {
        let fault = ANIMATION.fault("is a sequence").at(PANEL, "Source", "source");
        let fault =
            fault.values("Image Sequence", "Single Image").help("Set Source to Single Image.");
        faults.push(fault.instead("kept it as it is on the current frame"));
    }
    settings.ignore(&["source", "alpha_mode", "colorspace_settings.is_data"]);
    let is_linear = image.is_data || settings.text("colorspace_settings.name") == LINEAR;
    let space = settings.require(&SETTING_NOT_DRAWN, "colorspace_settings.name", "sRGB");
    // Blender has already converted float images to linear light, whatever their colour space.
    let is_converted = is_float(judge, at);
    let srgb = if is_converted { !image.is_data } else { !is_linear };
    faults.extend(
        space.filter(|_| !is_linear && !is_converted).map(|each| each.instead("read it as sRGB")),
    );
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
    for fault in faults {
        judge.report(Kind::Image, &image.block, fault);
    }
    Some(Loaded { pixels: pixels?, srgb })
}

fn pixels<'a>(judge: &mut Judge<'a>, at: usize, faults: &mut Vec<Fault>) -> Option<Pixels<'a>> {
    let facts = judge.facts;
    let image = &judge.facts.images[at];
    let decoded = facts.supplement.decoded.get(&at);
    if let Some(generated) = &image.generated {
        let fault =
            IMAGE_PACKED.fault("is generated, and has no file").at(PANEL, "Source", "source");
        faults.push(
            fault
                .values("Generated", "Single Image")
                .help("In the Image Editor, choose Image > Save As."),
        );
        if let Some(decoded) = decoded {
            return decoded_pixels(judge, decoded, false, faults);
        }
        let values = facts.array(generated.pixels).ok()?;
        return fits(generated.size, faults)
            .then_some(Pixels::Raw { size: generated.size, values });
    }
    let bytes = match image.packed {
        Some(buffer) => Cow::Borrowed(facts.bytes(buffer)),
        None => {
            let file = find_file(judge, at, MAGENTA)?;
            if judge.policy.root.is_some() && !file.starts_with(&judge.policy.textures) {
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
    let (name, extension, pixels) = match decoded {
        Some(decoded) => {
            let pixels = decoded_pixels(judge, decoded, true, faults)?;
            let extension = Path::new(&image.path).extension().unwrap_or_default();
            (
                decoded.format.replace("OPEN_", ""),
                extension.to_string_lossy().into_owned(),
                Some(pixels),
            )
        }
        None => {
            let (format, size) =
                header(&bytes).map_err(|error| faults.push(unreadable(error))).ok()?;
            fits(size, faults).then_some(())?;
            (format!("{format:?}").to_uppercase(), format.extensions_str()[0].to_owned(), None)
        }
    };
    if name != "PNG" {
        let article = if name.starts_with(['A', 'E', 'H', 'I']) { "an" } else { "a" };
        let fault = IMAGE_FORMAT.fault(format!("is {article} {name} file")).at(
            PANEL,
            "File Path",
            "filepath",
        );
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
        faults.push(fault.fix(unpacking(judge, image, &bytes, &extension)));
    }
    Some(pixels.unwrap_or(Pixels::Encoded(bytes)))
}

fn decoded_pixels<'a>(
    judge: &Judge<'a>,
    decoded: &Decoded,
    is_file: bool,
    faults: &mut Vec<Fault>,
) -> Option<Pixels<'a>> {
    let size = decoded.size;
    if size.contains(&0) {
        faults.push(unreadable("it is not a picture of any known format, or it is damaged"));
        return None;
    }
    let buffer = fits(size, faults).then_some(decoded.pixels)??;
    Some(match decoded.is_float {
        true => Pixels::Halves { size, values: judge.facts.array(buffer).ok()?, is_file },
        false => Pixels::Bytes { size, values: judge.facts.bytes(buffer) },
    })
}

/// A reader that detects the format from the content. The fallback is TGA, which has no signature.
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
        let found = format!("{width} x {height}");
        let most = format!("{MAX_TEXTURE_SIDE} x {MAX_TEXTURE_SIDE}");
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
    if is_one_of_several(judge, image) {
        return None;
    }
    let name = &image.block.name;
    let named = name.rsplit_once('.').filter(|(_, end)| ImageFormat::from_extension(end).is_some());
    let stem = paths::portable_stem(named.map_or(name, |(stem, _)| stem));
    let plain = judge.policy.textures.join(format!("{stem}.{extension}"));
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
    } else if source.darkened && !survey.opaque {
        let fault = TEXELS_NOT_OPAQUE
            .fault("has texels that are not opaque, in a material that does not use its alpha");
        let help = "Link the Image Texture's Alpha to the Principled BSDF's Alpha, or set the image's Alpha to None.";
        fault.at(PANEL, "Alpha", "alpha_mode").values("alpha below 1", "opaque texels").help(help)
    } else if source.style.cut_out && survey.soft_share > 0.5 {
        let fault = CUT_OUT_SOFT.fault("is mostly half transparent, in a Dithered material");
        let fault =
            fault.at("Material Properties > Settings", "Render Method", "surface_render_method");
        fault
            .values("Dithered", "Blended")
            .help("If it does not cross itself, set the material's Render Method to Blended, which is quicker to draw.")
    } else {
        return;
    };
    judge.report(Kind::Image, &judge.facts.images[source.image].block, fault);
}

pub fn check_cut_out(judge: &mut Judge<'_>, at: usize) {
    let block = &judge.facts.images[at].block;
    if let Some(fault) = Reader::new(judge.facts, "image", block.settings).require(
        &CUT_OUT_ALPHA_MODE,
        "alpha_mode",
        "STRAIGHT",
    ) {
        judge.report(Kind::Image, block, fault.ending(", and is a cut-out's"));
    }
}
