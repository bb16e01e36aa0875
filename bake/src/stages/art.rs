//! Builds what is drawn: textures and meshes, and the prefabs that place them.

use std::collections::BTreeMap;

use glam::Vec3;
use rayon::prelude::*;
use schemas::archive::Fault;
use schemas::material::Coverage;
use schemas::motion::{AtStart, Carrier};
use schemas::program::Input;
use schemas::render::{Art, Instance, Mesh, Prefab, Texture, Vertex};
use schemas::sections::{
    Deformations, DeformedMesh, FloatTexture, FloatTextures, InstanceValues, Programs, Sections,
};
use schemas::{Bounds, Hash};

use super::base::{Base, Lent};
use super::{AssetBuilder, displacement};
use crate::cache::Key;
use crate::encoders::mesh::{self, Streams};
use crate::encoders::{self, texture};
use crate::facts::motion::DEFORMING_LAYERS;
use crate::facts::{Attribute, Geometry};
use crate::level::{self, Drawn, MaterialSource, Selection};
use crate::progress::Cancelled;
use crate::texture_source::{Pixels, Survey, TextureSource};

/// An [`Art`], and the data that goes into sections because `Art` has no field for it.
pub struct BuiltArt<'a> {
    pub root: Art,
    programs: Programs,
    float_textures: FloatTextures,
    instance_values: InstanceValues,
    pub deformations: Deformations,
    /// For each mesh, whether a material moves its vertices.
    displaced: Vec<bool>,
    base: Option<&'a Base>,
    /// For each texture and then each mesh: the base's that it stands in for.
    pub loans: Vec<Option<u32>>,
    /// See [`Inventory`](super::base::Inventory).
    pub surveys: Vec<Option<Survey>>,
}

impl BuiltArt<'_> {
    /// Leaves out a section that would hold only defaults.
    pub fn sections(&self) -> Result<Sections, Fault> {
        let mut sections = Sections::default();
        sections.add(&self.programs)?;
        if !self.float_textures.0.is_empty() {
            sections.add(&self.float_textures)?;
        }
        if self.instance_values.0.iter().any(|values| !values.is_empty()) {
            sections.add(&self.instance_values)?;
        }
        if !self.deformations.meshes.is_empty() {
            sections.add(&self.deformations)?;
        }
        Ok(sections)
    }

    fn vertices(&self, mesh: usize) -> &[Vertex] {
        match self.base.zip(self.loans[self.root.textures.len() + mesh]) {
            Some((base, number)) => &base.mesh(number).vertices,
            None => &self.root.meshes[mesh].vertices,
        }
    }

    /// Those that it borrows are left out.
    pub fn bytes(&self) -> usize {
        let floats = self.float_textures.0.iter().map(|texture| size_of_val(&*texture.halves));
        let values = self.instance_values.0.iter().map(|values| size_of_val(&**values));
        let skins = self.deformations.skins.iter();
        let skins = skins.map(|it| {
            size_of_val(&*it.points) + size_of_val(&*it.weights) + size_of_val(&*it.offsets)
        });
        bytes_in(&self.root) + floats.chain(values).chain(skins).sum::<usize>()
    }

    /// The tight box around all that is drawn as the game starts, but for what deforms.
    pub fn extent(&self, start: &AtStart<'_>) -> Bounds {
        let art = &self.root;
        let mut all = Bounds::EMPTY;
        let mut prefabs: Vec<_> =
            art.prefabs.iter().map(|prefab| (&art.meshes[prefab.mesh as usize], prefab)).collect();
        // Largest mesh first. That is the ground, whose bounds hold most other instances already.
        prefabs.sort_by_key(|(_, prefab)| {
            std::cmp::Reverse(self.vertices(prefab.mesh as usize).len())
        });
        for (mesh, prefab) in prefabs {
            let local = mesh.chunks.iter().fold(Bounds::EMPTY, |all, chunk| all.join(chunk.bounds));
            for instance in prefab.instances.iter() {
                let is_rigid = !matches!(instance.carrier.into(), Carrier::Deformed(_));
                let Some(transform) = start.place(instance).filter(|_| is_rigid) else { continue };
                if self.displaced[prefab.mesh as usize] {
                    all = all.join(local.transformed(&transform));
                } else {
                    let points = self
                        .vertices(prefab.mesh as usize)
                        .iter()
                        .map(|vertex| Vec3::from(vertex.position));
                    all.include_tight(&transform, local, points);
                }
            }
        }
        all
    }
}

