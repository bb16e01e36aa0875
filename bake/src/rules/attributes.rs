//! The names by which materials ask meshes for UV maps, colours and vertex groups.

use std::collections::BTreeSet;

use schemas::text::slip_for;

use super::{Judge, rules};
use crate::facts::Attribute;
use crate::finding::Kind;
use crate::level::Art;

rules! {
    ATTRIBUTE_SPELLING = Advice "attribute-spelling", "A material asks for an attribute by a name that is a slip away",
    "None of the meshes that have the material has a UV map or an attribute of that name, and one \
     has a name very like it. EEVEE reads a missing attribute as black, and so does the game.";
}

pub fn check(judge: &mut Judge<'_>, art: &Art<'_>) {
    let facts = judge.facts;
    for (at, source) in
        art.materials.iter().enumerate().filter(|(_, source)| !source.attributes.is_empty())
    {
        let meshes = art.drawn.iter().filter(|drawn| drawn.material == at);
        let names: BTreeSet<_> = meshes
            .flat_map(|drawn| facts.geometry(drawn.selection.geometry).layer_names())
            .collect();
        for attribute in &source.attributes {
            let Attribute::Named(name) = attribute else { continue };
            let meant = slip_for(name, names.iter().copied()).filter(|_| !names.contains(&**name));
            let material =
                facts.materials.iter().find(|each| each.block.name == source.material.name);
            if let Some((meant, material)) = meant.zip(material) {
                let fault = ATTRIBUTE_SPELLING
                    .fault(format!(
                        "reads \"{name}\", which none of its meshes has. Did you mean \"{meant}\"?"
                    ))
                    .at("Shader Editor", "Name", "node_tree")
                    .values(name, meant)
                    .help("Give the node the name that the mesh has.");
                judge.report(Kind::Material, &material.block, fault.instead("read it as black"));
            }
        }
    }
}
