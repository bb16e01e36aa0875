//! Carries a game on through an edit of its level. Whatever the edit did not touch stays as it is, and
//! the rest starts again where the level now places it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::Affine3A;
use schemas::collision::{Moving, Triangle};
use schemas::logic::{Logic, Role};
use schemas::sections::{Entities, Kinematics, MatchRules, Patrols, Physics, Rigs, Scripts};
use schemas::{Bounds, dummy};

use super::{GameState, spawning};
use crate::sim::{Actor, Map, Motion, State, bodies};
use crate::tuning::{self, Tuning};

/// A sleeping body wakes if anything has changed this near it, in metres.
const NEAR: f32 = 0.05;

/// For each of the new level's things, the old one's that it is, unless the edit has touched it.
#[doc(hidden)]
pub struct Untouched {
    bodies: Vec<Option<usize>>,
    cells: Vec<Option<usize>>,
    characters: Vec<Option<usize>>,
    /// Whether the systems and the scripts are the same, and so is all that they refer to.
    has_same_rules: bool,
    /// Whether bodies are pulled, jointed and carried by keyframes as they were.
    has_same_forces: bool,
}

/// Pairs things by their names, and those of one name in their order.
fn pair<'a, T>(
    [old, new]: [&'a [T]; 2],
    name: impl Fn(&'a T) -> &'a str,
    is_alike: impl Fn(&T, &T) -> bool,
) -> Vec<Option<usize>> {
    let mut by_name: BTreeMap<&str, VecDeque<usize>> = BTreeMap::new();
    for (at, each) in old.iter().enumerate() {
        by_name.entry(name(each)).or_default().push_back(at);
    }
    let find = |each: &'a T| {
        let named = by_name.get_mut(name(each))?;
        named.remove(named.iter().position(|at| is_alike(&old[*at], each))?)
    };
    new.iter().map(find).collect()
}

fn is_in_order(pairs: &[Option<usize>], old_count: usize) -> bool {
    pairs.iter().copied().eq((0..old_count).map(Some))
}

/// A sensor that has moved goes on, since it looks again in the next tick.
fn nodes([old, new]: [&Logic; 2]) -> Vec<Option<usize>> {
    pair(
        [&old.nodes, &new.nodes],
        |it| &it.name,
        |a, b| match (&a.role, &b.role) {
            (Role::Move { mover: a }, Role::Move { mover: b }) => {
                old.movers[usize::from(*a)] == new.movers[usize::from(*b)]
            }
            (Role::Sense { sense: a, .. }, Role::Sense { sense: b, .. }) => a == b,
            (Role::Push { .. }, Role::Push { .. })
            | (Role::Teleport { .. }, Role::Teleport { .. }) => true,
            (a, b) => a == b,
        },
    )
}

impl Untouched {
    pub fn between(old: &Map, new: &Map) -> Self {
        let (before, after) = (&old.setup, &new.setup);
        let (was, now) = (&before.logic, &after.logic);
        let mut bodies = pair([&before.bodies, &after.bodies], |it| &it.name, PartialEq::eq);
        let dummies = pair([&before.dummies, &after.dummies], |it| &it.name, PartialEq::eq);
        let characters =
            pair([&was.characters, &now.characters], |it| &it.home.name, PartialEq::eq);
        let has_same_rigs = old.world.shares::<Rigs>(&new.world);
        let of_characters = characters.iter().map(|at| at.map(|at| before.dummies.len() + at));
        for ragdoll in dummies.into_iter().chain(of_characters) {
            let first = ragdoll
                .filter(|_| has_same_rigs)
                .map(|at| before.bodies.len() + at * dummy::PARTS.len());
            bodies.extend((0..dummy::PARTS.len()).map(|part| Some(first? + part)));
        }
        bodies.resize(new.bodies.len(), None);
        let has_same_joints = old.world.shares::<Physics>(&new.world);
        // A body is no use without those that it is jointed to.
        let rigs =
            new.bodies.iter().zip(&bodies).filter(|(_, at)| at.is_none() || !has_same_joints);
        let rigs = Vec::from_iter(rigs.filter_map(|(kind, _)| kind.rig));
        let props = bodies.iter_mut().zip(&new.bodies).take(after.bodies.len());
        for (body, _) in props.filter(|(_, kind)| kind.rig.is_some_and(|rig| rigs.contains(&rig))) {
            *body = None;
        }

        let mut cells = nodes([was, now]);
        let has_same_nodes =
            was.nodes.iter().map(|it| &it.name).eq(now.nodes.iter().map(|it| &it.name));
        let pickups = pair([&was.pickups, &now.pickups], |it| &it.name, PartialEq::eq);
        cells.extend(pickups.into_iter().map(|at| Some(was.nodes.len() + at?)));
        // The rest are the clock, and the joints that have broken.
        let keeps_joints = has_same_joints && rigs.is_empty();
        let rest = (cells.len()..new.cell_count())
            .map(|at| (at + old.cell_count()).checked_sub(new.cell_count()));
        cells.extend(rest.map(|at| at.filter(|_| keeps_joints)));

        let has_same_patrols = old.world.shares::<Patrols>(&new.world);
        let matches = |map: &Map| map.world.unpacked::<MatchRules>().map(|it| it.mode);
        Self {
            has_same_rules: has_same_nodes
                && matches(old) == matches(new)
                && old.world.shares::<Entities>(&new.world)
                && old.world.shares::<Scripts>(&new.world),
            has_same_forces: has_same_joints
                && old.world.shares::<Kinematics>(&new.world)
                && (before.gravity, &before.water) == (after.gravity, &after.water),
            characters: characters
                .into_iter()
                .map(|at| at.filter(|_| has_same_rigs && has_same_patrols))
                .collect(),
            bodies,
            cells,
        }
    }

