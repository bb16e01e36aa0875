//! What a level's logic means for a route: what each sensor sets off, and what sets each node off.

use schemas::logic::{Node, Role, Sense};
use schemas::sections::{Actuator, Playback, Scripts, Team};

use crate::sim::movers::MoverState;
use crate::sim::{Cell, Map, TICKS_PER_SECOND};

pub struct Wiring {
    nodes: Vec<Node>,
    actuators: Vec<Option<Actuator>>,
    /// For each sensor, the nodes that it alone sets off, at once and every time.
    direct: Vec<Vec<u16>>,
    /// For each sensor, all the nodes that its signal enters into.
    fed: Vec<Vec<u16>>,
    /// For each node, whether what it does is for good.
    lasts: Vec<bool>,
    has_bodies: bool,
    /// For each node, the only team that sets it off.
    teams: Vec<Option<Team>>,
    /// The nodes that are scripts. What those will do cannot be told.
    scripts: Vec<u16>,
}

/// A door that waits for so many ticks is as good as open for the whole match.
const FOR_GOOD: u32 = 300 * TICKS_PER_SECOND;

/// What a player can do about a node's signal.
#[derive(Default)]
pub struct Levers {
    /// Setting any of these sensors off would help.
    pub sensors: Vec<u16>,
    /// Whether it will come as wanted by itself.
    pub comes: bool,
}

impl Wiring {
    pub fn of(map: &Map) -> Self {
        let nodes = map.setup.logic.nodes.clone();
        let mut outputs = vec![Vec::new(); nodes.len()];
        for (node, at) in nodes.iter().zip(0u16..) {
            for input in &node.inputs {
                outputs[usize::from(*input)].push(at);
            }
        }
        let scripts = map.world.unpacked::<Scripts>().unwrap_or_default().0;
        let scripts = Vec::from_iter(scripts.iter().map(|script| script.node));
        let downstream = |passes: &dyn Fn(u16, &Node) -> bool| {
            let from = |sensor: usize| {
                let mut found = Vec::new();
                let mut is_found = vec![false; nodes.len()];
                let mut waiting = outputs[sensor].clone();
                while let Some(at) = waiting.pop() {
                    let index = usize::from(at);
                    if passes(at, &nodes[index]) && !std::mem::replace(&mut is_found[index], true) {
                        found.push(at);
                        waiting.extend(&outputs[index]);
                    }
                }
                found.sort_unstable();
                found
            };
            let is_sensor = |at: usize| matches!(nodes[at].role, Role::Sense { .. });
            Vec::from_iter((0..nodes.len()).map(|at| if is_sensor(at) { from(at) } else { vec![] }))
        };
        let direct = downstream(&|at, node| match node.role {
            _ if scripts.contains(&at) => false,
            Role::And => node.inputs.len() == 1,
            Role::Not | Role::Once | Role::Count { .. } | Role::Delay { .. } => false,
            _ => true,
        });
        let fed = downstream(&|_, _| true);
        let has_bodies = !map.bodies.is_empty();
        let is_count = |input: &u16| matches!(nodes[usize::from(*input)].role, Role::Count { .. });
        let lasts = Vec::from_iter(nodes.iter().map(|node| match node.role {
            Role::Count { .. } => true,
            Role::Once => node.inputs.iter().any(is_count),
            Role::Move { mover } => {
                map.playback(mover.into()) != Playback::BackAndForth
                    || map.setup.logic.movers[usize::from(mover)].wait >= FOR_GOOD
            }
            _ => false,
        }));
        Self {
            nodes,
            actuators: map.actuators(),
            direct,
            fed,
            lasts,
            has_bodies,
            teams: map.sensor_teams(),
            scripts,
        }
    }

    pub fn sense_of(&self, node: u16) -> Option<Sense> {
        match self.nodes.get(usize::from(node))?.role {
            Role::Sense { sense, .. } => Some(sense),
            _ => None,
        }
    }

    pub fn actuator(&self, node: u16) -> Option<&Actuator> {
        self.actuators.get(usize::from(node))?.as_ref()
    }

    /// The nodes that a sensor alone sets off, at once and every time.
    pub fn direct(&self, sensor: u16) -> &[u16] {
        self.direct.get(usize::from(sensor)).map_or(&[], Vec::as_slice)
    }

    /// All the nodes that a sensor's signal enters into.
    pub fn fed(&self, sensor: u16) -> &[u16] {
        self.fed.get(usize::from(sensor)).map_or(&[], Vec::as_slice)
    }

    /// Whether standing in a sensor keeps a platform from all the stations that need these `signals`.
    #[doc(hidden)]
    pub fn holds_away(
        &self,
        sensor: u16,
        signals: impl IntoIterator<Item = Option<(u16, bool)>>,
    ) -> bool {
        let is_denied = |signal: Option<(u16, bool)>| {
            signal.is_some_and(|(node, on)| !on && self.direct(sensor).contains(&node))
        };
        self.sense_of(sensor) == Some(Sense::Occupied) && signals.into_iter().all(is_denied)
    }

    /// The health that a sensor takes at once.
    pub fn harm(&self, sensor: u16) -> u32 {
        let harm = |node: &u16| match self.actuator(*node) {
            Some(Actuator::Hurt { health }) => u32::from(*health),
            _ => 0,
        };
        self.direct(sensor).iter().map(harm).sum()
    }

    pub fn hurts(&self, node: u16) -> bool {
        matches!(self.actuator(node), Some(Actuator::Hurt { .. }))
    }

    /// Whether a node is a teleport or a jump pad.
    pub fn displaces(&self, node: u16) -> bool {
        matches!(self.actuator(node), Some(Actuator::Teleport { .. } | Actuator::Launch { .. }))
    }

