//! Words the flaws that navigation finds. They need only the world file, so they may follow a level
//! that has been published.

use glam::Vec3;
use schemas::Archive;
use schemas::logic::{Role, Sense};
use schemas::navigation::{Flaw, Subject as What};
use schemas::sections::{CONTROL_POINT, Entities, Entity, FLAG};
use schemas::world::{Setup, World};

use super::{Fault, Rule, rules};
use crate::finding::{Kind, Subject};

rules! {
    UNREACHABLE = Advice "unreachable", "No route leads to a pickup, a switch, a spawn or a goal",
    "The bake walks, jumps, climbs, swims and rides from the spawns with the game's own movement, and \
     opens each door whose switch it gets to. A pickup, a sensor, an objective or a point of a guard's patrol that it \
     cannot touch is reported, with the nearest place that it can. So is a flag or a control point that one \
     team cannot get to. A spawn is reported if its players \
     can never meet those of the others. A volume that only hurts is not, nor is a teleport out in the \
     void. The overlay's Navigation shows what is reached.";
    TRAP = Advice "trap", "A player can get into a place, and neither leave nor die in it",
    "From there, no route leads back to a spawn, and a player cannot fall, drown, be hurt by the \
     level or be shot by a guard. A door counts as open if anybody can get to its switch, \
     unless it opens only once or can be shut for good. \
     Ground that is most of the level and has all of its pickups, or nine tenths of a level with none, is \
     no trap, so a spawn room may lead only out. The overlay's Navigation shows a trap in red.";
}

/// The most flaws that are listed.
const MOST: usize = 100;

/// Each fault's `found` is its place, as `[x, y, z]`, which the add-on frames.
pub fn faults(
    scene: &str,
    world: &Archive<World>,
    flaws: &[Flaw],
) -> Vec<(&'static Rule, Subject, Fault)> {
    let setup = world.setup();
    let entities = world.unpacked::<Entities>().unwrap_or_default().0;
    let subject = |kind, name: &str| Subject { kind, name: name.to_owned(), library: None };
    let fault = |flaw: &Flaw| match *flaw {
        Flaw::Unreachable { what, position, nearest } => {
            let (name, problem) = described(&setup, &entities, what)?;
            let position = Vec3::from(position);
            let nearest = nearest.map(Vec3::from);
            let near = nearest.map_or_else(String::new, |nearest| {
                format!(
                    ". The nearest place that can be reached is {}, {}",
                    place(nearest),
                    offset(position, nearest)
                )
            });
            let fault = UNREACHABLE
                .fault(format!("{problem}{near}"))
                .values(place(position), nearest.map_or("a route to it".into(), |it| format!("a route from {}", place(it))))
                .help("Move it, or make a way there: stairs, a ladder, a jump pad, or a door whose switch can be reached.");
            Some((&UNREACHABLE, subject(Kind::Object, name), fault))
        }
        Flaw::Barred { entity, position, team, is_on_return } => {
            let entity = entities.get(entity as usize)?;
            let from = if is_on_return { "the other flag" } else { "its spawns" };
            let what = entity.component.replace('_', " ");
            let fault = UNREACHABLE
                .fault(format!("is a {what} to which the {} team has no route from {from}", team.name()))
                .values(place(position.into()), "a route for each team")
                .help("Make a way there that is not one way only, and has no door or hazard that only the other team passes.");
            Some((&UNREACHABLE, subject(Kind::Object, &entity.name), fault))
        }
        Flaw::Trap { position, entrance, area } => {
            let [position, entrance] = [position, entrance].map(|it| place(it.into()));
            let size = if area < 1.0 { "under 1".to_owned() } else { format!("{area:.0}") };
            let fault = TRAP
                .fault(format!(
                    "has a trap of {size} m² at {position}. A player gets in from {entrance}, and can neither leave nor die there"
                ))
                .values(position, "a way out")
                .help("Add a way out, such as a ramp or a ladder, or close it off, or make it deadly with a sensor that hurts.");
            Some((&TRAP, subject(Kind::Scene, scene), fault))
        }
    };
    flaws.iter().filter_map(fault).take(MOST).collect()
}

/// Its name, and the words that follow that.
fn described<'a>(
    setup: &'a Setup,
    entities: &'a [Entity],
    what: What,
) -> Option<(&'a str, &'static str)> {
    let logic = &setup.logic;
    Some(match what {
        What::Spawn(at) => (
            &setup.spawns.get(at as usize)?.name,
            "is a spawn that no route joins to the other spawns",
        ),
        What::Pickup(at) => {
            (&logic.pickups.get(at as usize)?.name, "is a pickup to which no route leads")
        }
        What::Patrol(at) => (
            &logic.characters.get(at as usize)?.home.name,
            "has a patrol with a point to which no route leads",
        ),
        What::Entity(at) => {
            let entity = entities.get(at as usize)?;
            let problem = match entity.component.as_str() {
                FLAG => "is a flag to which no route leads",
                CONTROL_POINT => "is a control point to which no route leads",
                _ => "is a goal to which no route leads",
            };
            (&entity.name, problem)
        }
        What::Sensor(at) => {
            let node = logic.nodes.get(at as usize)?;
            let problem = match node.role {
                Role::Sense { sense: Sense::Used, .. } => "is a switch to which no route leads",
                Role::Sense { sense: Sense::Shot, .. } => {
                    "is a switch that no player can get a shot at"
                }
                _ => "is a sensor to which no route leads",
            };
            (&node.name, problem)
        }
    })
}

fn place(point: Vec3) -> String {
    // Adding zero takes the sign off a zero.
    format!("{:.2}", (point * 100.0).round() / 100.0 + 0.0)
}

/// Where `nearest` is, from `position`.
fn offset(position: Vec3, nearest: Vec3) -> String {
    let off = nearest - position;
    let side = format!("{:.1} m to the side", off.truncate().length());
    let height = format!("{:.1} m {}", off.z.abs(), if off.z < 0.0 { "below" } else { "above" });
    match (off.truncate().length() >= 0.1, off.z.abs() >= 1.5) {
        (true, true) => format!("{side} and {height}"),
        (true, false) => side,
        (false, _) => height,
    }
}
