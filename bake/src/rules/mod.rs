//! The rules. Each module reads one subject out of the facts, says what the game will make of it,
//! and reports what the game would get wrong. A rule's code, its page and its check live together.
//!
//! A check never stops the others: it goes on with the nearest thing that works. So one run finds
//! every fault, and a draft is the same run with its errors lowered.

mod amounts;
mod attributes;
pub(crate) mod bounce;
mod characters;
mod compositor;
mod cycles;
mod dependencies;
pub(crate) mod draft_spawn;
pub(crate) mod dummy;
mod exposure;
mod extent;
pub(crate) mod files;
pub(crate) mod game;
pub(crate) mod images;
pub mod inert;
mod interface;
mod judge;
mod ladders;
mod lights;
pub(crate) mod limits;
pub(crate) mod logic;
mod markers;
mod materials;
mod meshes;
mod motion;
pub(crate) mod objects;
mod physics;
pub(crate) mod properties;
pub(crate) mod rig;
pub(crate) mod routes;
mod scene;
pub(crate) mod settings;
mod shader;
mod solids;
pub(crate) mod sounds;
pub(crate) mod spawns;
mod subdivision;
mod values;
mod view_table;
mod water;
mod world;

use schemas::world::MAX_BODIES;

use crate::facts::{Facts, Placement};
use crate::finding::Severity;
use crate::game_file::GameFile;
use crate::level::{Art, Level};
pub(crate) use judge::{Fault, Judge, Policy};
use logic::Wiring;
pub(crate) use materials::Materials;
use motion::Carriers;
use physics::Bodies;
use rig::Cast;
use sounds::SoundBank;

/// Texels around the horizon of a sky that Blender renders.
const SKY_WIDTH: u32 = schemas::sections::WorldLight::WIDTH;
/// The same where the World has a wider image. Each doubling makes the render four times as slow.
const IMAGE_SKY_WIDTH: u32 = 2 * SKY_WIDTH;
/// The most frames of animation that are sampled.
const MOST_FRAMES: u32 = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Broken,
    Look,
    House,
    Advice,
}

#[derive(Debug)]
pub struct Rule {
    /// Stable: projects and scripts name it.
    pub code: &'static str,
    pub group: Group,
    pub title: &'static str,
    /// What it asks and why, in Markdown.
    pub page: &'static str,
}

impl Group {
    pub const ALL: [Self; 4] = [Self::Broken, Self::Look, Self::House, Self::Advice];

    pub fn name(self) -> &'static str {
        match self {
            Self::Broken => "broken",
            Self::Look => "look",
            Self::House => "house",
            Self::Advice => "advice",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Broken => {
                "Data is missing or ambiguous, so the game would not play as the scene says. Always an error."
            }
            Self::Look => {
                "The game would not draw it as Blender does. An error, which a project may lower."
            }
            Self::House => {
                "It is drawn right, but breaks a convention that keeps a project portable. A warning, which a project may raise."
            }
            Self::Advice => "It bakes as it stands, but is seldom what was meant. A warning.",
        }
    }

    /// Where a project does not say otherwise.
    pub fn severity(self) -> Severity {
        match self {
            Self::Broken | Self::Look => Severity::Error,
            Self::House | Self::Advice => Severity::Warning,
        }
    }
}

/// Defines a module's rules, and `RULES`, which lists them.
macro_rules! rules {
    ($($name:ident = $group:ident $code:literal, $title:literal, $page:literal;)+) => {
        $(pub const $name: $crate::rules::Rule = $crate::rules::Rule {
            code: $code,
            group: $crate::rules::Group::$group,
            title: $title,
            page: $page,
        };)+
        pub const RULES: &[$crate::rules::Rule] = &[$($name),+];
    };
}
use rules;

