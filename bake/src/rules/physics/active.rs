//! Makes a body that forces move from one placement, and from the parts of its compound.

use glam::{Affine3A, Quat, Vec3};
use schemas::Bounds;
use schemas::sections::Piece;
use schemas::world::Body;

use super::{BODY_OFF_CENTRE, BODY_SCALE, BODY_SIZE, Placed, shapes};
use crate::facts::Geometry;
use crate::level::PieceSource;
use crate::rules::interface::COLLISIONS;
use crate::rules::{Fault, Judge};

/// How far the axes' scales may differ, as a fraction of the largest. Decomposing a rotated
/// object's matrix makes a uniform scale uneven by up to 5e-7.
const EVEN_SCALE: f32 = 1e-5;
/// In metres. It leaves room for its pieces within what an archive holds.
const WIDEST: f32 = schemas::world::MAX_DISTANCE / 2.0;

/// The body, and its pieces if it has several. `members` are it and the parts of its compound.
pub(super) fn simulated(
    judge: &mut Judge<'_>,
    name: &str,
    placed: &Placed<'_>,
    members: &[Placed<'_>],
) -> Result<(Body, Vec<PieceSource>), Box<Fault>> {
    let settings = placed.settings;
    let (_, rotation, position) = placed.placement.transform.to_scale_rotation_translation();
    let rotation = rotation.normalize();
    let flat = || {
        let (problem, help) = match settings.shape {
            "COMPOUND" => ("with no part that has a volume", "Give its children rigid bodies."),
            _ => ("with no volume", "Give the mesh some thickness."),
        };
        let fault = BODY_SIZE.fault(format!("is a {} {problem}", settings.shape_label));
        Box::new(fault.values("flat", "a volume").help(help).at(
            COLLISIONS,
            "Shape",
            "rigid_body.collision_shape",
        ))
    };
    if !rotation.is_finite() {
        return Err(flat());
    }

    let to_body = Affine3A::from_rotation_translation(rotation, position).inverse();
    let mut pieces = Vec::new();
    for member in members.iter().filter(|member| member.settings.shape != "COMPOUND") {
        let geometry = judge.facts.geometry(member.candidate.geometry);
        let (scale, turn, place) = member.placement.transform.to_scale_rotation_translation();
        let Some(shape) = shapes::convex(member.settings.shape, geometry.positions, scale) else {
            continue;
        };
        check_centre(judge, member, &geometry);
        let turn = (rotation.inverse() * turn).normalize();
        let whole = Piece {
            shape,
            position: to_body.transform_point3(place).into(),
            rotation: turn.into(),
        };
        let cut = (member.settings.shape == "MESH").then_some((member.candidate.geometry, scale));
        pieces.push(PieceSource { whole, cut });
    }
    let points = Vec::from_iter(pieces.iter().flat_map(|piece| corners(&piece.whole)));
    let across = Bounds::of(points.iter().copied()).size().max_element();
    if across > WIDEST {
        let fault = BODY_SIZE.fault(format!("is an Active rigid body that is {across} m across"));
        let fault = fault.at("Object Properties > Transform", "Scale", "scale");
        let fault = fault.values(across, format!("at most {WIDEST}"));
        return Err(fault.help("Make it smaller, or remove what strays far from it.").into());
    }
    let shape = match settings.shape {
        "COMPOUND" => shapes::hull(points),
        _ => pieces.first().map(|piece| piece.whole.shape.clone()),
    };
    if !["COMPOUND", "MESH"].contains(&settings.shape) {
        pieces.clear();
    }
    let body = Body {
        name: name.to_owned(),
        shape: shape.ok_or_else(flat)?,
        position: position.into(),
        rotation: rotation.into(),
        mass: settings.mass,
        friction: settings.friction,
        restitution: settings.restitution,
        linear_damping: settings.damping[0],
        angular_damping: settings.damping[1],
    };
    Ok((body, pieces))
}

fn corners(piece: &Piece) -> Vec<Vec3> {
    let (rotation, position) = (Quat::from_array(piece.rotation), Vec3::from(piece.position));
    shapes::triangles(&piece.shape).0.into_iter().map(|point| rotation * point + position).collect()
}

fn check_centre(judge: &mut Judge<'_>, placed: &Placed<'_>, geometry: &Geometry<'_>) {
    let bounds = Bounds::of(geometry.positions.iter().copied());
    let is_centred = !["CONVEX_HULL", "MESH"].contains(&placed.settings.shape);
    if is_centred && bounds.centre().length() > 0.05 * bounds.size().max_element() {
        let fault = BODY_OFF_CENTRE.fault("is drawn away from where it collides");
        let help =
            "Choose Object > Set Origin > Origin to Geometry, with Center set to Bounds Center.";
        judge.report_object(
            placed.candidate.object,
            fault.at(COLLISIONS, "Shape", "collision_shape").help(help),
        );
    }
}

pub(super) fn check_scale(placed: &Placed<'_>) -> Option<Fault> {
    let transform = placed.placement.transform;
    let scale =
        Vec3::from([transform.x_axis, transform.y_axis, transform.z_axis].map(|it| it.length()));
    let uneven =
        |parts: Vec3| parts.max_element() - parts.min_element() > EVEN_SCALE * parts.max_element();
    let determinant = transform.matrix3.determinant();
    let is_mirrored = determinant < 0.0 && placed.placement.instancer.is_none();
    let unevenly = format!("is a {} that is scaled unevenly", placed.settings.shape_label);
    let (problem, wanted) = match placed.settings.shape {
        _ if is_mirrored => ("is a mirrored rigid body".into(), "not mirrored"),
        "SPHERE" | "CAPSULE" if uneven(scale) => (unevenly, "the same along X, Y and Z"),
        "CYLINDER" | "CONE" if uneven(scale.with_z(scale.x)) => {
            (unevenly, "the same along X and Y")
        }
        _ => return None,
    };
    let found = match is_mirrored {
        true => format!("a world matrix of determinant {determinant}"),
        false => format!("({}, {}, {}) in the world", scale.x, scale.y, scale.z),
    };
    let fault = BODY_SCALE.fault(problem).at("Object Properties > Transform", "Scale", "scale");
    let help =
        "Choose Object > Apply > Scale, and clear any Delta Scale or constraint that scales it.";
    Some(fault.values(found, wanted).help(help))
}
