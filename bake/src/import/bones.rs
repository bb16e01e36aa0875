//! Tells from a rig's `hulken_part` properties, or else its bone names, which part of a body each node moves.

use schemas::dummy::{FOREARMS, HEAD, PARTS, SHINS, THIGHS, UPPER_ARMS};

use super::source::Source;
use super::tree::Tree;

const PART: &str = "hulken_part";
/// Words that mark a control, or a bone that only shares the turn of its parent.
const HELPERS: [&str; 8] = ["ik", "mch", "pole", "target", "control", "ctrl", "twist", "roll"];
const SPINE: [&str; 7] = ["hips", "pelvis", "spine", "torso", "chest", "abdomen", "waist"];
/// Rigify's neck and head.
const HIGH_SPINE: [&str; 3] = ["spine.004", "spine.005", "spine.006"];

struct Limb {
    /// A name that does not say which half it is.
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
    /// It is neither a bone nor under one.
    Loose,
    /// One of the bones from the hips to the chest.
    Spine,
    /// Any other that is not of the head or a limb.
    Trunk,
    /// It may be the first bone of this part of the template.
    Starts(usize),
    /// The hand of this forearm, or the foot of this shin.
    Ends(usize),
    /// It goes with this part.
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

/// A role for every node.
pub fn roles(source: &Source, tree: &Tree) -> Vec<Role> {
    let is_bone = &tree.is_bone;
    let mut roles = vec![Role::Loose; is_bone.len()];
    for &at in &tree.order {
        let above = tree.parents[at].map_or(Role::Loose, |parent| roles[parent]);
        let inherited = match above.part() {
            Some(part) => Role::Follows(part),
            None if above == Role::Loose && !is_bone[at] => Role::Loose,
            None => Role::Trunk,
        };
        if !is_bone[at] {
            roles[at] = inherited;
            continue;
        }
        let named = role(&tree.names[at], above.part().filter(|part| *part >= HEAD));
        roles[at] = match stated_part(source, at) {
            // A name that agrees may say more: that it is the hand or the foot.
            Some(part) if named.and_then(Role::part) != Some(part) => Role::Starts(part),
            _ => named.unwrap_or(inherited),
        };
    }
    roles
}

fn stated_part(source: &Source, bone: usize) -> Option<usize> {
    let holder = source.extras.take("nodes", bone)?;
    for key in holder.given.keys().filter(|key| *key != PART) {
        holder.leave_out(source, key, "a dummy's model has no use for it");
    }
    let stated = holder.given.get(PART)?;
    let part = PARTS.iter().position(|part| stated == part.name);
    if part.is_none() {
        holder.leave_out(source, PART, &format!("there is no part {stated}"));
    }
    part
}

/// What the name says, for a bone whose parent is of the part `above`, or of the trunk.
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
        let (upper, lower) = (limb.upper[side], limb.lower[side]);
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
    let (mut spaced, mut last) = (String::new(), ' ');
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

/// 0 for the left, and 1 for the right.
fn take_side(words: &mut Vec<String>) -> Option<usize> {
    let at = words.iter().position(|word| word == "l" || word == "r")?;
    Some(usize::from(words.remove(at) == "r"))
}
