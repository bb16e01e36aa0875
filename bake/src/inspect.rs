//! Describes and verifies the contents of a baked folder.

use std::collections::BTreeMap;

use schemas::light::Light;
use schemas::manifest::Manifest;
use schemas::model::Model;
use schemas::navigation::Navigation;
use schemas::render::Render;
use schemas::sections::{Entities, MatchRules, Presentation, Scripts};
use schemas::tuning::Tuning;
use schemas::world::World;
use schemas::{Archive, Folder, FolderError};
use serde_json::{Map, Value, json};
use simulation::sim::TICKS_PER_SECOND;

/// Retries `read` until the manifest is the same before and after it, since a concurrent bake
/// removes the archives of the manifest that it replaces.
fn with_stable_manifest<T>(
    folder: &Folder,
    read: impl Fn(&Manifest) -> T,
) -> Result<T, FolderError> {
    loop {
        let manifest = folder.manifest()?;
        let result = read(&manifest);
        if folder.manifest()? == manifest {
            return Ok(result);
        }
    }
}

pub fn describe(folder: &Folder) -> Result<Value, FolderError> {
    with_stable_manifest(folder, |manifest| describe_all(folder, manifest))?
}

fn describe_all(folder: &Folder, manifest: &Manifest) -> Result<Value, FolderError> {
    let mut scenes = Map::new();
    for (name, scene) in &manifest.scenes {
        let mut described =
            describe_scene(&folder.open(&scene.render)?, &folder.open(&scene.world)?);
        described["out_of_date"] = folder.out_of_date(name).into();
        let light = folder.product::<Light>(name)?;
        described["light_hash"] = light.as_ref().map(|it| it.archive.hash().to_string()).into();
        described["light_bytes"] = light.map(|it| it.archive.bytes().len()).into();
        scenes.insert(name.clone(), described);
    }
    let model = manifest.dummy.as_ref().map(|name| folder.open::<Model>(name)).transpose()?;
    let model = model.map(
        |model| json!({"hash": model.hash().to_string(), "triangles": model.art.triangle_count()}),
    );
    Ok(json!({"scenes": scenes, "dummy": model}))
}

pub fn describe_scene(render: &Archive<Render>, world: &Archive<World>) -> Value {
    let setup = world.setup();
    let lighting = render.lighting();
    let bounds = render.bounds();
    let animated = world.kinematics().into_iter().flat_map(|it| it.parts.iter());
    let animated =
        animated.filter_map(|part| world.collision.meshes.get(part.moving.mesh as usize));
    let animated_triangles: usize = animated.map(|mesh| mesh.faces.len()).sum();
    let nodes = &setup.logic.nodes;
    let triggers = nodes.iter().map(|node| {
        let inputs = node.inputs.iter().map(|at| &nodes[usize::from(*at)].name);
        json!({"name": node.name, "inputs": Vec::from_iter(inputs)})
    });
    let water = setup.water.iter().enumerate().map(|(at, water)| {
        let fog = lighting.underwater.get(at).copied().unwrap_or_default();
        json!({
            "name": water.name,
            "bounds": [water.bounds.min, water.bounds.max],
            "color": fog.colour,
            "fog_density": fog.density,
        })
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
        "collision_triangles": world.collision.triangle_count() + animated_triangles as u64,
        "gravity": setup.gravity,
        "spawns": setup.spawns,
        "dummies": setup.dummies,
        "water": Vec::from_iter(water),
        "bodies": setup.bodies,
        "triggers": Vec::from_iter(triggers),
        "movers": setup.logic.movers,
        "pickups": setup.logic.pickups,
        "characters": Vec::from_iter(setup.logic.characters.iter().map(|each| &each.home)),
        "game": describe_game(render, world),
    })
}

fn describe_game(render: &Archive<Render>, world: &Archive<World>) -> Value {
    let tuning: Tuning = world.unpacked().unwrap_or_default();
    let setup = world.setup();
    let seconds = |ticks: u32| f64::from(ticks) / f64::from(TICKS_PER_SECOND);
    let matches = world.unpacked::<MatchRules>().map(|rules| {
        let spawns = rules
            .spawns
            .iter()
            .filter_map(|(at, team)| Some((&setup.spawns.get(*at as usize)?.name, team)));
        json!({
            "mode": rules.mode.word(),
            "score_limit": rules.score_limit,
            "time_limit": seconds(rules.time_limit),
            "warm_up": seconds(rules.warm_up),
            "friendly_fire": rules.friendly_fire,
            "next_map": rules.next_map,
            "spawn_teams": BTreeMap::from_iter(spawns),
        })
    });
    let supplies = tuning.supplies.iter().filter_map(|supply| {
        let name = &setup.logic.pickups.get(usize::from(supply.pickup))?.name;
        let weapon = supply.weapon.map(|slot| &tuning.weapons[usize::from(slot)].name);
        Some(json!({"name": name, "weapon": weapon, "rounds": supply.rounds}))
    });
    let entities = world.unpacked::<Entities>().unwrap_or_default().0.into_iter().map(|it| {
        json!({
            "name": it.name,
            "component": it.component,
            "position": it.position,
            "fields": it.fields_as_json(),
        })
    });
    let scripts = world.unpacked::<Scripts>().unwrap_or_default().0;
    let scripts =
        scripts.iter().filter_map(|it| Some(&setup.logic.nodes.get(usize::from(it.node))?.name));
    json!({
        "title": render.section::<Presentation>().and_then(|it| it.title.as_deref()),
        "match": matches,
        "weapons": Vec::from_iter(tuning.weapons.iter().map(|weapon| &weapon.name)),
        "supplies": Vec::from_iter(supplies),
        "entities": Vec::from_iter(entities),
        "scripts": Vec::from_iter(scripts),
    })
}

/// Checks every archive of the manifest's scenes. Returns how many there are, and each fault.
pub fn verify(folder: &Folder) -> Result<(usize, Vec<FolderError>), FolderError> {
    with_stable_manifest(folder, |manifest| {
        let mut products = Vec::new();
        for name in manifest.scenes.keys() {
            products.extend(folder.product::<Light>(name).transpose().map(Result::err));
            products.extend(folder.product::<Navigation>(name).transpose().map(Result::err));
        }
        let count = manifest.files().count() + products.len();
        let mut faults = faults(folder, manifest);
        faults.extend(products.into_iter().flatten());
        (count, faults)
    })
}

fn faults(folder: &Folder, manifest: &Manifest) -> Vec<FolderError> {
    let scenes = manifest.scenes.values();
    let scenes = scenes.flat_map(|scene| {
        [folder.open::<Render>(&scene.render).err(), folder.open::<World>(&scene.world).err()]
    });
    scenes
        .chain(manifest.dummy.iter().map(|name| folder.open::<Model>(name).err()))
        .flatten()
        .collect()
}
