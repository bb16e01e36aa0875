//! A game's own systems, through the interface that the manual offers.

use std::sync::Arc;

use runtime::gameplay::{
    Announcement, Display, Entity, Game, Goal, Level, LevelError, Participant, PlayerId, System,
    Systems, Vec3, View,
};
use schemas::sections::{Field, Mode};
use serde::Deserialize;
use simulation::game::News;
use testbed::lan::{self, FAR, Lan};
use testbed::{Builder, Party};

use crate::{AHEAD, corrections, navigated};

/// Whoever touches a gem scores its value, is given a shotgun, and is sent back to the start.
struct Gems(Vec<Entity<Gem>>);

#[derive(Deserialize)]
struct Gem {
    value: i32,
}

impl System for Gems {
    /// How many have been found.
    type State = usize;
    type Event = PlayerId;

    fn new(level: &Level<'_>) -> Result<Self, LevelError> {
        Ok(Self(level.entities("gem")?))
    }

    fn tick(&self, found: &mut usize, game: &mut Game<'_, PlayerId>) {
        let Some(gem) = self.0.get(*found) else { return };
        if let Some(player) = game.view().players().iter().find(|it| gem.is_touched_by(it)) {
            *found += 1;
            game.score_player(player.id, gem.component.value);
            game.give(player.id, "shotgun", 2);
            game.teleport(player.id, Vec3::ZERO, 0.0);
            game.emit(player.id);
        }
    }

    fn show(&self, found: &usize, _: &View, display: &mut Display) {
        display.line(format!("{found} found"), None);
    }

    fn react(&self, finder: PlayerId, _: &View) -> Option<Announcement> {
        Some(Announcement::new(format!("Player {finder} found one"), None))
    }

    fn goal(&self, found: &usize, _: &View, _: &Participant) -> Option<Goal> {
        self.0.get(*found).map(Goal::entity)
    }
}

fn gems() -> Systems {
    Systems::new().with::<Gems>()
}

fn mine(second: [f32; 3], value: Field) -> Builder {
    let world = Builder::default().terrain(12, 2.0, |_| 0.0).mode(Mode::Custom);
    let world = world.supply([9.0, -9.0, 9.0], Some(1), 1);
    let world = world.entity("gem", [0.0, 4.0, 0.0], 0.3, &[("value", Field::Integer(2))]);
    world.entity("gem", second, 0.3, &[("value", value)])
}

#[test]
fn its_state_and_events_reach_each_client_and_what_it_does_is_predicted() {
    let level = lan::level(mine([0.0, 8.0, 0.0], Field::Integer(5)));
    let mut lan = Lan::with_systems(level, 8, gems());
    lan.join(FAR);
    lan.run(1.0);
    lan.hold(0, AHEAD);
    lan.run(3.5);
    assert_eq!((lan.server.game.common.roster[&0].score, corrections(&lan)), (7, 0));
    assert_eq!(lan.server.game.weapon_of(0), 1);
    lan.join(FAR);
    lan.run(1.0);
    let view = lan.server.game.view(&lan.server.state);
    for (seat, events) in lan.seats.iter_mut().zip([2, 0]) {
        let news = Vec::from_iter(std::iter::from_fn(|| seat.client.poll_news()));
        let game = seat.client.game().unwrap();
        let told = news.iter().filter_map(|news| match news {
            News::Emitted { system, bytes } => game.reaction(&view, *system, bytes),
            _ => None,
        });
        assert_eq!(Vec::from_iter(told.map(|it| it.text)), vec!["Player 0 found one"; events]);
        assert_eq!(game.display(&view).lines, [("2 found".into(), None)]);
    }
}

#[test]
fn bots_go_where_it_says_and_it_restarts_from_every_tick() {
    let (map, nav) = navigated(mine([-8.0, -3.0, 0.0], Field::Integer(5)));
    let mut party = Party::with_systems(map, &gems(), 1);
    party.give_brains(nav, 1);
    party.assert_restarts(6.0, |_| ());
    assert_eq!(party.score(0), 7);
}

#[test]
fn a_client_of_another_game_is_told_so() {
    let mut lan = Lan::with_systems(lan::level(mine([0.0; 3], Field::Integer(1))), 8, gems());
    lan.systems = Systems::new();
    lan.join(FAR);
    lan.run(2.0);
    let why = lan.seats[0].client.ended().unwrap().to_string();
    assert!(why.contains("another game"), "{why}");
}

#[test]
fn one_that_cannot_read_its_component_is_named_and_the_level_is_played_without_it() {
    let map = Arc::new(mine([0.0; 3], Field::Text("much".into())).map());
    let mut party = Party::with_systems(map, &gems(), 1);
    party.hold(0, AHEAD, 2.0);
    let why = party.stopped().unwrap();
    assert!(why.contains("Gems cannot play: the gem of \"gem 1\": invalid type"), "{why}");
    assert!(party.player(0).feet.y > 8.0);
}
