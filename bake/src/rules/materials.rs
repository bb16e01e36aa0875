//! Materials: which are water or passable, how each covers what is behind it, and its textures.

use std::collections::HashMap;

use schemas::material::{Coverage, Material, Operator, Sampler, Step};

use super::objects::Role;
use super::properties::COLLIDE;
use super::settings::{Reader, SETTING_NOT_DRAWN};
use super::shader::{self, Reduced};
use super::water::WATER_MATERIAL;
use super::{Judge, images};
use crate::finding::Kind;
use crate::level::{Alpha, Art, Look, Pixels, TextureSource, TextureStyle};

/// What EEVEE draws a mesh with no material as.
const DEFAULT_COLOUR: [f32; 3] = [0.8; 3];
const MAGENTA: Pixels<'static> = Pixels::Raw { size: [1, 1], values: &[1.0, 0.0, 1.0, 1.0] };

/// Reads each material when it is first drawn, so one that is only in a slot is never judged.
pub struct Materials<'a> {
    passable: Vec<bool>,
    water: Vec<bool>,
    art: Art<'a>,
    /// By the material, and whether water draws it.
    looks: HashMap<(Option<usize>, bool), usize>,
    /// By the image, whether its alpha is used, whether it is read exactly, and whether it cuts.
    textures: HashMap<(usize, [bool; 3]), u32>,
}

impl<'a> Materials<'a> {
    pub fn new(judge: &Judge<'a>, roles: &[Role]) -> Self {
        let facts = judge.facts;
        let mut water = vec![false; facts.materials.len()];
        for part in facts.parts.iter().filter(|part| roles[part.object].water) {
            let used = part.geometry.map(|at| facts.geometry(at).used_slots(part.materials.len()));
            for (material, _) in
                part.materials.iter().zip(used.unwrap_or_default()).filter(|(_, used)| *used)
            {
                material.iter().for_each(|at| water[*at] = true);
            }
        }
        let passable =
            facts.materials.iter().map(|each| each.block.flag(COLLIDE) == Some(false)).collect();
        Self {
            passable,
            water,
            art: Art::default(),
            looks: HashMap::new(),
            textures: HashMap::new(),
        }
    }

    pub fn collides(&self, material: Option<usize>) -> bool {
        material.is_none_or(|at| !self.passable[at] && !self.water[at])
    }

    /// The look that `object` draws a material with.
    pub fn look(
        &mut self,
        judge: &mut Judge<'a>,
        material: Option<usize>,
        object: usize,
        water: bool,
    ) -> usize {
        let slot =
            |fault: super::Fault| fault.at("Material Properties", "Material", "material_slots");
        match material {
            Some(at) if self.water[at] && !water => {
                let name = &judge.facts.materials[at].block.name;
                let fault = slot(
                    WATER_MATERIAL
                        .fault(format!("is not water, but shares water's material \"{name}\"")),
                );
                let fault = fault
                    .values(name, "a material of its own")
                    .help("Give one of them a copy of the material.");
                judge.report_object(object, fault.instead("let players pass through it"));
            }
            None if water => {
                let fault = slot(WATER_MATERIAL.fault("is water, but has no material"))
                    .values("empty", "a Blended material");
                let fault = fault.help(
                    "Give it a material whose Render Method is Blended, with an Alpha below 1.",
                );
                judge.report_object(object, fault.instead("drew it solid grey"));
            }
            _ => {}
        }
        if let Some(known) = self.looks.get(&(material, water)) {
            return *known;
        }
        let plain =
            || Look { material: Material::plain("", DEFAULT_COLOUR), attributes: Vec::new() };
        let look = material.map_or_else(plain, |at| self.read(judge, at, water));
        self.looks.insert((material, water), self.art.looks.len());
        self.art.looks.push(look);
        self.art.looks.len() - 1
    }

    pub fn finish(self, art: &mut Art<'a>) {
        (art.textures, art.looks) = (self.art.textures, self.art.looks);
    }

