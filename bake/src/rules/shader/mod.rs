//! Reduces a material's node tree to the game's steps. This file follows links, through reroutes,
//! muted nodes and groups; its siblings say what each node does.

mod arithmetic;
mod closures;
mod program;
mod sources;

use std::collections::HashMap;

use glam::Vec4;
use schemas::material::{
    Extension, MAX_EXTRAS, MAX_SAMPLERS, MAX_STEPS, Material, Operator, Step, Surface, Value,
};

use super::limits::LIMIT;
use super::settings::Reader;
use super::{Fault, Judge, rules};
use crate::facts::{Attribute, Node, Socket, Tree};
use crate::finding::{Action, Kind};
use crate::paths;
use program::Program;

rules! {
    NODE_NOT_DRAWN = Look "node-not-drawn", "A material uses a node, or a node's setting, that the game does not draw",
    "Shaders: Principled BSDF, Diffuse BSDF, Emission, Transparent BSDF, Mix Shader, and Add \
     Shader with an Emission. Inputs: Value, Color, Image Texture, Color Attribute, Attribute, UV \
     Map, Texture Coordinate's UV, and Geometry's Position and Normal. In between: Mapping, Normal \
     Map, Mix, Math, Vector Math, Clamp, Map Range, Color Ramp, Invert, Gamma, RGB to BW, and \
     Separate and Combine, each in its common modes. Groups, reroutes and muted nodes are \
     followed, and nodes that do not reach the output are no fault.\n\n\
     For any other texture or colour node the fix has Blender bake the material's linked inputs \
     to images.";
    INPUT_NOT_DRAWN = Look "input-not-drawn", "A shader's input that the game does not draw is in use",
    "Of the Principled BSDF the game draws Base Color, Metallic, Roughness, IOR, Alpha, Normal, \
     Specular IOR Level and Emission. Subsurface, Transmission, Coat, Sheen and Thin Film stay at \
     zero, and Specular Tint stays white. Of the Material Output it draws Surface alone. For \
     glass, lower Alpha.";
}

const MAX_DEPTH: usize = 200;
/// Groups that each use another twice grow without bound.
const MAX_VISITS: usize = 20_000;
const LUMINANCE: Vec4 = Vec4::new(0.2126, 0.7152, 0.0722, 0.0);

pub struct Reduced {
    pub steps: Vec<Step>,
    pub surface: Surface,
    /// One for each sampler.
    pub images: Vec<ImageRead>,
    /// One for each extra.
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, PartialEq)]
pub struct ImageRead {
    pub image: usize,
    pub closest: bool,
    pub extension: Extension,
    pub uses_alpha: bool,
}

/// What flows along a link.
#[derive(Clone, Copy)]
enum Signal {
    Number(Value),
    Colour(Value),
    Vector(Value),
    Shader(Surface),
}

/// A node in one use of its tree.
#[derive(Clone, Copy)]
struct Site<'a> {
    /// Into [`Reducer::uses`].
    usage: usize,
    tree: &'a Tree,
    index: usize,
    node: &'a Node,
}

struct Reducer<'a, 'j> {
    judge: &'j mut Judge<'a>,
    material: usize,
    program: Program,
    images: Vec<ImageRead>,
    attributes: Vec<Attribute>,
    /// For each use of a tree, the group node that it stands for. The material's own has none.
    uses: Vec<Option<Site<'a>>>,
    /// By use, node and output.
    known: HashMap<[usize; 3], Option<Signal>>,
    depth: usize,
}

