//! Fits a rigged humanoid to the dummy's template: stands it up, hangs its limbs, moves its joints.

use anyhow::{Context, Result, ensure};
use glam::{Affine3A, Mat3, Quat, Vec3};
use schemas::dummy::{
    ABDOMEN, CHEST, DRAWN_REACH, FOREARMS, HEAD, HEIGHT, PARTS, PELVIS, SHINS, THIGHS, UPPER_ARMS,
};
use serde::Serialize;

use super::bones::{self, Role};
use super::mesh::{Mesh, Vertex, blend};
use super::seams;
use super::source::Source;
use super::tree::Tree;

/// How far a joint may be moved onto the template's, in metres. More would distort the character.
const MAX_MOVE: f32 = 0.25;
/// Points nearer than this, in metres, give no direction.
const LEAST_LENGTH: f32 = 0.01;

/// One of the prefab's bones, of which there is one for each part.
#[derive(Serialize)]
pub struct Bone {
    pub part: &'static str,
    /// The name of the source model's bone at which the part starts.
    pub source: Option<String>,
    parent: Option<usize>,
    head: [f32; 3],
    tail: [f32; 3],
}

type ByPart<T> = [T; PARTS.len()];

struct Body<'a> {
    tree: &'a Tree,
    roles: Vec<Role>,
    /// For each node, whether it or a descendant moves any vertex.
    carries: Vec<bool>,
    /// Where each node is.
    places: Vec<Vec3>,
    /// The node at which each part starts. The pelvis, abdomen and chest may have none.
    starts: ByPart<Option<usize>>,
}

/// Reshapes the mesh to fit the template. Afterwards its weights index parts instead of nodes.
pub fn fit(source: &Source, tree: &Tree, mesh: &mut Mesh) -> Result<Vec<Bone>> {
    ensure!(mesh.vertices.iter().any(|each| !each.weights.is_empty()), "it has no skinned mesh");
    let mut body = Body::find(source, tree, mesh)?;
    let leave_out = |mesh: &mut Mesh, why: &str, is_stray: &dyn Fn(&Vertex) -> bool| {
        let mut nodes: Vec<_> =
            mesh.vertices.iter().filter(|each| is_stray(each)).map(|each| each.node).collect();
        nodes.dedup();
        for at in &nodes {
            source.warn(format!("{:?} is left out: {why}", tree.names[*at]));
        }
        mesh.remove(|node| nodes.contains(&node));
    };
    leave_out(mesh, "no bone moves it", &|vertex| {
        vertex.weights.is_empty() && body.roles[vertex.node] == Role::Loose
    });
    body.stand(mesh)?;
    body.check_joints()?;
    let moves = body.moves(mesh)?;
    let thresholds = body.divide_trunk(moves[PELVIS]);
    let mut rigid = vec![false; tree.names.len()];
    for vertex in &mut mesh.vertices {
        rigid[vertex.node] = vertex.weights.is_empty();
        let mut shares: ByPart<f32> = Default::default();
        for (node, share) in holders(vertex) {
            let trunk = || {
                let place = if thresholds.is_some() { body.places[node] } else { vertex.position };
                let height = moves[PELVIS].transform_point3(place).z;
                let [waist, ribs] = thresholds.unwrap_or([ABDOMEN, CHEST].map(|at| joint(at).z));
                [PELVIS, ABDOMEN, CHEST][usize::from(height >= waist) + usize::from(height >= ribs)]
            };
            shares[body.roles[node].part().unwrap_or_else(trunk)] += share;
        }
        vertex.transform(blend(moves.into_iter().zip(shares)));
        vertex.weights = shares.into_iter().enumerate().filter(|(_, share)| *share > 0.0).collect();
    }
    leave_out(mesh, "it is carried, and reaches too far from the body", &|vertex| {
        let too_far =
            |(part, _): &(usize, f32)| PARTS[*part].distance(vertex.position) > DRAWN_REACH;
        rigid[vertex.node] && vertex.weights.iter().any(too_far)
    });
    level_top(mesh);
    seams::cut(mesh);
    Ok((0..PARTS.len()).map(|part| body.bone(part)).collect())
}

/// Where the template joins a part to its parent.
fn joint(part: usize) -> Vec3 {
    PARTS[part].joint.map_or(PARTS[part].centre(), |joint| joint.at)
}

/// The nodes that move a vertex, with their weights.
fn holders(vertex: &Vertex) -> Vec<(usize, f32)> {
    if vertex.weights.is_empty() { vec![(vertex.node, 1.0)] } else { vertex.weights.clone() }
}

/// Scales the head vertically to the template's height, which weight blending and removed meshes
/// leave it slightly off.
fn level_top(mesh: &mut Mesh) {
    let neck = joint(HEAD).z;
    let top = mesh.vertices.iter().map(|each| each.position.z).fold(neck + LEAST_LENGTH, f32::max);
    for position in mesh.vertices.iter_mut().map(|each| &mut each.position) {
        if position.z > neck {
            position.z = neck + (position.z - neck) * (HEIGHT - neck) / (top - neck);
        }
    }
}

