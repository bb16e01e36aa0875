//! The Image Texture node.

use schemas::material::{Extension, MAX_SAMPLERS, Operator, Value};
use schemas::program::{Input, Instruction, Op};

use super::{NODE_NOT_DRAWN, Reader, Reducer, Site, intern};
use crate::rules::images::{self, IMAGE_MISSING};
use crate::texture_source::{Alpha, LUMINANCE, Mask};

/// The number of a UDIM's first tile.
const FIRST_TILE: u32 = 1001;
/// How many UDIM tiles lie along U.
const TILES_ACROSS: u32 = 10;
/// What EEVEE shows where a UDIM has no tile.
const MAGENTA: [f32; 4] = [1.0, 0.0, 1.0, 1.0];

#[derive(Clone, PartialEq)]
pub struct ImageRead {
    pub image: usize,
    pub closest: bool,
    pub extension: Extension,
    pub uses_alpha: bool,
    /// If set, only this channel or luminance of the image is read, as an alpha.
    pub mask: Option<Mask>,
}

impl<'a> Reducer<'a, '_> {
    /// The node's Alpha output if `wants_alpha`, and otherwise its Color.
    pub(super) fn image(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
        wants_alpha: bool,
    ) -> Value {
        let closest = settings.text("interpolation") == "Closest";
        if let Some(fault) =
            settings.require(&NODE_NOT_DRAWN, "interpolation", "Linear").filter(|_| !closest)
        {
            self.report(site, fault.instead("filtered it as Linear"));
        }
        let extension = match settings.text("extension") {
            "EXTEND" => Extension::Extend,
            "CLIP" => Extension::Clip,
            "MIRROR" => Extension::Mirror,
            _ => Extension::Repeat,
        };
        let Some(image) = site.node.image else {
            let fault = IMAGE_MISSING
                .fault("has no image")
                .at("Shader Editor", "Image", "image")
                .values("empty", "an image");
            self.report(
                site,
                fault.help("Choose an image for the node, or remove it.").instead("drew it black"),
            );
            return self.program.number(f32::from(wants_alpha));
        };
        if wants_alpha {
            self.alphas_read.insert([site.usage, site.index]);
        }
        let uses_alpha = self.alphas_read.contains(&[site.usage, site.index]);
        let read = ImageRead { image, closest, extension, uses_alpha, mask: None };
        let at = self.value_or(site, "Vector", Self::uv);
        let Some(tiles) = self.judge.facts.supplement.tiles.get(&image) else {
            return self.sample(read, at, wants_alpha);
        };
        let mut result =
            if wants_alpha { self.program.number(1.0) } else { self.program.constant(MAGENTA) };
        for &(number, image) in tiles {
            let place = number.saturating_sub(FIRST_TILE);
            let corner = [(place % TILES_ACROSS) as f32, (place / TILES_ACROSS) as f32, 0.0, 0.0];
            let within = self.program.apply_to(Operator::Subtract, at, corner);
            let read = ImageRead { image, ..read.clone() };
            let sample = self.sample(read, within, wants_alpha);
            let inside = self.is_in_unit_square(within);
            result = self.program.mix(result, sample, inside);
        }
        result
    }

    fn is_in_unit_square(&mut self, at: Value) -> Value {
        let program = &mut self.program;
        let below_one = program.apply_to(Operator::Less, at, [1.0; 4]);
        let below_zero = program.apply_to(Operator::Less, at, [0.0; 4]);
        let inside = program.apply(Operator::Subtract, below_one, below_zero);
        let [u, v] = [0, 1].map(|axis| program.channel(inside, axis));
        program.apply(Operator::Multiply, u, v)
    }

    /// Samples an image. EEVEE gives an unpremultiplied colour only if the Alpha is read too.
    fn sample(&mut self, read: ImageRead, at: Value, wants_alpha: bool) -> Value {
        let ImageRead { image, extension, uses_alpha, .. } = read;
        let sample = self.program.read(Input::Sample(intern(&mut self.images, read)), &[at]);
        let alpha = self.program.channel(sample, 3);
        // Blender keeps a grey image with no alpha at all, which a clipped edge then cannot fade.
        if extension == Extension::Clip && images::is_grey(self.judge, image) {
            return if wants_alpha { self.program.number(1.0) } else { sample };
        }
        match images::alpha_of(self.judge, image) {
            _ if wants_alpha => alpha,
            // The texture is darkened already, but a clipped edge fades further.
            Alpha::Coverage if !uses_alpha && extension == Extension::Clip => {
                self.program.apply(Operator::Multiply, sample, alpha)
            }
            Alpha::Premultiplied if uses_alpha => {
                let zero = self.program.number(0.0);
                let shows = self.program.apply(Operator::Less, zero, alpha);
                let divided = self.program.apply(Operator::Divide, sample, alpha);
                self.program.mix(sample, divided, shows)
            }
            _ => sample,
        }
    }

    /// If a surface's alpha is one channel or the luminance of one image, reads it as the alpha of
    /// a texture that may be cut out, which then has mips of its own.
    pub(in super::super) fn as_cut_out(&mut self, alpha: Value) -> Option<Value> {
        let Instruction { op, inputs } = self.program.instruction(alpha);
        let mask = match op {
            Op::Channel(channel) => Mask::Channel(*channel),
            Op::Arithmetic(Operator::Dot) if self.program.known(inputs[1]) == Some(LUMINANCE) => {
                Mask::Luminance
            }
            _ => return None,
        };
        let source = self.program.instruction(inputs[0]);
        let Op::Input(Input::Sample(sampler)) = source.op else { return None };
        let at = source.inputs[0];
        let read = self.images[usize::from(sampler)].clone();
        if mask == Mask::Channel(3)
            && !images::is_float(self.judge, read.image)
            && images::alpha_of(self.judge, read.image) != Alpha::Premultiplied
        {
            return Some(alpha);
        }
        (self.images.len() < MAX_SAMPLERS).then(|| {
            let sampler = intern(&mut self.images, ImageRead { mask: Some(mask), ..read });
            let sample = self.program.read(Input::Sample(sampler), &[at]);
            self.program.channel(sample, 3)
        })
    }
}