impl<'a> AssetBuilder<'a> {
    /// Builds the textures and meshes. `surveyed` is called with what was found in each texture.
    pub fn art(
        &self,
        art: &level::Art<'_>,
        mut surveyed: impl FnMut(&TextureSource<'_>, &Survey),
    ) -> Result<BuiltArt<'a>, Cancelled> {
        let stage = ("Encoding textures", Some(encoders::TEXTURE));
        let key = |source: &_| self.texture_key(source);
        let (textures, texture_of) =
            self.build_distinct(stage, &art.textures, key, |source, key| {
                self.texture(source, key)
            })?;
        let (mut textures, mut loans): (Vec<_>, Vec<_>) = textures.into_iter().unzip();
        let lendable = |it: &texture::Built| it.halves.is_none().then(|| it.survey.clone());
        let surveys = textures.iter().map(lendable).collect();
        for (source, at) in art.textures.iter().zip(&texture_of) {
            surveyed(source, &textures[*at].survey);
        }
        let mut materials: Vec<_> =
            art.materials.iter().map(|source| source.material.clone()).collect();
        let mut programs: Vec<_> =
            art.materials.iter().map(|source| source.program.clone()).collect();
        for (at, material) in art.materials.iter().enumerate() {
            if material.cutter.is_some_and(|cutter| textures[texture_of[cutter]].survey.crisp) {
                materials[at].coverage = Coverage::CutOut;
                programs[at].dithered = false;
            }
        }
        for sampler in materials.iter_mut().flat_map(|material| &mut material.samplers) {
            sampler.texture = texture_of[sampler.texture as usize] as u32;
        }

        let stage = ("Building meshes", Some(encoders::MESH));
        let sources = |it: &Drawn| (&art.materials[it.material], it.skin);
        let key = |it: &Drawn| self.mesh_key(&it.selection, sources(it));
        let (meshes, mesh_of) = self.build_distinct(stage, &art.drawn, key, |it, key| {
            self.mesh(&it.selection, sources(it), key)
        })?;
        let (mut meshes, lent): (Vec<_>, Vec<_>) = meshes.into_iter().unzip();
        loans.extend(lent);
        let deformations = take_skins(art, &mut meshes, &mesh_of);
        let halves = |texture: u32| textures[texture_of[texture as usize]].halves.as_deref();
        let displaced = displacement::grow_bounds(self.facts, art, &mut meshes, &mesh_of, halves);
        let (prefabs, instance_values) = prefabs(art, &mesh_of);
        let mut float_textures = FloatTextures::default();
        for (built, texture) in textures.iter_mut().zip(0..) {
            if let Some(halves) = built.halves.take() {
                let [width, height] = [built.texture.layout.width, built.texture.layout.height];
                float_textures.0.push(FloatTexture { texture, width, height, halves });
            }
        }
        let textures = textures.into_iter().map(|built| built.texture).collect();
        let root = Art { textures, materials, meshes, prefabs };
        let programs = Programs(programs);
        let base = self.base;
        Ok(BuiltArt {
            root,
            programs,
            float_textures,
            instance_values,
            deformations,
            displaced,
            base,
            loans,
            surveys,
        })
    }