/// The transform that maps the point `from` to `to`, and has `shape` as its linear part.
fn carrying(from: Vec3, to: Vec3, shape: Mat3) -> Affine3A {
    Affine3A::from_mat3_translation(shape, to - shape * from)
}

fn stretch(along: Vec3, factor: f32) -> Mat3 {
    let by = along * (factor - 1.0);
    Mat3::IDENTITY + Mat3::from_cols(by * along.x, by * along.y, by * along.z)
}

impl<'a> Body<'a> {
    fn find(source: &Source, tree: &'a Tree, mesh: &Mesh) -> Result<Self> {
        let is_bone = &tree.is_bone;
        let mut carries = vec![false; is_bone.len()];
        for (node, _) in mesh.vertices.iter().flat_map(holders) {
            carries[node] = true;
        }
        for &node in tree.order.iter().rev() {
            let parent = tree.parents[node].unwrap_or(node);
            carries[parent] |= carries[node];
        }
        let roles = bones::roles(source, tree);
        let places = tree.transforms.iter().map(|each| each.translation.into()).collect();
        let mut body = Self { tree, roles, carries, places, starts: Default::default() };
        body.starts = std::array::from_fn(|part| body.with(Role::Starts(part)).next());

        let lacking = (HEAD..PARTS.len()).filter(|part| body.starts[*part].is_none());
        let lacking: Vec<_> = lacking.map(|part| PARTS[part].name).collect();
        let bones = tree.order.iter().filter(|at| is_bone[**at] && body.carries[**at]);
        let names: Vec<_> = bones.take(40).map(|at| format!("{:?}", tree.names[*at])).collect();
        ensure!(
            lacking.is_empty(),
            "it has no bone for {}. Its bones are {}. Add the missing ones, or name them as \
             Mixamo, Rigify or Unreal does.",
            lacking.join(", "),
            names.join(", ")
        );
        Ok(body)
    }

    /// The nodes that have `role` and move some vertex, parents first.
    fn with(&self, role: Role) -> impl Iterator<Item = usize> {
        let order = self.tree.order.iter().copied();
        order.filter(move |at| self.roles[*at] == role && self.carries[*at])
    }

    fn start(&self, part: usize) -> Vec3 {
        self.starts[part].map_or(Vec3::ZERO, |node| self.places[node])
    }

    fn name(&self, part: usize) -> &str {
        self.starts[part].map_or(PARTS[part].name, |node| &self.tree.names[node])
    }

    fn hips(&self) -> Vec3 {
        self.start(THIGHS[0]).midpoint(self.start(THIGHS[1]))
    }

    /// The positions of the vertices that have at least half of their weight on `part`.
    fn points(&self, mesh: &Mesh, part: usize) -> Result<Vec<Vec3>> {
        let follows = |vertex: &&Vertex| {
            let own =
                holders(vertex).into_iter().filter(|it| self.roles[it.0].part() == Some(part));
            own.map(|(_, share)| share).sum::<f32>() >= 0.5
        };
        let points: Vec<_> = mesh.vertices.iter().filter(follows).map(|it| it.position).collect();
        ensure!(!points.is_empty(), "no vertex mostly follows the bone {:?}", self.name(part));
        Ok(points)
    }

    /// Stands the model upright at the origin, facing +Y, and scales it to the template's height.
    fn stand(&mut self, mesh: &mut Mesh) -> Result<()> {
        let spine = self.start(HEAD) - self.hips();
        let axis = spine.abs().max_position();
        let up = Vec3::AXES[axis] * spine[axis].signum();
        let across = [THIGHS, UPPER_ARMS].map(|[left, right]| self.start(right) - self.start(left));
        let right = (across[0] + across[1]).reject_from(up).try_normalize();
        let right = right.context("its left and right limbs start at the same place")?;
        let turn = Mat3::from_cols(right, up.cross(right), up).transpose();

        let heights = |part| Ok(self.points(mesh, part)?.into_iter().map(move |at| at.dot(up)));
        let [head, left, right]: [Result<_>; 3] = [HEAD, SHINS[0], SHINS[1]].map(heights);
        let top = head?.fold(f32::MIN, f32::max);
        let soles = left?.chain(right?).fold(f32::MAX, f32::min);
        let scale = HEIGHT / (top - soles);
        ensure!(scale.is_finite() && scale > 0.0, "its head is not above its feet");
        let ground = self.hips().reject_from(up) + up * soles;
        let by = carrying(ground, Vec3::ZERO, turn * scale);
        for vertex in &mut mesh.vertices {
            vertex.transform(by);
        }
        for place in &mut self.places {
            *place = by.transform_point3(*place);
        }
        Ok(())
    }

