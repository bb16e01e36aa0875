//! What a material does to light at one point, averaged over every direction.

use glam::{Affine3A, Vec2, Vec3, Vec4};
use schemas::material::{self, Coverage, Sampler};
use schemas::program::input::Space;
use schemas::program::{self, Input, Instruction, Layer, LayerKind, Program, Surface, Value};

use super::texture::{self, Texture};

/// The cosine at which Schlick's formula gives its mean over a hemisphere.
const MEAN_COSINE: f32 = 0.456;
const FAINT_EMISSION: f32 = 0.5;

pub struct Material {
    /// Those that its surface needs, apart from normals.
    instructions: Vec<Instruction>,
    surface: Surface,
    displacement: Option<(Vec<Instruction>, Value)>,
    samplers: Vec<Sampler>,
    pub extras: usize,
    pub instance_values: usize,
    pub may_glow: bool,
    pub may_be_clear: bool,
    pub is_water: bool,
    has_clear_shadow: bool,
    /// As in [`Bounce`](schemas::sections::Bounce).
    glossy_share: f32,
}

/// A point of a mesh, in the mesh's own space.
pub struct Point<'a> {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub extras: [Vec4; material::MAX_EXTRAS],
    pub transform: &'a Affine3A,
    pub instance_values: &'a [[f32; 4]],
    pub is_back: bool,
}

/// Each part is a share of the light that arrives, but for the emission.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub reflected: Vec3,
    /// The part of that which metals reflect.
    pub metallic: Vec3,
    /// What is scattered out of the far side.
    pub translucent: Vec3,
    /// What goes straight on, through glass or alpha.
    pub clear: Vec3,
    /// What the game's shadows let through. Glass casts a full one.
    pub unshadowed: f32,
    pub emission: Vec3,
}

impl Look {
    /// Its emission if that is faint, and else none. Faint light, such as all of a forest's leaves may
    /// have, is found as bounced light is. No ray is aimed at it.
    pub fn faint_emission(&self) -> Vec3 {
        if self.emission.max_element() < FAINT_EMISSION { self.emission } else { Vec3::ZERO }
    }
}

impl Material {
    pub fn new(source: &material::Material, program: &Program, glossy_share: f32) -> Self {
        let mut instructions = program.instructions.clone();
        let mut surface = Surface { albedo: program.surface.alpha, ..program.surface.clone() };
        surface.depth = None;
        for layer in surface.shaders.iter_mut().flat_map(|shader| &mut shader.layers) {
            [layer.normal, layer.tint] = [layer.amount; 2];
        }
        program::prune(&mut instructions, surface.values_mut());
        let displacement = program.displacement.map(|mut offset| {
            let mut instructions = program.instructions.clone();
            program::prune(&mut instructions, vec![&mut offset]);
            (instructions, offset)
        });
        let glows = |layer: &Layer| {
            layer.kind == LayerKind::Emission
                && program.known(layer.colour).is_none_or(|it| it.truncate().max_element() > 0.0)
        };
        Self {
            instructions,
            displacement,
            samplers: source.samplers.clone(),
            extras: source.extras.into(),
            instance_values: program.instance_value_count(),
            may_glow: program.surface.layers().any(glows),
            may_be_clear: source.coverage != Coverage::Opaque || surface.refracts(),
            is_water: source.coverage == Coverage::Water,
            has_clear_shadow: source.coverage != Coverage::Opaque && source.transparent_shadow,
            glossy_share,
            surface,
        }
    }

    /// Whether what it lets through may vary over a triangle.
    pub fn has_pattern_of_holes(&self) -> bool {
        self.may_be_clear
            && self.instructions.iter().any(|it| matches!(it.op, program::Op::Input(_)))
    }

    pub fn is_displaced(&self) -> bool {
        self.displacement.is_some()
    }

    /// How far the point is moved, in world space.
    pub fn displacement(&self, point: &Point<'_>, textures: &[Texture]) -> Vec3 {
        self.displacement.as_ref().map_or(Vec3::ZERO, |(instructions, offset)| {
            let values = self.run(instructions, point, textures, false);
            Some(values[usize::from(*offset)].truncate())
                .filter(|it| it.is_finite())
                .unwrap_or_default()
        })
    }

    pub fn look(&self, point: &Point<'_>, textures: &[Texture]) -> Look {
        let values = self.run(&self.instructions, point, textures, false);
        let mut look = Look::default();
        for shader in &self.surface.shaders {
            let mut arriving = Vec3::splat(values[usize::from(shader.weight)].x.max(0.0));
            for layer in &shader.layers {
                arriving *= scatter(layer, &values, arriving, &mut look);
            }
        }
        let alpha = if self.may_be_clear { self.alpha(&values) } else { 1.0 };
        let passing = self.passing(&values);
        look.reflected -= look.metallic * (1.0 - self.glossy_share);
        let tells_shadows = |it: &Instruction| it.op == program::Op::Input(Input::IsShadow);
        let unshadowed = match self.has_clear_shadow {
            true if self.instructions.iter().any(tells_shadows) => {
                self.passing(&self.run(&self.instructions, point, textures, true))
            }
            true => passing,
            false => Vec3::ZERO,
        };
        Look {
            reflected: bounded(look.reflected * alpha, 1.0),
            metallic: bounded(look.metallic * alpha, 1.0),
            translucent: bounded(look.translucent * alpha, 1.0),
            clear: bounded(look.clear * self.glossy_share * alpha + passing, 1.0),
            unshadowed: bounded(unshadowed, 1.0).element_sum() / 3.0,
            emission: bounded(look.emission * alpha, schemas::LARGEST),
        }
    }

    fn alpha(&self, values: &[Vec4]) -> f32 {
        values[usize::from(self.surface.alpha)].x.clamp(0.0, 1.0)
    }

