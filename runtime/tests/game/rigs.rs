//! A player who has a rig is hit in the pose in which it was drawn.

use std::f32::consts::TAU;

use glam::Vec3;
use runtime::sim::{Buttons, Command, angle};
use schemas::dummy::{CHEST, PARTS};
use schemas::player::EYE_HEIGHT;
use testbed::Builder;
use testbed::lan::{self, FAR, Lan, PERFECT};
use testbed::motion::Action;

/// How far its action takes the whole figure to its side, in metres. That is up to 0.1 m in a tick.
fn sway(seconds: f32) -> f32 {
    (TAU * seconds).sin()
}

#[test]
fn a_swaying_chest_is_hit_where_it_was_drawn_and_missed_beside_it() {
    let chest = PARTS[CHEST];
    let half_width = chest.ends[0].x.abs() + chest.radius;
    // It is furthest aside at the first time, and fastest at the second.
    for (conditions, phase) in [(PERFECT, 0.25), (FAR, 0.25), (FAR, 0.5)] {
        for (aside, health) in [(0.0, 80), (half_width - 0.03, 80), (0.6, 100), (-0.6, 100)] {
            let world = Builder::flat().rigged(&Action::sliding(1.0, |time| Vec3::X * sway(time)));
            let mut lan = Lan::new(lan::level(world), 8);
            lan.join(conditions);
            lan.run(1.0);
            lan.join(PERFECT);
            lan.run(1.0);
            lan.server.state.players.get_mut(&1).unwrap().feet.y = 10.0;
            lan.run(1.0);
            let seconds = loop {
                lan.tick();
                lan.seats[0].client.interpolated_state(lan.now).unwrap();
                let seconds = lan.seats[0].client.take_animated().postures[&1].gait.seconds as f32;
                if (seconds.fract() - phase).abs() < 0.02 {
                    break seconds;
                }
            };
            let way = Vec3::new(sway(seconds) + aside, 10.0, chest.centre().z - EYE_HEIGHT);
            let mut shot = Some(Command {
                yaw: angle((-way.x).atan2(way.y)),
                pitch: angle(way.z.atan2(way.truncate().length())) as i16,
                buttons: Buttons::FIRE,
                ..Command::default()
            });
            lan.seats[0].control = Box::new(move |_| shot.take().unwrap_or_default());
            lan.run(1.0);
            assert_eq!(
                lan.player(1).health,
                health,
                "{aside} m aside at {phase} over {conditions:?}"
            );
        }
    }
}