    /// With the limbs hanging at their own lengths, each joint must be near the template's.
    fn check_joints(&self) -> Result<()> {
        let mut misfits = Vec::new();
        for (part, template) in PARTS.iter().enumerate().skip(HEAD) {
            let hung = match template.joint.map(|joint| joint.parent).filter(|above| *above > HEAD)
            {
                Some(upper) => {
                    let length = self.start(part).distance(self.start(upper));
                    self.start(upper) + (joint(part) - joint(upper)).normalize() * length
                }
                None => self.start(part),
            };
            let off = hung.distance(joint(part));
            if off > MAX_MOVE || off.is_nan() {
                misfits.push(format!(
                    "\n  the bone {:?} starts {off:.2} m from the joint of {}, at a height of \
                     {:.2} m against {:.2} m",
                    self.name(part),
                    template.name,
                    hung.z,
                    joint(part).z
                ));
            }
        }
        ensure!(
            misfits.is_empty(),
            "scaled to {HEIGHT} m and with its limbs hanging, it has joints further than \
             {MAX_MOVE} m from the template's:{}",
            misfits.concat()
        );
        Ok(())
    }

    /// The transform that maps each part onto the template's. The three trunk parts share one.
    fn moves(&self, mesh: &Mesh) -> Result<ByPart<Affine3A>> {
        let hips = joint(THIGHS[0]).midpoint(joint(THIGHS[1]));
        let neck = self.start(HEAD);
        // A shear, which keeps the shoulders and the hips level.
        let spine = neck - self.hips();
        let column = (joint(HEAD) - hips - spine.with_z(0.0)) / spine.z.max(LEAST_LENGTH);
        let trunk = carrying(self.hips(), hips, Mat3::from_cols(Vec3::X, Vec3::Y, column));
        let mut moves = [trunk; PARTS.len()];
        let scale = (HEIGHT - joint(HEAD).z) / (HEIGHT - neck.z).max(LEAST_LENGTH);
        moves[HEAD] = carrying(neck, joint(HEAD), Mat3::IDENTITY * scale);

        for (upper, lower) in
            UPPER_ARMS.into_iter().zip(FOREARMS).chain(THIGHS.into_iter().zip(SHINS))
        {
            let root = self.start(upper);
            let middle = self.start(lower);
            let points = self.points(mesh, lower)?;
            let centroid = points.iter().sum::<Vec3>() / points.len() as f32;
            let end =
                self.with(Role::Ends(lower)).next().map_or(centroid, |node| self.places[node]);
            for (part, length) in [(upper, root.distance(middle)), (lower, middle.distance(end))] {
                ensure!(length > LEAST_LENGTH, "the bone {:?} has no length", self.name(part));
            }
            let own = middle - root;
            let wanted = joint(lower) - joint(upper);
            let turn = Quat::from_rotation_arc(own.normalize(), wanted.normalize());
            let longer = stretch(wanted.normalize(), wanted.length() / own.length());
            moves[upper] = carrying(root, joint(upper), longer * Mat3::from_quat(turn));

            // Applied on top of the upper half's rotation, so that the two do not twist apart.
            let hanging = (PARTS[lower].ends[1] - joint(lower)).normalize();
            let bend = Quat::from_rotation_arc(turn * (end - middle).normalize(), hanging);
            let mut shape = Mat3::from_quat(bend * turn);
            if SHINS.contains(&lower) {
                let depths = points.iter().map(|point| -(shape * (*point - middle)).z);
                shape =
                    stretch(Vec3::Z, joint(lower).z / depths.fold(LEAST_LENGTH, f32::max)) * shape;
            }
            moves[lower] = carrying(middle, joint(lower), shape);
        }
        Ok(moves)
    }

    /// Picks the spine's bones that start the abdomen and the chest, and gives their heights.
    /// A spine of fewer than three bones gives none.
    fn divide_trunk(&mut self, trunk: Affine3A) -> Option<[f32; 2]> {
        let height = |node: usize| trunk.transform_point3(self.places[node]).z;
        let mut spine: Vec<_> = self.with(Role::Spine).map(|node| (node, height(node))).collect();
        spine.sort_by(|a, b| a.1.total_cmp(&b.1));
        spine.dedup_by(|a, b| a.1 - b.1 < LEAST_LENGTH);
        let nearest = |among: std::ops::Range<usize>, part: usize| {
            let off = |at: &usize| (spine[*at].1 - joint(part).z).abs();
            among.min_by(|a, b| off(a).total_cmp(&off(b)))
        };
        let waist = nearest(1..spine.len().saturating_sub(1), ABDOMEN)?;
        let ribs = nearest(waist + 1..spine.len(), CHEST)?;
        for (part, at) in [(PELVIS, 0), (ABDOMEN, waist), (CHEST, ribs)] {
            self.starts[part] = Some(spine[at].0);
        }
        Some([spine[waist].1, spine[ribs].1])
    }

    fn bone(&self, part: usize) -> Bone {
        let template = &PARTS[part];
        let head = joint(part);
        let tail = match part {
            PELVIS | ABDOMEN | CHEST => joint(part + 1),
            _ => template.ends[1],
        };
        Bone {
            part: template.name,
            source: self.starts[part].map(|node| self.tree.names[node].clone()),
            parent: template.joint.map(|joint| joint.parent),
            head: head.into(),
            tail: tail.into(),
        }
    }
}
