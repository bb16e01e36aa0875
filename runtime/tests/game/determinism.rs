//! The state is all there is: any saved one carries on to the same bits.

use runtime::sim::{BodyState, Buttons, Command, Player, Scratch, State};
use testbed::{Game, heading, island, toward};

const TICKS: usize = 480;

/// Through the balls and into the pyramid, then round toward the dummies, firing.
fn command(game: &Game, tick: usize) -> Command {
    match tick {
        ..300 => toward(game.me(), [0.0, 6.0]),
        300..340 => heading(150.0, Buttons::JUMP),
        _ => heading(100.0, Buttons::FIRE),
    }
}

fn play() -> (Game, Vec<State>) {
    let mut game = Game::new(island::furnished());
    let step = |tick| {
        game.step(command(&game, tick));
        game.state.clone()
    };
    let states = (0..TICKS).map(step).collect();
    (game, states)
}

#[test]
fn restarting_from_any_tick_gives_the_same_bits() {
    let (mut game, states) = play();
    assert!(
        game.state.bodies[3..6].iter().any(|body| body.position.y > 4.0),
        "the pyramid was pushed"
    );
    // If each tick follows from the saved state before it, all later ones do too.
    for tick in 1..TICKS {
        (game.state, game.scratch) = (states[tick - 1].clone(), Scratch::default());
        game.state
            .bodies
            .iter_mut()
            .for_each(|body| *body = BodyState::from_words(body.to_words()).unwrap());
        game.state
            .players
            .values_mut()
            .for_each(|player| *player = Player::from_words(player.to_words()).unwrap());
        game.step(command(&game, tick));
        assert_eq!(game.state.hash(), states[tick].hash(), "tick {tick}");
    }
}

/// Machines that disagree on this cannot predict each other. When a change to the simulation
/// moves it on purpose, raise the protocol's version too.
#[test]
fn the_hash_of_a_played_game_is_pinned() {
    assert_eq!(
        play().0.state.hash().to_string(),
        "16a428df8056d41a29811c6297f53909cbabb6f5a13d57fbe132a7fd95b3b845"
    );
}
