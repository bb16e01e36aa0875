//! What each sensor, controller and actuator does, from its properties.

use glam::{Affine3A, Vec3};
use schemas::logic::{MAX_TEXT, Role, Sense};

use super::{Reader, Site, marker};
use crate::rules::amounts;
use crate::rules::characters::CHARACTER_LINES;
use crate::rules::properties::{ACTUATOR, AMOUNT, CONTROLLER, SENSOR, TARGET, TEXT};

impl Reader<'_, '_> {
    /// One that is at fault does nothing.
    pub fn role(&mut self, site: &Site<'_>) -> Role {
        let block = site.block;
        let place = marker(site);
        match block.choice(CONTROLLER).or(block.choice(ACTUATOR)).unwrap_or_default() {
            "and" => Role::And,
            "not" => Role::Not,
            "once" => Role::Once,
            "delay" => Role::Delay { ticks: amounts::duration(self.judge, site.object) },
            "count" => Role::Count { pulses: amounts::count(self.judge, site.object, 2.0) },
            "move" => self.mover(site).map_or(Role::Or, |mover| Role::Move { mover }),
            "hurt" => Role::Hurt { health: amounts::health(self.judge, site.object, 20.0) },
            "heal" => Role::Heal { health: amounts::health(self.judge, site.object, 20.0) },
            "teleport" => Role::Teleport { position: place.position, yaw: place.yaw },
            "push" => self.link(site, TARGET).map_or(Role::Or, |target| {
                self.wiring.pushes.push((
                    site.name.clone(),
                    site.object,
                    self.sites[target].object,
                ));
                let way = Vec3::from(site.placement.transform.y_axis).normalize_or_zero();
                Role::Push {
                    body: 0,
                    impulse: (way * block.amount(AMOUNT).unwrap_or(100.0)).into(),
                }
            }),
            "message" => match block
                .text(TEXT)
                .map(str::trim)
                .filter(|text| (1..=MAX_TEXT).contains(&text.len()))
            {
                Some(text) => Role::Message { text: text.to_owned() },
                None => {
                    let fault = CHARACTER_LINES
                        .fault("is a message whose text is missing or too long")
                        .at_property(TEXT);
                    self.judge.report_object(
                        site.object,
                        fault
                            .help(format!("Give it a {TEXT} of 1 to {MAX_TEXT} bytes."))
                            .instead("left it out"),
                    );
                    Role::Or
                }
            },
            _ => Role::Or,
        }
    }

    pub fn sensor(&mut self, site: &Site<'_>) -> Role {
        let sense = match site.block.choice(SENSOR).unwrap_or_default() {
            "entered" => Sense::Entered,
            "left" => Sense::Left,
            "occupied" => Sense::Occupied,
            "used" => Sense::Used,
            "shot" => Sense::Shot,
            "touched" => Sense::Touched,
            _ => return Role::Timer { ticks: amounts::duration(self.judge, site.object) },
        };
        let bounds = self.bounds(site);
        let cube =
            Affine3A::from_translation(bounds.centre()) * Affine3A::from_scale(bounds.size() / 2.0);
        let mover = self.mover_under(site);
        Role::Sense { sense, volume: (site.placement.transform * cube).to_cols_array(), mover }
    }
}