    /// The new level's first state, in which only the touched bodies have been tried for rest.
    pub fn first_state(&self, map: &Map) -> State {
        let mut state = spawning::as_placed(&tuning::of(map), map);
        for (body, _) in state.bodies.iter_mut().zip(&self.bodies).filter(|(_, was)| was.is_some())
        {
            body.motion = Motion::Gone;
        }
        bodies::sleep_those_at_rest(map, &mut state.bodies);
        state
    }

    /// Whether each body that goes on has the number that it had.
    pub fn keeps_numbers(&self, old: &Map) -> bool {
        let is_kept = |(at, was): (usize, &Option<usize>)| was.is_none_or(|was| was == at);
        self.bodies.len() == old.bodies.len() && self.bodies.iter().enumerate().all(is_kept)
    }

    /// `first` must have its cells already.
    fn carry_bodies(&self, [old, map]: [&Map; 2], state: &State, first: &mut State) {
        let [was, now] = [mover_boxes(old, state), mover_boxes(map, first)];
        let mut changes =
            Vec::from_iter(was.symmetric_difference(&now).map(|it| bytemuck::cast(*it)));
        let (before, bodies) = (&state.bodies, &mut first.bodies);
        let mut is_kept = vec![false; before.len()];
        for ((body, was), kind) in bodies.iter_mut().zip(&self.bodies).zip(&map.bodies) {
            match *was {
                Some(was) => (*body, is_kept[was]) = (before[was], true),
                None => changes.push(body.bounds(kind)),
            }
        }
        let gone = before.iter().zip(&old.bodies).zip(is_kept).filter(|(_, is_kept)| !is_kept);
        changes.extend(gone.map(|((body, kind), _)| body.bounds(kind)));
        for ((body, kind), was) in bodies.iter_mut().zip(&map.bodies).zip(&self.bodies) {
            if was.is_none() || body.motion != Motion::Asleep {
                continue;
            }
            let around = body.bounds(kind).grown(NEAR);
            // One that starts deactivated hangs where it is until something hits it.
            let deactivated = map.world.physics().is_some_and(|it| !it.asleep.is_empty());
            let hangs = deactivated && body.pose() == kind.start;
            if !(self.has_same_forces || hangs)
                || changes.iter().any(|change: &Bounds| change.touches(around))
                || !are_alike(triangles(old, around), triangles(map, around))
            {
                body.wake();
            }
        }
    }
}

/// The bits of the box of each mesh on a mover, where that is now.
fn mover_boxes(map: &Map, state: &State) -> BTreeSet<[u32; 6]> {
    let collision = &map.world.collision;
    let place = |moving: &Moving| {
        let local = collision.meshes[moving.mesh as usize].nodes.first()?.bounds;
        let shift = state.collision_world(map).shift(moving.mover as usize);
        Some(bytemuck::cast(
            local.transformed(&(shift * Affine3A::from_cols_array(&moving.transform))),
        ))
    };
    collision.moving.iter().filter_map(place).collect()
}

fn triangles(map: &Map, region: Bounds) -> Vec<Triangle> {
    let mut found = Vec::new();
    map.world.collision.triangles_in(region, |triangle| found.push(triangle));
    found
}

/// In whatever order.
fn are_alike(a: Vec<Triangle>, b: Vec<Triangle>) -> bool {
    let sorted = |all: Vec<Triangle>| {
        let mut bits: Vec<[u32; 9]> = all.iter().map(|it| bytemuck::cast(it.corners)).collect();
        bits.sort_unstable();
        bits
    };
    a == b || sorted(a) == sorted(b)
}

impl GameState {
    /// In place of [`Self::change_rules`] and [`Self::carry_over`]. `first` is that of `untouched`.
    pub fn carry_on(
        &mut self,
        maps: [&Map; 2],
        (untouched, mut first): (&Untouched, State),
        state: &mut State,
    ) {
        let [old, map] = maps;
        let before = self.clone();
        self.change_rules(map);
        if untouched.has_same_rules {
            self.common.memories = before.common.memories.clone();
        }
        if old.world.shares::<Tuning>(&map.world) {
            self.projectiles = before.projectiles;
        }
        if is_in_order(&untouched.characters, old.setup.logic.characters.len()) {
            self.walkers = before.walkers;
        }

        for (cell, was) in first.cells.iter_mut().zip(&untouched.cells) {
            *cell = was.map_or(*cell, |was| state.cells[was]);
        }
        untouched.carry_bodies(maps, state, &mut first);
        for (at, was) in untouched.characters.iter().enumerate() {
            if let Some(score) = was.and_then(|was| state.scores.get(&Actor::Character(was).id())) {
                first.scores.insert(Actor::Character(at).id(), *score);
            }
            let body = was.and_then(|was| state.players.get(&Actor::Character(was).id()));
            let body = body.and_then(|body| body.carried_over(old, first.collision_world(map)));
            if let Some((was, body)) = was.zip(body) {
                first.players.insert(Actor::Character(at).id(), body);
                first.minds[at] = state.minds[was].clone();
            } else {
                for part in map.ragdolls[at].clone() {
                    first.bodies[part] = map.start_of(part);
                }
            }
        }
        first.next_spawn = state.next_spawn;
        self.carry_over(maps, first, state);
    }
}
