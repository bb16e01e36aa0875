//! Every `hulken_*` custom property. The rules, the add-on's panels and `docs/properties.md` all
//! come from this table. A role's kinds and their settings are in `kinds.rs`.

use schemas::sections::MatchRules;

use super::kinds;
use super::types::{Number, Place, Property, Role, Type, Unit};

pub const SPAWN: &str = "hulken_spawn";
pub const DUMMY: &str = "hulken_dummy";
pub const COLLISION: &str = "hulken_collision";
pub const WATER: &str = "hulken_water";
pub const UNDERWATER_COLOUR: &str = "hulken_underwater_color";
pub const UNDERWATER_FOG: &str = "hulken_underwater_fog_density";
pub const LADDER: &str = "hulken_ladder";
pub const SENSOR: &str = "hulken_sensor";
pub const CONTROLLER: &str = "hulken_controller";
pub const ACTUATOR: &str = "hulken_actuator";
pub const PICKUP: &str = "hulken_pickup";
pub const CHARACTER: &str = "hulken_character";
pub const TARGET: &str = "hulken_target";
pub const SECONDS: &str = "hulken_seconds";
pub const WAIT: &str = "hulken_wait";
pub const AMOUNT: &str = "hulken_amount";
pub const TEXT: &str = "hulken_text";
pub const STATES: &str = "hulken_states";
pub const COLLIDE: &str = "hulken_collide";
pub const SKY_AMBIENT: &str = "hulken_sky_ambient";
pub const GROUND_AMBIENT: &str = "hulken_ground_ambient";
pub const FOG: &str = "hulken_fog_density";
pub const PART: &str = "hulken_part";
pub const PLAY: &str = "hulken_play";
pub const LOOP: &str = "hulken_loop";
pub const FOOTSTEPS: &str = "hulken_footsteps";
pub const MODE: &str = "hulken_mode";
pub const SCORE_LIMIT: &str = "hulken_score_limit";
pub const TIME_LIMIT: &str = "hulken_time_limit";
pub const WARM_UP: &str = "hulken_warm_up";
pub const FRIENDLY_FIRE: &str = "hulken_friendly_fire";
pub const NEXT_MAP: &str = "hulken_next_map";
pub const TEAM: &str = "hulken_team";
pub const FLAG: &str = "hulken_flag";
pub const CONTROL_POINT: &str = "hulken_control_point";
pub const WEAPON: &str = "hulken_weapon";
pub const AMMO: &str = "hulken_ammo";
pub const SCRIPT: &str = "hulken_script";
/// By [`Use`](schemas::rig::Use).
pub const ACTIONS: [&str; 8] = [
    "hulken_action_stand",
    "hulken_action_walk",
    "hulken_action_run",
    "hulken_action_crouch",
    "hulken_action_sneak",
    "hulken_action_jump",
    "hulken_action_swim",
    "hulken_action_fire",
];
pub const INPUTS: [&str; 4] =
    ["hulken_input", "hulken_input_2", "hulken_input_3", "hulken_input_4"];

