//! Meshes that bones or shape keys deform.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use schemas::Bounds;
use schemas::motion::{Carrier, Keyed};
use schemas::render::Instance;
use schemas::sections::{Deformations, Deformed, KeyOffset, Skin, SkinPoint, Weight};

use super::{Anchor, Carriers, Hung};
use crate::facts::motion::{self as facts, DEFORMING_LAYERS};
use crate::facts::{Attribute, Facts, Geometry, Placement};
use crate::rules::objects::is_placed_sanely;

pub struct Skins {
    pub all: Deformations,
    /// By the object of a mesh, its skeleton, and what plays each of its keys.
    known: HashMap<(usize, Option<u32>, Vec<u32>), u32>,
    /// By the object of an armature, and the rig that it is.
    skeletons: HashMap<(usize, Option<usize>), u32>,
    /// The tight box round all of them as the game starts.
    pub extent: Bounds,
}

impl Default for Skins {
    fn default() -> Self {
        Self {
            all: Deformations::default(),
            known: HashMap::new(),
            skeletons: HashMap::new(),
            extent: Bounds::EMPTY,
        }
    }
}

/// One placement of a mesh that deforms.
pub struct Skinned {
    pub skin: u32,
    pub instance: Instance,
    /// Each vertex with its shape keys as they start.
    pub shaped: Vec<Vec3>,
    /// What each vertex goes with in collisions: the bone that weighs most on it, or else its object.
    pub rigid: Vec<usize>,
    /// What those indices stand for.
    pub hung: Vec<Hung>,
}

/// The bones of one instance of an armature.
struct Bones {
    armature: Anchor,
    /// The anchor of each bone, and the inverse of its rest transform in the armature's space.
    bones: Vec<(Anchor, Affine3A)>,
    skeleton: u32,
}

/// Each vertex's weights, which add up to 1.
pub fn weights_of(facts: &Facts, deformed: &facts::Deformed, vertices: usize) -> Vec<Vec<Weight>> {
    let bones =
        deformed.armature.map_or(0, |at| facts.supplement.motion.skeletons[&at].bones.len());
    let mut all = vec![Vec::new(); vertices];
    for &[vertex, bone, share] in facts.array::<[f32; 3]>(deformed.weights).unwrap_or_default() {
        if let Some(own) = all.get_mut(vertex as usize)
            && (bone as usize) < bones
            && (f32::MIN_POSITIVE..=1e6).contains(&share)
        {
            own.push(Weight { bone: bone as u32, share });
        }
    }
    for own in &mut all {
        let total: f32 = own.iter().map(|weight| weight.share).sum();
        own.iter_mut().for_each(|weight| weight.share /= total);
    }
    all
}

pub fn heaviest(weights: &[Weight]) -> Option<usize> {
    weights.iter().max_by(|a, b| a.share.total_cmp(&b.share)).map(|weight| weight.bone as usize)
}

