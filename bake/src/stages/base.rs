//! The last whole bake of a scene, from which a [delta](schemas::delta) borrows what has not changed.

#![cfg_attr(not(feature = "python"), expect(dead_code, reason = "only the add-on edits"))]

use std::collections::HashMap;

use schemas::archive::Fault;
use schemas::collision::ArchivedCollisionMesh;
use schemas::render::{ArchivedMesh, Render};
use schemas::world::World;
use schemas::{Archive, Hash};

use crate::texture_source::Survey;

/// What a bake knows of its assets, and its archives do not hold.
#[derive(Clone, Default)]
pub struct Inventory {
    /// By texture. One that has floats too is never lent.
    pub surveys: Vec<Option<Survey>>,
    /// By collision mesh.
    pub collision_keys: Vec<Hash>,
}

pub struct Base {
    pub render: Archive<Render>,
    pub world: Archive<World>,
    surveys: Vec<Option<Survey>>,
    /// By its key, each asset's number in its archive.
    numbers: HashMap<Hash, u32>,
}

/// An asset, or a stand-in for the one of that number in the base.
pub type Lent<T> = (T, Option<u32>);

impl Base {
    pub fn new(
        render: &Archive<Render>,
        world: &Archive<World>,
        inventory: Inventory,
    ) -> Result<Self, Fault> {
        let textures = render.art.textures.iter().map(|texture| texture.key);
        let drawn = textures.chain(render.art.meshes.iter().map(|mesh| mesh.key)).map(Hash::from);
        let numbers = drawn.zip(0..).chain(inventory.collision_keys.into_iter().zip(0..)).collect();
        let (render, world) = rayon::join(|| render.shared(), || world.shared());
        Ok(Self { render: render?, world: world?, surveys: inventory.surveys, numbers })
    }

    pub fn number_of(&self, key: Hash) -> Option<u32> {
        self.numbers.get(&key).copied()
    }

    pub fn survey(&self, number: u32) -> Option<&Survey> {
        self.surveys[number as usize].as_ref()
    }

    pub fn mesh(&self, number: u32) -> &ArchivedMesh {
        &self.render.art.meshes[number as usize - self.render.art.textures.len()]
    }

    pub fn collision_mesh(&self, number: u32) -> &ArchivedCollisionMesh {
        &self.world.collision.meshes[number as usize]
    }
}
