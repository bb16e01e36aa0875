//! Bounced light: which scenes get it, and what tracing it needs of them.

use glam::Vec3;
use schemas::collision::ArchivedCollision;
use schemas::light::MAX_CAPTURES;
use schemas::lighting::Sky;
use schemas::player::EYE_HEIGHT;
use schemas::sections::{Bounce, ReflectionProbe};
use schemas::world::Setup;

use super::objects::is_placed_sanely;
use super::settings::Reader;
use super::spawns::{FAR, compass, is_enclosed};
use super::{Judge, limits, rules};
use crate::facts::supplement::{Probe, ProbeKind};
use crate::facts::{Facts, Placement};

rules! {
    BOUNCE_OFF = Advice "bounce-off", "A level is played indoors, and has no bounced light",
    "Without it, as in EEVEE, every room gets the open air's light: a sealed cellar is as bright as \
     the sky, and a glowing strip lights nothing. Tick Bounced Light in the Hulken panel, which turns \
     on Raytracing. A scene also gets it if its engine is Cycles, or if it has a light probe volume. \
     It needs no UVs and no probes, and the game then looks as Cycles renders it. The finding is \
     for a level in which at least half of the spawns have a roof over them and walls around them.";
}

/// How far before a plane probe its picture is taken, in metres.
const BEFORE_PLANE: f32 = 0.5;
/// Of nine rays upward and eight level ones from a spawn's eye, how many must hit for it to be indoors.
const INDOOR_HITS: [usize; 2] = [7, 5];

/// Whether the scene gets bounced light, and is drawn as Cycles draws it.
pub fn is_on(facts: &Facts) -> bool {
    let mut settings = Reader::new(facts, "scene", facts.scene.block.settings);
    let is_volume = |object| probe_of(facts, object).is_some_and(|it| it.kind == ProbeKind::Volume);
    settings.text("render.engine") == "CYCLES"
        || settings.flag("eevee.use_raytracing")
        || !facts.supplement.probes.is_empty()
            && facts.parts.iter().any(|part| part.shown && is_volume(part.object))
}

fn probe_of(facts: &Facts, object: usize) -> Option<&Probe> {
    facts.supplement.probes.get(&object)
}

/// `sky` is the World as it lights the level.
pub fn read(judge: &mut Judge<'_>, placements: &[Vec<Placement>], sky: Sky) -> Bounce {
    let facts = judge.facts;
    let mut probes = Vec::new();
    for (part, placements) in facts.parts.iter().zip(placements).filter(|(part, _)| part.shown) {
        let Some(probe) = probe_of(facts, part.object) else { continue };
        let placed = placements.iter().filter(|each| is_placed_sanely(&each.transform));
        probes.extend(placed.filter_map(|each| reflection_probe(probe, each)));
    }
    probes.sort_by_key(|probe| probe.position.map(f32::to_bits));
    limits::report_limit(judge, "reflection probes", probes.len(), MAX_CAPTURES);
    probes.truncate(MAX_CAPTURES);
    let cycles = &facts.supplement.cycles;
    Bounce {
        bounces: cycles.bounces.min(Bounce::MAX_BOUNCES),
        clamp: if cycles.clamp > 0.0 {
            cycles.clamp.min(schemas::LARGEST)
        } else {
            schemas::LARGEST
        },
        glossy_share: glossy_share(cycles.filter_glossy),
        sky,
        probes,
    }
}

/// Filter Glossy roughens glass and metal for light that has bounced, and they then lose some of it.
/// At the default of 1, Cycles' room behind a clear pane has 0.61 of the light that it has at 0.
fn glossy_share(filter_glossy: f32) -> f32 {
    /// Filtering starts at about the probability density of a diffuse bounce.
    const LEAST_FILTER: f32 = 0.2;
    const MOST_LOSS: f32 = 0.275;
    1.0 - MOST_LOSS * (1.0 - LEAST_FILTER / filter_glossy.max(LEAST_FILTER))
}

/// A volume is only the switch. The bake places its own probes.
fn reflection_probe(
    probe: &Probe,
    Placement { transform, .. }: &Placement,
) -> Option<ReflectionProbe> {
    let origin = Vec3::from(transform.translation);
    let size = transform.x_axis.length().max(transform.y_axis.length());
    let (position, influence, near) = match probe.kind {
        ProbeKind::Volume => return None,
        ProbeKind::Sphere => (origin, probe.influence * size, probe.near),
        ProbeKind::Plane => {
            (origin + Vec3::from(transform.z_axis).normalize_or(Vec3::Z) * BEFORE_PLANE, size, 0.0)
        }
    };
    let [influence, near] = [influence, near].map(|metres| metres.clamp(0.0, FAR));
    Some(ReflectionProbe { position: position.into(), influence, near })
}

/// Offers bounced light to a level that is played indoors. This needs the collision.
pub fn check_spawns(judge: &mut Judge<'_>, setup: &Setup, collision: &ArchivedCollision) {
    let is_indoors = |feet: Vec3| {
        let eye = feet + Vec3::Z * EYE_HEIGHT;
        let hits = |way: &Vec3| collision.ray(eye, way.normalize(), FAR).is_some();
        let upward = compass().map(|way| way + Vec3::Z).chain([Vec3::Z]);
        upward.filter(hits).count() >= INDOOR_HITS[0]
            && compass().filter(hits).count() >= INDOOR_HITS[1]
            && !is_enclosed(collision, eye)
    };
    let indoors = setup.spawns.iter().filter(|spawn| is_indoors(spawn.position.into())).count();
    if 2 * indoors >= setup.spawns.len() && !is_on(judge.facts) {
        let fault = BOUNCE_OFF
            .fault("is played indoors, and has no bounced light")
            .at("Render Properties > Raytracing", "Raytracing", "eevee.use_raytracing")
            .values("off", "on")
            .help("Tick Bounced Light in the Hulken panel, or Raytracing in Render Properties.");
        judge.report_scene(fault.instead("lit its rooms as if they were in the open air"));
    }
}
