//! Follows links through reroutes, muted nodes and groups, by Blender's rules.
//!
//! Blender flattens a tree before EEVEE sees it, and folds what it can. A constant is converted by
//! every socket that it passes. A node's output is converted only by the socket that takes it.

use glam::Vec4;
use schemas::material::{Operator, Value};

use super::{MAX_DEPTH, MAX_VISITS, Reducer, Signal, Site, WORLD};
use crate::facts::motion::KeyedSocket;
use crate::facts::{Facts, Socket};
use crate::rules::settings::Reader;
use crate::texture_source::LUMINANCE;
use schemas::program::Input;

/// The nodes that Blender folds when their inputs are constant.
const FOLDED: [&str; 19] = [
    "Value",
    "Math",
    "VectorMath",
    "Mix",
    "MixRGB",
    "Clamp",
    "MapRange",
    "ValToRGB",
    "Gamma",
    "SeparateXYZ",
    "CombineXYZ",
    "RGBCurve",
    "VectorCurve",
    "FloatCurve",
    "Blackbody",
    "VectorRotate",
    "FunctionNodeInputBool",
    "FunctionNodeInputInt",
    "FunctionNodeInputVector",
];

/// A signal on a link, and where it came from.
#[derive(Clone, Copy)]
pub struct Flow {
    signal: Signal,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Node,
    Constant,
    /// The value of an unlinked socket that hides its value. Another such socket that receives it
    /// acts as if unlinked.
    Hidden,
}

/// The group nodes that lead to the output that EEVEE uses, and then that output, each as a tree
/// and a node. An output that targets EEVEE alone is preferred, and then one outside any group.
pub fn path_to_output(facts: &Facts, root: usize) -> Vec<[usize; 2]> {
    let mut waiting = vec![(root, Vec::new())];
    let mut found = Vec::new();
    let mut next = 0;
    while let Some((at, path)) = waiting.get(next).cloned() {
        let tree = &facts.trees[at];
        let through = |node: usize| [&path[..], &[[at, node]]].concat();
        if let Some(output) = tree.output {
            let mut settings = Reader::new(facts, "node", tree.nodes[output].settings);
            if settings.text("target") == "EEVEE" {
                return through(output);
            } else if found.is_empty() {
                found = through(output);
            }
        }
        for (index, node) in tree.nodes.iter().enumerate().filter(|(_, node)| !node.muted) {
            if let Some(group) = node.group.filter(|it| waiting.iter().all(|(seen, _)| seen != it))
            {
                waiting.push((group, through(index)));
            }
        }
        next += 1;
    }
    found
}

