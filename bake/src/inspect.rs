//! What a baked folder holds, and whether it is whole.

use schemas::model::Model;
use schemas::render::Render;
use schemas::world::World;
use schemas::{Archive, Folder, FolderError};
use serde_json::{Map, Value, json};

pub fn describe(folder: &Folder) -> Result<Value, FolderError> {
    let manifest = folder.manifest()?;
    let mut scenes = Map::new();
    for (name, scene) in &manifest.scenes {
        let mut described =
            describe_scene(&folder.open(&scene.render)?, &folder.open(&scene.world)?);
        described["out_of_date"] = folder.out_of_date(name).into();
        scenes.insert(name.clone(), described);
    }
    let model = manifest.dummy.as_ref().map(|name| folder.open::<Model>(name)).transpose()?;
    let model = model.map(
        |model| json!({"hash": model.hash().to_string(), "triangles": model.art.triangle_count()}),
    );
    Ok(json!({"scenes": scenes, "dummy": model}))
}

pub fn describe_scene(render: &Archive<Render>, world: &Archive<World>) -> Value {
    let (setup, lighting, bounds) = (world.setup(), render.lighting(), render.bounds());
    let water = setup.water.iter().enumerate().map(|(at, water)| {
        let fog = lighting.underwater.get(at).copied().unwrap_or_default();
        json!({"name": water.name, "bounds": [water.bounds.min, water.bounds.max], "color": fog.colour, "fog_density": fog.density})
    });
    json!({
        "render_hash": render.hash().to_string(),
        "world_hash": world.hash().to_string(),
        "render_bytes": render.bytes().len(),
        "world_bytes": world.bytes().len(),
        "draft": setup.draft,
        "triangles": render.art.triangle_count(),
        "bounds": [bounds.min, bounds.max],
        "meshes": render.art.meshes.len(),
        "instances": render.art.prefabs.iter().map(|prefab| prefab.instances.len()).sum::<usize>(),
        "materials": render.art.materials.len(),
        "textures": render.art.textures.len(),
        "suns": lighting.suns.len(),
        "lamps": lighting.lamps.len(),
        "collision_triangles": world.collision.triangle_count(),
        "gravity": setup.gravity,
        "spawns": setup.spawns,
        "dummies": setup.dummies,
        "water": Vec::from_iter(water),
        "bodies": setup.bodies,
        "triggers": [],
        "movers": [],
        "pickups": [],
        "characters": [],
    })
}

/// Checks every archive that the manifest names. Returns how many there are, and each fault.
pub fn verify(folder: &Folder) -> Result<(usize, Vec<FolderError>), FolderError> {
    let manifest = folder.manifest()?;
    let scenes = manifest.scenes.values();
    let scenes = scenes.flat_map(|scene| {
        [folder.open::<Render>(&scene.render).err(), folder.open::<World>(&scene.world).err()]
    });
    let faults = scenes
        .chain(manifest.dummy.iter().map(|name| folder.open::<Model>(name).err()))
        .flatten()
        .collect();
    Ok((manifest.files().count(), faults))
}