    pub fn prepare_textures(&self, sources: &[TextureSource<'_>]) -> Result<(), Cancelled> {
        sources.par_iter().try_for_each(|source| {
            self.progress.step(|| {
                let key = self.texture_key(source);
                self.cache.prepare(encoders::TEXTURE, key, || texture::build(source, key.into()));
            })
        })
    }

    pub fn prepare_mesh(&self, selection: &Selection, material: &MaterialSource) {
        let geometry = self.facts.geometry(selection.geometry);
        let Streams { tangents, extras, generated, .. } = streams(&geometry, (material, None));
        // It comes again with the layers that Blender derives.
        if material.needs.tangents.is_some() && tangents.is_none()
            || generated.is_some_and(|at| extras[at].is_none())
        {
            return;
        }
        let key = self.mesh_key(selection, (material, None));
        self.cache
            .prepare(encoders::MESH, key, || self.build_mesh(selection, (material, None), key));
    }

    fn texture_key(&self, source: &TextureSource<'_>) -> Hash {
        let key = Key::new("texture").with(format!("{:?}", source.style).as_bytes());
        self.digest(key.clone().with(&[source.image]), || match &source.pixels {
            Pixels::Encoded(bytes) => key.with(bytes),
            Pixels::Raw { size, values } => key.with(size).with(values),
            Pixels::Bytes { size, values } => key.with(b"bytes").with(size).with(values),
            Pixels::Halves { size, values, is_file } => {
                key.with(&[*is_file]).with(size).with(values)
            }
        })
    }

    fn texture(&self, source: &TextureSource<'_>, key: Hash) -> Lent<texture::Built> {
        if let Some((base, number)) = self.lent(key)
            && let Some(survey) = base.survey(number).cloned()
        {
            let layout = base.render.art.textures[number as usize].layout();
            let texture = Texture { key: key.into(), layout, bytes: Vec::new() };
            return (texture::Built { texture, halves: None, survey }, Some(number));
        }
        (
            self.cache.get_or_build(encoders::TEXTURE, key, || texture::build(source, key.into())),
            None,
        )
    }

    fn mesh_key(&self, selection: &Selection, look: Look<'_>) -> Hash {
        let geometry = self.facts.geometry(selection.geometry);
        let Streams { uv, reads_uv, tangents, extras, generated, displaced, keeps_order } =
            streams(&geometry, look);
        let layers = [Some(geometry.normals), uv, tangents].into_iter().chain(extras);
        let key = layers.fold(self.key("mesh", selection), |key, layer| {
            let Some(layer) = layer else { return key.with::<u8>(&[]) };
            let shape = Key::new("layer").with(&[layer.width as u8, layer.on_vertices.into()]);
            let place = shape.clone().with(&[layer.values.as_ptr().addr(), layer.values.len()]);
            key.with(self.digest(place, || shape.with(&layer.as_read())).as_bytes())
        });
        // A mesh has one skin.
        let key = look.1.into_iter().fold(key, |key, skin| key.with(&[skin]));
        key.with(&[reads_uv, displaced, keeps_order])
            .with(generated.map(|at| at as u8).as_slice())
            .finish()
    }

    fn mesh(&self, selection: &Selection, look: Look<'_>, key: Hash) -> Lent<Mesh> {
        // The base's has been changed since it was encoded, if it deforms or is displaced.
        let is_as_encoded = look.1.is_none() && look.0.program.displacement.is_none();
        if let Some((base, number)) = self.lent(key).filter(|_| is_as_encoded) {
            let chunks = base.mesh(number).chunks.to_vec().into();
            return (Mesh { key: key.into(), chunks, ..Mesh::default() }, Some(number));
        }
        (
            self.cache.get_or_build(encoders::MESH, key, || self.build_mesh(selection, look, key)),
            None,
        )
    }

    fn build_mesh(&self, selection: &Selection, look: Look<'_>, key: Hash) -> Mesh {
        let geometry = self.facts.geometry(selection.geometry);
        mesh::build(
            &geometry,
            &selection.triangles(&geometry),
            &streams(&geometry, look),
            key.into(),
        )
    }
}

/// A mesh's material, and its skin if it deforms.
type Look<'a> = (&'a MaterialSource, Option<u32>);

