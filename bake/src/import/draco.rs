//! Primitives that `KHR_draco_mesh_compression` has packed.
//!
//! Each is decoded into new buffer views and accessors, so that it reads like any other.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::View;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{Accessor, Index};
use serde::Deserialize;

use super::source::{Source, item};
use crate::rules::limits::MAX_TRIANGLES;

pub const EXTENSION: &str = "KHR_draco_mesh_compression";
const NEWEST_FORMAT: (u8, u8) = (2, 2);
/// Room for 64 floats, which is more than the attributes of any real vertex.
const MAX_VERTEX_BYTES: u64 = 256;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compressed {
    buffer_view: Index<View>,
    /// The id that each attribute has in the stream.
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

pub fn decompress(source: &mut Source) -> Result<()> {
    let mut meshes = std::mem::take(&mut source.root.meshes);
    for (at, mesh) in meshes.iter_mut().enumerate() {
        for primitive in &mut mesh.primitives {
            decompress_primitive(source, primitive).with_context(|| match &mesh.name {
                Some(name) => format!("the Draco compression of the mesh {name:?}"),
                None => format!("the Draco compression of mesh {at}"),
            })?;
        }
    }
    source.root.meshes = meshes;
    Ok(())
}

fn decompress_primitive(source: &mut Source, primitive: &mut Primitive) -> Result<()> {
    let packing = primitive.extensions.as_ref().and_then(|all| all.others.get(EXTENSION));
    let Some(packing) = packing else { return Ok(()) };
    let Some(positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else {
        return Ok(());
    };
    let positions = item(&source.root.accessors, positions.value(), "accessor")?;
    let is_required = source.root.extensions_required.iter().any(|name| name == EXTENSION);
    if positions.buffer_view.is_some() && !is_required {
        // The file has an uncompressed copy too, which has lost no precision.
        return Ok(());
    }
    let compressed = Compressed::deserialize(packing)?;
    let corners = match primitive.indices {
        Some(index) => item(&source.root.accessors, index.value(), "accessor")?.count.0,
        None => MAX_TRIANGLES as u64,
    };
    let mesh = decode(source.view(compressed.buffer_view)?, positions.count.0, corners)?;

    for (name, index) in &mut primitive.attributes {
        let Valid(semantic) = name else { continue };
        let declared = item(&source.root.accessors, index.value(), "accessor")?.clone();
        if let Some(id) = compressed.attributes.get(name) {
            let added = add_attribute(source, &mesh, *id, declared);
            *index = added.with_context(|| format!("its {}", semantic.to_string()))?;
        } else {
            let is_stored = declared.buffer_view.is_some() || declared.sparse.is_some();
            ensure!(is_stored, "it lacks the attribute {}", semantic.to_string());
        }
    }
    primitive.indices = Some(add_indices(source, &mesh)?);
    // A stream holds a list of triangles, even where the primitive says that it is a strip.
    primitive.mode = Valid(Mode::Triangles);
    Ok(())
}

/// A tiny stream can claim any decoded size, so the accessors' counts set limits. The limits are
/// loose, since Draco splits vertices and drops triangles, and not every exporter updates the
/// counts.
fn decode(stream: &[u8], vertices: u64, corners: u64) -> Result<Mesh> {
    let faces = corners.min(MAX_TRIANGLES as u64);
    let bytes = vertices.max(corners).saturating_mul(MAX_VERTEX_BYTES);
    let bytes = bytes.min(schemas::archive::MAX_BYTES as u64);
    let limits = DecodeLimits::default().with_max_faces(faces).with_max_decoded_bytes(bytes);
    let mut buffer = DecoderBuffer::new(stream).with_limits(limits);
    let mut mesh = Mesh::new();
    let decoded = MeshDecoder::new().decode(&mut buffer, &mut mesh);
    decoded.map_err(|error| anyhow!("it is damaged ({error})"))?;
    // The crate reads a later format as if it were the newest that it knows.
    let major = buffer.version_major();
    let minor = buffer.version_minor();
    ensure!((major, minor) <= NEWEST_FORMAT, "its format {major}.{minor} is unknown");
    Ok(mesh)
}

fn add_attribute(
    source: &mut Source,
    mesh: &Mesh,
    id: u32,
    declared: Accessor,
) -> Result<Index<Accessor>> {
    let attribute = mesh.attribute_by_unique_id(id);
    let attribute = attribute.with_context(|| format!("the stream has no attribute {id}"))?;
    let kind = match attribute.data_type() {
        DataType::Int8 => ComponentType::I8,
        DataType::Uint8 => ComponentType::U8,
        DataType::Int16 => ComponentType::I16,
        DataType::Uint16 => ComponentType::U16,
        DataType::Uint32 => ComponentType::U32,
        DataType::Float32 => ComponentType::F32,
        other => bail!("glTF has no numbers of the type {other:?}"),
    };
    let width = usize::from(attribute.num_components());
    ensure!(
        matches!(declared.type_, Valid(shape) if shape.multiplicity() == width),
        "it has {width} numbers an element, and its accessor does not"
    );
    let size = width * kind.size();
    let values = attribute.buffer().data();
    let mut bytes = Vec::new();
    for point in 0..mesh.num_points() {
        let at = attribute.mapped_index(PointIndex(point as u32)).0 as usize;
        let value = values.chunks_exact(size).nth(at);
        bytes.extend_from_slice(value.with_context(|| format!("vertex {point} has no value"))?);
    }
    let accessor = Accessor {
        buffer_view: Some(source.add_view(bytes)?),
        byte_offset: None,
        count: mesh.num_points().into(),
        component_type: Valid(GenericComponentType(kind)),
        ..declared
    };
    Ok(Index::push(&mut source.root.accessors, accessor))
}

fn add_indices(source: &mut Source, mesh: &Mesh) -> Result<Index<Accessor>> {
    let corners = mesh.faces().as_flattened();
    let bytes = corners.iter().flat_map(|corner| corner.0.to_le_bytes()).collect();
    let accessor = Accessor {
        buffer_view: Some(source.add_view(bytes)?),
        byte_offset: None,
        count: corners.len().into(),
        component_type: Valid(GenericComponentType(ComponentType::U32)),
        type_: Valid(Type::Scalar),
        normalized: false,
        sparse: None,
        min: None,
        max: None,
        name: None,
        extensions: None,
        extras: None,
    };
    Ok(Index::push(&mut source.root.accessors, accessor))
}