impl<'a> Reducer<'a, '_> {
    /// The output node of the material whose tree is `root`.
    pub(super) fn output_site(&mut self, root: usize) -> Option<Site<'a>> {
        let facts = self.judge.facts;
        let mut site = None;
        for [tree, index] in path_to_output(facts, root) {
            let usage = site.map_or(0, |group| self.usage_of(group));
            let tree = &facts.trees[tree];
            site = Some(Site { usage, tree, index, node: &tree.nodes[index] });
        }
        site
    }

    /// What feeds an input, as the input's own type.
    pub(super) fn input(&mut self, site: Site<'a>, socket: &Socket) -> Option<Signal> {
        let signal = self.given(site, socket).or_else(|| self.literal(site, socket))?;
        self.convert(signal, &socket.kind)
    }

    /// The named input, or zero where the node has none in use.
    pub(super) fn value(&mut self, site: Site<'a>, name: &str) -> Value {
        let signal = site.node.input(name).and_then(|socket| self.input(site, socket));
        signal.and_then(Signal::value).unwrap_or_else(|| self.program.number(0.0))
    }

    /// As `value`, for an input that stands for `implied` while it is unlinked.
    pub(super) fn value_or(
        &mut self,
        site: Site<'a>,
        name: &str,
        implied: fn(&mut Self) -> Value,
    ) -> Value {
        let signal = site.node.input(name).and_then(|socket| {
            let given = self.given(site, socket)?;
            self.convert(given, &socket.kind)
        });
        signal.and_then(Signal::value).unwrap_or_else(|| implied(self))
    }

    /// An input's signal, or `None` for a socket that hides its value and is left unlinked.
    fn given(&mut self, site: Site<'a>, socket: &Socket) -> Option<Signal> {
        let Flow { signal, origin } = self.flow_into(site, socket)?;
        self.inputs_are_constant &= origin != Origin::Node;
        (!socket.hides_value || origin != Origin::Hidden).then_some(signal)
    }

    fn flow_into(&mut self, site: Site<'a>, socket: &Socket) -> Option<Flow> {
        let linked = socket.link.and_then(|[index, output]| {
            self.output(Site { index, node: &site.tree.nodes[index], ..site }, output)
        });
        match linked {
            Some(flow) => self.pass(flow, &socket.kind),
            None if site.node.kind == "NodeReroute" || site.node.muted => None,
            None => {
                let origin = if socket.hides_value { Origin::Hidden } else { Origin::Constant };
                Some(Flow { signal: self.literal(site, socket)?, origin })
            }
        }
    }

    /// Converts `flow` as it passes through a socket of that kind.
    fn pass(&mut self, flow: Flow, kind: &str) -> Option<Flow> {
        let keeps = matches!(
            (flow.signal, kind),
            (Signal::Number(_), "VALUE")
                | (Signal::Colour(_), "RGBA")
                | (Signal::Vector(_), "VECTOR")
        );
        let known = flow.signal.value().and_then(|value| self.program.known(value));
        let Some(known) = known.filter(|_| flow.origin != Origin::Node && !keeps) else {
            return Some(flow);
        };
        let converted = self.convert(flow.signal, kind)?;
        let number = converted.value().and_then(|value| self.program.known(value));
        let number = number.unwrap_or_default().x;
        let whole = match (flow.signal, kind) {
            (_, "INT") => number.trunc(),
            (Signal::Vector(_), "BOOLEAN") => f32::from(known.truncate() != glam::Vec3::ZERO),
            (_, "BOOLEAN") => f32::from(number > 0.0),
            (_, "SHADER") => return Some(Flow { signal: converted, origin: Origin::Node }),
            _ => return Some(Flow { signal: converted, origin: Origin::Constant }),
        };
        Some(Flow { signal: Signal::Number(self.program.number(whole)), origin: Origin::Constant })
    }

    pub(super) fn literal(&mut self, site: Site<'a>, socket: &Socket) -> Option<Signal> {
        use crate::facts::Value::{Flag, None as Nothing};
        let parts = match &socket.value {
            Nothing => return None,
            Flag(flag) => Some(vec![f32::from(*flag)]),
            value => value.number().map(|number| vec![number]).or_else(|| value.numbers()),
        };
        let signal = match parts.as_deref() {
            Some(&[number]) => Signal::Number(self.program.number(number)),
            Some(&[red, green, blue, alpha]) if socket.kind != "VECTOR" => {
                Signal::Colour(self.program.constant([red, green, blue, alpha]))
            }
            Some(&[x, y]) => Signal::Vector(self.program.constant([x, y, 0.0, 1.0])),
            Some(&[x, y, z, ..]) => Signal::Vector(self.program.constant([x, y, z, 1.0])),
            _ => {
                self.refuse_input(site, socket, "a number");
                return None;
            }
        };
        let Some(index) = self.keyed(site, socket) else { return Some(signal) };
        let mut keyed = |value: Value| self.program.read(Input::Keyed(index), &[value]);
        Some(match signal {
            Signal::Number(value) => Signal::Number(keyed(value)),
            Signal::Colour(value) => Signal::Colour(keyed(value)),
            Signal::Vector(value) => Signal::Vector(keyed(value)),
            Signal::Shader(_) => signal,
        })
    }

    /// A socket's index among those whose values change.
    fn keyed(&self, site: Site<'a>, socket: &Socket) -> Option<u32> {
        let facts = self.judge.facts;
        let is_it = |keyed: &KeyedSocket| {
            let node = facts.trees.get(keyed.tree).and_then(|tree| tree.nodes.get(keyed.node));
            let sockets =
                node.map(|node| if keyed.is_output { &node.outputs } else { &node.inputs });
            sockets.and_then(|all| all.get(keyed.socket)).is_some_and(|it| std::ptr::eq(it, socket))
        };
        let sockets = &facts.supplement.motion.sockets;
        let mut own = sockets.iter().zip(0..).filter(|(keyed, _)| keyed.node == site.index);
        own.find(|(keyed, _)| is_it(keyed)).map(|(_, at)| at).filter(|_| self.material != WORLD)
    }

    pub(super) fn convert(&mut self, signal: Signal, kind: &str) -> Option<Signal> {
        let Some(value) = signal.value() else { return (kind == "SHADER").then_some(signal) };
        Some(match (signal, kind) {
            (_, "SHADER") => {
                let emission = self.program.floored(value);
                let closure = self.emitting(emission);
                self.carried(closure)
            }
            (_, "RGBA") => Signal::Colour(value),
            (_, "VECTOR") => Signal::Vector(value),
            (Signal::Colour(_), _) => {
                Signal::Number(self.program.apply_to(Operator::Dot, value, LUMINANCE))
            }
            (Signal::Vector(_), _) => {
                Signal::Number(self.program.apply_to(Operator::Dot, value, Vec4::ONE / 3.0))
            }
            _ => signal,
        })
    }

    fn output(&mut self, site: Site<'a>, output: usize) -> Option<Flow> {
        let key = [site.usage, site.index, output];
        if let Some(known) = self.known.get(&key) {
            return *known;
        }
        if self.depth == MAX_DEPTH || self.known.len() > MAX_VISITS {
            self.program.overflowed = true;
            return None;
        }
        // A cycle of links finds this placeholder, which ends the recursion.
        self.known.insert(key, None);
        self.depth += 1;
        let flow = self.flow_from(site, output);
        self.depth -= 1;
        self.known.insert(key, flow);
        flow
    }

    fn flow_from(&mut self, site: Site<'a>, output: usize) -> Option<Flow> {
        let node = site.node;
        let socket = &site.node.outputs[output];
        if node.muted {
            let flow = self.flow_into(site, &node.inputs[socket.bypass?])?;
            return self.pass(flow, &socket.kind);
        }
        match node.kind.as_str() {
            "NodeReroute" | "NodeImplicitConversion" => self.flow_into(site, node.inputs.first()?),
            "NodeGroupInput" => {
                let outer = self.uses[site.usage]?;
                self.flow_into(outer, outer.node.inputs.iter().find(|each| each.id == socket.id)?)
            }
            "ShaderNodeGroup" => self.group(site, socket),
            "GeometryNodeMenuSwitch" if let Some(chosen) = self.chosen_input(site) => {
                if output == 0 {
                    return self.flow_into(site, chosen);
                }
                // Each further output says whether its item is the chosen one.
                let signal = Signal::Number(self.program.number(f32::from(socket.id == chosen.id)));
                Some(Flow { signal, origin: Origin::Constant })
            }
            kind => {
                let outer = std::mem::replace(&mut self.inputs_are_constant, true);
                let signal = self.evaluate(site, output);
                let folds = std::mem::replace(&mut self.inputs_are_constant, outer)
                    && FOLDED.contains(&kind.trim_start_matches("ShaderNode"));
                Some(Flow {
                    signal: signal?,
                    origin: if folds { Origin::Constant } else { Origin::Node },
                })
            }
        }
    }

    /// Whether all that feeds an input is of kinds that Blender folds. It evaluates no node.
    pub(super) fn may_be_folded(&mut self, site: Site<'a>, socket: &'a Socket) -> bool {
        let mut waiting = vec![(site, socket)];
        for _ in 0..MAX_DEPTH {
            let Some((site, socket)) = waiting.pop() else { return true };
            let Some([index, output]) = socket.link else { continue };
            let node = &site.tree.nodes[index];
            let site = Site { index, node, ..site };
            let is_same = |each: &&Socket| each.id == node.outputs[output].id;
            let across = match node.kind.trim_start_matches("ShaderNode") {
                _ if node.muted => None,
                "NodeGroupInput" => self.uses[site.usage],
                "Group" => self.group_output(site),
                kind if kind == "NodeReroute" || FOLDED.contains(&kind) => None,
                _ => return false,
            };
            match across {
                Some(other) => {
                    waiting.extend(other.node.inputs.iter().find(is_same).map(|it| (other, it)));
                }
                None => waiting
                    .extend(node.inputs.iter().filter(|it| it.link.is_some()).map(|it| (site, it))),
            }
        }
        false
    }

    /// The output node inside a group node.
    pub(super) fn group_output(&mut self, site: Site<'a>) -> Option<Site<'a>> {
        let tree = &self.judge.facts.trees[site.node.group?];
        let index =
            tree.nodes.iter().position(|each| each.kind == "NodeGroupOutput" && each.active)?;
        Some(Site { usage: self.usage_of(site), tree, index, node: &tree.nodes[index] })
    }

    fn group(&mut self, site: Site<'a>, socket: &Socket) -> Option<Flow> {
        match self.group_output(site) {
            Some(inner) => {
                self.flow_into(inner, inner.node.inputs.iter().find(|each| each.id == socket.id)?)
            }
            None if socket.kind == "SHADER" => None,
            None => {
                let signal = Signal::Number(self.program.number(0.0));
                Some(Flow { signal, origin: Origin::Constant })
            }
        }
    }

    fn usage_of(&mut self, group: Site<'a>) -> usize {
        let same = |each: &Option<Site<'_>>| {
            each.is_some_and(|each| (each.usage, each.index) == (group.usage, group.index))
        };
        self.uses.iter().position(same).unwrap_or_else(|| {
            self.uses.push(Some(group));
            self.uses.len() - 1
        })
    }
}
