//! Control points.

use simulation::game::Phase;
use testbed::{Builder, Party};

use crate::{assert_near, navigated};

const POINT: [f32; 3] = [0.0; 3];
const AWAY: [f32; 3] = [10.0, 0.0, 0.0];

fn field(points: &[[f32; 3]]) -> Builder {
    let ground = Builder::default().terrain(20, 2.0, |_| 0.0);
    ground.points(points).team_spawns(&[[0.0, -15.0, 0.0]], &[[0.0, 15.0, 0.0]])
}

/// The seconds until that player is given score for taking it.
fn taken_by(party: &mut Party, id: u8) -> Option<f32> {
    party.until(10.0, |party| party.score(id) > 0)
}

#[test]
fn one_takes_a_point_in_four_seconds_and_two_in_two_and_it_scores_once_a_second() {
    for (ids, seconds) in [(&[0][..], 4.0), (&[0, 2], 2.0)] {
        let mut party = Party::new(field(&[POINT]), 4);
        ids.iter().for_each(|id| party.put(*id, [f32::from(*id) - 1.0, 0.0, 0.0]));
        assert_near(taken_by(&mut party, 0).unwrap(), seconds, 0.02);
        ids.iter().for_each(|id| party.put(*id, AWAY));
        party.run(10.0);
        assert_eq!(party.standing().scores, [10, 0]);
    }
}

#[test]
fn an_enemy_in_it_holds_it_up_and_an_enemys_takes_twice_as_long() {
    let mut party = Party::new(field(&[POINT]), 2);
    party.put(0, [-1.0, 0.0, 0.0]);
    party.put(1, [1.0, 0.0, 0.0]);
    assert_eq!(taken_by(&mut party, 0), None);
    party.put(1, AWAY);
    taken_by(&mut party, 0).unwrap();
    party.put(0, AWAY);
    party.put(1, POINT);
    assert_near(taken_by(&mut party, 1).unwrap(), 8.0, 0.02);
    // It was red's for half of that time.
    assert_eq!(party.standing().scores, [4, 0]);
}

#[test]
fn bots_play_it_to_the_limit() {
    let world = field(&[[-12.0, -6.0, 0.0], POINT, [12.0, 6.0, 0.0]]);
    let mut party = Party::of_bots(navigated(world.ruled(|it| it.score_limit = 60)), 4, 1);
    assert!(party.until(150.0, |party| party.standing().phase == Phase::Over).is_some());
    assert!(party.standing().scores.iter().any(|score| *score >= 60));
}
