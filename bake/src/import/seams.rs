//! Subdivides a coarse mesh, so that it has edges near the template's joints.
//!
//! The game moves each triangle rigidly with one part, so a triangle that runs from a hip to a knee
//! would stick out of whichever part it was given to.

use std::collections::HashMap;

use schemas::dummy::{DRAWN_REACH, HEIGHT, PARTS};

use super::mesh::{Mesh, Vertex};

/// The longest edge after subdivision, in metres.
const LONGEST_EDGE: f32 = 0.1;

/// Subdivides the mesh if a triangle reaches too far from its part. The mesh must already be
/// fitted, so that its weights index parts.
pub fn cut(mesh: &mut Mesh) {
    let overreaches = |triangle: &[u32; 4]| {
        let corners = || triangle[..3].iter().map(|at| &mesh.vertices[*at as usize]);
        corners().any(|one| corners().any(|other| !reaches(heaviest(one), other)))
    };
    // A mesh this large is refused anyway, and subdividing it would make far too many triangles.
    let has_fatal_fault = mesh.vertices.iter().any(|each| each.position.length() > 2.0 * HEIGHT);
    if !has_fatal_fault && mesh.triangles.iter().any(overreaches) {
        halve_long_edges(mesh);
        for vertex in &mut mesh.vertices {
            hand_over(vertex);
        }
    }
}

fn reaches(part: usize, vertex: &Vertex) -> bool {
    PARTS[part].distance(vertex.position) <= DRAWN_REACH
}

fn heaviest(vertex: &Vertex) -> usize {
    let shares = vertex.shares();
    (0..PARTS.len()).max_by(|a, b| shares[*a].total_cmp(&shares[*b])).unwrap_or(0)
}

/// Whether an edge is split depends only on that edge, so neighbours agree and no crack opens.
fn halve_long_edges(mesh: &mut Mesh) {
    let mut waiting = std::mem::take(&mut mesh.triangles);
    let mut middles = HashMap::new();
    while let Some(triangle @ [a, b, c, slot]) = waiting.pop() {
        let vertices = &mut mesh.vertices;
        let length = |[from, to, _]: &[u32; 3]| {
            vertices[*from as usize].position.distance(vertices[*to as usize].position)
        };
        let turns = [[a, b, c], [b, c, a], [c, a, b]].into_iter();
        let longest = turns.max_by(|one, other| length(one).total_cmp(&length(other)));
        let Some([a, b, c]) = longest.filter(|turn| length(turn) > LONGEST_EDGE) else {
            mesh.triangles.push(triangle);
            continue;
        };
        let middle = *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
            vertices.push(between(&vertices[a as usize], &vertices[b as usize]));
            vertices.len() as u32 - 1
        });
        waiting.extend([[a, middle, c, slot], [middle, b, c, slot]]);
    }
}

fn between(a: &Vertex, b: &Vertex) -> Vertex {
    fn mean<const N: usize>(a: [f32; N], b: [f32; N]) -> [f32; N] {
        std::array::from_fn(|at| a[at].midpoint(b[at]))
    }
    let shares = mean(a.shares(), b.shares()).into_iter().enumerate();
    Vertex {
        position: a.position.midpoint(b.position),
        normal: (a.normal + b.normal).normalize_or_zero(),
        colour: mean(a.colour, b.colour),
        uvs: std::array::from_fn(|set| mean(a.uvs[set], b.uvs[set])),
        node: a.node,
        weights: shares.filter(|(_, share)| *share > 0.0).collect(),
    }
}

/// Moves a weight to an adjacent, nearer part if the vertex is close to the limit of `DRAWN_REACH`
/// from its own.
fn hand_over(vertex: &mut Vertex) {
    let position = vertex.position;
    let distance = |part: usize| PARTS[part].distance(position);
    let is_child = |child: usize, of: usize| PARTS[child].joint.is_some_and(|it| it.parent == of);
    for (part, _) in &mut vertex.weights {
        let own = *part;
        let joined = (0..PARTS.len()).filter(|at| is_child(*at, own) || is_child(own, *at));
        let nearest = joined.min_by(|a, b| distance(*a).total_cmp(&distance(*b)));
        let better = nearest.filter(|at| distance(*at) < distance(own).min(DRAWN_REACH));
        *part = better.filter(|_| distance(own) > DRAWN_REACH - LONGEST_EDGE).unwrap_or(own);
    }
}
