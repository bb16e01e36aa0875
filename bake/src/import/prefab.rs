//! Has Blender build the prefab in a scratch project, so that a failure touches nothing.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::fit::Bone;
use super::material::Material;
use super::mesh::{Mesh, Slot};
use super::objects::Object;
use super::rigged::Rigged;
use super::textures::Texture;
use super::{ChosenAction, PREFABS, Refusal, TEXTURES};
use crate::blender::Blender;
use crate::finding::Severity;
use crate::job::{Job, Options, Outcome};
use crate::progress::Progress;
use crate::project::Project;

pub struct Prefab {
    pub name: String,
    /// All the geometry that is not in `objects`, joined into one mesh. It may be empty.
    pub mesh: Mesh,
    pub objects: Vec<Object>,
    /// The slots of all the meshes, in the order of `materials`.
    pub slots: Vec<Slot>,
    pub materials: Vec<Material>,
    pub textures: Vec<Texture>,
    /// The rig, which only a dummy's model has.
    pub bones: Option<Vec<Bone>>,
    /// All that a model with motion has, in place of `mesh` and `objects`.
    pub rigged: Option<Rigged>,
}

/// What `bridge/prefab.py` says of a prefab that it was asked to build.
#[derive(Deserialize)]
pub struct Built {
    pub triangles: usize,
    pub warnings: Vec<String>,
    pub actions: Vec<ChosenAction>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Built(Built),
    /// Why the model cannot be what was asked for.
    Refused(String),
}

impl Prefab {
    /// Builds the prefab. Returns the bytes of its .blend, and what there is to say of it.
    pub fn build(&self, blender: &mut Blender, project: &Project) -> Result<(Vec<u8>, Built)> {
        let scratch = tempfile::Builder::new().prefix("hulken-").tempdir()?;
        let root = scratch.path();
        let blend = root.join(PREFABS).join("prefab.blend");
        fs::create_dir_all(root.join(PREFABS))?;
        for texture in &self.textures {
            let file = root.join(TEXTURES).join(&texture.file);
            fs::create_dir_all(crate::paths::folder_of(&file))?;
            fs::write(file, &texture.png)?;
        }
        let mut joined = Value::Null;
        if !self.mesh.triangles.is_empty() {
            joined = self.write_mesh(&self.mesh, &root.join("joined"))?;
        }
        let mut objects = Vec::new();
        for object in &self.objects {
            let mut described = serde_json::to_value(object)?;
            described["mesh"] = match &object.mesh {
                Some(mesh) => self.write_mesh(mesh, &root.join(object.node.to_string()))?,
                None => Value::Null,
            };
            objects.push(described);
        }
        let rigged = self.rigged.as_ref().map(|rigged| rigged.write(root)).transpose()?;
        let request = json!({
            "request": "prefab", "name": self.name, "path": blend.to_string_lossy(),
            "mesh": joined, "objects": objects, "rigged": rigged,
            "materials": self.materials, "bones": self.bones,
        });
        let mut built = match blender.ask(&request).context("Blender could not build the prefab")? {
            (Answer::Built(built), _) => built,
            (Answer::Refused(why), _) => return Err(Refusal(why).into()),
        };
        if let Some(bones) = &self.bones {
            let outcome = judge_model(blender, &blend, project)?;
            refuse_errors(&outcome, "it does not fit the dummy's template", bones)?;
        }
        if self.rigged.as_ref().is_some_and(|rigged| rigged.is_character) {
            let outcome = judge_model(blender, &blend, project)?;
            refuse_errors(&outcome, "it cannot be a character", &[])?;
            for finding in outcome.findings.iter().filter(|each| each.level == Severity::Warning) {
                built.warnings.push(format!("[{}] {}", finding.code, finding.message));
            }
        }
        Ok((fs::read(blend)?, built))
    }

    /// Writes a mesh's arrays into `folder`, and returns the mesh's entry in the request.
    fn write_mesh(&self, mesh: &Mesh, folder: &Path) -> Result<Value> {
        self.write_arrays(mesh, folder)?;
        let mut materials = Vec::new();
        let mut uv_sets = mesh.uv_sets;
        for slot in &mesh.slots {
            let at = self.slots.iter().position(|each| each.material == slot.material);
            let at = at.context("a mesh has a material that the prefab lacks")?;
            uv_sets = uv_sets.max(self.materials[at].uv_sets());
            materials.push(at);
        }
        Ok(json!({"arrays": folder.to_string_lossy(), "uv_sets": uv_sets, "materials": materials}))
    }

    /// Writes the files in the layout that `bridge/prefab.py` describes.
    fn write_arrays(&self, mesh: &Mesh, folder: &Path) -> std::io::Result<()> {
        fs::create_dir(folder)?;
        let mut vertices = Vec::<f32>::new();
        let mut weights = Vec::<f32>::new();
        for vertex in &mesh.vertices {
            vertices.extend([vertex.position, vertex.normal].iter().flat_map(|it| it.to_array()));
            vertices.extend(vertex.colour.iter().chain(vertex.uvs.as_flattened()));
            if self.bones.is_some() {
                weights.extend(vertex.shares());
            }
        }
        fs::write(folder.join("vertices"), bytemuck::cast_slice(&vertices))?;
        fs::write(folder.join("weights"), bytemuck::cast_slice(&weights))?;
        fs::write(folder.join("triangles"), bytemuck::cast_slice(&mesh.triangles))
    }
}

/// Runs the rules that the next bake would.
fn judge_model(blender: &mut Blender, blend: &Path, project: &Project) -> Result<Outcome> {
    let mut job = Job::new(blend, None, Options { check: true, force: true, draft: false })?;
    job.project = Project {
        dummy: Some(job.source.clone()),
        marked: false,
        // The scratch project has no notes, so the project's own house rules would refuse it.
        levels: Default::default(),
        ..project.clone()
    };
    let facts = blender.extract(&job.source, true).context("Blender could not read the prefab")?;
    Ok(job.judge(&facts, &Progress::default())?.0)
}

/// `verdict` opens the refusal. An error about a part also names the bone of `bones` that it is on.
fn refuse_errors(outcome: &Outcome, verdict: &str, bones: &[Bone]) -> Result<()> {
    let mut reasons = String::new();
    for error in outcome.errors() {
        reasons += &format!("\n  [{}] {}", error.code, error.message.trim_end_matches('.'));
        let named =
            bones.iter().find(|bone| error.message.contains(&format!(" of {} ", bone.part)));
        if let Some(source) = named.and_then(|bone| bone.source.as_ref()) {
            reasons += &format!(", on the bone {source:?}. The most is {}", error.wanted);
        }
    }
    match reasons.is_empty() {
        true => Ok(()),
        false => Err(Refusal(format!("{verdict}:{reasons}")).into()),
    }
}
