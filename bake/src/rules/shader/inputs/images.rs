//! Looks up an image: how it is filtered, and what its alpha does to its colour.

use schemas::material::{Extension, MAX_SAMPLERS, Operator, Value};
use schemas::program::input::{Lookup, Projection};
use schemas::program::{Input, Instruction, Op};

use super::{Reader, Reducer, Site, intern};
use crate::rules::images::{self, IMAGE_MISSING};
use crate::texture_source::{Alpha, LUMINANCE, Mask};

#[derive(Clone, PartialEq)]
pub struct ImageRead {
    pub image: usize,
    pub closest: bool,
    pub extension: Extension,
    pub uses_alpha: bool,
    /// If set, only this channel or luminance of the image is read, as an alpha.
    pub mask: Option<Mask>,
}

/// All of a lookup but its UVs.
#[derive(Clone)]
pub(super) struct Sampling {
    pub read: ImageRead,
    pub cubic: bool,
    pub projection: Option<Projection>,
    /// Whether it gives the node's Alpha, and not its Color.
    pub wants_alpha: bool,
}

impl<'a> Reducer<'a, '_> {
    /// How a node reads its image. One that has no image is reported.
    pub(super) fn sampling(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
        extension: Extension,
        wants_alpha: bool,
    ) -> Option<Sampling> {
        let interpolation = settings.text("interpolation");
        let Some(image) = site.node.image else {
            let fault = IMAGE_MISSING
                .fault("has no image")
                .at("Shader Editor", "Image", "image")
                .values("empty", "an image");
            self.report(
                site,
                fault.help("Choose an image for the node, or remove it.").instead("drew it black"),
            );
            return None;
        };
        if wants_alpha {
            self.alphas_read.insert([site.usage, site.index]);
        }
        let uses_alpha = self.alphas_read.contains(&[site.usage, site.index]);
        let closest = interpolation == "Closest";
        Some(Sampling {
            read: ImageRead { image, closest, extension, uses_alpha, mask: None },
            cubic: matches!(interpolation, "Cubic" | "Smart"),
            projection: None,
            wants_alpha,
        })
    }

    pub(super) fn look_up_image(&mut self, sampling: Sampling, at: Value) -> Value {
        let sample = self.texel(&sampling, at);
        self.image_output(&sampling, sample)
    }

    /// The filtered texture, as it is stored.
    pub(super) fn texel(&mut self, sampling: &Sampling, at: Value) -> Value {
        let Sampling { cubic, projection, .. } = *sampling;
        let sampler = intern(&mut self.images, sampling.read.clone());
        let input = match cubic || projection.is_some() {
            true => Input::Lookup(Lookup { sampler, cubic, projection }),
            false => Input::Sample(sampler),
        };
        self.program.read(input, &[at])
    }

    /// EEVEE gives an unpremultiplied colour only if the Alpha is read too.
    pub(super) fn image_output(&mut self, sampling: &Sampling, sample: Value) -> Value {
        let ImageRead { image, extension, uses_alpha, .. } = sampling.read;
        let wants_alpha = sampling.wants_alpha;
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
        let Op::Input(mut input) = source.op.clone() else { return None };
        let read = self.images[usize::from(*input.sampler_mut()?)].clone();
        let at = source.inputs[0];
        if mask == Mask::Channel(3)
            && !images::is_float(self.judge, read.image)
            && images::alpha_of(self.judge, read.image) != Alpha::Premultiplied
        {
            return Some(alpha);
        }
        if self.images.len() >= MAX_SAMPLERS {
            return None;
        }
        *input.sampler_mut()? = intern(&mut self.images, ImageRead { mask: Some(mask), ..read });
        let sample = self.program.read(input, &[at]);
        Some(self.program.channel(sample, 3))
    }
}
