//! Where a caster must be for its shadow to be seen in a cascade: between the sun and what the camera
//! sees, and not wholly within the finer cascade before it.

use glam::{Vec2, Vec3, Vec4};
use schemas::Bounds;

use super::planes::Planes;

/// All that the camera can see, as the points of a convex hull and some planes round it.
pub struct Seen {
    points: Vec<Vec3>,
    /// Each is positive inside.
    planes: Vec<Vec4>,
}

#[derive(Clone)]
pub struct Receivers {
    /// A caster matters only on the positive side of all of these.
    planes: Vec<Planes>,
    /// Nor does one that is on the positive side of all of these.
    hole: Option<Planes>,
}

fn plane(normal: Vec3, through: Vec3) -> Vec4 {
    normal.extend(-normal.dot(through))
}

impl Seen {
    /// `corners` are those of the view's far end, in order round it. Nothing is seen but between two
    /// `heights`.
    pub fn new(eye: Vec3, corners: [Vec3; 4], heights: [f32; 2]) -> Self {
        let [bottom, top] = [heights[0].min(eye.z - 3.0), heights[1].max(eye.z + 3.0)];
        let middle = corners.iter().sum::<Vec3>() / 4.0;
        let mut points = vec![eye];
        let mut planes = vec![plane((eye - middle).normalize_or_zero(), middle)];
        for (at, corner) in corners.into_iter().enumerate() {
            let next = corners[(at + 1) % 4];
            if (bottom..=top).contains(&corner.z) {
                points.push(corner);
            }
            for (from, height) in [(eye, bottom), (eye, top), (next, bottom), (next, top)] {
                let share = (height - from.z) / (corner.z - from.z);
                if (0.0..=1.0).contains(&share) {
                    points.push(from.lerp(corner, share));
                }
            }
            let normal = (corner - eye).cross(next - eye).normalize_or_zero();
            planes.push(plane(normal * normal.dot(middle - eye).signum(), eye));
        }
        Self { points, planes }
    }
}

impl Receivers {
    /// A point's shadow is read up to `margin` metres from it. `finer` is the middle of the cascade
    /// before, along `axes`, and how far from there that one serves.
    pub fn new(
        seen: &Seen,
        toward: Vec3,
        axes: [Vec3; 2],
        margin: f32,
        finer: Option<(Vec2, f32)>,
    ) -> Self {
        let [right, up] = axes;
        let flat =
            Vec::from_iter(seen.points.iter().map(|it| Vec2::new(it.dot(right), it.dot(up))));
        let outline = hull(flat);
        let sides = outline.iter().zip(outline.iter().cycle().skip(1)).map(|(from, to)| {
            let inward = (*to - *from).perp().normalize_or_zero();
            (right * inward.x + up * inward.y).extend(-inward.dot(*from))
        });
        // What is outside one of these stays outside as its shadow falls.
        let beneath = seen.planes.iter().copied().filter(|it| it.truncate().dot(toward) >= 0.0);
        let planes = Vec::from_iter(beneath.chain(sides).map(|plane| plane + Vec4::W * margin));
        let hole = finer.map(|(middle, reach)| {
            let sides = [(right, middle.x), (-right, -middle.x), (up, middle.y), (-up, -middle.y)];
            Planes::new(&sides.map(|(normal, at)| normal.extend(reach - margin - at)))
        });
        Self { planes: planes.chunks(4).map(Planes::new).collect(), hole }
    }

    #[inline(always)]
    pub fn may_shade(&self, bounds: Bounds) -> bool {
        self.planes.iter().all(|planes| planes.intersect(bounds))
            && !self.hole.as_ref().is_some_and(|hole| hole.contain(bounds))
    }

    /// Whether [`Self::may_shade`] holds for all that is in the box.
    pub fn holds(&self, bounds: Bounds) -> bool {
        self.planes.iter().all(|planes| planes.contain(bounds))
            && self.hole.as_ref().is_none_or(|hole| !hole.intersect(bounds))
    }
}

/// The convex hull, anticlockwise, by Andrew's monotone chain.
fn hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::new();
    for _ in 0..2 {
        let start = hull.len();
        for point in &points {
            while let [.., a, b] = hull[start..]
                && Vec2::perp_dot(b - a, point - a) <= 0.0
            {
                hull.pop();
            }
            hull.push(*point);
        }
        hull.pop();
        points.reverse();
    }
    // The direction of a very short side is mostly rounding.
    hull.dedup_by(|a, b| a.distance(*b) < 0.01);
    hull
}
