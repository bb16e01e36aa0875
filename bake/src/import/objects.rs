//! The nodes that stay objects of their own, since the game reads their custom properties.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};
use glam::Vec3;
use schemas::world::MAX_DISTANCE;
use serde::Serialize;

use super::extras::{self, Holder, Properties};
use super::links::Targets;
use super::mesh::Mesh;
use super::source::Source;
use super::tree::{self, Transform, Tree};
use crate::rules::objects::is_placed_sanely;
use crate::rules::properties::{ACTUATOR, COLLISION, PICKUP, TARGET};

/// An object, as `bridge/prefab_objects.py` reads it. Objects refer to each other by node index.
#[derive(Serialize)]
pub struct Object {
    pub node: usize,
    name: String,
    parent: Option<usize>,
    /// The transform, in its parent's space.
    transform: Transform,
    properties: Properties,
    links: BTreeMap<String, usize>,
    /// The mesh, in the object's own space. An Empty has none.
    #[serde(skip)]
    pub mesh: Option<Mesh>,
    mesh_properties: Properties,
}

/// Splits the objects out of `model`, which loses their triangles. Parents come before children.
pub fn separate(source: &Source, tree: &Tree, model: &mut Mesh) -> Result<Vec<Object>> {
    let bones = tree.shown.iter().filter(|node| tree.is_bone[**node]);
    for holder in bones.filter_map(|bone| source.extras.take("nodes", *bone)) {
        for key in holder.given.keys() {
            holder.leave_out(source, key, "a prefab has bones only with --dummy or --animated");
        }
    }
    let mut objects = marked(source, tree);
    if objects.is_empty() {
        return Ok(Vec::new());
    }
    add_linked(source, tree, &mut objects);
    for (&node, object) in &mut objects {
        let mesh = Mesh::of_node(source, tree, node)?;
        object.mesh = Some(mesh).filter(|mesh| !mesh.triangles.is_empty());
    }
    model.remove(|node| objects.contains_key(&node));
    model.drop_unused_slots();

    // Keep the ancestors too: only they can shear an object, or attach a sensor to a mover.
    for &node in tree.order.iter().rev() {
        if let Some(parent) = objects.get(&node).and_then(|object| object.parent) {
            objects.entry(parent).or_insert_with(|| Object::new(source, tree, parent));
        }
    }
    let mut ordered = Vec::new();
    for node in &tree.order {
        if let Some(object) = objects.remove(node) {
            ensure!(
                is_placed_sanely(&tree.transforms[*node]),
                "its node {:?} reaches further than {MAX_DISTANCE} m from its origin",
                object.name
            );
            ordered.push(object);
        }
    }
    Ok(ordered)
}

/// Translates the objects, as [`Mesh::translate`] does the joined mesh.
pub fn translate(objects: &mut [Object], by: Vec3) {
    for root in objects.iter_mut().filter(|object| object.parent.is_none()) {
        root.transform.location = (Vec3::from(root.transform.location) + by).into();
    }
}

/// Takes collision proxies out of a dummy's model, where they would be drawn.
pub fn remove_proxies(source: &Source, tree: &Tree, model: &mut Mesh) {
    let mut proxies = HashSet::new();
    for &node in &tree.shown {
        let holder = source.extras.get("nodes", node);
        if holder.and_then(|holder| holder.given.get(COLLISION)) == Some(&true.into()) {
            source.warn(format!("{:?} is left out: it is a collision proxy", tree.names[node]));
            proxies.insert(node);
        }
    }
    model.remove(|node| proxies.contains(&node));
}

impl Object {
    fn new(source: &Source, tree: &Tree, node: usize) -> Self {
        Self {
            node,
            name: tree.names[node].replace('\0', ""),
            parent: tree.parents[node],
            transform: tree::object_transform(&source.root.nodes[node]),
            properties: Properties::new(),
            links: BTreeMap::new(),
            mesh: None,
            mesh_properties: Properties::new(),
        }
    }
}

/// An object for each node that has properties or whose mesh does, by node index. A bone's own
/// properties are left for the caller.
pub fn marked(source: &Source, tree: &Tree) -> BTreeMap<usize, Object> {
    let mut holders: BTreeMap<usize, &Holder> = BTreeMap::new();
    for &node in tree.shown.iter().filter(|node| !tree.is_bone[**node]) {
        if let Some(holder) = source.extras.take("nodes", node) {
            holders.insert(node, holder);
        }
    }
    let names = holders.values().flat_map(|holder| holder.links()).map(|(_, name)| name).collect();
    let targets = Targets::new(tree, &names);

    let mut objects = BTreeMap::new();
    for (node, holder) in holders {
        let mut object = Object::new(source, tree, node);
        object.properties = holder.values(source);
        for (key, name) in holder.links() {
            match targets.find(node, name) {
                Ok(target) => {
                    object.links.insert(key.to_owned(), target);
                }
                Err(error) => holder.leave_out(source, key, &error.to_string()),
            }
        }
        if object.properties.get(ACTUATOR).is_some_and(|kind| kind == "push") {
            holder.warn(source, TARGET, "must be an Active rigid body, and glTF holds none");
        }
        objects.insert(node, object);
    }
    for &node in &tree.shown {
        let Some(mesh) = source.root.nodes[node].mesh else { continue };
        let properties = extras::of_data(source, "meshes", mesh.value());
        if !properties.is_empty() {
            let object = objects.entry(node).or_insert_with(|| Object::new(source, tree, node));
            object.mesh_properties = properties;
        }
    }
    objects
}

/// Adds the targets of links, and the meshes under anything that may move. If those were merged
/// into the joined mesh they would stay behind, and the bake could not warn of it.
fn add_linked(source: &Source, tree: &Tree, objects: &mut BTreeMap<usize, Object>) {
    let mut linked = HashSet::new();
    let mut may_move = vec![false; tree.names.len()];
    for (&node, object) in objects.iter() {
        linked.extend(object.links.values().copied());
        may_move[node] |= object.properties.get(PICKUP) == Some(&true.into());
        if let Some(&target) = object.links.get(TARGET) {
            may_move[target] = true;
        }
    }
    for &node in &tree.shown {
        may_move[node] |= tree.parents[node].is_some_and(|parent| may_move[parent]);
        if linked.contains(&node) || may_move[node] && source.root.nodes[node].mesh.is_some() {
            objects.entry(node).or_insert_with(|| Object::new(source, tree, node));
        }
    }
}
