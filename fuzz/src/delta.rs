//! Links any bytes as a delta of one of two fixed bases, a world and a render file.

use std::sync::LazyLock;

use rkyv::util::AlignedVec;
use schemas::archive::{Kind, lay_out};
use schemas::collision::CollisionMesh;
use schemas::delta::{Loans, Unpack};
use schemas::material::Material;
use schemas::render::{
    Art, Chunk, Encoding, FIXED, Instance, LEVELS, Level, Mesh, Prefab, Render, Texture,
    TextureLayout, Vertex,
};
use schemas::sections::Sections;
use schemas::tuning::Tuning;
use schemas::world::World;
use schemas::{Archive, Bounds};
use testbed::{Builder, wooden_crate};

static WORLD: LazyLock<Archive<World>> = LazyLock::new(|| shared(&Builder::flat().root()));
static RENDER: LazyLock<Archive<Render>> = LazyLock::new(|| shared(&scene(1)));

fn shared<K: Kind>(root: &K) -> Archive<K> {
    Archive::new(root).and_then(|base| base.shared()).expect("the base is valid")
}

/// With so many of each asset.
fn scene(count: u32) -> Render {
    let layout = TextureLayout { width: 1, height: 1, encoding: Encoding::Rgba8, srgb: true };
    let texture = Texture { key: [1; 32], layout, bytes: vec![255; 4] };
    let chunk = Chunk {
        bounds: Bounds { min: [0.0; 3], max: [1.0; 3] },
        first_vertex: 0,
        levels: [Level { first: 0, count: 3, error: 0.0 }; LEVELS],
    };
    let mesh = Mesh {
        vertices: vec![Vertex::default(); 3].into(),
        indices: vec![0, 1, 2],
        chunks: vec![chunk].into(),
        ..Mesh::default()
    };
    let instances = vec![Instance { transform: [0.0; 12], carrier: FIXED }];
    let prefab = |mesh| Prefab {
        mesh,
        material: 0,
        casts_shadows: true,
        instances: instances.clone().into(),
    };
    let art = Art {
        textures: vec![texture; count as usize],
        materials: vec![Material::plain("Grey", [0.5; 3])],
        meshes: vec![mesh; count as usize],
        prefabs: (0..count).map(prefab).collect(),
    };
    Render { art, ..Render::default() }
}

fn link<K: Kind + Unpack>(bytes: &[u8], base: &Archive<K>) -> Option<Archive<K>> {
    let mut aligned = AlignedVec::<16>::new();
    aligned.extend_from_slice(bytes);
    let linked = Archive::link(&aligned, base).ok()?;
    // It may state a version that the whole archive is refused for, while the game still plays it.
    linked.flattened().ok();
    Some(linked)
}

pub fn world(bytes: &[u8]) -> Option<Archive<World>> {
    link(bytes, &WORLD)
}

pub fn render(bytes: &[u8]) -> bool {
    link(bytes, &RENDER).map(|scene| scene.art.triangle_count()).is_some()
}

/// One of each kind. Each borrows all that its base has, and has as much again of its own.
pub fn recorded() -> Vec<Vec<u8>> {
    let edited = Builder::flat().block([2.0, 2.0, 0.0], [3.0, 3.0, 1.0]);
    let mut world = edited.bodies([wooden_crate([0.0, 1.0, 0.5])]).root();
    world.collision.meshes[0] = CollisionMesh::default();
    let mut tuned = Sections::default();
    tuned.add(&Tuning::default()).expect("it is valid");

    let mut render = scene(2);
    render.art.textures[0].bytes.clear();
    render.art.meshes[0] = Mesh::default();
    vec![
        file(&world, tuned, &WORLD, vec![[0, 0]]),
        file(&render, Sections::default(), &RENDER, vec![[0, 0], [2, 1]]),
    ]
}

fn file<K: Kind>(
    root: &K,
    mut sections: Sections,
    base: &Archive<K>,
    assets: Vec<[u32; 2]>,
) -> Vec<u8> {
    let loans =
        Loans { base: base.hash().into(), assets: assets.into(), version: sections.version() };
    sections.add(&loans).expect("they are valid");
    lay_out(root, &sections, 0).expect("it is small").to_vec()
}
