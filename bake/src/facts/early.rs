//! What the extractor sends ahead of its report, for a head start. Nothing is judged by it.

use serde::Deserialize;

use super::supplement::Supplemented;
use super::{Buffer, Facts, GeometryFacts};

/// A message, and the buffers that have come since the last.
pub struct Early {
    pub json: Buffer,
    pub buffers: Vec<Buffer>,
}

#[derive(Deserialize)]
struct Message<T> {
    early: T,
}

pub struct EarlyMesh {
    pub geometry: usize,
    /// The name of the material in each slot of its first object.
    pub materials: Vec<Option<String>>,
}

fn parse<T: serde::de::DeserializeOwned>(json: &Buffer) -> Option<T> {
    serde_json::from_slice::<Message<T>>((**json).as_ref()).ok().map(|message| message.early)
}

impl Early {
    /// How such a message starts.
    pub const START: &[u8] = br#"{"early":"#;

    /// The first: a report of the file's materials alone, as they are before any is evaluated.
    pub fn into_materials(self) -> Option<Facts> {
        let Supplemented { supplement } = parse(&self.json)?;
        Facts::supplemented(parse(&self.json)?, supplement, self.buffers).ok()
    }

    /// Any later one: a mesh, which is added to the facts.
    pub fn into_mesh(self, facts: &mut Facts) -> Option<EarlyMesh> {
        #[derive(Deserialize)]
        struct Mesh {
            geometry: GeometryFacts,
            materials: Vec<Option<String>>,
        }
        let Mesh { geometry, materials } = parse(&self.json)?;
        facts.buffers.extend(self.buffers);
        geometry.view(facts).ok()?.check().ok()?;
        facts.report.geometries.push(geometry);
        Some(EarlyMesh { geometry: facts.geometries.len() - 1, materials })
    }
}
