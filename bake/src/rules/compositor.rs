//! The compositor, of which the game draws one Glare node that is set to Bloom.

use std::collections::BTreeMap;

use glam::Vec3;
use schemas::LARGEST;
use schemas::sections::Bloom;

use super::settings::Reader;
use super::{Fault, Judge, rules};
use crate::facts::Value;
use crate::facts::supplement::CompositorNode;

rules! {
    COMPOSITOR = Look "compositor", "The compositor does more than add a bloom",
    "Of the compositor, the game draws one Glare node that is set to Bloom, between the render's \
     Image and the output, with plain values for its other inputs. It runs no other node, so a \
     grade or another glare would be missing. Exposure, looks and curves under Color Management \
     are drawn.";
}

const GLARE: &str = "CompositorNodeGlare";
const RENDER: [&str; 2] = ["CompositorNodeRLayers", "NodeGroupInput"];
const ROUTING: [&str; 2] = ["NodeGroupOutput", "NodeReroute"];
/// The ids of the inputs that a bloom reads, but for its image.
const INPUTS: [&str; 10] = [
    "Type",
    "Quality",
    "Highlights Threshold",
    "Highlights Smoothness",
    "Clamp Highlights",
    "Maximum Highlights",
    "Strength",
    "Saturation",
    "Tint",
    "Size",
];

pub fn read(judge: &mut Judge<'_>, scene: &mut Reader<'_>) -> Option<Bloom> {
    let facts = judge.facts;
    let switched_on = scene.require(&COMPOSITOR, "render.use_compositing", false)?;
    let passes_through = |kind: &String| RENDER.iter().chain(&ROUTING).any(|each| each == kind);
    if facts.scene.compositor.iter().all(passes_through) {
        return None;
    }
    let fault = match &facts.supplement.compositor[..] {
        [glare, source] if glare.kind == GLARE && is_render(source) => match bloom(glare) {
            Ok(bloom) => return Some(bloom).filter(|bloom| bloom.gain != [0.0; 3]),
            Err(fault) => *fault,
        },
        _ => switched_on.worded(|_| "has compositor nodes that change its render".into()).help(
            "Keep only a Glare node that is set to Bloom, or in Output Properties > Post \
             Processing, turn Compositing off.",
        ),
    };
    judge.report_scene(fault.instead("drew the render without the compositor"));
    None
}

fn is_render(node: &CompositorNode) -> bool {
    RENDER.contains(&node.kind.as_str()) && node.output == "Image"
}

fn bloom(glare: &CompositorNode) -> Result<Bloom, Box<Fault>> {
    let CompositorNode { name, output, inputs, linked, .. } = glare;
    let fault = |problem: &str, setting: &str, [found, wanted]: [&str; 2], help: &str| {
        let fault = COMPOSITOR.fault(format!("{problem} its compositor's node \"{name}\""));
        let fault = fault.at("Compositor", setting, "compositing_node_group");
        Box::new(fault.values(found, wanted).help(help))
    };
    if let Some(input) = linked.first() {
        let problem = format!("has {input} linked on");
        let help = format!("Unlink {input}.");
        return Err(fault(&problem, input, ["linked", "a plain value"], &help));
    }
    if output != "Image" {
        let problem = format!("uses the {output} output of");
        return Err(fault(&problem, output, [output, "Image"], "Use its Image output instead."));
    }
    let kind = inputs.get("Type").unwrap_or(&Value::None);
    if *kind != "Bloom".into() {
        let problem = format!("has Type set to {kind} on");
        return Err(fault(
            &problem,
            "Type",
            [&kind.to_string(), "\"Bloom\""],
            "Set Type to Bloom.",
        ));
    }
    if let Some(input) = glare.changed.iter().find(|id| !is_known(id)) {
        let problem = format!("has {input} changed on");
        let help = format!("Reset {input} to its default value.");
        return Err(fault(&problem, input, ["changed", "its default"], &help));
    }
    values(inputs).ok_or_else(|| {
        let help = "Reset its inputs to their default values.";
        fault("has a value that is out of range on", name, ["out of range", "a number"], help)
    })
}

/// Whether an input is one that a bloom reads, or one of the other types of glare.
fn is_known(id: &str) -> bool {
    const OF_OTHERS: [&str; 12] = [
        "Image",
        "Streaks",
        "Streaks Angle",
        "Iterations",
        "Fade",
        "Color Modulation",
        "Diagonal Star",
        "Sun Position",
        "Jitter",
        "Kernel Data Type",
        "Float Kernel",
        "Color Kernel",
    ];
    INPUTS.contains(&id) || OF_OTHERS.contains(&id)
}

fn values(inputs: &BTreeMap<String, Value>) -> Option<Bloom> {
    let [_, quality, threshold, smoothness, clamp, maximum, strength, saturation, tint, size] =
        INPUTS.map(|id| inputs.get(id).unwrap_or(&Value::None));
    let amount = |value: &Value| value.number().map(|number| number.max(0.0));
    let qualities = [("High", 1), ("Medium", 2), ("Low", 4)];
    let gain = Vec3::from(tint.triple()?) * amount(strength)?;
    Some(Bloom {
        threshold: amount(threshold)?,
        maximum: if *clamp == true.into() { amount(maximum)? } else { LARGEST },
        smoothness: amount(smoothness)?,
        saturation: amount(saturation)?,
        gain: gain.clamp(Vec3::ZERO, Vec3::splat(LARGEST)).into(),
        size: amount(size)?.min(1.0),
        shrink: qualities.into_iter().find(|(name, _)| *quality == (*name).into())?.1,
    })
}