pub fn all() -> impl Iterator<Item = &'static Rule> {
    [
        files::RULES,
        dependencies::RULES,
        scene::RULES,
        compositor::RULES,
        settings::RULES,
        properties::check::RULES,
        properties::unread::RULES,
        objects::RULES,
        subdivision::RULES,
        limits::RULES,
        markers::RULES,
        spawns::RULES,
        ladders::RULES,
        routes::RULES,
        water::RULES,
        physics::RULES,
        physics::world::RULES,
        physics::constraints::RULES,
        physics::conventions::RULES,
        motion::unstored::RULES,
        sounds::RULES,
        logic::RULES,
        amounts::RULES,
        characters::RULES,
        game::modes::RULES,
        game::entities::RULES,
        game::RULES,
        game::arsenal::RULES,
        game::weapon_model::RULES,
        game::scripts::RULES,
        rig::RULES,
        shader::RULES,
        shader::undefined::RULES,
        values::extremes::RULES,
        values::sparkle::RULES,
        shader::subsurface::RULES,
        shader::cost::RULES,
        exposure::RULES,
        attributes::RULES,
        images::RULES,
        lights::RULES,
        world::RULES,
        world::sampling::RULES,
        bounce::RULES,
        cycles::RULES,
        dummy::RULES,
    ]
    .into_iter()
    .flatten()
}

pub fn find(code: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.code == code)
}

/// All that `bake.toml` may set a level for.
pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    Group::ALL
        .into_iter()
        .map(Group::name)
        .chain(all().map(|rule| rule.code))
        .map(|name| name as &str)
}

/// What the extractor needs to know of the rules: what to leave out, and how finely to sample.
/// A `model` is also asked for its rig.
pub fn wishes(model: bool) -> serde_json::Value {
    serde_json::json!({
        "inert": inert::patterns(),
        "sky_width": SKY_WIDTH,
        "image_sky_width": IMAGE_SKY_WIDTH,
        "view_steps": view_table::steps(),
        "rigs": model,
        "actions": rig::wishes(),
        "most_frames": MOST_FRAMES,
        "plain_formats": images::PLAIN_FORMATS,
        "most_texture_side": schemas::render::MAX_TEXTURE_SIDE,
        "most_triangles": limits::MAX_TRIANGLES,
        "most_placements": limits::MAX_INSTANCES,
    })
}

/// Runs every rule that needs nothing built. `scenes` gives the names of the project's.
pub(crate) fn read_level<'a>(
    facts: &'a Facts,
    judge: &mut Judge<'a>,
    game: &GameFile,
    scenes: &dyn Fn() -> Vec<String>,
) -> Level<'a> {
    let placements = facts.placements();
    files::check_sources(judge);
    dependencies::check(judge);
    properties::check::check_keys(judge);
    properties::unread::check(judge, &placements);
    let scene = scene::read(judge, false);
    let world::World { lighting, sections: world_sections, sky } = world::read(judge, &scene);
    let wide_view_table = scene.view_tables.wide;
    let mut level = Level { lighting, world_sections, wide_view_table, ..Level::new(judge.draft) };
    level.setup.gravity = scene.gravity;
    level.lighting.view_table = scene.view_tables.narrow;
    let roles = objects::read_roles(judge, &placements);
    let spawn_teams = markers::read(judge, &placements, &mut level.setup);

    let materials = Materials::new(judge, &roles);
    let bodies = physics::read(judge, &placements, &materials);
    let mut wiring = logic::read(judge, &placements, &bodies);
    wiring.sides.spawns = spawn_teams;
    level.game = game::read(judge, &placements, (game, scenes), &mut wiring);
    level.setup.bodies = bodies.all.clone();
    level.setup.logic = wiring.logic.clone();
    level.actuators = wiring.actuators.clone();
    level.patrols = wiring.patrols.clone();
    level.kinematics.playbacks = wiring.playbacks.clone();
    let cast = Cast::of_scene(judge, &wiring);
    let mut carriers = Carriers::new(judge, &bodies, &wiring, &cast);
    if carriers.is_too_large() {
        return level;
    }
    motion::unstored::check(judge);
    motion::unstored::check_markers(judge, &placements, &carriers);
    let pickups = wiring.logic.pickups.len();
    game::entities::check_boxes(judge, &placements, &game.components, (&carriers, pickups));
    level.ladders = ladders::read(judge, &placements, &carriers);
    carriers.carry_sensors(&wiring.sensors, &mut level);
    let (constraints, jointed) = physics::constraints::read(judge, &bodies, &mut carriers);
    level.physics = bodies.section();
    level.physics.constraints = constraints.into();
    level.compounds = bodies.compounds.clone();

    lights::read(judge, &placements, (&roles, scene.light), &mut carriers, &mut level);
    world::hide_suns(&mut level);
    if scene.light.bounces {
        level.world_sections.bounce = Some(bounce::read(judge, &placements, sky));
        cycles::check(judge, &roles);
    }
    let mut sounds = SoundBank::default();
    sounds::read_speakers(judge, &placements, &wiring, &mut carriers, (&mut sounds, &mut level));
    let context = meshes::Context {
        roles: &roles,
        bodies: &bodies,
        jointed: &jointed,
        materials,
        sounds: &mut sounds,
    };
    meshes::read(judge, &placements, context, &mut carriers, &mut level);
    level.sounds = sounds.sources;
    carriers.finish(&mut level);

    limits::report_limit(judge, "rigid bodies", level.setup.body_count(), MAX_BODIES);
    attributes::check(judge, &level.art);
    values::check(judge, &level.art);
    exposure::check_exposure(judge);
    limits::check_plan(judge, &level);
    settings::check_version(judge);
    level
}

