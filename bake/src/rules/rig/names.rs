//! What a bone's name says of the part of a body that it belongs to.

use schemas::dummy::{FOREARMS, HEAD, SHINS, THIGHS, UPPER_ARMS};

/// Words that mark a control bone, or a twist bone that only follows its parent's rotation.
const HELPERS: [&str; 8] = ["ik", "mch", "pole", "target", "control", "ctrl", "twist", "roll"];
const SPINE: [&str; 7] = ["hips", "pelvis", "spine", "torso", "chest", "abdomen", "waist"];
/// Rigify's neck and head.
const HIGH_SPINE: [&str; 3] = ["spine.004", "spine.005", "spine.006"];

struct Limb {
    /// The word that may name either the upper or the lower half of the limb.
    either: &'static str,
    /// What the names of the upper half, the lower half and the hand or foot contain.
    names: [&'static [&'static str]; 3],
    upper: [usize; 2],
    lower: [usize; 2],
}

const LIMBS: [Limb; 2] = [
    Limb {
        either: "arm",
        names: [
            &["upperarm", "uparm", "armupper"],
            &["forearm", "lowerarm", "armlower", "elbow"],
            &["hand", "wrist"],
        ],
        upper: UPPER_ARMS,
        lower: FOREARMS,
    },
    Limb {
        either: "leg",
        names: [
            &["thigh", "upleg", "upperleg", "legupper"],
            &["shin", "calf", "lowerleg", "leglower", "knee"],
            &["foot", "ankle", "toe"],
        ],
        upper: THIGHS,
        lower: SHINS,
    },
];

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Role {
    /// Neither a bone nor a descendant of one.
    Loose,
    /// One of the bones from the hips to the chest.
    Spine,
    /// Any other node of the rig that belongs to neither the head nor a limb.
    Trunk,
    /// A candidate for the first bone of this part of the template.
    Starts(usize),
    /// The hand of this forearm, or the foot of this shin.
    Ends(usize),
    /// A node that inherits this part from its parent.
    Follows(usize),
}

impl Role {
    /// `None` for the trunk, which is divided by height.
    pub fn part(self) -> Option<usize> {
        match self {
            Self::Starts(part) | Self::Ends(part) | Self::Follows(part) => Some(part),
            _ => None,
        }
    }
}

/// The role of a bone whose parent has the role `above`. `stated` is the part that its `hulken_part` names.
pub fn of_bone(name: &str, above: Role, stated: Option<usize>) -> Role {
    let named = role(name, above.part().filter(|part| *part >= HEAD));
    match stated {
        // If the name agrees with `hulken_part`, keep its role: it may mark a hand or a foot.
        Some(part) if named.and_then(Role::part) != Some(part) => Role::Starts(part),
        _ => named.unwrap_or(above.part().map_or(Role::Trunk, Role::Follows)),
    }
}

/// The role that a bone's name implies. `above` is its parent's part, or `None` for the trunk.
fn role(name: &str, above: Option<usize>) -> Option<Role> {
    let mut words = words(name.rsplit(':').next()?);
    if words.iter().any(|word| HELPERS.contains(&word.as_str())) {
        return None;
    }
    let side = take_side(&mut words);
    let joined = words.concat();
    let says = |names: &[&str]| names.iter().any(|name| joined.contains(name));
    let Some(side) = side else {
        let is_head = says(&["neck", "head"]) || HIGH_SPINE.iter().any(|end| name.ends_with(end));
        let spine = (above.is_none() && says(&SPINE)).then_some(Role::Spine);
        return is_head.then_some(Role::Starts(HEAD)).or(spine);
    };
    LIMBS.iter().find_map(|limb| {
        let upper = limb.upper[side];
        let lower = limb.lower[side];
        let by_name = [Role::Starts(upper), Role::Starts(lower), Role::Ends(lower)];
        let by_place = match above {
            Some(part) if part == upper => Role::Starts(lower),
            Some(part) if part == lower => Role::Ends(lower),
            _ => Role::Starts(upper),
        };
        let named = limb.names.iter().position(|names| says(names)).map(|at| by_name[at]);
        named.or(words.iter().any(|word| word == limb.either).then_some(by_place))
    })
}

/// `LeftUpLeg` and `left_up.leg2` both give left, up and leg.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for letter in name.chars() {
        if letter.is_uppercase() && last.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
        last = letter;
    }
    let spaced = spaced.to_lowercase().replace("left", " l ").replace("right", " r ");
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Removes the word for a side from `words`, and returns 0 for left or 1 for right.
fn take_side(words: &mut Vec<String>) -> Option<usize> {
    let at = words.iter().position(|word| word == "l" || word == "r")?;
    Some(usize::from(words.remove(at) == "r"))
}
