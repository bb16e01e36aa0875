//! What materials read of instances, of other objects and of the view layer. The extractor gives
//! only what some material asks for.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{BufferId, Facts, InvalidFacts, require, within};

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Shading {
    instance_values: Vec<Column>,
    /// The values of Attribute nodes of the type View Layer, by name.
    pub layer_properties: BTreeMap<String, [f32; 4]>,
    /// The objects that Texture Coordinate nodes name.
    pub spaces: Vec<ObjectSpace>,
}

/// A value that may differ between the instances of a mesh.
#[derive(Deserialize, Clone, Debug, PartialEq)]
pub struct InstanceValue {
    pub kind: InstanceValueKind,
    /// Empty unless it is an attribute.
    pub name: String,
}

#[derive(Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum InstanceValueKind {
    Colour,
    Index,
    Random,
    /// An attribute of the type Object.
    Object,
    /// An attribute of the type Instancer.
    Instancer,
    /// The least of its dimensions, and then the least of its scales. The bake works these out.
    Size,
}

#[derive(Deserialize, Debug)]
struct Column {
    #[serde(flatten)]
    value: InstanceValue,
    /// Four floats for each placement. They are NaN where the extractor could not tell.
    values: BufferId,
}

#[derive(Deserialize, Debug)]
pub struct ObjectSpace {
    pub name: String,
    /// From the world's space to the object's.
    pub to_object: schemas::Transform,
    /// The object and its ancestors, nearest first, as far as they are in the render.
    pub family: Vec<usize>,
}

impl Shading {
    /// That value of every placement, or nothing if it was not extracted.
    pub fn column<'a>(&self, facts: &'a Facts, value: &InstanceValue) -> &'a [[f32; 4]] {
        let column = self.instance_values.iter().find(|column| column.value == *value);
        column.map_or(&[], |column| facts.array(column.values).expect("checked on the way in"))
    }

    /// Those that materials read of objects.
    pub fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.instance_values.iter().map(|column| column.value.name.as_str())
    }

    pub(super) fn check(&self, facts: &Facts) -> Result<(), InvalidFacts> {
        let placements = facts.placement_arrays()?.0.len();
        for column in &self.instance_values {
            let count = facts.array::<[f32; 4]>(column.values)?.len();
            require(count == placements, "the number of an instance value")?;
        }
        let families = self.spaces.iter().flat_map(|space| &space.family);
        within(families.copied(), facts.objects.len(), "object")
    }
}
