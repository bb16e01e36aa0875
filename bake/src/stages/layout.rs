//! Puts what was built into the roots of the archives, and their sections.

use glam::Vec3;
use schemas::archive::Fault;
use schemas::delta::Loans;
use schemas::model::Model;
use schemas::motion::AtStart;
use schemas::render::Render;
use schemas::sections::{
    Animation, Entities, Kinematics, Ladders, Patrols, Physics, Piece, Scripts, Sections, Sounds,
};
use schemas::world::{MAX_DISTANCE, Marker, Setup, World};
use schemas::{Bounds, Hash, LARGEST};

use super::art::BuiltArt;
use super::collision::BuiltCollision;
use crate::level::{Game, Level};

/// Half the side of the bounds of a map in which nothing collides, in metres.
const EMPTY_MAP_REACH: f32 = 100.0;

/// The root of an archive, and its sections.
pub struct Layout<K> {
    pub root: K,
    pub sections: Sections,
    /// The size of the root's bulk data.
    pub bytes: usize,
    /// For each of the root's assets: the base's that it stands in for.
    pub loans: Vec<Option<u32>>,
}

impl<K> Layout<K> {
    /// Makes it a delta of the archive with that hash. It must have all of its other sections.
    pub fn borrow_from(&mut self, base: Hash) -> Result<(), Fault> {
        let assets =
            (0..).zip(&self.loans).filter_map(|(own, lent)| Some([own, (*lent)?])).collect();
        let version = self.sections.version();
        self.sections.add(&Loans { base: base.into(), assets, version })
    }
}

pub fn model(level: &Level<'_>, art: BuiltArt<'_>) -> Result<Layout<Model>, Fault> {
    let mut sections = art.sections()?;
    if level.rigs.usual.is_some() {
        sections.add(&level.rigs)?;
        sections.add(&animation(level, Bounds::of([Vec3::ZERO])))?;
    }
    Ok(Layout { bytes: art.bytes(), root: Model { art: art.root }, sections, loans: art.loans })
}

pub fn render(
    level: &Level<'_>,
    art: BuiltArt<'_>,
    sounds: &Sounds,
) -> Result<Layout<Render>, Fault> {
    let mut sections = art.sections()?;
    level.lamp_sections.add_to(&mut sections)?;
    level.world_sections.add_to(&mut sections)?;
    if let Some(table) = &level.wide_view_table {
        sections.add(table)?;
    }
    let Animation { graph, lights, inputs, .. } = &level.animation;
    let start = AtStart { graph: graph.view(), deformed: &[], bodies: &level.setup.body_poses() };
    let mut extent = level.art.deformed_extent.into_iter().fold(art.extent(&start), Bounds::join);
    if extent.is_empty() {
        // All is hidden at first.
        extent = Bounds::of([Vec3::ZERO]);
    }
    let has_sounds = !sounds.sounds.is_empty();
    if has_sounds {
        sections.add(sounds)?;
    }
    let moves = !(graph.nodes.is_empty() && lights.is_empty() && inputs.is_empty());
    if moves || has_sounds || !art.deformations.meshes.is_empty() || level.is_any_worn {
        sections.add(&animation(level, extent))?;
    }
    let [min, max] = within(extent, LARGEST);
    let lighting = level.lighting.clone();
    let bytes = art.bytes();
    let root = Render { draft: level.setup.draft, art: art.root, bounds: [min, max], lighting };
    Ok(Layout { root, sections, bytes, loans: art.loans })
}

/// The level's, with a reach that takes in `extent`.
fn animation(level: &Level<'_>, extent: Bounds) -> Animation {
    let [min, max] = level.animation.reach;
    let reach = within(Bounds { min, max }.join(extent), MAX_DISTANCE);
    Animation { reach, ..level.animation.clone() }
}

/// Its two corners, each no further than `most` along any axis.
fn within(bounds: Bounds, most: f32) -> [[f32; 3]; 2] {
    [bounds.min, bounds.max].map(|corner| corner.map(|it| it.clamp(-most, most)))
}

/// A level with no spawn gets one at the origin, since collision can only be queried in a valid archive.
pub fn world(
    level: &Level<'_>,
    BuiltCollision { root: collision, extent, parts, surfaces, loans, .. }: BuiltCollision,
    compounds: Vec<(u32, Vec<Piece>)>,
) -> Result<Layout<World>, Fault> {
    let mut setup = Setup { bounds: extent, ..level.setup.clone() };
    if setup.spawns.is_empty() {
        setup.spawns.push(Marker { name: String::new(), position: [0.0; 3], yaw: 0.0 });
    }
    if extent.is_empty() {
        setup.bounds = Bounds::of([setup.spawns[0].position.into()]).grown(EMPTY_MAP_REACH);
    }
    let mut sections = Sections::default();
    if !level.actuators.0.is_empty() {
        sections.add(&level.actuators)?;
    }
    if !level.ladders.is_empty() {
        sections.add(&Ladders(level.ladders.clone().into()))?;
    }
    if !level.patrols.is_empty() {
        sections.add(&Patrols(level.patrols.clone()))?;
    }
    add_game(&level.game, &mut sections)?;
    let kinematics = Kinematics { parts: parts.into(), ..level.kinematics.clone() };
    if !(kinematics.graph.nodes.is_empty() && kinematics.playbacks.is_empty()) {
        sections.add(&kinematics)?;
    }
    let physics = Physics { compounds, surfaces: surfaces.into(), ..level.physics.clone() };
    if !physics.is_empty() {
        sections.add(&physics)?;
    }
    if level.rigs.usual.is_some() || !level.rigs.own.is_empty() {
        sections.add(&level.rigs)?;
    }
    let bytes = super::collision::bytes_in(&collision);
    Ok(Layout { root: World { collision, setup }, sections, bytes, loans })
}

/// The reference game has none of these.
fn add_game(game: &Game, sections: &mut Sections) -> Result<(), Fault> {
    if game.tuning != Default::default() {
        sections.add(&game.tuning)?;
    }
    if let Some(rules) = &game.matches {
        sections.add(rules)?;
    }
    if !game.entities.is_empty() {
        sections.add(&Entities(game.entities.clone()))?;
    }
    if !game.scripts.is_empty() {
        sections.add(&Scripts(game.scripts.iter().map(|it| it.script.clone()).collect()))?;
    }
    Ok(())
}