impl Carriers<'_> {
    /// `None` for a mesh that does not deform.
    pub fn skinned(
        &mut self,
        object: usize,
        geometry: &Geometry<'_>,
        placement: &Placement,
    ) -> Option<Skinned> {
        let motion = &self.facts.supplement.motion;
        let deformed = motion.deformed.get(&object)?;
        for name in DEFORMING_LAYERS {
            geometry.layer(&Attribute::Named(name.into()))?;
        }
        let armature = self.plan.node_of(placement).and_then(|at| motion.nodes[at].armature);
        let bones = armature.filter(|_| deformed.armature.is_some()).and_then(|at| self.bones(at));
        let mut own = self.of(placement);
        if let Some(Bones { armature: anchor @ Anchor::Bone { .. }, .. }) = bones {
            // It goes with its character, even if it is not that one's child.
            let transform = self.plan.start(anchor).transform.inverse() * placement.transform;
            own = Hung { anchor, transform };
        }
        let to_world = self.plan.start(own.anchor).transform * own.transform;
        let to_armature =
            |bones: &Bones| self.plan.start(bones.armature).transform.inverse() * to_world;
        let inward = bones.as_ref().map(to_armature).filter(is_placed_sanely).unwrap_or_default();

        let skin = self.skin(object, geometry, placement, bones.as_ref().map(|it| (it, inward)));
        let mut hung = Vec::new();
        for (anchor, inverse_rest) in bones.iter().flat_map(|it| &it.bones) {
            hung.push(Hung { anchor: *anchor, transform: *inverse_rest * inward });
        }
        hung.push(own);
        let (shaped, rigid) = self.start_shape(skin, &hung);

        let bounds = Bounds::of(shaped.iter().copied());
        let carrier = self.drawn(own.anchor, bounds);
        let mut placed = Deformed { carrier, armature: carrier, first_bone: carrier };
        if let Some(Bones { armature, bones, .. }) = &bones {
            let reach = Vec3::splat(self.skins.all.skins[skin as usize].bone_reach);
            placed.armature = self.drawn(*armature, Bounds::EMPTY);
            let numbers =
                bones.iter().map(|(bone, _)| self.drawn(*bone, Bounds::around(Vec3::ZERO, reach)));
            placed.first_bone = numbers.min().unwrap_or(carrier);
        }
        let carrier = Carrier::Deformed(self.skins.all.placed.len() as u32).into();
        self.skins.all.placed.append(&[placed]);
        let instance = Instance { transform: own.transform.to_cols_array(), carrier };
        Some(Skinned { skin, instance, shaped, rigid, hung })
    }

    /// Those of one of the facts' nodes.
    fn bones(&mut self, armature: usize) -> Option<Bones> {
        let motion = &self.facts.supplement.motion;
        let object = motion.nodes[armature].object?;
        let skeleton = motion.skeletons.get(&object)?;
        let member = self.cast.member_with(armature);
        let (anchor, to_space) = match member {
            Some(member) => (Anchor::feet(member.character), member.to_figure),
            None => (self.plan.hung[armature].anchor, Affine3A::IDENTITY),
        };
        let mut bones = Vec::new();
        for (bone, fact) in skeleton.bones.iter().enumerate() {
            let anchor = match member {
                Some(member) => Anchor::Bone { character: member.character, bone },
                None => Anchor::Node(self.plan.first_bones.get(&armature)? + bone),
            };
            let inverse_rest = (to_space * Affine3A::from_cols_array(&fact.rest)).inverse();
            bones.push((anchor, Some(inverse_rest).filter(is_placed_sanely).unwrap_or_default()));
        }
        let all = &mut self.skins.all.skeletons;
        let skeleton =
            *self.skins.skeletons.entry((object, member.map(|it| it.rig))).or_insert_with(|| {
                all.push(
                    bones.iter().map(|(_, inverse_rest)| inverse_rest.to_cols_array()).collect(),
                );
                all.len() as u32 - 1
            });
        Some(Bones { armature: anchor, bones, skeleton })
    }

    /// `bones` come with the transform from the mesh's space to their armature's.
    fn skin(
        &mut self,
        object: usize,
        geometry: &Geometry<'_>,
        placement: &Placement,
        bones: Option<(&Bones, Affine3A)>,
    ) -> u32 {
        let facts = self.facts;
        let deformed = &facts.supplement.motion.deformed[&object];
        let skeleton = bones.map(|(bones, _)| bones.skeleton);
        let node = self.plan.node_of(placement);
        let clocks = deformed.keys.iter().map(|key| self.plan.clock(node, &[key.value]).number);
        let identity = (object, skeleton, clocks.collect());
        if let Some(known) = self.skins.known.get(&identity) {
            return *known;
        }

        let count = geometry.positions.len();
        let mut skin =
            Skin { skeleton, preserves_volume: deformed.preserves_volume, ..Skin::default() };
        let mut offsets = vec![Vec::new(); count];
        let mut reaches = vec![0.0; count];
        for (key, index) in deformed.keys.iter().zip(0..) {
            let keyed: Keyed =
                self.keyed(Some(placement), &[key.value], |read| read(key.value).to_vec());
            skin.keys.append(&[keyed]);
            let values = facts.supplement.motion.values(facts, key.value);
            let most = values.iter().fold(0.0, |most: f32, value| most.max(value.abs()));
            let moves = facts.array::<Vec3>(key.offsets).unwrap_or_default();
            for ((own, reach), by) in offsets.iter_mut().zip(&mut reaches).zip(moves) {
                if (1e-12..1e12).contains(&by.length_squared()) {
                    own.push(KeyOffset { key: index, by: (*by).into() });
                    *reach += most * by.length();
                }
            }
        }
        skin.key_reach = reaches.into_iter().fold(0.0, f32::max).min(schemas::LARGEST);

        let weights = weights_of(facts, deformed, count);
        let point = |skin: &Skin, position: Vec3| SkinPoint {
            position: position.into(),
            first_weight: skin.weights.len() as u32,
            first_offset: skin.offsets.len() as u32,
        };
        let heads =
            bones.iter().flat_map(|(it, _)| &it.bones).map(|(_, it)| it.inverse().translation);
        let heads = Vec::from_iter(heads.map(Vec3::from));
        for ((position, weights), offsets) in geometry.positions.iter().zip(weights).zip(offsets) {
            skin.points.append(&[point(&skin, *position)]);
            skin.offsets.append(&offsets);
            let Some((_, inward)) = bones else { continue };
            for weight in &weights {
                let away = inward.transform_point3(*position).distance(heads[weight.bone as usize]);
                skin.bone_reach = skin.bone_reach.max(away).min(schemas::LARGEST);
            }
            skin.weights.append(&weights);
        }
        skin.points.append(&[point(&skin, Vec3::ZERO)]);
        self.skins.all.skins.push(skin);
        self.skins.known.insert(identity, self.skins.all.skins.len() as u32 - 1);
        self.skins.all.skins.len() as u32 - 1
    }

    /// A [`Skinned`]'s `shaped` and `rigid`, for its `hung`. It also adds the mesh to the extent.
    fn start_shape(&mut self, skin: u32, hung: &[Hung]) -> (Vec<Vec3>, Vec<usize>) {
        let skin = &self.skins.all.skins[skin as usize];
        let tracks = self.drawn.graph.tracks.view();
        let value = |key: &Keyed| {
            let mut value = [0.0];
            tracks.sample(key.channels, schemas::motion::Time::Frames(0.0), &mut value);
            value[0]
        };
        let values = Vec::from_iter(skin.keys.iter().map(value));
        let start = |it: &Hung| self.plan.start(it.anchor).transform * it.transform;
        let starts = Vec::from_iter(hung.iter().map(start));
        let own = hung.len() - 1;
        let is_shown = self.plan.start(hung[own].anchor).is_shown;

        let mut shaped = Vec::new();
        let mut rigid = Vec::new();
        for [point, next] in skin.points.array_windows() {
            let offsets = &skin.offsets[point.first_offset as usize..next.first_offset as usize];
            let weights = &skin.weights[point.first_weight as usize..next.first_weight as usize];
            let moved = offsets.iter().map(|it| Vec3::from(it.by) * values[it.key as usize]);
            let position = Vec3::from(point.position) + moved.sum::<Vec3>();
            let by_bones = weights
                .iter()
                .map(|it| starts[it.bone as usize].transform_point3(position) * it.share);
            let placed =
                by_bones.reduce(|a, b| a + b).unwrap_or(starts[own].transform_point3(position));
            if is_shown && placed.abs().max_element() < schemas::LARGEST {
                self.skins.extent = self.skins.extent.join(Bounds::of([placed]));
            }
            shaped.push(position);
            rigid.push(heaviest(weights).unwrap_or(own));
        }
        (shaped, rigid)
    }
}