fn streams<'a>(geometry: &Geometry<'a>, (source, skin): Look<'_>) -> Streams<'a> {
    let MaterialSource { material, attributes, needs, program, .. } = source;
    let tangents = needs.tangents.as_ref().filter(|_| program.inputs().any(Input::reads_tangent));
    let deforming = DEFORMING_LAYERS.iter().filter(|_| skin.is_some());
    let deforming = deforming.map(|name| geometry.layer(&Attribute::Named((*name).into())));
    Streams {
        uv: geometry.layer(&Attribute::RenderUv),
        reads_uv: program.inputs().any(|input| *input == Input::Uv),
        tangents: tangents.and_then(|tangents| geometry.layer(tangents)),
        extras: attributes.iter().map(|each| geometry.layer(each)).chain(deforming).collect(),
        generated: attributes.iter().position(|each| *each == Attribute::generated()),
        displaced: program.displacement.is_some() || skin.is_some(),
        keeps_order: material.coverage == Coverage::Blended && !program.dithered,
    }
}

/// Moves the last extras of each mesh that deforms, which name its vertices' points, to the section.
fn take_skins(art: &level::Art<'_>, meshes: &mut [Mesh], mesh_of: &[usize]) -> Deformations {
    let skins =
        art.drawn.iter().zip(mesh_of).filter_map(|(drawn, mesh)| Some((*mesh, drawn.skin?)));
    let mut deformations = art.deformations.clone();
    for (at, skin) in BTreeMap::from_iter(skins) {
        let mesh = &mut meshes[at];
        let last = art.deformations.skins[skin as usize].points.len() as u32 - 2;
        let of_each = mesh.extras.chunks(mesh.extras.len() / mesh.vertices.len());
        let split = of_each.filter_map(|extras| extras.split_last_chunk::<2>());
        let points = |&[[own, ..], [a, b, c, d]]: &[[f32; 4]; 2]| {
            [own, a, b, c, d].map(|at| (at as u32).min(last))
        };
        let points = split.clone().map(|(_, layers)| points(layers)).collect();
        deformations.meshes.push(DeformedMesh { mesh: at as u32, skin, points });
        mesh.extras = split.flat_map(|(kept, _)| kept).copied().collect();
    }
    deformations
}

/// Gathers the instances of each mesh and material, in an order that does not depend on Blender's.
fn prefabs(art: &level::Art<'_>, mesh_of: &[usize]) -> (Vec<Prefab>, InstanceValues) {
    let mut placed: BTreeMap<_, (Vec<Instance>, Vec<[f32; 4]>)> = BTreeMap::new();
    for (drawn, mesh) in art.drawn.iter().zip(mesh_of) {
        let key = (drawn.material as u32, *mesh as u32, drawn.casts_shadows);
        let (instances, values) = placed.entry(key).or_default();
        instances.extend(&drawn.instances);
        values.extend(&drawn.instance_values);
    }
    let mut prefabs = Vec::new();
    let mut all_values = InstanceValues::default();
    for ((material, mesh, casts_shadows), (mut instances, mut values)) in placed {
        if !values.is_empty() {
            let of_each = values.chunks(values.len() / instances.len());
            let mut pairs: Vec<_> = instances.iter().zip(of_each).collect();
            pairs.sort_by_key(|(instance, values)| {
                (bytemuck::bytes_of(*instance), bytemuck::cast_slice::<_, u8>(values))
            });
            values = pairs.into_iter().flat_map(|(_, values)| values).copied().collect();
        }
        instances.sort_unstable_by(|a, b| bytemuck::bytes_of(a).cmp(bytemuck::bytes_of(b)));
        prefabs.push(Prefab { mesh, material, casts_shadows, instances: instances.into() });
        all_values.0.push(values.into());
    }
    (prefabs, all_values)
}

fn bytes_in(art: &Art) -> usize {
    let mesh = |mesh: &Mesh| {
        size_of_val(&*mesh.vertices)
            + size_of_val(&*mesh.extras)
            + size_of_val(&*mesh.indices)
            + size_of_val(&*mesh.chunks)
    };
    let instances = art.prefabs.iter().map(|prefab| size_of_val(&*prefab.instances));
    art.textures
        .iter()
        .map(|texture| texture.bytes.len())
        .chain(art.meshes.iter().map(mesh))
        .chain(instances)
        .sum()
}