    /// Whether a sensor works only doors, lifts and sounds. A character sets off no other.
    pub fn only_moves(&self, sensor: u16) -> bool {
        self.fed(sensor)
            .iter()
            .all(|node| matches!(self.actuator(*node), None | Some(Actuator::Sound)))
    }

    /// The sensors that a step sets off, given those whose volumes it starts and ends in.
    pub fn crossed<'a>(&'a self, from: &'a [u16], to: &'a [u16]) -> impl Iterator<Item = u16> + 'a {
        let is_left = |sensor: &u16| self.sense_of(*sensor) == Some(Sense::Left);
        let entered = to.iter().filter(move |each| !from.contains(each) && !is_left(each));
        let left = from.iter().filter(move |each| !to.contains(each) && is_left(each));
        entered.chain(left).copied()
    }

    pub fn team_of(&self, sensor: u16) -> Option<Team> {
        self.teams.get(usize::from(sensor)).copied().flatten()
    }

    /// Whether a player of that team sets a sensor off. One of no team stands for both.
    pub fn serves(&self, sensor: u16, team: Option<Team>) -> bool {
        self.team_of(sensor).zip(team).is_none_or(|(owner, team)| owner == team)
    }

    /// Whether that step throws, teleports or kills any player who has `health`.
    pub fn bars(&self, from: &[u16], to: &[u16], health: u8) -> bool {
        self.bars_team(from, to, health, None)
    }

    /// The same for the players of one team.
    pub fn bars_team(&self, from: &[u16], to: &[u16], health: u8, team: Option<Team>) -> bool {
        let applies = |sensor: &u16| self.team_of(*sensor).is_none_or(|it| Some(it) == team);
        self.crossed(from, to).filter(applies).any(|sensor| {
            self.harm(sensor) >= health.into()
                || self.direct(sensor).iter().any(|node| self.displaces(*node))
        })
    }

    fn is_script(&self, node: usize) -> bool {
        self.scripts.contains(&(node as u16))
    }

    /// For each node, whether it can be off and whether it can be on. `is_set` tells the sensors
    /// that players can get to, and the counts that are on already. It errs toward yes, as if a friend
    /// held each switch. For one who `is_late`, all that happens once has happened.
    pub fn signals(&self, is_set: impl Fn(usize) -> bool, is_late: bool) -> Vec<[bool; 2]> {
        let mut signals = vec![[false; 2]; self.nodes.len()];
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (at, node) in self.nodes.iter().enumerate() {
                let inputs = || node.inputs.iter().map(|input| signals[usize::from(*input)]);
                let (all_off, any_on) = (inputs().all(|it| it[0]), inputs().any(|it| it[1]));
                let signal = match node.role {
                    _ if self.is_script(at) => [true, true],
                    Role::Count { .. } if is_late && is_set(at) => [false, true],
                    _ if is_late && self.lasts[at] && is_set(at) => [true, true],
                    Role::Once if is_late => [true, false],
                    Role::Sense { sense: Sense::Touched, .. } => [true, self.has_bodies],
                    Role::Sense { .. } => [true, is_set(at)],
                    Role::Timer { .. } => [true, true],
                    Role::And => [inputs().any(|it| it[0]), any_on && inputs().all(|it| it[1])],
                    Role::Not => [any_on, all_off],
                    Role::Count { .. } => [true, any_on || is_set(at)],
                    Role::Once | Role::Delay { .. } => [true, any_on],
                    _ => [all_off, any_on],
                };
                has_grown |= std::mem::replace(&mut signals[at], signal) != signal;
            }
        }
        signals
    }

    /// Whether what a node does is for good.
    pub fn lasts(&self, node: usize) -> bool {
        self.lasts[node]
    }

    /// How a node's signal can be made `on` or off, from the logic's state as it is.
    pub fn levers(&self, node: u16, on: bool, cells: &[Cell]) -> Levers {
        let mut levers = Levers::default();
        let mut is_seen = vec![[false; 2]; self.nodes.len()];
        let mut waiting = vec![(usize::from(node), on)];
        while let Some((at, on)) = waiting.pop() {
            let Some((node, cell)) = self.nodes.get(at).zip(cells.get(at)) else { continue };
            if std::mem::replace(&mut is_seen[at][usize::from(on)], true) {
                continue;
            }
            let inputs = node.inputs.iter().map(|input| usize::from(*input));
            let is_on = |input: &usize| cells.get(*input).is_some_and(|cell| cell.on);
            match (&node.role, on) {
                (Role::Move { .. }, true) if cell.load::<MoverState>().wait > 0 => {
                    levers.comes = true
                }
                // Even one that is on now may have to be set off again.
                (Role::Sense { .. }, true) => levers.sensors.push(at as u16),
                _ if cell.on == on => levers.comes = true,
                _ if self.is_script(at) => {
                    levers.comes |= node.inputs.is_empty();
                    waiting.extend(inputs.filter(|it| !is_on(it)).map(|it| (it, true)));
                }
                (Role::Timer { .. } | Role::Sense { .. }, _) => levers.comes = true,
                (Role::Once | Role::Delay { .. }, false) => levers.comes = true,
                (Role::Delay { .. }, true) if cell.is_counting() => levers.comes = true,
                (Role::Once, true) if cell.is_counting() => {}
                (Role::Count { .. }, false) => {}
                (Role::Not, _) => waiting.extend(inputs.map(|input| (input, !on))),
                (Role::And, true) => {
                    waiting.extend(inputs.filter(|it| !is_on(it)).map(|it| (it, on)))
                }
                (_, true) => waiting.extend(inputs.map(|input| (input, on))),
                (_, false) => waiting.extend(inputs.filter(is_on).map(|input| (input, on))),
            }
        }
        levers
    }
}
