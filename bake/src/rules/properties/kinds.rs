//! Each kind of sensor, controller, actuator, pickup and character, with its settings.

use schemas::logic::MAX_TEXT;
use schemas::player::{FASTEST_LAUNCH, MASS};
use schemas::sections::{Actuator, Mode};
use schemas::tuning::MAX_ROUNDS;

use super::table::{AMMO, AMOUNT, PLAY, SCRIPT, SECONDS, STATES, TARGET, TEAM, TEXT, WAIT, WEAPON};
use super::types::{ActuatorSource, Kind, Number, Setting, SettingType, Unit, Word};

pub const SENSORS: &[Kind] = &[
    of_players("entered", "Entered", "Pulses when a player comes into its box"),
    of_players("left", "Left", "Pulses when a player leaves its box"),
    of_players("occupied", "Occupied", "On while a player is in its box"),
    of_players("used", "Used", "A player presses E, looking at it from within 2.5 m"),
    of_players("shot", "Shot", "A shot hits its box"),
    kind("touched", "Touched", "A rigid body touches its box", &[]),
    kind("timer", "Timer", "Pulses at a steady rate", &[PERIOD]),
];

pub const CONTROLLERS: &[Kind] = &[
    listener("and", "And", "On while every input is on", &[]),
    listener("or", "Or", "On while any input is on", &[]),
    listener("not", "Not", "On while no input is on", &[]),
    listener("once", "Once", "Passes a signal on only the first time", &[]),
    listener("delay", "Delay", "Passes a signal on later", &[DELAY]),
    listener("count", "Count", "Turns on for good after some pulses", &[PULSES]),
    Kind {
        also_reads: &[SCRIPT],
        ..listener("script", "Script", "Runs a Rhai script in each tick. It needs no input", &[])
    },
];

pub const ACTUATORS: &[Kind] = &[
    listener(
        "move",
        "Move",
        "Moves an object and its children to this Empty's place and rotation, and back",
        &[MOVER, TRAVEL, STAY],
    ),
    listener("hurt", "Hurt", "Hurts the players who set the signal off", &[HEALTH])
        .lowered(|source| Actuator::Hurt { health: source.number(&HEALTH) as u8 }),
    listener("heal", "Heal", "Heals the players who set the signal off", &[HEALTH])
        .lowered(|source| Actuator::Heal { health: source.number(&HEALTH) as u8 }),
    listener("teleport", "Teleport", "Brings those players here, facing along +Y", &[])
        .lowered(|source| Actuator::Teleport { position: source.position, yaw: source.yaw }),
    listener(
        "push",
        "Push",
        "Pushes a rigid body along +Y. With no body it is a jump pad, and throws the players who set it off",
        &[BODY, IMPULSE],
    )
    .lowered(|source| {
        let impulse = source.forward * source.number(&IMPULSE);
        match source.body {
            Some(body) => Actuator::Push { body, impulse: impulse.into() },
            None => Actuator::Launch { velocity: (impulse / MASS).clamp_length_max(FASTEST_LAUNCH).into() },
        }
    }),
    listener(
        "message",
        "Message",
        "Shows a text to the players who set the signal off, or to all if none did",
        &[MESSAGE],
    )
    .lowered(|source| Actuator::Message { text: source.text.clone() }),
    listener(
        "play",
        "Play",
        "Plays an object's action, or a Speaker's sound",
        &[PLAYED, PLAYBACK, STAY],
    ),
];

pub const PLAYBACKS: &[Word] = &[
    Word {
        word: "once",
        label: "Once",
        help: "From start to end, each time that the input comes on",
    },
    Word {
        word: "back_and_forth",
        label: "Back and Forth",
        help: "To its end, and back once the input is off",
    },
    Word { word: "while_on", label: "While On", help: "Round and round while the input is on" },
];

pub const TEAMS: &[Word] = &[
    Word { word: "none", label: "None", help: "No team" },
    Word { word: "red", label: "Red", help: "The red team" },
    Word { word: "blue", label: "Blue", help: "The blue team" },
];

pub const MODES: &[Word] = &[
    Word { word: "none", label: "None", help: "One endless fight, with no match" },
    mode(Mode::Deathmatch, "Each player scores for kills"),
    mode(Mode::TeamDeathmatch, "Each team scores for kills"),
    mode(Mode::CaptureTheFlag, "A team scores by bringing the other's flag to its own"),
    mode(Mode::ControlPoints, "A team scores once a second for each point that it holds"),
    mode(Mode::Custom, "Players score as your scripts or your own code say"),
    mode(Mode::TeamCustom, "Teams score as your scripts or your own code say"),
];

pub const PICKUPS: &[Kind] = &[Kind {
    also_reads: &[WEAPON, AMMO],
    ..kind(
        "health",
        "Health",
        "Is taken by a player who reaches it, and has use for it",
        &[GIFT, RETURN],
    )
}];

pub const CHARACTERS: &[Kind] = &[
    Kind {
        also_reads: &[TEXT, STATES, TEAM],
        ..kind("guard", "Guard", "Patrols, and attacks the players it sees", &[PATROL])
    },
    Kind {
        also_reads: &[TARGET, STATES, TEAM],
        ..kind("guide", "Guide", "Answers what a player nearby says", &[LINES])
    },
];

