//! Water volumes.

use glam::Affine3A;
use schemas::Bounds;
use schemas::lighting::Fog;

use super::properties::{UNDERWATER_COLOUR, UNDERWATER_FOG, WATER, default_colour, number_of};
use super::{Judge, rules};
use crate::facts::Geometry;

rules! {
    WATER_SHAPE = Broken "water-shape", "A water volume is not a closed, axis-aligned box",
    "A water volume is a mesh whose custom property `hulken_water` is true. Players swim in the \
     box that its vertices span, with the top as the surface. So that what is drawn is what is \
     swum in, its faces must lie on all six sides of that box and cover each. They may be \
     subdivided.";
    WATER_PROPERTIES = Broken "water-properties", "A water volume does not say what is seen inside it",
    "The object needs `hulken_underwater_color`, a scene-linear colour, and \
     `hulken_underwater_fog_density`, per metre. The game shows them while the eye is inside.";
    WATER_MATERIAL = Broken "water-material", "A water volume's material is not its own, or not Blended",
    "Water is drawn with its Base Color and Alpha over what lies behind it, so its Render Method \
     is Blended. Water never collides, so no object that is not water may share the material.";
}

pub fn report_not_a_mesh(judge: &mut Judge<'_>, object: usize) {
    let fault =
        WATER_SHAPE.fault("has hulken_water, but is not a mesh with faces").at_property(WATER);
    judge.report_object(
        object,
        fault.help("Move the property to a cube.").instead("did not take it as water"),
    );
}

pub fn read_fog(judge: &mut Judge<'_>, object: usize) -> Fog {
    let block = &judge.facts.objects[object].block;
    let colour = default_colour(UNDERWATER_COLOUR);
    let [red, green, blue] = colour;
    let wanted = [
        (UNDERWATER_COLOUR, format!("a Float Array such as ({red}, {green}, {blue})")),
        (UNDERWATER_FOG, format!("a Float such as {}", number_of(UNDERWATER_FOG).default)),
    ];
    for (key, wanted) in wanted.into_iter().filter(|(key, _)| !block.properties.contains_key(*key))
    {
        let fault = WATER_PROPERTIES.fault(format!("is water, but has no {key}")).at_property(key);
        let fault =
            fault.values("nothing", &wanted).help(format!("Give the object {key}: {wanted}."));
        judge.report_object(object, fault.instead("used a murky blue"));
    }
    Fog {
        colour: block.colour(UNDERWATER_COLOUR).unwrap_or(colour),
        density: block.amount_or_default(UNDERWATER_FOG),
    }
}

pub fn read_box(
    judge: &mut Judge<'_>,
    object: usize,
    geometry: &Geometry<'_>,
    transform: &Affine3A,
) -> Bounds {
    let bounds =
        Bounds::of(geometry.positions.iter().map(|point| transform.transform_point3(*point)));
    if let Err(problem) = check_box(geometry, transform, bounds) {
        let fault = WATER_SHAPE.fault(format!("is water, but {problem}"));
        let fault = fault.at("Object Properties > Transform", "Rotation", "rotation_euler");
        let fault = fault.values("another shape", "a closed box along the axes");
        let help = "Make it a cube with all six sides, moved and scaled, and turned only by quarter turns.";
        judge.report_object(object, fault.help(help).instead("used the box around it"));
    }
    bounds
}

fn check_box(
    geometry: &Geometry<'_>,
    transform: &Affine3A,
    bounds: Bounds,
) -> Result<(), &'static str> {
    let size = bounds.size();
    let tolerance = 1e-5 * bounds.low().abs().max(bounds.high().abs()).max_element().max(10.0);
    if size.min_element() <= 2.0 * tolerance {
        return Err("is flat");
    }
    // The area and the first moment of each side's triangles, so that a doubled triangle cannot
    // make up for a missing one.
    let mut covered = [(0.0, glam::DVec3::ZERO); 6];
    for triangle in 0..geometry.triangles.len() {
        let points = geometry.points_of(triangle).map(|point| transform.transform_point3(point));
        let on = |side: &usize| {
            let plane = [bounds.min, bounds.max][side / 3][side % 3];
            points.iter().all(|point| (point[side % 3] - plane).abs() <= tolerance)
        };
        let side = (0..6).find(on).ok_or("is not a box along the axes")?;
        let [a, b, c] = points.map(|point| ((point - bounds.centre()) / size).as_dvec3());
        let area = (b - a).cross(c - a).length() / 2.0;
        covered[side].0 += area;
        covered[side].1 += area * (a + b + c) / 3.0;
    }
    let whole = |(area, moment): &(f64, glam::DVec3)| {
        (area - 1.0).abs() < 1e-3 && (moment.length() - 0.5).abs() < 1e-3
    };
    if covered.iter().all(whole) { Ok(()) } else { Err("does not cover each side of its box once") }
}