pub fn reduce(judge: &mut Judge<'_>, material: usize) -> Reduced {
    let (facts, plain) = (judge.facts, Material::plain("", [0.8; 3]));
    let plain = Reduced {
        steps: plain.steps,
        surface: plain.surface,
        images: Vec::new(),
        attributes: Vec::new(),
    };
    let Some(tree) = facts.materials[material].tree.map(|at| &facts.trees[at]) else {
        return plain;
    };
    let (program, images, attributes, known) = Default::default();
    let mut reducer =
        Reducer { judge, material, program, images, attributes, uses: vec![None], known, depth: 0 };
    let mut surface = match tree.output {
        Some(index) => {
            reducer.material_output(Site { usage: 0, tree, index, node: &tree.nodes[index] })
        }
        None => reducer.black(),
    };
    let Reducer { program, images, attributes, .. } = reducer;
    let overflowed = program.overflowed;
    let mut steps = program.finish(&mut surface);
    let images = keep_used(
        images,
        steps.iter_mut().filter_map(|step| match step {
            Step::Sample(at, _) => Some(at),
            _ => None,
        }),
    );
    let attributes = keep_used(
        attributes,
        steps.iter_mut().filter_map(|step| match step {
            Step::Extra(at) => Some(at),
            _ => None,
        }),
    );
    if overflowed
        || steps.len() > MAX_STEPS
        || images.len() > MAX_SAMPLERS
        || attributes.len() > MAX_EXTRAS
    {
        let most = format!(
            "{MAX_DEPTH} nodes deep, {MAX_STEPS} steps, {MAX_SAMPLERS} images and {MAX_EXTRAS} attributes"
        );
        let fault = LIMIT.fault(format!("is too complex: the most is {most}")).at(
            "Shader Editor",
            "Nodes",
            "node_tree",
        );
        let fault = fault.help("Bake part of it to an image.").instead("drew it grey");
        judge.report(Kind::Material, &facts.materials[material].block, fault);
        return plain;
    }
    Reduced { steps, surface, images, attributes }
}

/// The items that `indices` refer to, with `indices` renumbered to match.
fn keep_used<'s, T: Clone + PartialEq>(
    items: Vec<T>,
    indices: impl Iterator<Item = &'s mut u8>,
) -> Vec<T> {
    let mut kept = Vec::new();
    for index in indices {
        *index = intern(&mut kept, items[usize::from(*index)].clone());
    }
    kept
}

/// Past the 256th item the index is wrong, and the material is refused as too complex.
fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> u8 {
    let at = items.iter().position(|each| *each == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    });
    at.min(255) as u8
}

