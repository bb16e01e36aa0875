//! The render file, `.hbs`: textures, materials, meshes, where they stand, and the light.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use crate::archive::Kind;
use crate::check::{self, Checked};
use crate::delta::Asset;
use crate::lighting::Lighting;
use crate::material::Material;
use crate::{Bounds, Flat, Transform};

/// The largest texture side, in texels. Every GPU that wgpu runs on supports it.
pub const MAX_TEXTURE_SIDE: u32 = 8192;
/// Levels of detail of a chunk, the full one included.
pub const LEVELS: usize = 5;
/// In [`Instance::carrier`]: the instance is static.
pub const FIXED: u32 = u32::MAX;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Render {
    pub draft: bool,
    pub art: Art,
    /// The tight bounding box of what is drawn, with everything at its starting pose.
    pub bounds: [[f32; 3]; 2],
    pub lighting: Lighting,
}

/// Things to draw. A scene has one set, and so has a model.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Art {
    pub textures: Vec<Texture>,
    pub materials: Vec<Material>,
    pub meshes: Vec<Mesh>,
    pub prefabs: Vec<Prefab>,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Rgba8,
    Bc7,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct TextureLayout {
    pub width: u32,
    pub height: u32,
    pub encoding: Encoding,
    /// Whether its colours are sRGB-encoded, as against linear.
    pub srgb: bool,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug)]
pub struct Texture {
    /// A content hash, so that a running game can keep the textures that it has already uploaded.
    pub key: [u8; 32],
    pub layout: TextureLayout,
    /// Every mip level down to one texel, largest first, each with its bottom row first.
    pub bytes: Vec<u8>,
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    /// The normal as 16-bit snorm. The fourth component is zero, or a tangent: its angle about the
    /// normal, from 1 to 32767 for a whole turn, times the bitangent's sign.
    pub normal: [i16; 4],
    pub uv: [f32; 2],
}

/// One level of detail: the range of indices that draws a whole chunk.
#[derive(Pod, Zeroable, Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Level {
    pub first: u32,
    pub count: u32,
    /// The simplification error against the full-detail chunk, in the mesh's own units.
    pub error: f32,
}

/// A compact part of a mesh, which is culled and given a level of detail by itself.
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Chunk {
    pub bounds: Bounds,
    /// The base vertex, which is added to each of the chunk's indices.
    pub first_vertex: u32,
    /// The levels of detail, finest first. A chunk with fewer than [`LEVELS`] repeats its last.
    pub levels: [Level; LEVELS],
}

/// Triangles of one material, anticlockwise seen from their fronts.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Mesh {
    /// A content hash, like [`Texture::key`].
    pub key: [u8; 32],
    pub vertices: Flat<Vertex>,
    /// The extra attributes that its material reads, interleaved by vertex.
    pub extras: Flat<[f32; 4]>,
    pub indices: Vec<u16>,
    pub chunks: Flat<Chunk>,
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Instance {
    /// Any affine transform, mirrored and sheared ones too. It is relative to the carrier.
    pub transform: Transform,
    /// The index of what the instance is attached to, or [`FIXED`]. In a scene it indexes the world
    /// file's bodies, then its movers, its pickups, and the entities that the game moves.
    /// In a model it indexes the dummy's parts.
    pub carrier: u32,
}

/// One mesh with one material, and all of its instances.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug)]
pub struct Prefab {
    pub mesh: u32,
    pub material: u32,
    pub casts_shadows: bool,
    pub instances: Flat<Instance>,
}

impl TextureLayout {
    /// The width, height and number of bytes of each mip level.
    pub fn levels(self) -> impl Iterator<Item = (u32, u32, usize)> {
        (0..=self.width.max(self.height).max(1).ilog2()).map(move |level| {
            let width = (self.width >> level).max(1);
            let height = (self.height >> level).max(1);
            let bytes = match self.encoding {
                Encoding::Rgba8 => width * height * 4,
                Encoding::Bc7 => width.div_ceil(4) * height.div_ceil(4) * 16,
            };
            (width, height, bytes as usize)
        })
    }
}

impl Vertex {
    pub fn new(position: Vec3, normal: Vec3, uv: [f32; 2]) -> Self {
        // Rounds to the nearest integer without a call into the maths library.
        let pack = |part: f32| (part * 32767.0 + 0.5f32.copysign(part)) as i16;
        let normal = [pack(normal.x), pack(normal.y), pack(normal.z), 0];
        Self { position: position.into(), normal, uv }
    }
}

impl Instance {
    pub fn affine(&self) -> Affine3A {
        Affine3A::from_cols_array(&self.transform)
    }
}

impl ArchivedTexture {
    pub fn layout(&self) -> TextureLayout {
        check::unpack(&self.layout)
    }

