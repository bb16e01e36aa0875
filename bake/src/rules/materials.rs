//! Materials: which are water or passable, how each uses its alpha, and its textures.

use std::collections::HashMap;

use schemas::material::{Coverage, Material, Sampler};
use schemas::program::{Input, Op, Program};

use super::objects::Role;
use super::properties::COLLIDE;
use super::settings::{Reader, SETTING_NOT_DRAWN};
use super::shader::{self, ImageRead, Reduced};
use super::water::WATER_MATERIAL;
use super::{Judge, exposure, images};
use crate::finding::Kind;
use crate::level::{Art, MaterialSource};
use crate::texture_source::{Alpha, Mask, Pixels, TextureSource, TextureStyle};

/// The colour in which EEVEE draws a mesh that has no material.
const DEFAULT_COLOUR: [f32; 3] = [0.8; 3];
const MAGENTA: Pixels<'static> = Pixels::Raw { size: [1, 1], values: &[1.0, 0.0, 1.0, 1.0] };

/// Reads each material when it is first drawn, so one that is only in a slot is never judged.
pub struct Materials<'a> {
    passable: Vec<bool>,
    water: Vec<bool>,
    art: Art<'a>,
    /// The index into `art.materials`, by material and by whether it is drawn as water.
    indices: HashMap<(Option<usize>, bool), usize>,
    textures: HashMap<TextureKey, u32>,
}

/// Everything about a material's use of an image that affects the baked texture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TextureKey {
    image: usize,
    uses_alpha: bool,
    exact: bool,
    height: bool,
    cut_out: bool,
    mask: Option<Mask>,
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
                if let Some(at) = &material {
                    water[*at] = true;
                }
            }
        }
        let passable = facts.materials.iter().map(|each| !each.block.is(COLLIDE)).collect();
        Self {
            passable,
            water,
            art: Art::default(),
            indices: HashMap::new(),
            textures: HashMap::new(),
        }
    }

    pub fn collides(&self, material: Option<usize>) -> bool {
        material.is_none_or(|at| !self.passable[at] && !self.water[at])
    }

    /// The index of the look with which `object` draws `material`.
    pub fn index_of(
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
        if let Some(known) = self.indices.get(&(material, water)) {
            return *known;
        }
        let plain = || {
            let material = Material::plain("", DEFAULT_COLOUR);
            let Reduced { program, .. } = Reduced::grey();
            MaterialSource {
                origin: None,
                material,
                attributes: Vec::new(),
                needs: Default::default(),
                program,
                cutter: None,
            }
        };
        let source = material.map_or_else(plain, |at| self.read(judge, at, water));
        self.indices.insert((material, water), self.art.materials.len());
        self.art.materials.push(source);
        self.art.materials.len() - 1
    }

    pub fn source(&self, index: usize) -> &MaterialSource {
        &self.art.materials[index]
    }

    pub fn finish(self, art: &mut Art<'a>) {
        art.textures = self.art.textures;
        art.materials = self.art.materials;
    }

    fn read(&mut self, judge: &mut Judge<'a>, at: usize, water: bool) -> MaterialSource {
        let block = &judge.facts.materials[at].block;
        let mut settings = Reader::new(judge.facts, "material", block.settings);
        let dithered = settings.require(&WATER_MATERIAL, "surface_render_method", "BLENDED");
        let is_dithered = dithered.is_some() && !water;
        let Reduced { steps, surface, images, attributes, needs, mut program } =
            shader::reduce(judge, at, is_dithered);
        let alpha = program.surface.alpha;
        let cutter =
            sampler_of_alpha(&program).filter(|at| is_dithered && can_cut(judge, &images[*at]));
        let is_solid = program.known(alpha).is_some_and(|alpha| alpha.x >= 1.0);
        let coverage = if water {
            Coverage::Water
        } else if is_solid && program.surface.transmittance.is_none() {
            Coverage::Opaque
        } else if is_dithered && shader::is_all_or_nothing(&program.instructions, alpha) {
            Coverage::CutOut
        } else {
            Coverage::Blended
        };
        if is_dithered && coverage == Coverage::Blended {
            program.dithered = true;
            // An image's alpha may still turn out to be a cut-out, so it gets no warning.
            if cutter.is_none() {
                exposure::check_dither(judge, block);
            }
        }
        // A cut-out's alpha must stay 0 or 1, and an impostor has no footprint.
        if coverage != Coverage::CutOut && cutter.is_none() {
            program = shader::antialiasing::antialiased(&program).unwrap_or(program);
        }
        shader::cost::check(judge, at, &program);
        exposure::check_glass(judge, block, &program.surface);
        let hides_its_back = settings.require(&SETTING_NOT_DRAWN, "use_transparency_overlap", true);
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
            let &ImageRead { image, closest, extension, uses_alpha, mask } = read;
            let cut_out = cutter == Some(index);
            let height = program.inputs().any(|input| *input == Input::Texels(index as u8));
            let key = TextureKey { image, uses_alpha, exact: closest, height, cut_out, mask };
            Sampler { texture: self.texture(judge, key), closest, extension }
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
        let by_shadow = settings.require(&SETTING_NOT_DRAWN, "use_thickness_from_shadow", false);
        if let Some(fault) = by_shadow.filter(|_| program.surface.depth.is_some()) {
            judge.report(Kind::Material, block, fault.instead("took its Thickness alone"));
        }
        // The program has taken these into account.
        settings.ignore(&["thickness_mode", "use_raytrace_refraction", "pass_index"]);
        settings.ignore(&["displacement_method", "max_vertex_displacement"]);
        settings.finish(judge, |judge| judge.subject(Kind::Material, block));
        let cutter = cutter.map(|at| material.samplers[at].texture as usize);
        MaterialSource { origin: Some(at), material, attributes, needs, program, cutter }
    }

    fn texture(&mut self, judge: &mut Judge<'a>, key: TextureKey) -> u32 {
        *self.textures.entry(key).or_insert_with(|| {
            let TextureKey { image, uses_alpha, exact, height, cut_out, mask } = key;
            if cut_out && uses_alpha {
                images::check_cut_out(judge, image);
            }
            let missing = images::Loaded { pixels: MAGENTA, srgb: true };
            let images::Loaded { pixels, srgb } = images::load(judge, image).unwrap_or(missing);
            let alpha = match images::alpha_of(judge, image) {
                Alpha::Coverage if !uses_alpha => Alpha::Darkens,
                Alpha::Channel if !uses_alpha => Alpha::Ignored,
                alpha => alpha,
            };
            let darkened = !uses_alpha && matches!(alpha, Alpha::Darkens | Alpha::Premultiplied);
            let style = TextureStyle { srgb, alpha, exact, height, cut_out, mask };
            self.art.textures.push(TextureSource { image, pixels, style, darkened });
            self.art.textures.len() as u32 - 1
        })
    }
}

/// The sampler whose fourth channel is the program's alpha, if any.
fn sampler_of_alpha(program: &Program) -> Option<usize> {
    let alpha = program.instruction(program.surface.alpha);
    match (&alpha.op, &program.instruction(*alpha.inputs.first()?).op) {
        (Op::Channel(3), Op::Input(input)) => input.clone().sampler_mut().map(|at| (*at).into()),
        _ => None,
    }
}

/// Whether an image can be a cut-out. A cut-out's mips rescale alpha, which would break
/// premultiplied colours.
fn can_cut(judge: &Judge<'_>, read: &ImageRead) -> bool {
    let is_straight = images::alpha_of(judge, read.image) != Alpha::Premultiplied;
    read.mask.is_some() || (is_straight && !images::is_float(judge, read.image))
}
