//! All that one frame shows of a client's game.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::client::{Animated, Client, InterpolatedState};
use crate::game::systems::{Display, View};
use crate::game::{GameState, PlayerExtras};
use crate::net::records::Standing;
use crate::net::{MAX_NAME, tidy};
use crate::sim::{Actor, Map, PlayerId};
use crate::tuning::Weapon;

pub struct Moment<'a> {
    pub map: &'a Map,
    /// The local player's, as `extras` are.
    pub id: PlayerId,
    pub extras: PlayerExtras,
    pub shown: InterpolatedState,
    pub animated: Animated,
    pub game: GameState,
    pub view: View,
    pub display: Display,
    pub standings: BTreeMap<PlayerId, Standing>,
}

impl<'a> Moment<'a> {
    /// `None` until the client has joined.
    pub fn of(map: &'a Map, client: &mut Client, now: Duration) -> Option<Self> {
        let shown = client.interpolated_state(now)?;
        let (id, game) = (client.id()?, client.game()?.clone());
        let standings = client.standings();
        let names = standings.iter().map(|(id, row)| (*id, row.name.clone())).collect();
        let view = shown.view(&game, id).seen_by(id, names);
        let display = game.display(&view);
        let (extras, animated) = (client.own_extras(), client.take_animated());
        Some(Self { map, id, extras, shown, animated, game, view, display, standings })
    }

    /// That of a player or a character.
    pub fn name(&self, id: PlayerId) -> String {
        match Actor::of(id) {
            Actor::Character(at) if let Some(it) = self.map.setup.logic.characters.get(at) => {
                tidy(&it.home.name, MAX_NAME)
            }
            _ => self.view.name(id).into(),
        }
    }

    /// The weapon with that index, and the first for one that the level lacks.
    pub fn weapon(&self, slot: u8) -> (u8, &Weapon) {
        let weapons = &self.game.tuning().weapons;
        weapons.get(usize::from(slot)).map_or((0, &weapons[0]), |weapon| (slot, weapon))
    }

    /// The weapon that a player holds.
    pub fn held_by(&self, id: PlayerId) -> (u8, &Weapon) {
        let own = || self.extras.inventory.held(&self.game.tuning().weapons) as u8;
        self.weapon(if id == self.id {
            own()
        } else {
            self.animated.weapons.get(&id).copied().unwrap_or(0)
        })
    }
}