    fn read(&mut self, judge: &mut Judge<'a>, at: usize, water: bool) -> Look {
        let block = &judge.facts.materials[at].block;
        let Reduced { steps, surface, images, attributes } = shader::reduce(judge, at);
        let mut settings = Reader::new(judge.facts, "material", block.settings);
        let dithered = settings.demand(&WATER_MATERIAL, "surface_render_method", "BLENDED");
        let alpha = steps[usize::from(surface.alpha)];
        let cutter = match alpha {
            Step::Channel(value, 3) if let Step::Sample(sampler, _) = steps[usize::from(value)] => {
                Some(sampler)
            }
            _ => None,
        };
        let coverage = match alpha {
            _ if water => Coverage::Water,
            Step::Constant([alpha, ..]) if alpha >= 1.0 => Coverage::Opaque,
            _ if dithered.is_some() && (cutter.is_some() || is_all_or_nothing(&steps, alpha)) => {
                Coverage::CutOut
            }
            // Dithering averages out to this.
            _ => Coverage::Blended,
        };
        let hides_its_back = settings.demand(&SETTING_NOT_DRAWN, "use_transparency_overlap", true);
        if let Some(fault) =
            hides_its_back.filter(|_| dithered.is_none() && coverage != Coverage::Opaque)
        {
            judge.report(Kind::Material, block, fault.instead("drew every layer of it"));
        }
        if let Some(fault) = dithered.filter(|_| water) {
            judge.report(
                Kind::Material,
                block,
                fault.ending(", and is water's").instead("blended it"),
            );
        }
        let samplers = images.iter().enumerate().map(|(index, read)| {
            let cuts = coverage == Coverage::CutOut && cutter == Some(index as u8);
            let texture = self.texture(judge, read.image, [read.uses_alpha, read.closest, cuts]);
            Sampler { texture, closest: read.closest, extension: read.extension }
        });
        let material = Material {
            name: block.name.clone(),
            samplers: samplers.collect(),
            steps,
            surface,
            extras: attributes.len() as u8,
            coverage,
            backface_culling: settings.flag("use_backface_culling"),
            shadow_culling: settings.flag("use_backface_culling_shadow"),
            transparent_shadow: settings.flag("use_transparent_shadow"),
        };
        settings.finish(judge, |judge| judge.subject(Kind::Material, block));
        Look { material, attributes }
    }

    fn texture(&mut self, judge: &mut Judge<'a>, image: usize, how: [bool; 3]) -> u32 {
        *self.textures.entry((image, how)).or_insert_with(|| {
            let [uses_alpha, exact, cut_out] = how;
            if cut_out {
                images::check_cut_out(judge, image);
            }
            let missing = images::Loaded { pixels: MAGENTA, srgb: true, alpha: Alpha::Ignored };
            let images::Loaded { pixels, srgb, alpha } =
                images::load(judge, image).unwrap_or(missing);
            let alpha = match alpha {
                Alpha::Coverage if !uses_alpha => Alpha::Darkens,
                Alpha::Premultiplied | Alpha::Channel if !uses_alpha => Alpha::Ignored,
                alpha => alpha,
            };
            let style = TextureStyle { srgb, alpha, exact, cut_out };
            self.art.textures.push(TextureSource { image, pixels, style });
            self.art.textures.len() as u32 - 1
        })
    }
}

/// A comparison, or one minus a comparison, which is how an alpha is clipped with Math nodes.
fn is_all_or_nothing(steps: &[Step], alpha: Step) -> bool {
    let step = |value: u16| steps[usize::from(value)];
    match alpha {
        Step::Arithmetic(Operator::Subtract, one, value) => {
            step(one) == Step::Constant([1.0; 4])
                && matches!(step(value), Step::Arithmetic(Operator::Less, ..))
        }
        _ => matches!(alpha, Step::Arithmetic(Operator::Less, ..)),
    }
}
