//! `rehearse BAKED [MAP]`: plays a script on a baked map through the real tick, for the tests that
//! start from a .blend. It reads a JSON list of steps, and prints the state after each.

use std::collections::BTreeSet;
use std::error::Error;

use glam::Vec3;
use runtime::GameState;
use runtime::baked::Baked;
use runtime::sim::{
    self, Actor, Buttons, CollisionWorld, Command, Event, Map, Motion, PlayerInput, State,
};
use schemas::logic::Role;
use serde_json::{Value, json};
use simulation::game::Phase;

const BUTTONS: [(&str, Buttons); 5] = [
    ("jump", Buttons::JUMP),
    ("crouch", Buttons::CROUCH),
    ("sprint", Buttons::SPRINT),
    ("fire", Buttons::FIRE),
    ("use", Buttons::USE),
];

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap_or(0.0) as f32
}

/// Applies what a step asks of one player at its start, and returns the input to hold during it.
fn begin(map: &Map, state: &mut State, id: u8, asked: &Value) -> PlayerInput {
    if !state.players.contains_key(&id) {
        state.join(map, id);
    }
    state.players.entry(id).and_modify(|player| {
        if let [x, y, z] = items(&asked["at"]) {
            player.feet = player
                .placed(CollisionWorld::fixed(map), Vec3::from([x, y, z].map(number)), 0.0)
                .feet;
            player.velocity = Vec3::ZERO;
        }
        player.health = asked["health"].as_u64().map_or(player.health, |health| health as u8);
    });
    if let Some(text) = asked["say"].as_str() {
        state.speak(id, text);
    }
    let [yaw, pitch] = ["yaw", "pitch"].map(|key| sim::angle(number(&asked[key]).to_radians()));
    let buttons = BUTTONS.iter().fold(Buttons(0), |all, (name, button)| {
        all.with(*button, items(&asked["buttons"]).contains(&json!(name)))
    });
    let yaw = yaw.wrapping_sub(state.players[&id].yaw_offset);
    let forward = (number(&asked["forward"]) * 127.0) as i8;
    PlayerInput {
        player: id,
        command: Command { yaw, pitch: pitch as i16, forward, right: 0, buttons },
        targets: None,
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let folder = schemas::Folder::new(arguments.first().ok_or("name a baked folder")?);
    let baked = Baked::open(folder, arguments.get(1).map(String::as_str))?;
    let map = baked.level(None)?.map;
    let script: Value = serde_json::from_reader(std::io::stdin())?;
    let logic = &map.setup.logic;
    let mut state = State::new(&map);
    let mut game = GameState::new(&map);
    game.common.standing.phase = Phase::Playing;
    game.set_navigation(baked.navigation(&map)?);
    let mut scratch = sim::Scratch::default();
    let mut results = Vec::new();
    for step in items(&script) {
        let inputs: Vec<_> = items(&step["players"])
            .iter()
            .zip(0..)
            .map(|(asked, id)| begin(&map, &mut state, id, asked))
            .collect();
        let states = |state: &State| {
            Vec::from_iter(
                logic
                    .characters
                    .iter()
                    .zip(&state.minds)
                    .map(|(each, ai)| &each.states[usize::from(ai.state)].name),
            )
        };
        let mut visited = BTreeSet::new();
        let mut said = Vec::new();
        for _ in 0..(number(&step["seconds"]) / sim::DT).round() as u32 {
            visited.extend(states(&state));
            for event in game.tick(&map, &mut state, &inputs, &[], &mut scratch) {
                match event {
                    Event::Message { node, .. }
                        if let Role::Message { text } = &logic.nodes[usize::from(node)].role =>
                    {
                        said.push(text.clone())
                    }
                    Event::Said { speaker } if let Actor::Character(at) = Actor::of(speaker) => {
                        said.push(state.minds[at].said.clone())
                    }
                    _ => {}
                }
            }
        }
        visited.extend(states(&state));
        let collision = CollisionWorld { map: &map, cells: &state.cells };
        let mut players = Vec::new();
        let mut characters = Vec::new();
        for (id, each) in &state.players {
            let feet = each.feet.to_array();
            let health = each.health;
            match Actor::of(*id) {
                Actor::Player(_) => {
                    let yaw = sim::radians(each.yaw).to_degrees();
                    let weapons = &game.tuning().weapons;
                    let held = usize::from(game.weapon_of(*id));
                    let rounds = game.extras(*id).inventory.rounds(weapons, held);
                    let weapon = (&weapons[held].name, rounds);
                    players.push(
                        json!({"feet": feet, "yaw": yaw, "health": health, "weapon": weapon}),
                    );
                }
                Actor::Character(at) => {
                    let name = states(&state)[at];
                    characters.push(json!({"state": name, "feet": feet, "health": health}));
                }
            }
        }
        results.push(json!({
            "players": players,
            "signals": Value::from_iter(logic.nodes.iter().zip(&state.cells).map(|(node, cell)| (node.name.clone(), cell.on))),
            "movers": Vec::from_iter(logic.movers.iter().enumerate().map(|(at, each)| collision.shift(at).transform_point3(each.positions[0].into()).to_array())),
            "pickups": Vec::from_iter(map.pickups_taken(&state.cells).map(|is_taken| !is_taken)),
            "bodies": Vec::from_iter(state.bodies.iter().map(|each| json!({"position": each.position.to_array(), "gone": each.motion == Motion::Gone}))),
            "characters": characters,
            "states": visited,
            "said": said,
            "scores": game.common.standing.scores,
        }));
    }
    println!("{}", Value::from(results));
    Ok(())
}