    /// What the surface does not cover.
    fn passing(&self, values: &[Vec4]) -> Vec3 {
        match self.surface.transmittance {
            _ if !self.may_be_clear => Vec3::ZERO,
            Some(at) => values[usize::from(at)].truncate(),
            None => Vec3::splat(1.0 - self.alpha(values)),
        }
    }

    fn run(
        &self,
        instructions: &[Instruction],
        point: &Point<'_>,
        textures: &[Texture],
        is_shadow: bool,
    ) -> Vec<Vec4> {
        program::evaluate(instructions, |input, given| match *input {
            Input::IsShadow => Vec4::splat(is_shadow.into()),
            Input::Sample(sampler) | Input::Lookup(program::input::Lookup { sampler, .. }) => {
                let Sampler { texture, extension, .. } = self.samplers[usize::from(sampler)];
                textures[texture as usize].sample(given[0].truncate().truncate(), extension)
            }
            _ => point.read(input, given),
        })
    }
}

impl Point<'_> {
    /// It is seen head on, and no map bends its normal.
    fn read(&self, input: &Input, given: &[Vec4]) -> Vec4 {
        let vector = |at: usize| given[at].truncate();
        let vector = match *input {
            Input::Extra(at) => return self.extras[usize::from(at)],
            Input::Instance(at) => {
                return self
                    .instance_values
                    .get(usize::from(at))
                    .map_or(Vec4::ZERO, |it| (*it).into());
            }
            Input::Backfacing => return Vec4::splat(self.is_back.into()),
            Input::Fresnel => return Vec4::splat(mean_reflectance(head_on(given[1].x), 0.0)),
            Input::Footprint | Input::Texels(_) => return Vec4::ZERO,
            Input::Uv => self.uv.extend(0.0),
            Input::ObjectPosition => self.position,
            Input::Position => self.transform.transform_point3(self.position),
            Input::Origin => self.transform.translation.into(),
            Input::Window => Vec3::new(0.5, 0.5, 0.0),
            Input::Tangent => Vec3::X,
            Input::ToWorld(Space::Object, quantity) => {
                quantity.transformed(vector(0), self.transform)
            }
            Input::FromWorld(Space::Object, quantity) => {
                quantity.transformed(vector(0), &self.transform.inverse())
            }
            Input::Project(projection) => texture::project(projection, vector(0)).extend(0.0),
            Input::BoxFace(axis) => texture::box_face(axis, vector(0), vector(1)).extend(0.0),
            Input::BoxShares => Vec3::AXES[vector(1).abs().max_position()],
            Input::ToWorld(..) | Input::FromWorld(..) | Input::Shifted(_) | Input::Bump => {
                return given[0];
            }
            _ => {
                let normal =
                    program::input::Quantity::Normal.transformed(self.normal, self.transform);
                if self.is_back { -normal } else { normal }
            }
        };
        vector.extend(1.0)
    }
}

/// What is not a number becomes black.
fn bounded(colour: Vec3, most: f32) -> Vec3 {
    colour.map(|part| if part > 0.0 { part.min(most) } else { 0.0 })
}

fn head_on(ior: f32) -> f32 {
    ((ior - 1.0) / (ior + 1.0)).powi(2)
}

/// A dielectric that reflects nothing head on reflects nothing at a slant either. A rough one has
/// little gain there.
fn mean_reflectance(head_on: f32, roughness: f32) -> f32 {
    let grazing = (7.0 * head_on.sqrt()).min(1.0);
    (head_on + (grazing - head_on) * (1.0 - MEAN_COSINE).powi(5) * (1.0 - roughness)).min(1.0)
}

/// Adds what a layer does with the `arriving` light, and returns the share that reaches the next.
fn scatter(layer: &Layer, values: &[Vec4], arriving: Vec3, look: &mut Look) -> Vec3 {
    use LayerKind::*;
    let colour = values[usize::from(layer.colour)].truncate().max(Vec3::ZERO);
    let amount = values[usize::from(layer.amount)].x.clamp(0.0, 1.0);
    let roughness = values[usize::from(layer.roughness)].x.clamp(0.0, 1.0);
    let plain = head_on(values[usize::from(layer.ior)].x);
    let taken = match layer.kind {
        Emission => {
            look.emission += arriving * colour;
            0.0
        }
        Subsurface | SubsurfaceSheen | Sheen => 0.0,
        Diffuse => {
            look.reflected += arriving * colour;
            1.0
        }
        Metal | Glossy => {
            let amount = if layer.kind == Metal { amount } else { 1.0 };
            look.reflected += arriving * colour * amount;
            look.metallic += arriving * colour * amount;
            amount
        }
        Translucent => {
            look.translucent += arriving * colour * amount;
            amount
        }
        Specular | AnySpecular => {
            let reflected = mean_reflectance(2.0 * amount * plain, roughness);
            look.reflected += arriving * reflected;
            reflected
        }
        Coat => {
            let reflected = amount * mean_reflectance(plain, roughness);
            look.reflected += arriving * reflected;
            return Vec3::ONE.lerp(colour, amount) * (1.0 - reflected);
        }
        Glass | ThinGlass | TintedGlass | Refraction => {
            let one_face = mean_reflectance(plain, roughness);
            let (amount, reflected, tint) = match layer.kind {
                Glass => (amount, one_face, colour.map(f32::sqrt)),
                ThinGlass => (amount, 2.0 * one_face / (1.0 + one_face), colour),
                TintedGlass => (1.0, one_face, colour),
                _ => (1.0, 0.0, colour),
            };
            look.reflected += arriving * amount * reflected;
            look.clear += arriving * amount * (1.0 - reflected) * tint;
            amount
        }
    };
    Vec3::splat(1.0 - taken)
}