impl<'a> Reducer<'a, '_> {
    /// What feeds an input, as the input's own type. `None` stands for what it implies unlinked.
    fn input(&mut self, site: Site<'a>, socket: &Socket) -> Option<Signal> {
        let linked = socket.link.and_then(|[index, output]| {
            self.output(Site { index, node: &site.tree.nodes[index], ..site }, output)
        });
        match linked {
            Some(signal) => self.convert(signal, &socket.kind),
            None if socket.hides_value || site.node.kind == "NodeReroute" => None,
            None => self.literal(site, socket),
        }
    }

    /// The named input as a value, or `implied`.
    fn value_or(&mut self, site: Site<'a>, name: &str, implied: Step) -> Value {
        match site.node.input(name).and_then(|socket| self.input(site, socket)) {
            Some(Signal::Number(value) | Signal::Colour(value) | Signal::Vector(value)) => value,
            _ => self.program.push(implied),
        }
    }

    fn value(&mut self, site: Site<'a>, name: &str) -> Value {
        self.value_or(site, name, Step::Constant([0.0; 4]))
    }

    fn literal(&mut self, site: Site<'a>, socket: &Socket) -> Option<Signal> {
        use crate::facts::Value::{Flag, None as Nothing};
        let parts = match &socket.value {
            Nothing => return None,
            Flag(flag) => Some(vec![f32::from(*flag)]),
            value => value.number().map(|number| vec![number]).or_else(|| value.numbers()),
        };
        Some(match parts.as_deref() {
            Some(&[number]) => Signal::Number(self.program.number(number)),
            Some(&[x, y]) => Signal::Vector(self.program.constant([x, y, 0.0, 1.0])),
            Some(&[x, y, z]) => Signal::Vector(self.program.constant([x, y, z, 1.0])),
            Some(&[red, green, blue, alpha]) => {
                Signal::Colour(self.program.constant([red, green, blue, alpha]))
            }
            _ => {
                self.refuse_input(site, socket, "a number");
                return None;
            }
        })
    }

    fn convert(&mut self, signal: Signal, kind: &str) -> Option<Signal> {
        Some(match (signal, kind) {
            (Signal::Shader(_), "SHADER") => signal,
            (Signal::Shader(_), _) => return None,
            (Signal::Number(value) | Signal::Colour(value) | Signal::Vector(value), "SHADER") => {
                Signal::Shader(Surface { emission: value, ..self.black() })
            }
            (Signal::Number(value) | Signal::Colour(value) | Signal::Vector(value), "RGBA") => {
                Signal::Colour(value)
            }
            (Signal::Number(value) | Signal::Colour(value) | Signal::Vector(value), "VECTOR") => {
                Signal::Vector(value)
            }
            (Signal::Number(_), _) => signal,
            (Signal::Colour(value), _) => {
                Signal::Number(self.program.apply_to(Operator::Dot, value, LUMINANCE))
            }
            (Signal::Vector(value), _) => {
                Signal::Number(self.program.apply_to(Operator::Dot, value, [1.0 / 3.0; 4]))
            }
        })
    }

    fn output(&mut self, site: Site<'a>, output: usize) -> Option<Signal> {
        let key = [site.usage, site.index, output];
        if let Some(known) = self.known.get(&key) {
            return *known;
        }
        if self.depth == MAX_DEPTH || self.known.len() > MAX_VISITS {
            self.program.overflowed = true;
            return None;
        }
        // A loop of links finds this, and ends.
        self.known.insert(key, None);
        self.depth += 1;
        let signal = self.evaluate(site, output);
        self.depth -= 1;
        self.known.insert(key, signal);
        signal
    }

    fn evaluate(&mut self, site: Site<'a>, output: usize) -> Option<Signal> {
        let (node, socket) = (site.node, &site.node.outputs[output]);
        if node.muted {
            let bypassed = &node.inputs[socket.bypass?];
            return bypassed.link.and_then(|_| self.input(site, bypassed));
        }
        match node.kind.as_str() {
            "NodeReroute" => return self.input(site, node.inputs.first()?),
            "NodeGroupInput" => {
                let outer = self.uses[site.usage]?;
                return self
                    .input(outer, outer.node.inputs.iter().find(|each| each.id == socket.id)?);
            }
            "ShaderNodeGroup" => return self.group(site, socket),
            _ => {}
        }
        let mut settings = Reader::new(self.judge.facts, "node", node.settings);
        let signal = match self.closure(site, &mut settings) {
            Some(surface) => Some(Signal::Shader(surface)),
            None => self
                .source(site, output, &mut settings)
                .or_else(|| self.arithmetic(site, socket, &mut settings)),
        };
        let Some(signal) = signal else { return self.refuse_node(site, socket) };
        for fault in settings.leftovers(&NODE_NOT_DRAWN) {
            self.report(site, fault.instead("drew it as if that had not been changed"));
        }
        Some(signal)
    }

    fn group(&mut self, site: Site<'a>, socket: &Socket) -> Option<Signal> {
        let tree = &self.judge.facts.trees[site.node.group?];
        let same = |each: &Option<Site<'_>>| {
            each.is_some_and(|each| (each.usage, each.index) == (site.usage, site.index))
        };
        let usage = self.uses.iter().position(same).unwrap_or_else(|| {
            self.uses.push(Some(site));
            self.uses.len() - 1
        });
        let (index, node) = tree
            .nodes
            .iter()
            .enumerate()
            .find(|(_, each)| each.kind == "NodeGroupOutput" && each.active)?;
        self.input(
            Site { usage, tree, index, node },
            node.inputs.iter().find(|each| each.id == socket.id)?,
        )
    }

    /// Reports it, and goes on with the nearest thing: what it was given, or its own colour.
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
            _ => fault
                .help("Bake it to an image, and use an Image Texture in its place.")
                .fix(self.baking()),
        };
        self.judge.report(Kind::Material, &self.judge.facts.materials[self.material].block, fault);
        if let Some(given) =
            inputs.iter().find(|each| each.link.is_some() && each.kind == output.kind)
        {
            return self.input(site, given);
        }
        (output.kind == "SHADER").then(|| {
            Signal::Shader(Surface {
                base_colour: self.value_or(site, "Color", Step::Constant([0.8; 4])),
                ..self.black()
            })
        })
    }

    fn baking(&self) -> Option<Action> {
        let folder = self.judge.project.textures();
        let holder = self.judge.file_of(self.judge.facts.materials[self.material].block.library);
        let path = paths::stored(&folder, paths::folder_of(&holder))?;
        (!self.judge.facts.path.is_empty()).then_some(Action::BakeMaterial { folder, path })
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
        let fault = fault.in_node(&site.node.name);
        self.judge.report(Kind::Material, &self.judge.facts.materials[self.material].block, fault);
    }
}
