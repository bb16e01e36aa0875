//! The rules. Each module reads one subject out of the facts, says what the game will make of it,
//! and reports what the game would get wrong. A rule's code, its page and its check live together.
//!
//! A check never stops the others: it goes on with the nearest thing that works. So one run finds
//! every fault, and a draft is the same run with its errors lowered.

mod amounts;
mod attributes;
mod bodies;
pub(crate) mod bounce;
mod characters;
mod compositor;
mod cycles;
mod dependencies;
pub(crate) mod draft_spawn;
pub(crate) mod dummy;
mod exposure;
pub(crate) mod files;
pub(crate) mod images;
pub mod inert;
mod interface;
mod judge;
mod lights;
pub(crate) mod limits;
pub(crate) mod logic;
mod markers;
mod materials;
mod meshes;
pub(crate) mod objects;
pub(crate) mod properties;
mod scene;
pub(crate) mod settings;
mod shader;
pub(crate) mod spawns;
mod subdivision;
mod values;
mod view_table;
mod water;
mod world;

use schemas::world::{MAX_BODIES, Setup};

use crate::facts::Facts;
use crate::finding::Severity;
use crate::level::Level;
pub(crate) use judge::{Fault, Judge, Policy};
pub(crate) use materials::Materials;

/// Texels around the horizon of a sky that Blender renders.
const SKY_WIDTH: u32 = schemas::sections::WorldLight::WIDTH;
/// The same where the World has a wider image. Each doubling makes the render four times as slow.
const IMAGE_SKY_WIDTH: u32 = 2 * SKY_WIDTH;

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
        water::RULES,
        bodies::RULES,
        logic::RULES,
        amounts::RULES,
        characters::RULES,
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
        "plain_formats": images::PLAIN_FORMATS,
        "most_texture_side": schemas::render::MAX_TEXTURE_SIDE,
        "most_triangles": limits::MAX_TRIANGLES,
        "most_placements": limits::MAX_INSTANCES,
    })
}

/// Runs every rule that needs nothing built.
pub(crate) fn read_level<'a>(facts: &'a Facts, judge: &mut Judge<'a>) -> Level<'a> {
    files::check_sources(judge);
    dependencies::check(judge);
    properties::check::check_keys(judge);
    properties::unread::check(judge);
    let scene = scene::read(judge, false);
    let world::World { lighting, sections: world_sections, sky } = world::read(judge, &scene);
    let mut level = Level {
        art: Default::default(),
        solids: Vec::new(),
        lighting,
        lamp_sections: Default::default(),
        world_sections,
        wide_view_table: scene.view_tables.wide,
        actuators: Default::default(),
        setup: Setup {
            draft: judge.draft,
            bounds: schemas::Bounds::EMPTY,
            gravity: scene.gravity,
            spawns: Vec::new(),
            dummies: Vec::new(),
            water: Vec::new(),
            bodies: Vec::new(),
            logic: Default::default(),
        },
    };
    level.lighting.view_table = scene.view_tables.narrow;
    let placements = facts.placements();
    let roles = objects::read_roles(judge, &placements);
    markers::read(judge, &placements, &mut level.setup);
    lights::read(judge, &placements, &roles, scene.light, &mut level);
    world::hide_suns(&mut level);
    if scene.light.bounces {
        level.world_sections.bounce = Some(bounce::read(judge, &placements, sky));
        cycles::check(judge, &roles);
    }
    bodies::check_world(judge);
    let wiring = logic::read(judge, &placements);
    meshes::read(judge, &placements, &roles, &wiring, &mut level);
    (level.setup.logic, level.actuators) = wiring.finish(judge, &level.setup.bodies);
    limits::report_limit(judge, "rigid bodies", level.setup.body_count(), MAX_BODIES);
    attributes::check(judge, &level.art);
    values::check(judge, &level.art);
    exposure::check_exposure(judge);
    limits::check_plan(judge, &level);
    settings::check_version(judge);
    level
}
