//! Finds which of a rig's bones make each of the dummy's parts: by their names, or else by their shape.

use schemas::dummy::{ABDOMEN, CHEST, FOREARMS, HEAD, PARTS, PELVIS, SHINS, THIGHS, UPPER_ARMS};

use super::fitting::Figure;
use super::names::{self, Role};
use super::{CHARACTER_BONES, MODEL_RIG};
use crate::rules::Judge;
use crate::rules::properties::PART;
use crate::spelling::suggestion;

type Starts = [Option<usize>; PARTS.len()];

pub struct Parts {
    /// By part: its first bone. A short spine gives several parts the same.
    pub starts: [usize; PARTS.len()],
    /// By bone: its part.
    pub of_bones: Vec<usize>,
    /// Whether it is no humanoid, so that all is its pelvis.
    pub is_one_piece: bool,
}

impl Parts {
    pub fn faces_backward(&self, figure: &Figure<'_>) -> bool {
        let is_swapped = |pair: [usize; 2]| {
            let [left, right] = pair.map(|part| figure.head(self.starts[part]).x);
            left > right
        };
        is_swapped(THIGHS) && is_swapped(UPPER_ARMS)
    }
}

pub fn find(judge: &mut Judge<'_>, armature: usize, figure: &Figure<'_>, is_model: bool) -> Parts {
    let rule = if is_model { &MODEL_RIG } else { &CHARACTER_BONES };
    for bone in &figure.skeleton.bones {
        if let Some(typed) = bone.part.as_ref().filter(|typed| stated(typed).is_none()) {
            let problem = format!(
                "has the bone \"{}\", whose {PART} is \"{typed}\", which is no part",
                bone.name
            );
            let names = PARTS.map(|part| part.name);
            let help = format!("{} Use one of {}.", suggestion(typed, names), names.join(", "));
            judge.report_object(
                armature,
                rule.fault(problem).at_property(PART).help(help.trim_start()).instead("ignored it"),
            );
        }
    }
    let roles = roles(figure);
    let weighs = figure.weighing();
    let named = by_names(figure, &roles, &weighs);
    let whole = |starts: Starts| {
        starts.iter().all(Option::is_some).then(|| starts.map(Option::unwrap_or_default))
    };
    if let Some(starts) = whole(named) {
        return Parts { starts, of_bones: share_out(figure, &starts, &roles), is_one_piece: false };
    } else if let Some(starts) = by_shape(figure, &weighs).and_then(whole) {
        return Parts { starts, of_bones: share_out(figure, &starts, &[]), is_one_piece: false };
    }

    let lacking = PARTS.iter().zip(named).filter(|(_, start)| start.is_none());
    let lacking = Vec::from_iter(lacking.map(|(part, _)| part.name)).join(", ");
    let fault =
        rule.fault(format!("is a character's rig with no bone for {lacking}")).at_property(PART);
    let fault =
        fault.help(format!("Give the first bone of each of those parts a {PART} with its name."));
    judge.report_object(armature, fault.instead("made it one piece"));
    let first = weighs.iter().position(|weighs| *weighs).unwrap_or(0);
    Parts { starts: [first; PARTS.len()], of_bones: vec![PELVIS; weighs.len()], is_one_piece: true }
}

fn stated(typed: &str) -> Option<usize> {
    PARTS.iter().position(|part| part.name == typed)
}

fn roles(figure: &Figure<'_>) -> Vec<Role> {
    let mut roles: Vec<Role> = Vec::new();
    for bone in &figure.skeleton.bones {
        let above = bone.parent.map_or(Role::Trunk, |parent| roles[parent]);
        roles.push(names::of_bone(&bone.name, above, bone.part.as_deref().and_then(stated)));
    }
    roles
}

fn by_names(figure: &Figure<'_>, roles: &[Role], weighs: &[bool]) -> Starts {
    // A control rig has several bones of one name, of which one deforms.
    let with_role = |role: Role| {
        let all = Vec::from_iter((0..roles.len()).filter(|at| roles[*at] == role));
        let weighing = Vec::from_iter(all.iter().copied().filter(|at| weighs[*at]));
        if weighing.is_empty() { all } else { weighing }
    };
    let is_stated = |at: &usize| figure.skeleton.bones[*at].part.is_some();
    let first = |part: usize| {
        let mut own = (0..roles.len()).filter(|at| roles[*at] == Role::Starts(part));
        own.find(is_stated).or(with_role(Role::Starts(part)).first().copied())
    };
    let mut starts: Starts = std::array::from_fn(first);
    let mut spine = with_role(Role::Spine);
    spine.sort_by(|a, b| figure.head(*a).z.total_cmp(&figure.head(*b).z));
    divide_spine(&spine, &mut starts);
    starts
}

