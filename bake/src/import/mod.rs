//! Turns a glTF model into a prefab.
//!
//! ```text
//! source, extras -> tree -> mesh -> objects, links (or bones, fit, seams)
//!     -> material, textures -> prefab -> note, files
//! ```
//!
//! A model that keeps its motion takes `rigged`, `animation` and `plain_gltf` in place of
//! `objects`, and Blender's own importer builds its objects.

mod accessor;
mod animation;
mod bones;
mod compression;
mod draco;
mod extras;
mod files;
mod fit;
mod links;
mod material;
mod mesh;
mod note;
mod objects;
mod plain_gltf;
mod prefab;
mod rigged;
mod seams;
mod source;
mod textures;
mod tree;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::Vec3;

use self::files::Batch;
use self::material::Material;
use self::mesh::Mesh;
use self::note::Note;
use self::prefab::Prefab;
use self::rigged::{Rigged, Surfaces};
use self::source::Source;
use self::textures::Textures;
use self::tree::Tree;
use crate::blender::Launcher;
use crate::paths;
use crate::project::{self, Project};

const PREFABS: &str = "assets/prefabs";
const TEXTURES: &str = "assets/textures";

pub struct Request {
    pub model: PathBuf,
    /// Put the origin at the centre of the bounds.
    pub centre: bool,
    /// Fit it to the dummy's template.
    pub dummy: bool,
    /// Write over a prefab of the same name, wherever that came from.
    pub replace: bool,
    pub licence: Option<String>,
}

pub struct Imported {
    pub prefab: PathBuf,
    pub triangles: usize,
    /// What was left out or changed, and what is left to do.
    pub warnings: Vec<String>,
    /// Whether the project now draws its dummies with it.
    pub is_dummy: bool,
}

/// What becomes of a model's skins and animations.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Motion {
    /// They are left out, and the model stays in the pose that its file stores.
    Frozen,
    /// They are kept, and the first animation loops.
    Animated,
    /// They are kept, and the model is made the project's character.
    Character,
}

/// The action that a character was given for one use.
#[doc(hidden)]
#[derive(serde::Deserialize, Debug)]
pub struct ChosenAction {
    /// Such as `walk`.
    pub purpose: String,
    pub action: String,
}

/// The error when the fault is the model's.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

impl Refusal {
    fn of(error: anyhow::Error) -> Self {
        Self(format!("{error:#}"))
    }
}

/// Judges a model's bytes as far as that needs no Blender, and writes nothing.
pub fn check(request: &Request, bytes: &[u8], project: &Project) -> Result<(), Refusal> {
    check_with(request, Motion::Frozen, bytes, project)
}

/// As [`check`], with its skins and animations.
#[doc(hidden)]
pub fn check_with(
    request: &Request,
    motion: Motion,
    bytes: &[u8],
    project: &Project,
) -> Result<(), Refusal> {
    read(request, motion, &request.model, bytes, project).map(drop).map_err(Refusal::of)
}

pub fn import(request: &Request, project: &Project, launcher: &mut Launcher) -> Result<Imported> {
    Ok(import_with(request, Motion::Frozen, project, launcher)?.0)
}

/// As [`import`], and also returns the actions that a character was given.
#[doc(hidden)]
pub fn import_with(
    request: &Request,
    motion: Motion,
    project: &Project,
    launcher: &mut Launcher,
) -> Result<(Imported, Vec<ChosenAction>)> {
    ensure!(!request.dummy || motion == Motion::Frozen, "a dummy's model keeps no animation");
    let model = paths::absolute(&request.model);
    ensure!(model.is_file(), "there is no such file");
    let bytes = fs::read(&model)?;
    let (source, prefab) = read(request, motion, &model, &bytes, project).map_err(Refusal::of)?;
    let note = Note::new(request, motion, &bytes, &source);
    let (blend, built) = prefab.build(launcher.get(&project.root)?, project)?;
    source.warnings.borrow_mut().extend(built.warnings);

    let folder = project.root.join(PREFABS);
    let name = files::first_name(&prefab.name, "blend", |name| {
        request.replace || files::is_free(&folder, name) || note.made(&folder.join(name))
    });
    if name != format!("{}.blend", prefab.name) {
        source.warn(format!(
            "{}.blend is another prefab or has been edited, so this one is {name}. \
             --replace writes over it.",
            prefab.name
        ));
    }
    let path = paths::absolute(&folder.join(&name));
    let mut batch = Batch::default();
    for texture in prefab.textures.iter().filter(|texture| texture.is_new) {
        let file = project.root.join(TEXTURES).join(&texture.file);
        batch.create(&file, &texture.png)?;
        batch.create(&paths::note_of(&file), note.of_texture().as_bytes())?;
    }
    batch.replace(&paths::note_of(&path), note.of_prefab(&blend).as_bytes())?;
    batch.replace(&path, &blend)?;
    let is_figure = request.dummy || motion == Motion::Character;
    let mut is_dummy = is_figure && project.dummy.as_ref() == Some(&path);
    if is_figure && !is_dummy {
        // A file name here holds no quote or backslash, so it needs no escaping in TOML.
        let line = format!("dummy = \"{PREFABS}/{name}\"");
        is_dummy = project.dummy.is_none() && add_setting(project, &line, &mut batch)?;
        if !is_dummy {
            source.warn(format!("to draw dummies with it, put `{line}` in {}", project::FILE));
        }
    }
    batch.keep();
    let warnings = source.warnings.into_inner().into_iter().collect();
    Ok((Imported { prefab: path, triangles: built.triangles, warnings, is_dummy }, built.actions))
}

