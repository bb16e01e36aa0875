//! The state is all there is: any saved one carries on to the same bits.

use std::collections::HashSet;

use runtime::Speech;
use runtime::net::packet::{Chat, Input, Packet};
use runtime::sim::{self, Buttons, Command, PlayerInput, Scratch, State};
use testbed::arena::{arena, wanderer};
use testbed::lan::{self, Lan};
use testbed::random_room::{Room, push_at};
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

#[test]
fn restarting_from_any_tick_gives_the_same_bits() {
    let mut game = Game::new(island::furnished());
    game.assert_restarts(TICKS, command);
    assert!(
        game.state.bodies[3..6].iter().any(|body| body.position.y > 4.0),
        "the pyramid was pushed"
    );
}

/// Machines that disagree on this cannot predict each other. When a change to the simulation
/// moves it on purpose, raise the protocol's version too.
#[test]
fn the_hash_of_a_played_game_is_pinned() {
    let mut game = Game::new(island::furnished());
    for tick in 0..TICKS {
        game.step(command(&game, tick));
    }
    assert_eq!(
        game.state.hash().to_string(),
        "db417d51d75b264587aaaa8e7dc5851afdf0c5864c9460ae374656a6c625c2eb"
    );
}

const SPEECH: [&str; 2] = ["Where is the lift?", "I like your hat"];

/// Covers every tick's events, players, bodies, cells and characters, field by field.
#[test]
fn the_hash_of_a_game_with_logic_and_characters_is_pinned() {
    let map = arena().map();
    let mut state = State::new(&map);
    let mut scratch = Scratch::default();
    let mut wanderers = [0, 1, 2, 3, 4, 5].map(wanderer);
    for id in 0..6 {
        state.join(&map, id);
    }
    let mut hasher = blake3::Hasher::new();
    let mut events_seen = HashSet::new();
    let mut cells_used = HashSet::new();
    let mut states_seen = HashSet::new();
    for tick in 0..6000 {
        if tick % 500 == 0 {
            state.speak(0, SPEECH[tick / 500 % 2]);
        }
        let mut inputs = Vec::new();
        for (player, command) in (0..).zip(&mut wanderers) {
            inputs.push(PlayerInput { player, command: command(), targets: None });
        }
        let events = sim::tick(&map, &mut state, &inputs, &mut scratch);

        hasher.update(format!("{events:?} {:?} {}", state.scores, state.next_spawn).as_bytes());
        events_seen.extend(events.iter().map(std::mem::discriminant));
        for player in state.players.values() {
            hasher.update(bytemuck::cast_slice(&player.to_words()));
        }
        for body in &state.bodies {
            hasher.update(bytemuck::cast_slice(&body.to_words()));
        }
        for (at, cell) in state.cells.iter().enumerate() {
            hasher.update(bytemuck::cast_slice(&cell.to_words()));
            if *cell != Default::default() {
                cells_used.insert(at);
            }
        }
        for (at, ai) in state.minds.iter().enumerate() {
            let fields =
                (ai.state, ai.age, ai.homeward, ai.blocked, ai.quarry, &ai.heard, &ai.said);
            hasher.update(format!("{fields:?}").as_bytes());
            states_seen.insert((at, ai.state));
        }
    }
    assert_eq!(events_seen.len(), 6, "every kind of event happened");
    assert_eq!(cells_used.len(), state.cells.len(), "every node and the pickup took part");
    assert_eq!(states_seen.len(), 6 + 2, "the guard and the guide were in every state");
    assert_eq!(
        hasher.finalize().to_string(),
        "bd450fb245df221cefb2b2d82729e38cf6e7deb134216f0bd0a4c3b904e4729f"
    );
}

/// They have every shape, every kind of mover, and bodies at every speed.
#[test]
fn the_hash_of_random_rooms_is_pinned() {
    let mut hasher = blake3::Hasher::new();
    for seed in 0..30 {
        let Room { world, pushes, .. } = Room::new(seed);
        let mut game = Game::unattended(world);
        for tick in 0..180 {
            push_at(tick, &pushes, &mut game);
            game.step(Command::default());
        }
        hasher.update(game.state.hash().as_bytes());
    }
    assert_eq!(
        hasher.finalize().to_string(),
        "fdf523cd3a71ba03c7794be07d0e18e55a55ace58bf51fd16b041518a1137305"
    );
}

#[test]
fn speech_is_an_input_of_the_tick_and_a_guide_hears_the_nearest_speaker() {
    for order in [[0, 1], [1, 0]] {
        let mut game = Game::new(arena());
        game.state.join(&game.map, 1);
        game.state.players.get_mut(&1).unwrap().feet.y = 3.0;
        let speech = order.map(|speaker| Speech { speaker, text: SPEECH[speaker as usize].into() });
        game.rest.tick(&game.map, &mut game.state, &[], &speech, &mut game.scratch);
        game.wait(0.1);
        assert_eq!(game.state.minds[1].said, "In the corner.");
    }
}

#[test]
fn a_line_of_chat_changes_no_state_until_the_servers_next_tick() {
    let mut lan = Lan::new(lan::level(arena()), 8);
    lan.join(lan::PERFECT);
    lan.run(1.0);
    let (token, Packet::Input(input)) = Packet::decode(&lan.seats[0].last_sent).unwrap() else {
        panic!("it is playing")
    };
    let chat = Some(Chat { number: 1, nearby: false, text: SPEECH[0].into() });
    let input = Input { chat, ack: Some(lan.server.state.tick as u16), ..input };
    let before = lan.server.state.clone();
    lan.server.receive(lan.now, lan.seats[0].address, &Packet::Input(input).encode(token));
    assert!(lan.server.state == before);
    lan.run(0.1);
    assert_eq!(lan.server.state.minds[1].said, "In the corner.");
}

/// A release must read every datagram of another that speaks the same protocol.
#[test]
fn the_hash_of_a_played_games_datagrams_is_pinned() {
    let mut lan = Lan::new(lan::level(arena()), 8);
    for seed in 0..5 {
        let mut command = wanderer(seed);
        lan.join(lan::POOR).control = Box::new(move |_| command());
    }
    for text in SPEECH.repeat(3) {
        lan.run(5.0);
        lan.seats[0].client.say(text, false);
    }
    assert!(lan.server.state.scores.values().any(|score| score.kills > 0));
    assert_eq!(
        lan.traffic.finalize().to_string(),
        "b197fb982bb0c71aca9ffa0f25e8ee84a6bf78b3abfd870e6502bbeb09a2fec5"
    );
}