/// `spine` goes from the hips up.
fn divide_spine(spine: &[usize], starts: &mut Starts) {
    let at = |place: usize| spine.get(place).or(spine.last()).copied();
    starts[PELVIS] = starts[PELVIS].or(at(0));
    starts[ABDOMEN] = starts[ABDOMEN].or(at(1)).or(starts[PELVIS]);
    starts[CHEST] = starts[CHEST].or(at((spine.len() / 2).max(2))).or(starts[ABDOMEN]);
}

/// Takes the highest bone for the head, the lowest on each side for a foot, and the one that is
/// furthest along its bones from the spine on each side for a hand.
fn by_shape(figure: &Figure<'_>, weighs: &[bool]) -> Option<Starts> {
    let bones = &figure.skeleton.bones;
    let head = |bone: usize| figure.head(bone);
    let path_to = |bone: usize| {
        let mut path = Vec::from_iter(std::iter::successors(Some(bone), |at| bones[*at].parent));
        path.reverse();
        path
    };
    let best = |among: &dyn Fn(usize) -> bool, score: &dyn Fn(usize) -> f32| {
        let candidates = (0..bones.len()).filter(|at| weighs[*at] && among(*at));
        candidates.max_by(|a, b| score(*a).total_cmp(&score(*b)))
    };
    let height = head(best(&|_| true, &|at| head(at).z)?).z;
    let trunk = path_to(best(&|at| head(at).x.abs() < 0.05 * height, &|at| head(at).z)?);
    // The last bone of the trunk on the way to a bone, and those after it.
    let branch = |bone: usize| {
        let path = path_to(bone);
        let shared = path.iter().zip(&trunk).take_while(|(a, b)| a == b).count();
        (shared.saturating_sub(1), path[shared..].to_vec())
    };
    // Of a limb's bones, the two in a row that are longest together.
    let halves = |limb: &[usize]| {
        let length = |at: usize| match limb.get(at + 1) {
            Some(next) => head(limb[at]).distance(head(*next)),
            None => figure.rests[limb[at]].y_axis.length() * bones[limb[at]].length,
        };
        let both = |at: &usize| length(*at).min(length(at + 1));
        let first =
            (0..limb.len().checked_sub(1)?).rev().max_by(|a, b| both(a).total_cmp(&both(b)))?;
        Some([limb[first], limb[first + 1]])
    };

    let mut starts: Starts = [None; PARTS.len()];
    let (mut hips, mut shoulders) = (0, 0);
    for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
        let is_on_side = |at: usize| head(at).x * sign > 0.0 && !trunk.contains(&at);
        let (root, leg) = branch(best(&is_on_side, &|at| -head(at).z)?);
        let is_arm = |at: usize| is_on_side(at) && branch(at).0 > root;
        let away = |at: usize| {
            let (root, limb) = branch(at);
            let joints = Vec::from_iter([trunk[root]].into_iter().chain(limb).map(head));
            joints.array_windows().map(|[from, to]| from.distance(*to)).sum()
        };
        let (top, arm) = branch(best(&is_arm, &away)?);
        [starts[THIGHS[side]], starts[SHINS[side]]] = halves(&leg)?.map(Some);
        [starts[UPPER_ARMS[side]], starts[FOREARMS[side]]] = halves(&arm)?.map(Some);
        (hips, shoulders) = (root, top);
    }
    starts[HEAD] = trunk.get(shoulders + 1).copied();
    divide_spine(&trunk[hips..=shoulders], &mut starts);
    Some(starts)
}

/// Each bone's part: by its role, else its parent's, and on the spine by its height.
fn share_out(figure: &Figure<'_>, starts: &[usize; PARTS.len()], roles: &[Role]) -> Vec<usize> {
    let mut parts: Vec<usize> = Vec::new();
    for (at, bone) in figure.skeleton.bones.iter().enumerate() {
        let is_above = |part: &usize| figure.head(at).z >= figure.head(starts[*part]).z;
        let by_height = [CHEST, ABDOMEN].into_iter().find(is_above).unwrap_or(PELVIS);
        let own = starts.iter().position(|start| *start == at);
        let inherited = bone.parent.map_or(PELVIS, |parent| parts[parent]);
        parts.push(own.unwrap_or(match roles.get(at) {
            Some(Role::Spine) => by_height,
            Some(Role::Starts(part) | Role::Ends(part)) => *part,
            _ => inherited,
        }));
    }
    parts
}
