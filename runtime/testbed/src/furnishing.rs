//! Adds what a game is made of to a world: a mode, flags, points, weapons and scripts.

use glam::Vec3;
use schemas::logic::Role;
use schemas::sections::{CONTROL_POINT, Entity, FLAG, Field, MatchRules, Mode, Script, Team};
use schemas::tuning::{Supply, Weapon};

use crate::{Builder, cube_of};

impl Builder {
    /// With its usual limits, and no warm-up.
    pub fn mode(mut self, mode: Mode) -> Self {
        self.rules = Some(MatchRules { warm_up: 0, ..MatchRules::usual(mode) });
        self
    }

    pub fn ruled(mut self, change: impl FnOnce(&mut MatchRules)) -> Self {
        change(self.rules.as_mut().expect("it has a mode"));
        self
    }

    /// Replaces the spawns. Red's face +Y, and blue's -Y.
    pub fn team_spawns(self, red: &[[f32; 3]], blue: &[[f32; 3]]) -> Self {
        let of_red = red.iter().map(|at| ((*at, 0.0), Team::Red));
        let of_blue = blue.iter().map(|at| ((*at, std::f32::consts::PI), Team::Blue));
        let (spawns, teams): (Vec<_>, Vec<_>) = of_red.chain(of_blue).unzip();
        self.spawns(&spawns).ruled(|rules| rules.spawns = (0..).zip(teams).collect())
    }

    /// Adds a goal with a component, which is touched within `half` metres of its foot.
    pub fn entity(
        mut self,
        component: &str,
        foot: [f32; 3],
        half: f32,
        fields: &[(&str, Field)],
    ) -> Self {
        let at = Vec3::from(foot);
        let volume = cube_of(
            (at - Vec3::new(half, half, 0.0)).into(),
            (at + Vec3::new(half, half, 2.0)).into(),
        );
        self.entities.0.push(Entity {
            component: component.into(),
            name: format!("{component} {}", self.entities.0.len()),
            position: foot,
            yaw: 0.0,
            volume: volume.to_cols_array(),
            fields: fields.iter().map(|(name, field)| ((*name).into(), field.clone())).collect(),
            carrier: None,
            is_goal: true,
        });
        self
    }

    /// Makes it Capture the Flag.
    pub fn flags(self, red: [f32; 3], blue: [f32; 3]) -> Self {
        let add = |world: Self, (team, foot): (Team, [f32; 3])| {
            let fields =
                [("team", Field::Text(team.name().into())), ("has_model", Field::Flag(false))];
            world.entity(FLAG, foot, 0.6, &fields)
        };
        Team::BOTH.into_iter().zip([red, blue]).fold(self.mode(Mode::CaptureTheFlag), add)
    }

    /// Makes it Control Points. Each is 4 m across.
    pub fn points(self, feet: &[[f32; 3]]) -> Self {
        let add = |world: Self, foot: &[f32; 3]| world.entity(CONTROL_POINT, *foot, 2.0, &[]);
        feet.iter().fold(self.mode(Mode::ControlPoints), add)
    }

    /// Every life starts with the rifle, the shotgun and the launcher.
    pub fn armed(mut self) -> Self {
        self.tuning.weapons = Weapon::built_in().map(|it| Weapon { is_issued: true, ..it }).into();
        self
    }

    /// Adds a pickup of rounds, and perhaps of a weapon that is built in, by its index.
    pub fn supply(mut self, position: [f32; 3], weapon: Option<u8>, rounds: u16) -> Self {
        if self.tuning.weapons.len() == 1 {
            self.tuning.weapons = Weapon::built_in().into();
        }
        let pickup = self.setup.logic.pickups.len();
        self.tuning.supplies.push(Supply { pickup: pickup as u16, weapon, rounds });
        self = self.pickup("Supply", position);
        self.setup.logic.pickups[pickup].health = 0;
        self
    }

    /// Adds a controller that runs a script.
    pub fn script(self, source: &str, inputs: &[u16]) -> Self {
        let mut world = self.node(Role::Or, inputs).named("Script");
        world.scripts.0.push(Script { node: world.last_node(), source: source.into() });
        world
    }
}