pub const PERIOD: Setting = Setting {
    name: "period",
    key: SECONDS,
    label: "Every",
    help: "Seconds from one pulse to the next",
    value: SettingType::Number(Number::seconds(1.0)),
};
pub const DELAY: Setting = Setting {
    name: "delay",
    key: SECONDS,
    label: "Delay",
    help: "Seconds until the signal is passed on",
    value: SettingType::Number(Number::seconds(1.0)),
};
pub const PULSES: Setting = Setting {
    name: "pulses",
    key: AMOUNT,
    label: "Pulses",
    help: "How many pulses turn it on",
    value: SettingType::Number(Number { unit: Unit::Pulses, default: 2.0, least: 1.0, most: None }),
};
const MOVER: Setting = Setting {
    name: "mover",
    key: TARGET,
    label: "Mover",
    help: "The object that moves, with its children",
    value: SettingType::Link,
};
const PLAYED: Setting = Setting {
    name: "played",
    key: TARGET,
    label: "Target",
    help: "An object that has an action, or a Speaker",
    value: SettingType::Link,
};
const PLAYBACK: Setting = Setting {
    name: "playback",
    key: PLAY,
    label: "Play",
    help: "How it follows its input",
    value: SettingType::Word { words: PLAYBACKS },
};
pub const TRAVEL: Setting = Setting {
    name: "travel",
    key: SECONDS,
    label: "Travel",
    help: "Seconds from one pose to the other",
    value: SettingType::Number(Number::seconds(1.0)),
};
pub const STAY: Setting = Setting {
    name: "wait",
    key: WAIT,
    label: "Wait",
    help: "Seconds after the input goes off until it comes back",
    value: SettingType::Number(Number { least: 0.0, ..Number::seconds(2.0) }),
};
const HEALTH: Setting = Setting {
    name: "health",
    key: AMOUNT,
    label: "Health",
    help: "At once, and each second while the input is on",
    value: SettingType::Number(Number::health(20.0)),
};
const BODY: Setting = Setting {
    name: "body",
    key: TARGET,
    label: "Body",
    help: "The Active rigid body that is pushed. Leave it empty to throw players",
    value: SettingType::Link,
};
pub const IMPULSE: Setting = Setting {
    name: "impulse",
    key: AMOUNT,
    label: "Impulse",
    help: "Newton seconds along this Empty's +Y axis. A player weighs 60 kg",
    value: SettingType::Number(Number {
        unit: Unit::NewtonSeconds,
        default: 100.0,
        least: 1.0,
        most: None,
    }),
};
const MESSAGE: Setting = Setting {
    name: "message",
    key: TEXT,
    label: "Text",
    help: "Up to 160 bytes",
    value: SettingType::Text { example: "The way is open.", most_bytes: Some(MAX_TEXT) },
};
pub const GIFT: Setting = Setting {
    name: "gift",
    key: AMOUNT,
    label: "Health",
    help: "What the player who takes it gains",
    value: SettingType::Number(Number::health(25.0)),
};
pub const RETURN: Setting = Setting {
    name: "return",
    key: SECONDS,
    label: "Back After",
    help: "Seconds until it can be taken again",
    value: SettingType::Number(Number::seconds(20.0)),
};
pub const ROUNDS_NUMBER: Number =
    Number { unit: Unit::Rounds, default: 10.0, least: 0.0, most: Some(MAX_ROUNDS as f32) };
/// The panel has a field of its own for it.
pub const ROUNDS: Setting = Setting {
    name: "rounds",
    key: AMMO,
    label: "Rounds",
    help: "",
    value: SettingType::Number(ROUNDS_NUMBER),
};
const PATROL: Setting = Setting {
    name: "patrol",
    key: TARGET,
    label: "Patrol To",
    help: "It walks to this object and back, or along it if it is a curve",
    value: SettingType::Link,
};
const LINES: Setting = Setting {
    name: "lines",
    key: TEXT,
    label: "Lines",
    help: "Keywords, a colon and the answer, with | between lines",
    value: SettingType::Text {
        example: "hello, hi: Welcome. Ask me about the door. | \
                  door, gate: Use the switch beside it.",
        most_bytes: None,
    },
};

const fn kind(
    word: &'static str,
    label: &'static str,
    help: &'static str,
    settings: &'static [Setting],
) -> Kind {
    Kind { word, label, help, takes_inputs: false, settings, also_reads: &[], lower: None }
}

const fn mode(mode: Mode, help: &'static str) -> Word {
    Word { word: mode.word(), label: mode.label(), help }
}

/// A sensor that players set off, which may belong to a team.
const fn of_players(word: &'static str, label: &'static str, help: &'static str) -> Kind {
    Kind { also_reads: &[TEAM], ..kind(word, label, help, &[]) }
}

/// A kind that takes inputs.
const fn listener(
    word: &'static str,
    label: &'static str,
    help: &'static str,
    settings: &'static [Setting],
) -> Kind {
    Kind { takes_inputs: true, ..kind(word, label, help, settings) }
}

impl Kind {
    const fn lowered(self, lower: fn(&ActuatorSource) -> Actuator) -> Self {
        Self { lower: Some(lower), ..self }
    }
}
