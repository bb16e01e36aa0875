//! The scene, its view layer and its collections.

use schemas::sections::Bloom;

use super::settings::{Reader, SETTING_NOT_DRAWN};
use super::view_table::{self, ViewTables};
use super::{Fault, Judge, bounce, compositor, rules};
use crate::facts::Facts;
use crate::finding::{Kind, Subject};

rules! {
    UNIT_SCALE = Broken "unit-scale", "The Unit Scale is not 1",
    "The game takes one Blender unit as one metre. With another Unit Scale, the lengths that \
     Blender shows are not the lengths that a player meets. Showing them in feet or centimetres \
     is fine.";
    WORKING_SPACE = Look "working-space", "The working colour space is not Linear Rec.709",
    "The game lights and blends in Linear Rec.709, so colours given in another space would shift.";
    VIEW_LAYERS = Look "view-layers", "Several view layers render",
    "A level is one view layer. With several switched on for rendering, it is not clear which.";
    VIEW_TRANSFORM = House "view-transform", "The view transform is not Standard",
    "The game draws AgX, Filmic and the others through a table that Blender computes. On Standard \
     a colour is displayed just as it was picked, and levels and prefabs look alike wherever \
     they are opened. Blender's own default is AgX, so this is off unless a project sets its \
     level or its group's.";
    NOT_EEVEE = Advice "not-eevee", "The scene's own render is not what the game draws",
    "The game draws a scene as EEVEE or Cycles does. With another render engine, or with sequencer \
     strips over it, what Render Image shows is something else.";
}

/// Without a Custom Range, EEVEE's volume spans its camera's clipping range. The game has no far
/// plane, so it takes the one of `bake compare`. In metres.
const WHOLE_VIEW: [f32; 2] = [0.0, 5000.0];

pub struct SceneSettings {
    pub gravity: [f32; 3],
    pub light: LightSettings,
    pub volume: VolumeSettings,
    pub bloom: Option<Bloom>,
    pub view_tables: ViewTables,
}

/// What the scene sets for all of its lights.
#[derive(Clone, Copy)]
pub struct LightSettings {
    pub shadows: bool,
    pub intensity: f32,
    /// The brightness below which EEVEE cuts off a lamp's light, which sets the lamp's range.
    pub threshold: f32,
    /// The most light that EEVEE takes from the World, or 0 for no limit.
    pub indirect_clamp: f32,
    /// Whether it has bounced light, and so follows Cycles.
    pub bounces: bool,
}

impl LightSettings {
    fn read(facts: &Facts, scene: &mut Reader<'_>) -> Self {
        /// Gives a lamp twice its range. The bounced light holds what lies past that.
        const THRESHOLD_SHARE: f32 = 0.25;
        let intensity = scene.take("eevee.direct_light_intensity").and_then(|it| it.value.number());
        let of_eevee = Self {
            shadows: scene.flag("eevee.use_shadows"),
            intensity: intensity.unwrap_or(1.0),
            threshold: scene.number("eevee.light_threshold"),
            indirect_clamp: scene.number("eevee.clamp_surface_indirect"),
            bounces: false,
        };
        scene.ignore(&["eevee.use_raytracing"]);
        if !bounce::is_on(facts) {
            return of_eevee;
        }
        scene.ignore(&["eevee.indirect_light_intensity"]);
        let threshold = of_eevee.threshold * THRESHOLD_SHARE;
        Self { shadows: true, intensity: 1.0, threshold, indirect_clamp: 0.0, bounces: true }
    }
}

/// What the scene sets for volumes.
pub struct VolumeSettings {
    /// How far ahead they start and end, in metres.
    pub range: [f32; 2],
    pub self_shadowing: bool,
    /// What to report if the volume scatters light, whose clamp is not drawn.
    pub clamped: Option<Fault>,
}

impl VolumeSettings {
    fn read(scene: &mut Reader<'_>) -> Self {
        let start = scene.number("eevee.volumetric_start").max(0.0);
        let custom = [start, scene.number("eevee.volumetric_end").max(start)];
        Self {
            range: if scene.flag("eevee.use_volume_custom_range") { custom } else { WHOLE_VIEW },
            self_shadowing: scene.flag("eevee.use_volumetric_shadows"),
            clamped: scene.require(&SETTING_NOT_DRAWN, "eevee.clamp_volume_direct", 0.0),
        }
    }
}

