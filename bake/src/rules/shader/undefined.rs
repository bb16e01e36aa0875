//! Warns of the values for which a node has no result.

use schemas::program::Pattern;

use crate::rules::{Fault, rules};

rules! {
    VALUE_UNDEFINED = Advice "value-undefined", "A node is given a value for which it has no result",
    "A logarithm has no base of 1, a brick has a size over 0, and a Voronoi Texture with any Detail \
     has a Lacunarity that is not 0. For others EEVEE's result is infinite or not a number, which \
     mostly shows as black, and differs between GPUs. The game draws something finite.";
}

pub fn base_of_one() -> Fault {
    fault("a Logarithm", "Base", 1.0, "any other number")
}

/// `input` gives the number at each of the pattern's inputs.
pub fn in_pattern(pattern: &Pattern, input: impl Fn(usize) -> f32) -> Option<Fault> {
    match pattern {
        Pattern::Brick => {
            let sizes = [(4, "Brick Width"), (5, "Row Height"), (8, "Squash")];
            let (at, name) = sizes.into_iter().find(|(at, _)| input(*at) <= 0.0)?;
            Some(fault("a Brick Texture", name, input(at), "more than 0"))
        }
        Pattern::Voronoi(_) => (input(3) > 0.0 && input(5) == 0.0)
            .then(|| fault("a Voronoi Texture", "Lacunarity", 0.0, "more than 0")),
        _ => None,
    }
}

fn fault(node: &str, input: &str, found: f32, wanted: &str) -> Fault {
    VALUE_UNDEFINED
        .fault(format!("has {node} whose {input} is {found}"))
        .at("Shader Editor", input, "node_tree")
        .values(found.to_string(), wanted)
        .help(format!("Set {input} to {wanted}."))
        .instead("drew something finite")
}
