//! Reduces a material's node tree to a program. `links` follows the links, and its siblings say what
//! each node does.

mod algebra;
pub mod antialiasing;
mod baking;
mod builder;
mod closures;
mod converters;
pub mod cost;
mod inputs;
pub mod links;
mod mixing;
mod nearest;
mod output;
mod patterns;
mod principled;
pub mod subsurface;
pub mod undefined;
pub mod volumes;

use std::collections::{HashMap, HashSet};

use schemas::program::{Layer, LayerKind, Value};

use super::settings::Reader;
use super::{Fault, Judge, rules};
use crate::facts::{Attribute, Block, Node, Socket, Tree};
use crate::finding::{Action, Kind};
use builder::Builder;
pub use builder::is_all_or_nothing;
use closures::Closure;
pub use inputs::ImageRead;
use links::Flow;
pub use output::Reduced;

rules! {
    NODE_NOT_DRAWN = Look "node-not-drawn", "A material uses a node, or a node's setting, that the game does not draw",
    "The game draws nearly every node, in every mode. It does not draw Ambient Occlusion, Raycast, \
     Shader to RGB, Wireframe, Radial Tiling, Scene Time, Script, the Sky and IES textures, \
     Point Info, UV Along Stroke, Holdout, Ray Portal, the hair shaders, an object's volume, repeat \
     zones, closures or bundles. Nor does it draw Geometry's Parametric, From Instancer, a curve's \
     Tone and levels, or the Texture Mapping in a texture \
     node's sidebar. Groups, reroutes and muted nodes are followed, and nodes that do not reach \
     the output are no fault.\n\n\
     Where the node depends only on the mesh, the fix is that of `material-costly`: Blender bakes \
     the material's linked inputs to images.";
    INPUT_NOT_DRAWN = Look "input-not-drawn", "A shader's input that the game does not draw is in use",
    "A shader's Thin Film Thickness stays at zero, and its Thin Wall is not linked. The Material \
     Output's Volume stays empty.";
}

const MAX_DEPTH: usize = 200;
/// A limit on work, since nested groups that each use the next twice grow exponentially.
const MAX_VISITS: usize = 20_000;
/// Takes the place of a material's index while the World's volume is read.
const WORLD: usize = usize::MAX;

/// What flows along a link.
#[derive(Clone, Copy)]
enum Signal {
    Number(Value),
    Colour(Value),
    Vector(Value),
    /// An index into [`Reducer::closures`].
    Shader(usize),
}

impl Signal {
    fn value(self) -> Option<Value> {
        match self {
            Self::Number(value) | Self::Colour(value) | Self::Vector(value) => Some(value),
            Self::Shader(_) => None,
        }
    }
}

/// A node in one use of its tree.
#[derive(Clone, Copy)]
struct Site<'a> {
    /// An index into [`Reducer::uses`].
    usage: usize,
    tree: &'a Tree,
    index: usize,
    node: &'a Node,
}

struct Reducer<'a, 'j> {
    judge: &'j mut Judge<'a>,
    material: usize,
    program: Builder,
    closures: Vec<Closure>,
    images: Vec<ImageRead>,
    attributes: Vec<Attribute>,
    sources: inputs::Sources,
    /// For each use of a tree, the group node that it stands for. The material's own has none.
    uses: Vec<Option<Site<'a>>>,
    /// Memoised outputs, by use, node and output.
    known: HashMap<[usize; 3], Option<Flow>>,
    depth: usize,
    /// Whether Blender sees all that the current node has read so far as constant.
    inputs_are_constant: bool,
    /// The Image Textures whose Alpha reaches the output, by use and node.
    alphas_read: HashSet<[usize; 2]>,
    /// Whether the current input is one that is not drawn, whatever feeds it.
    in_undrawn_input: bool,
    /// The Material Output's Thickness, if it is linked.
    thickness: Option<Value>,
    /// How many of the shader nodes so far are of a kind that has a highlight.
    glossy_nodes: usize,
    /// The fix for its nodes, once that has been worked out.
    baking: Option<Option<Action>>,
}

/// Reduces one material. If it is `dithered`, its alpha is prepared as a cut-out where possible.
pub fn reduce(judge: &mut Judge<'_>, material: usize, dithered: bool) -> Reduced {
    let Some(tree) = judge.facts.materials[material].tree else { return Reduced::grey() };
    let mut reducer = Reducer::new(judge, material, HashSet::new());
    let mut output = reducer.material_output(tree);
    if !reducer.alphas_read.is_empty() {
        // An image's Color depends on whether its Alpha is read, which is known only now.
        let Reducer { judge, alphas_read, uses, .. } = reducer;
        reducer = Reducer { uses, ..Reducer::new(judge, material, alphas_read) };
        output = reducer.material_output(tree);
    }
    reducer.finish(output, dithered).unwrap_or_else(|| {
        reducer.refuse_as_too_complex();
        Reduced::grey()
    })
}