/// A model is seen through the view transform of whichever scene is played.
pub fn read(judge: &mut Judge<'_>, is_model: bool) -> SceneSettings {
    let facts = judge.facts;
    let scene = &judge.facts.scene;
    let mut settings = Reader::new(facts, "scene", scene.block.settings);
    if let Some(fault) = settings.require(&UNIT_SCALE, "unit_settings.scale_length", 1.0) {
        let help = "In Scene Properties > Units, set Unit Scale to 1, then scale the level to its true size.";
        judge.report_scene(fault.help(help).instead("took one unit as one metre"));
    }
    check_colour(judge, &mut settings);
    if !is_model {
        // These are all baked into the view transform's table.
        for name in ["look", "exposure", "gamma", "use_curve_mapping", "use_white_balance"] {
            settings.take(&format!("view_settings.{name}"));
        }
    }
    check_output(judge, &mut settings);
    let bloom = compositor::read(judge, &mut settings);
    let volume = VolumeSettings::read(&mut settings);
    let falls = settings.flag("use_gravity");
    let gravity = settings.triple("gravity");
    let light = LightSettings::read(facts, &mut settings);
    settings.finish(judge, |judge| judge.subject(Kind::Scene, &scene.block));
    check_layers(judge);
    let view_tables = facts.answers.get_as(blake3::hash(b"view"), || view_table::read(facts));
    if view_tables.is_none() {
        let fault = SETTING_NOT_DRAWN.fault("has a view transform that Blender could not compute");
        let help = "In Render Properties > Color Management, set View Transform to Standard.";
        judge.report_scene(fault.help(help).instead("drew it with Standard"));
    }
    SceneSettings {
        gravity: if falls { gravity } else { [0.0; 3] },
        light,
        volume,
        bloom,
        view_tables: view_tables.unwrap_or_default(),
    }
}

fn check_colour(judge: &mut Judge<'_>, settings: &mut Reader<'_>) {
    const PATH: &str = "view_settings.view_transform";
    if let Some(fault) = settings.require(&VIEW_TRANSFORM, PATH, "Standard") {
        let fault = fault.worded(|found| format!("has the view transform {found}"));
        judge.report_scene(fault);
    }
    const WANTED: &str = "Linear Rec.709";
    let space = &judge.facts.scene.working_space;
    if space != WANTED {
        let panel = "Render Properties > Color Management > Working Space";
        let fault =
            WORKING_SPACE.fault(format!("has the working space {space}")).values(space, WANTED);
        let fault = fault
            .at(panel, "File", "working_space")
            .help(format!("In {panel}, set File to {WANTED}."));
        judge.report_scene(fault.instead(format!("took its colours as {WANTED}")));
    }
}

fn check_output(judge: &mut Judge<'_>, settings: &mut Reader<'_>) {
    let scene = &judge.facts.scene;
    let other_engine = settings.require(&NOT_EEVEE, "render.engine", "BLENDER_EEVEE");
    if let Some(fault) = other_engine.filter(|_| settings.text("render.engine") != "CYCLES") {
        judge.report_scene(
            fault.help(
                "In Render Properties, set Render Engine to EEVEE to see what the game draws.",
            ),
        );
    }
    let sequenced = settings.require(&NOT_EEVEE, "render.use_sequencer", false);
    if let Some(fault) = sequenced.filter(|_| scene.strips.iter().any(|kind| kind != "SOUND")) {
        let fault = fault.worded(|_| "has sequencer strips that replace its render".into());
        judge.report_scene(fault.instead("left its strips out"));
    }
}

fn check_layers(judge: &mut Judge<'_>) {
    let facts = judge.facts;
    let scene = &judge.facts.scene;
    if let [first, _, ..] = &scene.view_layers[..] {
        let fault =
            VIEW_LAYERS.fault(format!("renders the view layers {}", scene.view_layers.join(", ")));
        let fault = fault.at("View Layer Properties > View Layer", "Use for Rendering", "use");
        let fault = fault
            .values(scene.view_layers.len(), 1)
            .help("Turn Use for Rendering off on all but one.");
        judge.report_scene(fault.instead(format!("baked \"{first}\"")));
    }
    let named = |kind, name: &str| Subject { kind, name: name.to_owned(), library: None };
    let layer = scene.view_layers.first().map_or("", String::as_str);
    Reader::new(facts, "view_layer", scene.view_layer)
        .finish(judge, |_| named(Kind::ViewLayer, layer));
    for each in &scene.collections {
        Reader::new(facts, "collection", each.settings)
            .finish(judge, |_| named(Kind::Collection, &each.name));
    }
}
