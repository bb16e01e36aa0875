//! The weapons and rounds that a player holds.

use schemas::tuning::{MAX_WEAPONS, Supply, Weapon};

use super::Buttons;
use crate::replication::{Codec, Replicated};

/// Ticks from choosing a weapon until it can fire.
pub const SWITCH_TICKS: u8 = 15;

/// It is kept as the difference from what a life starts with, so the default is just that.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inventory {
    /// With none, it holds the one that a life starts with.
    chosen: Option<u8>,
    /// A bit for each weapon that it has picked up.
    found: u8,
    /// Ticks until the weapon in hand can fire.
    pub ready_in: u8,
    /// For each weapon, the rounds that it has gained, less those that it has fired.
    gained: [i16; MAX_WEAPONS],
}

impl Replicated for Inventory {
    fn fields(&mut self, codec: &mut impl Codec) {
        let slot = |word: i32| Some(u8::try_from(word.wrapping_sub(1)).ok());
        codec.mapped(&mut self.chosen, |slot| slot.map_or(0, |slot| i32::from(slot) + 1), slot);
        codec.exact(&mut self.found);
        codec.exact(&mut self.ready_in);
        for rounds in &mut self.gained {
            codec.exact(rounds);
        }
    }
}

impl Inventory {
    /// The index of the weapon in hand.
    pub fn held(&self, weapons: &[Weapon]) -> usize {
        let chosen = self.chosen.map(usize::from).filter(|slot| self.has(weapons, *slot));
        let issued = (0..weapons.len()).filter(|slot| weapons[*slot].is_issued);
        chosen.or_else(|| issued.min_by_key(|slot| !weapons[*slot].is_preferred)).unwrap_or(0)
    }

    pub fn has(&self, weapons: &[Weapon], slot: usize) -> bool {
        weapons.get(slot).is_some_and(|weapon| weapon.is_issued || self.found >> slot & 1 == 1)
    }

    /// `None` for a weapon that needs none.
    pub fn rounds(&self, weapons: &[Weapon], slot: usize) -> Option<u16> {
        let weapon = weapons.get(slot).filter(|weapon| weapon.needs_rounds())?;
        let issued = if weapon.is_issued { weapon.rounds } else { 0 };
        Some(issued.saturating_add_signed(self.gained[slot]).min(weapon.most_rounds))
    }

    pub fn can_fire(&self, weapons: &[Weapon], slot: usize) -> bool {
        self.has(weapons, slot) && self.rounds(weapons, slot) != Some(0)
    }

    /// Takes a command's choice, and returns the weapon that is ready to fire in this tick.
    pub(crate) fn step(&mut self, weapons: &[Weapon], buttons: Buttons) -> Option<usize> {
        self.ready_in = self.ready_in.saturating_sub(1);
        if let Some(slot) = buttons.chosen_weapon().filter(|slot| self.can_fire(weapons, *slot)) {
            self.choose(weapons, slot);
        } else if !self.can_fire(weapons, self.held(weapons)) {
            // Never by surprise to one that hurts its own shooter, if there is another.
            let loaded = (0..weapons.len()).filter(|slot| self.can_fire(weapons, *slot));
            self.choose(weapons, loaded.max_by_key(|slot| weapons[*slot].splash_radius == 0.0)?);
        }
        (self.ready_in == 0).then(|| self.held(weapons))
    }

    fn choose(&mut self, weapons: &[Weapon], slot: usize) {
        if slot != self.held(weapons) {
            self.chosen = Some(slot as u8);
            self.ready_in = SWITCH_TICKS;
        }
    }

    pub(crate) fn spend_round(&mut self, weapons: &[Weapon], slot: usize) {
        if weapons[slot].needs_rounds() {
            self.gained[slot] = self.gained[slot].saturating_sub(1);
        }
    }

    /// The weapon that a supply would go to, if it is of any use.
    pub(crate) fn use_for(&self, weapons: &[Weapon], supply: &Supply) -> Option<usize> {
        let has_room = |slot: &usize| {
            let rounds = self.rounds(weapons, *slot);
            supply.rounds > 0 && rounds.is_some_and(|it| it < weapons[*slot].most_rounds)
        };
        match supply.weapon.map(usize::from) {
            Some(slot) => Some(slot).filter(|slot| !self.has(weapons, *slot) || has_room(slot)),
            None => {
                let rank = |slot: &usize| (*slot != self.held(weapons), !self.has(weapons, *slot));
                (0..weapons.len()).filter(has_room).min_by_key(rank)
            }
        }
    }

    /// A new weapon is taken in hand.
    pub(crate) fn take(&mut self, weapons: &[Weapon], supply: &Supply) {
        let Some(slot) = self.use_for(weapons, supply) else { return };
        if let Some(rounds) = self.rounds(weapons, slot) {
            let added = supply.rounds.min(weapons[slot].most_rounds - rounds);
            self.gained[slot] = self.gained[slot].saturating_add_unsigned(added);
        }
        if supply.weapon.is_some() && !self.has(weapons, slot) {
            self.found |= 1 << slot;
            self.choose(weapons, slot);
        }
    }
}