/// Does every step of the import that needs no Blender.
fn read(
    request: &Request,
    motion: Motion,
    model: &Path,
    bytes: &[u8],
    project: &Project,
) -> Result<(Source, Prefab)> {
    let name = files::stem(&model.file_stem().unwrap_or_default().to_string_lossy());
    let source = Source::parse(bytes, paths::folder_of(model))?;
    if motion == Motion::Frozen && !source.animations.is_empty() {
        source.warn("its animations are left out. --animated or --character keeps them.");
    }
    let mut tree = Tree::read(&source)?;
    if motion == Motion::Character {
        rigged::empty_hands(&source, &mut tree);
    }
    let mut mesh = Mesh::read(&source, &tree)?;
    let has_area = mesh.ensure_area();
    let offset = if request.centre { -mesh.centre() } else { Vec3::ZERO };
    let slots = mesh.slots.clone();
    let mut objects = Vec::new();
    if request.dummy {
        objects::remove_proxies(&source, &tree, &mut mesh);
    } else if motion == Motion::Frozen {
        objects = objects::separate(&source, &tree, &mut mesh)?;
    }
    // A model needs no triangles if it has objects, such as markers or logic.
    let has_objects = match motion {
        Motion::Frozen => !objects.is_empty(),
        Motion::Animated => tree.shown.iter().any(|at| source.extras.get("nodes", *at).is_some()),
        Motion::Character => false,
    };
    if !has_objects {
        has_area?;
    }
    if request.centre {
        mesh.translate(offset);
        objects::translate(&mut objects, offset);
    }
    let bones = request.dummy.then(|| fit::fit(&source, &tree, &mut mesh)).transpose();
    let bones = bones.context("it does not fit the dummy's template")?;
    let mut textures = Textures::new(project.root.join(TEXTURES), &name);
    let mut materials = Vec::new();
    for slot in &slots {
        let mut material = Material::read(&source, &mut textures, *slot)?;
        if let Some(at) = slot.material.filter(|_| !request.dummy) {
            material.properties = extras::of_data(&source, "materials", at);
        }
        materials.push(material);
    }
    let mut rigged = None;
    if motion != Motion::Frozen {
        // The joined mesh has served to check the model, and to find its materials and its centre.
        mesh = Mesh::default();
        let surfaces = Surfaces { slots: &slots, materials: &materials };
        rigged = Some(Rigged::read(&source, &tree, surfaces, motion, offset)?);
    }
    extras::warn_of_the_rest(&source, request.dummy);
    let textures = textures.all;
    Ok((source, Prefab { name, mesh, objects, slots, materials, textures, bones, rigged }))
}

/// Inserts a line at the top of `bake.toml`, under its opening comment. Returns false if the file
/// cannot be read as UTF-8.
fn add_setting(project: &Project, line: &str, batch: &mut Batch) -> Result<bool> {
    let file = project.root.join(project::FILE);
    let Ok(mut text) = fs::read_to_string(&file) else { return Ok(false) };
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let top = text.len() - text.trim_start_matches('\u{feff}').len();
    let gap = format!("{end}{end}");
    let opening = text[top..].split_once(&gap).map(|(opening, _)| opening);
    let comment = opening.filter(|opening| opening.lines().all(|line| line.starts_with('#')));
    let at = top + comment.map_or(0, |comment| comment.len() + gap.len());
    text.insert_str(at, &format!("{line}{gap}"));
    batch.replace(&file, text.as_bytes())?;
    Ok(true)
}
