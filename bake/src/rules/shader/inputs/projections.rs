//! Image Texture and Environment Texture: where in its image each looks.

use schemas::material::Operator::{Add, Less, Multiply, Subtract};
use schemas::material::{Extension, Value};
use schemas::program::Input;
use schemas::program::input::Projection;

use super::images::{ImageRead, Sampling};
use super::{Reader, Reducer, Site};
use crate::rules::images;
use crate::texture_source::Alpha;

/// The number of a UDIM's first tile.
const FIRST_TILE: u32 = 1001;
/// How many UDIM tiles lie along U.
const TILES_ACROSS: u32 = 10;
/// What EEVEE shows where a UDIM has no tile.
const MAGENTA: [f32; 4] = [1.0, 0.0, 1.0, 1.0];

impl<'a> Reducer<'a, '_> {
    /// The node's Alpha output if `wants_alpha`, and otherwise its Color.
    pub(super) fn image_texture(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
        wants_alpha: bool,
    ) -> Option<Value> {
        let extension = match settings.text("extension") {
            "EXTEND" => Extension::Extend,
            "CLIP" => Extension::Clip,
            "MIRROR" => Extension::Mirror,
            _ => Extension::Repeat,
        };
        let projection = settings.text("projection");
        let blend = settings.number("projection_blend");
        let Some(sampling) = self.sampling(site, settings, extension, wants_alpha) else {
            return Some(self.program.number(f32::from(wants_alpha)));
        };
        let at = self.value_or(site, "Vector", Self::uv);
        let tiles = self.judge.facts.supplement.tiles.get(&sampling.read.image);
        Some(match (projection, tiles) {
            ("FLAT", None) => self.look_up_image(sampling, at),
            ("FLAT", Some(tiles)) => self.on_tiles(&sampling, at, tiles),
            ("BOX", None) => self.on_box(sampling, at, blend),
            ("SPHERE", None) => self.on_projection(sampling, at, Projection::Sphere),
            ("TUBE", None) => self.on_projection(sampling, at, Projection::Tube),
            _ => return None,
        })
    }

    pub(super) fn environment_texture(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
    ) -> Option<Value> {
        let (projection, extension) = match settings.text("projection") {
            "EQUIRECTANGULAR" => (Projection::Panorama, Extension::Repeat),
            "MIRROR_BALL" => (Projection::MirrorBall, Extension::Extend),
            _ => return None,
        };
        let Some(sampling) = self.sampling(site, settings, extension, false) else {
            return Some(self.program.number(0.0));
        };
        let way = self.value_or(site, "Vector", Self::world_position);
        let is_tiled = self.judge.facts.supplement.tiles.contains_key(&sampling.read.image);
        (!is_tiled).then(|| self.on_projection(sampling, way, projection))
    }

    fn on_projection(&mut self, sampling: Sampling, at: Value, projection: Projection) -> Value {
        let uv = self.program.read(Input::Project(projection), &[at]);
        self.look_up_image(Sampling { projection: Some(projection), ..sampling }, uv)
    }

    fn on_box(&mut self, mut sampling: Sampling, at: Value, blend: f32) -> Value {
        // EEVEE darkens the blend by its alpha, so the texture must not be darkened beforehand.
        let image = sampling.read.image;
        let darkens_blend = blend > 0.0
            && !sampling.read.uses_alpha
            && images::alpha_of(self.judge, image) == Alpha::Coverage
            && images::may_have_alpha(self.judge, image);
        sampling.read.uses_alpha |= darkens_blend;

        let normal = self.object_normal();
        let blend = self.program.number(blend);
        let shares = self.program.read(Input::BoxShares, &[blend, normal]);
        let mut sum = self.program.number(0.0);
        for axis in 0..3 {
            let uv = self.program.read(Input::BoxFace(axis), &[at, normal]);
            let face = self.texel(&sampling, uv);
            let share = self.program.channel(shares, axis);
            let shown = self.program.apply(Multiply, face, share);
            sum = self.program.apply(Add, shown, sum);
        }
        if darkens_blend {
            let alpha = self.program.channel(sum, 3);
            return self.program.apply(Multiply, sum, alpha);
        }
        self.image_output(&sampling, sum)
    }

    /// `tiles` has each tile's number and image.
    fn on_tiles(&mut self, sampling: &Sampling, at: Value, tiles: &[(u32, usize)]) -> Value {
        let mut result =
            self.program.constant(if sampling.wants_alpha { [1.0; 4] } else { MAGENTA });
        for &(number, image) in tiles {
            let place = number.saturating_sub(FIRST_TILE);
            let corner = [(place % TILES_ACROSS) as f32, (place / TILES_ACROSS) as f32, 0.0, 0.0];
            let within = self.program.apply_to(Subtract, at, corner);
            let read = ImageRead { image, ..sampling.read };
            let sample = self.look_up_image(Sampling { read, ..*sampling }, within);
            let inside = self.is_in_unit_square(within);
            result = self.program.mix(result, sample, inside);
        }
        result
    }

    fn is_in_unit_square(&mut self, at: Value) -> Value {
        let program = &mut self.program;
        let below_one = program.apply_to(Less, at, [1.0; 4]);
        let below_zero = program.apply_to(Less, at, [0.0; 4]);
        let inside = program.apply(Subtract, below_one, below_zero);
        let [u, v] = [0, 1].map(|axis| program.channel(inside, axis));
        program.apply(Multiply, u, v)
    }
}