/// The index of `item`, which is added if it is new. Past the 256th item the index is wrong, and
/// the material is refused as too complex.
fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> u8 {
    let at = items.iter().position(|each| *each == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    });
    at.min(255) as u8
}

impl<'a, 'j> Reducer<'a, 'j> {
    fn new(judge: &'j mut Judge<'a>, material: usize, alphas_read: HashSet<[usize; 2]>) -> Self {
        Self {
            judge,
            material,
            program: Builder::default(),
            closures: Vec::new(),
            images: Vec::new(),
            attributes: Vec::new(),
            sources: Default::default(),
            uses: vec![None],
            known: HashMap::new(),
            depth: 0,
            inputs_are_constant: true,
            alphas_read,
            in_undrawn_input: false,
            thickness: None,
            glossy_nodes: 0,
            baking: None,
        }
    }

    /// What a node gives at one of its outputs.
    fn evaluate(&mut self, site: Site<'a>, output: usize) -> Option<Signal> {
        let node = site.node;
        let socket = &site.node.outputs[output];
        let mut settings = Reader::new(self.judge.facts, "node", node.settings);
        let signal = match self.closure(site, &mut settings) {
            Some(closure) => Some(self.carried(closure)),
            None => self
                .source(site, output, &mut settings)
                .or_else(|| self.pattern(site, output, &mut settings))
                .or_else(|| self.converter(site, output, &mut settings)),
        };
        let Some(signal) = signal else { return self.refuse_node(site, socket) };
        for fault in settings.leftovers(self.judge, &NODE_NOT_DRAWN) {
            self.report(site, fault.instead("drew it as if that had not been changed"));
        }
        Some(signal)
    }

    /// Reports a node that is not drawn, and falls back on its linked input or its own colour.
    fn refuse_node(&mut self, site: Site<'a>, output: &Socket) -> Option<Signal> {
        let Node { label, name, inputs, .. } = site.node;
        let settings = &self.judge.facts.settings[site.node.settings];
        let modes =
            settings.iter().filter(|each| !each.menu.is_empty() && each.value != each.default);
        let modes: String = modes
            .map(|each| format!(", with {} set to {}", each.label, each.shown(&each.value)))
            .collect();
        let problem =
            format!("uses the {} output of the {label} node \"{name}\"{modes}", output.name);
        let fault = NODE_NOT_DRAWN.fault(problem).at("Shader Editor", name, "node_tree");
        let fault = fault
            .values(label, "a node that the game draws")
            .instead("drew the material without that node");
        let fault = match output.kind.as_str() {
            "SHADER" => fault.help("Use a Principled BSDF in its place."),
            _ => match self.baking() {
                Some(fix) => fault
                    .help("Bake it to an image, and use an Image Texture in its place.")
                    .fix(fix),
                None => fault.help(
                    "Use an image that tiles, a colour attribute or a plain value in its place.",
                ),
            },
        };
        self.report_on_owner(fault);
        if let Some(given) =
            inputs.iter().find(|each| each.link.is_some() && each.kind == output.kind)
        {
            return self.input(site, given);
        }
        (output.kind == "SHADER").then(|| {
            let colour = self.value_or(site, "Color", |it| it.program.number(0.8));
            let [normal, one] = [self.shading_normal(), self.program.number(1.0)];
            let closure = self.stacked(vec![Layer::new(LayerKind::Diffuse, colour, normal, one)]);
            self.carried(closure)
        })
    }

    fn baking(&mut self) -> Option<Action> {
        if self.material == WORLD {
            return None;
        }
        let offer = self.baking.get_or_insert_with(|| baking::offer(self.judge, self.material));
        offer.clone().filter(|_| !self.in_undrawn_input)
    }

    fn refuse_input(&mut self, site: Site<'a>, socket: &Socket, wanted: &str) {
        let Socket { name, value, link, .. } = socket;
        let (found, help) = match link {
            Some(_) => ("linked".to_owned(), format!("Unlink {name}, and leave it {wanted}.")),
            None => (value.to_string(), format!("Set {name} to {wanted}.")),
        };
        let problem = format!("has {name} {}", if link.is_some() { "linked" } else { "changed" });
        let fault = INPUT_NOT_DRAWN
            .fault(problem)
            .at("Shader Editor", name, "node_tree")
            .values(found, wanted);
        self.report(site, fault.help(help).instead("drew the material without it"));
    }

    fn report(&mut self, site: Site<'a>, fault: Fault) {
        self.report_on_owner(fault.in_node(&site.node.name));
    }

    fn report_on_owner(&mut self, fault: Fault) {
        let (kind, block) = self.owner();
        self.judge.report(kind, block, fault);
    }

    /// The datablock whose nodes are being read.
    fn owner(&self) -> (Kind, &'a Block) {
        let facts = self.judge.facts;
        match facts.world.as_ref().filter(|_| self.material == WORLD) {
            Some(world) => (Kind::World, &world.block),
            None => (Kind::Material, &facts.materials[self.material].block),
        }
    }
}
