//! The Material Output: makes a whole program of what feeds it, and holds that to the limits.

use schemas::material::{self, MAX_EXTRAS, MAX_SAMPLERS, Material, Step};
use schemas::program::input::MAX_INSTANCE_VALUES;
use schemas::program::{
    self, Input, Instruction, LayerKind, MAX_COST, MAX_INSTRUCTIONS, MAX_SHADERS, Op, Program,
    Surface, Thickness, Value,
};

use super::{Closure, ImageRead, MAX_DEPTH, Reducer, intern, nearest};
use crate::facts::Attribute;
use crate::level::MeshNeeds;
use crate::rules::bounce;
use crate::rules::limits::LIMIT;
use crate::rules::settings::Reader;

pub struct Reduced {
    pub program: Program,
    /// With `surface`, what version 1's programs draw in its place.
    pub steps: Vec<Step>,
    pub surface: material::Surface,
    /// The image that each sampler reads.
    pub images: Vec<ImageRead>,
    /// The mesh attribute that fills each extra vertex attribute.
    pub attributes: Vec<Attribute>,
    pub needs: MeshNeeds,
}

impl Reduced {
    /// What EEVEE draws a mesh with no material as.
    pub fn grey() -> Self {
        let plain = Material::plain("", [0.8; 3]);
        let mut program = Program::from(&plain);
        program.surface.as_version_1 = false;
        Self {
            program,
            steps: plain.steps,
            surface: plain.surface,
            images: Vec::new(),
            attributes: Vec::new(),
            needs: MeshNeeds::default(),
        }
    }
}

/// What feeds the Material Output.
pub(super) struct Output {
    closure: Closure,
    displacement: Option<Value>,
}

impl<'a> Reducer<'a, '_> {
    pub(super) fn material_output(&mut self, tree: usize) -> Output {
        let Some(site) = self.output_site(tree) else {
            let closure = self.stacked(Vec::new());
            return Output { closure, displacement: None };
        };
        let drawn = ["Surface", "Displacement", "Thickness"];
        for socket in site.node.inputs.iter().filter(|each| each.link.is_some()) {
            if !drawn.contains(&socket.id.as_str()) {
                self.refuse_input(site, socket, "empty");
            }
        }
        let displacement = self.displacement(site);
        let linked = site.node.input("Thickness").filter(|each| each.link.is_some());
        self.thickness = linked.map(|_| self.value(site, "Thickness"));
        Output { closure: self.shader(site, "Surface"), displacement }
    }

    fn thickness_mode(&self) -> Thickness {
        if self.thickness.and_then(|it| self.program.known(it)).is_some_and(|known| known.x <= 0.0)
        {
            return Thickness::None;
        }
        match self.material_settings().text("thickness_mode") {
            "SLAB" => Thickness::Slab,
            _ => Thickness::Sphere,
        }
    }

    fn scene_settings(&self) -> Reader<'a> {
        Reader::new(self.judge.facts, "scene", self.judge.facts.scene.block.settings)
    }

    pub(super) fn material_settings(&self) -> Reader<'a> {
        let facts = self.judge.facts;
        Reader::new(facts, "material", self.owner().1.settings)
    }

    /// If the material is `dithered`, its alpha is prepared as a cut-out where possible.
    pub(super) fn finish(&mut self, output: Output, dithered: bool) -> Option<Reduced> {
        let Output { mut closure, displacement } = output;
        let mut nearest = closure.nearest;
        let grey = self.untinted(closure.clone());
        nearest.alpha = grey.alpha;
        if dithered {
            closure = grey;
            closure.alpha = self.as_cut_out(closure.alpha).unwrap_or(closure.alpha);
            nearest.alpha = closure.alpha;
        }
        let mut surface = Surface {
            shaders: closure.shaders,
            alpha: closure.alpha,
            transmittance: closure.transmittance,
            albedo: nearest.base_colour,
            thickness: self.thickness_mode(),
            depth: None,
            refracts_scene: false,
            diffuse_is_apart: false,
            as_version_1: false,
        };
        let has = |kind| surface.layers().any(|layer| layer.kind == kind);
        surface.diffuse_is_apart =
            has(LayerKind::Translucent) && !has(LayerKind::Coat) && self.glossy_nodes < 2;
        // Through glass, EEVEE shows the World and not the scene.
        let bounces = bounce::is_on(self.judge.facts);
        surface.refracts_scene = surface.refracts() && bounces;
        if surface.refracts_scene {
            // Cycles follows light through both faces of a pane or a bottle's wall.
            surface.thickness = Thickness::Slab;
        }
        let varies = self.thickness.is_some_and(|it| self.program.known(it).is_none());
        let has_shadows = bounces || self.scene_settings().flag("eevee.use_shadows");
        if surface.is_solid_inside() && (varies || has_shadows) {
            surface.depth = Some(self.depth());
        }
        let instructions = std::mem::take(&mut self.program.instructions);
        let mut program = Program { instructions, surface, displacement, dithered: false };
        let mut roots = program.surface.values_mut();
        roots.extend(&mut program.displacement);
        roots.extend(nearest.values());
        program::prune(&mut program.instructions, roots);

        let images = keep_used(&self.images, &mut program.instructions, Input::sampler_mut);
        let attributes = keep_used(&self.attributes, &mut program.instructions, Input::extra_mut);
        let (steps, surface) = nearest::steps(&program.instructions, nearest);
        program.prune();
        let mut needs = std::mem::take(&mut self.sources.needs);
        needs.instance_values =
            keep_used(&needs.instance_values, &mut program.instructions, Input::instance_value_mut);
        let fits = !self.program.overflowed
            && program.is_within_limits()
            && images.len() <= MAX_SAMPLERS
            && attributes.len() <= MAX_EXTRAS
            && needs.instance_values.len() <= MAX_INSTANCE_VALUES;
        fits.then_some(Reduced { program, steps, surface, images, attributes, needs })
    }

    pub(super) fn refuse_as_too_complex(&mut self) {
        let fault = LIMIT
            .fault(format!(
                "is too complex: the most is {MAX_DEPTH} nodes deep, {MAX_INSTRUCTIONS} steps, \
                 {MAX_COST} operations, 14 curves or smooth ramps, \
                 {MAX_SHADERS} shaders, {MAX_SAMPLERS} images, {MAX_EXTRAS} attributes and \
                 {MAX_INSTANCE_VALUES} values of the object"
            ))
            .at("Shader Editor", "Nodes", "node_tree")
            .help("Bake part of it to an image.")
            .instead("drew it grey");
        self.report_on_owner(fault);
    }
}

/// The items that the instructions refer to by `index_of`, which is renumbered to match.
fn keep_used<T: Clone + PartialEq>(
    items: &[T],
    instructions: &mut [Instruction],
    index_of: fn(&mut Input) -> Option<&mut u8>,
) -> Vec<T> {
    let mut kept = Vec::new();
    for instruction in instructions {
        if let Op::Input(input) = &mut instruction.op
            && let Some(index) = index_of(input)
        {
            *index = intern(&mut kept, items[usize::from(*index)].clone());
        }
    }
    kept
}
