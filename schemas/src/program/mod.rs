//! A material's program: straight-line instructions, and the surface that their results describe.
//!
//! The bake reduces a node tree to one, and the renderer writes it as a shader. Every value is four
//! floats, and a number has the same value in all four. All but [`Input`] can be evaluated on the CPU.

mod arithmetic;
pub mod function;
pub mod input;
pub mod pattern;
mod surface;

pub use function::Function;
use glam::Vec4;
pub use input::{Input, Varies};
pub use pattern::Pattern;
pub use surface::{Layer, LayerKind, Shader, Surface, Thickness};

use crate::check::{self, Checked};
pub use crate::material::Value;
use crate::material::{Material, Operator};

pub const MAX_INSTRUCTIONS: usize = 4096;
/// How many values fit in a material's uniform buffer, beside an impostor's framing.
const MAX_CONSTANTS: usize = 3700;
/// In operations for a pixel. A driver may take a longer shader for one that has hung.
pub const MAX_COST: u64 = 1_000_000;
/// How many shaders one surface may mix or add.
pub const MAX_SHADERS: usize = 16;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub enum Op {
    Constant([f32; 4]),
    Arithmetic(Operator),
    /// Linear interpolation from the first input to the second, with the third as the factor.
    Mix,
    /// One float of its input, as a number.
    Channel(u8),
    /// Three numbers as a vector or a colour.
    Combine,
    Function(Function),
    Pattern(Pattern),
    Input(Input),
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Instruction {
    pub op: Op,
    /// The results of earlier instructions.
    pub inputs: Vec<Value>,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Program {
    pub instructions: Vec<Instruction>,
    pub surface: Surface,
    /// How far each vertex is moved, in world space.
    pub displacement: Option<Value>,
    /// On a blended material: its surfaces hide each other by depth, pixel by pixel.
    pub dithered: bool,
}

impl Op {
    pub fn input_count(&self) -> usize {
        match self {
            Self::Constant(_) => 0,
            Self::Channel(_) => 1,
            Self::Arithmetic(_) => 2,
            Self::Mix | Self::Combine => 3,
            Self::Function(function) => function.input_count(),
            Self::Pattern(pattern) => pattern.input_count(),
            Self::Input(input) => input.input_count(),
        }
    }

    /// About how many instructions it takes a GPU.
    pub fn cost(&self) -> u32 {
        match self {
            Self::Constant(_) | Self::Channel(_) | Self::Combine => 0,
            Self::Arithmetic(Operator::Power) => 20,
            Self::Arithmetic(_) | Self::Mix => 3,
            Self::Function(function) => function.cost(),
            Self::Pattern(pattern) => pattern.cost(),
            Self::Input(input) => input.cost(),
        }
    }

    /// How many values it takes of a material's uniform buffer.
    pub(crate) fn constant_count(&self) -> usize {
        match self {
            Self::Constant(_) | Self::Input(Input::Keyed(_)) => 1,
            Self::Function(function) => function.constant_count(),
            Self::Pattern(pattern) => pattern.constant_count(),
            _ => 0,
        }
    }

    /// Its result, unless it is an [`Input`].
    pub fn evaluate(&self, inputs: &[Vec4]) -> Option<Vec4> {
        Some(match self {
            Self::Constant(value) => Vec4::from(*value),
            Self::Arithmetic(operator) => arithmetic::apply(*operator, inputs[0], inputs[1]),
            Self::Mix => inputs[0] + (inputs[1] - inputs[0]) * inputs[2],
            Self::Channel(channel) => Vec4::splat(inputs[0][usize::from(*channel)]),
            Self::Combine => Vec4::new(inputs[0].x, inputs[1].x, inputs[2].x, 1.0),
            Self::Function(function) => function.evaluate(inputs),
            Self::Pattern(pattern) => pattern.evaluate(inputs),
            Self::Input(_) => return None,
        })
    }

    fn check(&self) -> Checked {
        match self {
            Self::Constant(value) => check::finite(value, "a material"),
            Self::Channel(channel) => check::below([u32::from(*channel)], 4, "channel"),
            Self::Arithmetic(_) | Self::Mix | Self::Combine => Ok(()),
            Self::Function(function) => function.check(),
            Self::Pattern(pattern) => pattern.check(),
            Self::Input(input) => input.check(),
        }
    }
}

impl Instruction {
    pub fn new(op: Op, inputs: &[Value]) -> Self {
        Self { op, inputs: inputs.to_vec() }
    }

    pub fn constant(value: [f32; 4]) -> Self {
        Self::new(Op::Constant(value), &[])
    }
}

/// The result of each instruction, on the CPU. `read` gives that of an [`Input`], from its inputs.
pub fn evaluate(
    instructions: &[Instruction],
    mut read: impl FnMut(&Input, &[Vec4]) -> Vec4,
) -> Vec<Vec4> {
    let mut values: Vec<Vec4> = Vec::with_capacity(instructions.len());
    let mut given = Vec::new();
    for Instruction { op, inputs } in instructions {
        given.clear();
        given.extend(inputs.iter().map(|at| values[usize::from(*at)]));
        values.push(match op {
            Op::Input(Input::Keyed(_)) => given[0],
            Op::Input(input) => read(input, &given),
            pure => pure.evaluate(&given).unwrap_or_default(),
        });
    }
    values
}

/// For each instruction, whether one of `roots` depends on it.
pub fn needed(instructions: &[Instruction], roots: impl IntoIterator<Item = Value>) -> Vec<bool> {
    let mut needed = vec![false; instructions.len()];
    for root in roots {
        needed[usize::from(root)] = true;
    }
    for (at, instruction) in instructions.iter().enumerate().rev() {
        if needed[at] {
            for input in &instruction.inputs {
                needed[usize::from(*input)] = true;
            }
        }
    }
    needed
}

/// Drops the instructions that none of `roots` depends on, and renumbers the roots to match.
pub fn prune(instructions: &mut Vec<Instruction>, roots: Vec<&mut Value>) {
    let needed = needed(instructions, roots.iter().map(|root| **root));
    let mut places = Vec::new();
    for (instruction, is_needed) in std::mem::take(instructions).into_iter().zip(needed) {
        places.push(instructions.len() as Value);
        if is_needed {
            instructions.push(instruction);
        }
    }
    let inputs = instructions.iter_mut().flat_map(|instruction| &mut instruction.inputs);
    for value in roots.into_iter().chain(inputs) {
        *value = places[usize::from(*value)];
    }
}

impl Program {
    pub fn instruction(&self, value: Value) -> &Instruction {
        &self.instructions[usize::from(value)]
    }

    /// A value, if it is a constant.
    pub fn known(&self, value: Value) -> Option<Vec4> {
        match self.instruction(value).op {
            Op::Constant(known) => Some(known.into()),
            _ => None,
        }
    }

    /// Each [`Input`] that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.instructions.iter().filter_map(|instruction| match &instruction.op {
            Op::Input(input) => Some(input),
            _ => None,
        })
    }

    /// Drops the instructions that nothing needs.
    pub fn prune(&mut self) {
        let mut roots = self.surface.values_mut();
        roots.extend(&mut self.displacement);
        prune(&mut self.instructions, roots);
    }

    /// Whether `material` has all the samplers and attributes that the program reads.
    pub(crate) fn fits(&self, material: &Material) -> bool {
        self.inputs().cloned().all(|mut input| {
            input.sampler_mut().is_none_or(|at| usize::from(*at) < material.samplers.len())
                && input.extra_mut().is_none_or(|at| *at < material.extras)
        })
    }

    /// At most how many values its shader stores. A table is stored once, and any other constant
    /// once for each stage that reads it.
    fn constant_count(&self) -> usize {
        let stages = if self.displacement.is_some() { 2 } else { 1 };
        let mut tables = Vec::new();
        let mut count = 0;
        for Instruction { op, .. } in &self.instructions {
            if !matches!(op, Op::Function(Function::Lookup(_))) {
                count += stages * op.constant_count();
            } else if count <= MAX_CONSTANTS && !tables.contains(&op) {
                tables.push(op);
                count += op.constant_count();
            }
        }
        count
    }

    pub fn is_within_limits(&self) -> bool {
        let cost: u64 = self.instructions.iter().map(|each| u64::from(each.op.cost())).sum();
        self.instructions.len() <= MAX_INSTRUCTIONS
            && cost <= MAX_COST
            && self.constant_count() <= MAX_CONSTANTS
            && self.surface.is_within_limits()
    }

    pub(crate) fn check(&self) -> Checked {
        check::require(self.is_within_limits(), "a material is too large")?;
        for (at, Instruction { op, inputs }) in self.instructions.iter().enumerate() {
            op.check()?;
            check::require(inputs.len() == op.input_count(), "an instruction lacks its inputs")?;
            check::below(inputs.iter().copied().map(u32::from), at, "instruction")?;
        }
        let roots = self.surface.values().into_iter().chain(self.displacement);
        check::below(roots.map(u32::from), self.instructions.len(), "instruction")
    }
}