/// For a head start: every material of the facts, as if a mesh drew it, and whether each collides.
pub(crate) fn read_materials<'a>(judge: &mut Judge<'a>) -> Option<(Art<'a>, Vec<bool>)> {
    let mut materials = Materials::new(judge, &[]);
    let all = 0..judge.facts.materials.len();
    for at in all.clone() {
        materials.index_of(judge, Some(at), 0, false);
    }
    let collides = all.map(|at| materials.collides(Some(at))).collect();
    let mut art = Art::default();
    materials.finish(&mut art);
    let bytes: usize = art.textures.iter().map(crate::texture_source::bytes_needed).sum();
    (bytes <= schemas::archive::MAX_BYTES).then_some((art, collides))
}

/// As [`read_level`], for the project's model, which is a level with only art, and perhaps a rig.
pub(crate) fn read_model<'a>(facts: &'a Facts, judge: &mut Judge<'a>) -> Level<'a> {
    files::check_sources(judge);
    dependencies::check(judge);
    properties::check::check_keys(judge);
    scene::read(judge, true);
    let placements = facts.placements();
    let roles = objects::read_roles(judge, &placements);
    let mut level = Level::new(judge.draft);
    let Some(armature) = dummy::only_armature(judge) else { return level };
    match Cast::of_model(judge) {
        Some(cast) => read_rigged_model(judge, &placements, &roles, &cast, &mut level),
        None => level.art = dummy::read_parts(judge, armature, &placements, &roles),
    }
    values::check(judge, &level.art);
    level
}

fn read_rigged_model<'a>(
    judge: &mut Judge<'a>,
    placements: &[Vec<Placement>],
    roles: &[objects::Role],
    cast: &Cast,
    level: &mut Level<'a>,
) {
    let (bodies, wiring) = (Bodies::default(), Wiring::default());
    let mut carriers = Carriers::new(judge, &bodies, &wiring, cast);
    let materials = Materials::new(judge, roles);
    let sounds = &mut SoundBank::default();
    let context = meshes::Context { roles, bodies: &bodies, jointed: &[], materials, sounds };
    meshes::read(judge, placements, context, &mut carriers, level);
    carriers.finish(level);
    attributes::check(judge, &level.art);
}