    pub(crate) fn check(&self) -> Checked {
        let layout = self.layout();
        let block = if layout.encoding == Encoding::Bc7 { 4 } else { 1 };
        let fits = |side: u32| (1..=MAX_TEXTURE_SIDE).contains(&side) && side.is_multiple_of(block);
        let whole = fits(layout.width)
            && fits(layout.height)
            && layout.levels().map(|(.., bytes)| bytes).sum::<usize>() == self.bytes.len();
        check::require(whole, "a texture has the wrong size")
    }
}

impl ArchivedMesh {
    pub fn indices(&self) -> &[u16] {
        bytemuck::cast_slice(self.indices.as_slice())
    }

    /// The vertices of each triangle of a chunk, at one of its levels of detail.
    #[doc(hidden)]
    pub fn triangles(&self, chunk: &Chunk, level: &Level) -> impl Iterator<Item = [u32; 3]> {
        let indices = &self.indices()[level.first as usize..][..level.count as usize];
        let vertex = |index: u16| chunk.first_vertex + u32::from(index);
        indices.as_chunks::<3>().0.iter().map(move |corners| corners.map(vertex))
    }

    /// The number of triangles at full detail.
    pub fn triangle_count(&self) -> u64 {
        self.chunks.iter().map(|chunk| u64::from(chunk.levels[0].count / 3)).sum()
    }

    pub(crate) fn check(&self) -> Checked {
        let sane = |float: &f32| float.abs() <= check::LARGEST;
        // No early exit, so that the loop is vectorised.
        let finite = |all, Vertex { position: [x, y, z], uv: [u, v], .. }: &Vertex| {
            all & sane(x) & sane(y) & sane(z) & sane(u) & sane(v)
        };
        check::require(self.vertices.iter().fold(true, finite), "a vertex is not finite")?;
        check::require(!self.vertices.is_empty() && !self.indices.is_empty(), "a mesh is empty")?;
        check::finite(&self.extras, "a vertex")?;
        for chunk in self.chunks.iter() {
            check::finite(&[chunk.bounds], "a mesh's box")?;
            for level in chunk.levels {
                check::finite(&[level.error], "a level of detail")?;
                let indices = self.indices().get(level.first as usize..);
                let indices = indices.and_then(|indices| indices.get(..level.count as usize));
                let most = indices.ok_or("a mesh is cut short")?.iter().fold(0, |a, b| a.max(*b));
                let last = chunk.first_vertex.saturating_add(most.into());
                check::below([last], self.vertices.len(), "vertex")?;
            }
        }
        Ok(())
    }
}

impl ArchivedPrefab {
    pub fn mesh(&self) -> usize {
        self.mesh.to_native() as usize
    }

    pub fn material(&self) -> usize {
        self.material.to_native() as usize
    }
}

impl ArchivedArt {
    pub fn materials(&self) -> Vec<Material> {
        check::unpack(&self.materials)
    }

    /// The number of triangles at full detail, counting a mesh once for each instance.
    pub fn triangle_count(&self) -> u64 {
        let count = |prefab: &ArchivedPrefab| {
            self.meshes[prefab.mesh()].triangle_count() * prefab.instances.len() as u64
        };
        self.prefabs.iter().map(count).sum()
    }

    fn assets(&self) -> impl Iterator<Item = Asset<'_>> {
        self.textures.iter().map(Asset::Texture).chain(self.meshes.iter().map(Asset::Mesh))
    }

    pub(crate) fn check(&self, is_borrowed: &[bool]) -> Checked {
        let materials = self.materials();
        Asset::check_own(self.assets(), is_borrowed)?;
        materials.iter().try_for_each(|material| material.check(self.textures.len()))?;
        for prefab in self.prefabs.iter() {
            let mesh = self.meshes.get(prefab.mesh()).ok_or("a prefab has no mesh")?;
            let material = materials.get(prefab.material()).ok_or("a prefab has no material")?;
            let matched = mesh.extras.len() == mesh.vertices.len() * usize::from(material.extras);
            check::require(matched, "a mesh lacks the attributes that its material reads")?;
            for instance in prefab.instances.iter() {
                check::finite(&instance.transform, "an instance")?;
            }
        }
        Ok(())
    }
}

impl ArchivedRender {
    pub fn lighting(&self) -> Lighting {
        check::unpack(&self.lighting)
    }

    pub fn bounds(&self) -> Bounds {
        let [min, max] = check::unpack(&self.bounds);
        Bounds { min, max }
    }
}

impl Kind for Render {
    const EXTENSION: &'static str = "hbs";

    fn check(render: &ArchivedRender) -> Checked {
        Self::check_own(render, &[])
    }

    fn assets(render: &ArchivedRender) -> Vec<Asset<'_>> {
        render.art.assets().collect()
    }

    fn check_own(render: &ArchivedRender, is_borrowed: &[bool]) -> Checked {
        check::finite(&[render.bounds()], "the scene's box")?;
        render.art.check(is_borrowed)?;
        render.lighting().check()
    }
}