pub const PROPERTIES: &[Property] = &[
    Property {
        key: SPAWN,
        place: Place::Object(&["EMPTY"]),
        value: Type::Flag { default: false },
        label: "Spawn",
        help: "Players start at this Empty's origin, facing along its +Y axis",
        role: None,
    },
    Property {
        key: DUMMY,
        place: Place::Object(&["EMPTY"]),
        value: Type::Flag { default: false },
        label: "Dummy",
        help: "A target dummy hangs by its head from this Empty's origin, facing along its +Y \
               axis",
        role: None,
    },
    Property {
        key: COLLISION,
        place: Place::Object(&["MESH"]),
        value: Type::Flag { default: false },
        label: "Collision Proxy",
        help: "This mesh collides and is not drawn. Switching it on also hides it from \
               Blender's render",
        role: None,
    },
    Property {
        key: WATER,
        place: Place::Object(&["MESH"]),
        value: Type::Flag { default: false },
        label: "Water",
        help: "Players swim in this box, whose top is the surface. Its material must be Blended",
        role: None,
    },
    Property {
        key: UNDERWATER_COLOUR,
        place: Place::Beside(&[WATER]),
        value: Type::Colour { default: [0.02, 0.1, 0.15], automatic: false },
        label: "Underwater Color",
        help: "The colour of the fog that is seen inside this water",
        role: None,
    },
    Property {
        key: UNDERWATER_FOG,
        place: Place::Beside(&[WATER]),
        value: Type::Number(Number::per_metre(0.15)),
        label: "Underwater Fog",
        help: "How dense the fog inside this water is, per metre",
        role: None,
    },
    Property {
        key: LADDER,
        place: Place::Object(&["MESH", "EMPTY", "CURVE"]),
        value: Type::Flag { default: false },
        label: "Ladder",
        help: "Players climb the box round this mesh or this prefab's instance, or an Empty's cube",
        role: None,
    },
    Property {
        key: FLAG,
        place: Place::Object(&["MESH", "EMPTY"]),
        value: Type::Word { words: kinds::TEAMS },
        label: "Flag",
        help: "This is that team's flag, with its children. An Empty with none gets the game's own",
        role: None,
    },
    Property {
        key: CONTROL_POINT,
        place: Place::Object(&["MESH", "EMPTY", "CURVE"]),
        value: Type::Flag { default: false },
        label: "Control Point",
        help: "A team takes it by standing in the box round this mesh or this prefab's instance, \
               or in an Empty's cube",
        role: None,
    },
    Property {
        key: TEAM,
        place: Place::Beside(&[SPAWN, SENSOR, CHARACTER]),
        value: Type::Word { words: kinds::TEAMS },
        label: "Team",
        help: "The team that starts here, sets this off, or is its ally. On a prefab's instance, \
               it is that of all in it that have none",
        role: None,
    },
    Property {
        key: SENSOR,
        place: Place::Object(&["EMPTY", "MESH"]),
        value: Type::Choice,
        label: "Sensor",
        help: "Gives a signal when something happens in its box",
        role: Some(Role { icon: "VIEWZOOM", kinds: kinds::SENSORS }),
    },
    Property {
        key: CONTROLLER,
        place: Place::Object(&["EMPTY"]),
        value: Type::Choice,
        label: "Controller",
        help: "Combines, delays or counts signals",
        role: Some(Role { icon: "NODETREE", kinds: kinds::CONTROLLERS }),
    },
    Property {
        key: ACTUATOR,
        place: Place::Object(&["EMPTY"]),
        value: Type::Choice,
        label: "Actuator",
        help: "Does something when an input is on",
        role: Some(Role { icon: "PLAY", kinds: kinds::ACTUATORS }),
    },
    Property {
        key: PICKUP,
        place: Place::Object(&["MESH"]),
        value: Type::Flag { default: false },
        label: "Pickup",
        help: "Gives health, a weapon or rounds to a player who reaches it. It bobs and does not \
               collide",
        role: Some(Role { icon: "HEART", kinds: kinds::PICKUPS }),
    },
    Property {
        key: CHARACTER,
        place: Place::Object(&["EMPTY"]),
        value: Type::Choice,
        label: "Character",
        help: "Stands at this Empty's origin, facing along its +Y axis",
        role: Some(Role { icon: "OUTLINER_OB_ARMATURE", kinds: kinds::CHARACTERS }),
    },
    input(INPUTS[0], "Input"),
    input(INPUTS[1], "Input 2"),
    input(INPUTS[2], "Input 3"),
    input(INPUTS[3], "Input 4"),
    Property {
        key: TARGET,
        place: Place::Beside(&[ACTUATOR, CHARACTER]),
        value: Type::Link,
        label: "Target",
        help: "The object that it acts on, or walks to or along",
        role: None,
    },
    Property {
        key: SECONDS,
        place: Place::Beside(&[ACTUATOR, SENSOR, CONTROLLER, PICKUP]),
        value: Type::Amount,
        label: "Seconds",
        help: "How long it takes",
        role: None,
    },
    Property {
        key: WAIT,
        place: Place::Beside(&[ACTUATOR]),
        value: Type::Amount,
        label: "Wait",
        help: "How long it waits",
        role: None,
    },
    Property {
        key: AMOUNT,
        place: Place::Beside(&[ACTUATOR, CONTROLLER, PICKUP]),
        value: Type::Amount,
        label: "Amount",
        help: "How much it gives, takes or counts",
        role: None,
    },
    Property {
        key: TEXT,
        place: Place::Beside(&[ACTUATOR, CHARACTER]),
        value: Type::Text,
        label: "Text",
        help: "What it says",
        role: None,
    },
    Property {
        key: PLAY,
        place: Place::Beside(&[ACTUATOR]),
        value: Type::Word { words: kinds::PLAYBACKS },
        label: "Play",
        help: "How it plays its target",
        role: None,
    },
    Property {
        key: WEAPON,
        place: Place::Beside(&[PICKUP]),
        value: Type::Text,
        label: "Weapon",
        help: "The name of the weapon that it gives. It then gives no health, unless that is set",
        role: None,
    },
    Property {
        key: AMMO,
        place: Place::Beside(&[PICKUP]),
        value: Type::Number(kinds::ROUNDS_NUMBER),
        label: "Rounds",
        help: "In place of those that its weapon comes with. With no weapon, they go to the one in \
               hand, or else to the first that has room",
        role: None,
    },
    Property {
        key: SCRIPT,
        place: Place::Beside(&[CONTROLLER]),
        value: Type::Script,
        label: "Script",
        help: "Its Rhai source: a text block, or a file",
        role: None,
    },
    Property {
        key: LOOP,
        place: Place::Object(&["SPEAKER"]),
        value: Type::Flag { default: false },
        label: "Loop",
        help: "This Speaker plays its sound round and round, whatever its sound strips say",
        role: None,
    },
    action(ACTIONS[0], "Stand", "The name of this character's action for standing"),
    action(ACTIONS[1], "Walk", "The name of its action for walking"),
    action(ACTIONS[2], "Run", "The name of its action for running"),
    action(ACTIONS[3], "Crouch", "The name of its action for crouching in one place"),
    action(ACTIONS[4], "Sneak", "The name of its action for walking crouched"),
    action(ACTIONS[5], "Jump", "The name of its action for being in the air"),
    action(ACTIONS[6], "Swim", "The name of its action for swimming"),
    action(ACTIONS[7], "Fire", "The name of its action for firing, which moves only the arms"),
    Property {
        key: STATES,
        place: Place::Beside(&[CHARACTER]),
        value: Type::Text,
        label: "States",
        help: "Replaces the built-in state table. The panel has no field for it",
        role: None,
    },
    Property {
        key: COLLIDE,
        place: Place::Material,
        value: Type::Flag { default: true },
        label: "Collide",
        help: "Faces with this material stop players, bodies and shots. Switch it off for \
               leaves and grass",
        role: None,
    },
    Property {
        key: FOOTSTEPS,
        place: Place::Material,
        value: Type::Sound,
        label: "Footsteps",
        help: "The sound of a step on this material",
        role: None,
    },
    Property {
        key: SKY_AMBIENT,
        place: Place::World,
        value: Type::Colour { default: [0.35, 0.42, 0.55], automatic: true },
        label: "Sky Ambient",
        help: "The light that falls on faces which look up, in place of the World's own",
        role: None,
    },
    Property {
        key: GROUND_AMBIENT,
        place: Place::World,
        value: Type::Colour { default: [0.16, 0.16, 0.12], automatic: true },
        label: "Ground Ambient",
        help: "The light that falls on faces which look down, in place of the World's own",
        role: None,
    },
    Property {
        key: FOG,
        place: Place::World,
        value: Type::Number(Number::per_metre(0.0)),
        label: "Fog Density",
        help: "How dense the fog is, per metre. It has the colour of the sky at the horizon",
        role: None,
    },
    Property {
        key: MODE,
        place: Place::Scene,
        value: Type::Word { words: kinds::MODES },
        label: "Mode",
        help: "What a match is played for",
        role: None,
    },
    Property {
        key: SCORE_LIMIT,
        place: Place::Scene,
        value: Type::Number(Number {
            unit: Unit::Points,
            default: 10.0,
            least: 0.0,
            most: Some(1e6),
        }),
        label: "Score Limit",
        help: "The score that wins a match. With 0 there is none",
        role: None,
    },
    Property {
        key: TIME_LIMIT,
        place: Place::Scene,
        value: match_seconds(MatchRules::TIME_LIMIT_SECONDS),
        label: "Time Limit",
        help: "After this long, the highest score wins. With 0 there is no limit",
        role: None,
    },
    Property {
        key: WARM_UP,
        place: Place::Scene,
        value: match_seconds(MatchRules::WARM_UP_SECONDS),
        label: "Warm-up",
        help: "How long players have to arrive before a match starts",
        role: None,
    },
    Property {
        key: FRIENDLY_FIRE,
        place: Place::Scene,
        value: Type::Flag { default: false },
        label: "Friendly Fire",
        help: "Shots hurt allies. Otherwise they pass through them",
        role: None,
    },
    Property {
        key: NEXT_MAP,
        place: Place::Scene,
        value: Type::Text,
        label: "Next Map",
        help: "The scene that follows a match. If it is empty, that is the next by name that has a \
               mode",
        role: None,
    },
    Property {
        key: PART,
        place: Place::Bone,
        value: Type::Text,
        label: "Part",
        help: "The part of the dummy that this bone belongs to, such as `pelvis`",
        role: None,
    },
];

const fn match_seconds(default: u32) -> Type {
    Type::Number(Number { least: 0.0, ..Number::seconds(default as f32) })
}

const fn input(key: &'static str, label: &'static str) -> Property {
    Property {
        key,
        place: Place::Beside(&[CONTROLLER, ACTUATOR]),
        value: Type::Link,
        label,
        help: "A sensor or controller that this listens to",
        role: None,
    }
}

const fn action(key: &'static str, label: &'static str, help: &'static str) -> Property {
    Property {
        key,
        place: Place::Object(&["ARMATURE"]),
        value: Type::Text,
        label,
        help,
        role: None,
    }
}
