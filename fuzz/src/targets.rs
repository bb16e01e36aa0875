//! What each fuzzer runs. A refusal is a good result, and a panic is a bug.

use std::path::Path;
use std::sync::Arc;

use bake::blender::frames::{self, Frame};
use bake::facts::Facts;
use bake::import::{self, Motion, Request};
use bake::job::{Job, Options};
use bake::progress::Progress;
use runtime::server::Level;
use runtime::sim::Map;
use schemas::Archive;
use schemas::light::Light;
use schemas::logic::Role;
use schemas::model::Model;
use schemas::navigation::{Drawing, Navigation};
use schemas::render::Render;
use schemas::sections::{MAX_SCRIPT_BYTES, Mode};
use schemas::world::World;
use simulation::nav::NavMesh;
use testbed::arena::guide;
use testbed::lan::{self, Lan, PERFECT};
use testbed::{Builder, Party, wooden_crate};

use crate::{delta, files, framing, joining};

/// No file is there, so whatever an input names beside itself is missing.
const NOWHERE: &str = "/no such folder/input";
const TICKS: usize = 8;

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
pub enum Target {
    /// A file of any kind, past its hash. A world is then served to a bot, and bots go by a navigation.
    Archive,
    /// A delta of a render file or of a world, which is linked and flattened. A world is then served.
    Delta,
    /// Each text file that users type or that we read back.
    Files,
    /// Buffers as frames, the report, and a line for each of Live's edits, through the rules and the
    /// stages.
    Facts,
    /// A .gltf or a .glb, in each way that it can be imported.
    Gltf,
    /// Datagrams, each after its 16-bit length, to a server and a client in mid-game.
    Datagrams,
    /// The same to a gate and a channel, each as it is and sealed, and to a list of games.
    Sealed,
    /// A script's text, which is compiled and played.
    Script,
    /// A file's size as a u32, and then either end's part of its transfer.
    Transfer,
    /// A server's console command, and its file of bans.
    Orders,
}

impl Target {
    /// The seeds that our own code makes.
    pub fn recorded_seeds(self) -> Vec<Vec<u8>> {
        match self {
            Self::Delta => delta::recorded(),
            Self::Datagrams => vec![recorded_datagrams()],
            Self::Sealed => vec![joining::recorded_session()],
            Self::Transfer => vec![joining::recorded_transfer()],
            _ => Vec::new(),
        }
    }

    /// Returns whether the input was accepted.
    pub fn run(self, bytes: &[u8]) -> bool {
        match self {
            Self::Archive => archive(bytes),
            Self::Delta => delta::world(bytes).is_some_and(serve) || delta::render(bytes),
            Self::Files => files::read_as_each(bytes),
            Self::Facts => facts(bytes).is_ok(),
            Self::Gltf => gltf(bytes),
            Self::Datagrams => datagrams(bytes),
            Self::Sealed => joining::sealed(bytes),
            Self::Script => script(&String::from_utf8_lossy(bytes)),
            Self::Transfer => joining::transfer(bytes),
            Self::Orders => joining::orders(&String::from_utf8_lossy(bytes)),
        }
    }
}

fn archive(bytes: &[u8]) -> bool {
    if let Ok(world) = Archive::from_bytes(bytes) {
        return serve(world);
    }
    if let Ok(navigation) = Archive::from_bytes(bytes) {
        return navigate(navigation);
    }
    let triangles = Archive::<Render>::from_bytes(bytes).map(|scene| scene.art.triangle_count());
    triangles
        .or_else(|_| Archive::<Model>::from_bytes(bytes).map(|it| it.art.triangle_count()))
        .is_ok()
        || Archive::<Light>::from_bytes(bytes).is_ok()
}

/// Returns whether a bot gets to see it.
fn serve(world: Archive<World>) -> bool {
    let level =
        Level { name: String::new(), map: Arc::new(Map::new(world)), render: [0; 32].into() };
    let mut lan = Lan::new(level, 1);
    lan.add_bots(1, PERFECT);
    for _ in 0..TICKS {
        lan.tick();
    }
    let now = lan.now;
    lan.seats[0].client.interpolated_state(now).is_some()
}

/// In another world than its own, as after a new bake.
fn navigate(navigation: Archive<Navigation>) -> bool {
    let level = lan::level(Builder::flat().bodies([wooden_crate([0.0, 1.0, 0.5])]));
    let nav = Arc::new(NavMesh::new(navigation, &level.map));
    let drawn = Drawing::of(nav.view().ground, nav.view().ways).quads.len();
    let mut lan = Lan::new(level, 4);
    lan.server.set_navigation(Some(nav));
    lan.server.set_bots(1, Default::default());
    lan.run(3.0);
    drawn > 0
}

fn facts(mut bytes: &[u8]) -> anyhow::Result<()> {
    let mut buffers = Vec::new();
    while bytes.starts_with(b"B") {
        let (Frame::Buffer(buffer) | Frame::Json(buffer)) = frames::read(&mut bytes)?;
        buffers.push(buffer);
    }
    let mut lines = bytes.split(|byte| *byte == b'\n');
    let mut facts = Facts::from_json(lines.next().unwrap_or_default(), buffers)?;
    for edit in lines {
        facts.edit(serde_json::from_slice(edit)?)?;
    }
    let mut job =
        Job::new(Path::new(NOWHERE), None, Options { draft: true, check: true, force: true })?;
    if facts.objects.iter().any(|object| !object.bones.is_empty()) {
        job.project.dummy = Some(job.source.clone());
    }
    let judged = job.judge(&facts, &Progress::default());
    judged.expect("what the rules accept, the game can open");
    Ok(())
}

fn gltf(bytes: &[u8]) -> bool {
    let job = Job::new(Path::new(NOWHERE), None, Options::default()).expect("it is in no project");
    let read = |dummy: bool, motion: Motion| {
        let request =
            Request { model: NOWHERE.into(), centre: !dummy, dummy, replace: false, licence: None };
        import::check_with(&request, motion, bytes, &job.project).is_ok()
    };
    let ways = [Motion::Frozen, Motion::Animated, Motion::Character];
    ways.map(|motion| read(false, motion)).contains(&true) | read(true, Motion::Frozen)
}

fn script(source: &str) -> bool {
    let world = Builder::flat().mode(Mode::TeamCustom).node(Role::Timer { ticks: 2 }, &[]);
    let source = &source[..source.floor_char_boundary(MAX_SCRIPT_BYTES)];
    let mut party = Party::new(world.named("Clock").script(source, &[0]), 2);
    party.run(0.1);
    party.stopped().is_none()
}

/// The same every time, its tokens included.
fn game() -> Lan {
    let world = Builder::flat().bodies([wooden_crate([0.0, 1.0, 0.5])]).armed();
    let mut world = world
        .flags([0.0, 0.0, 0.0], [0.0, 6.0, 0.0])
        .script("let n = 0; fn tick() { n += 1; }", &[]);
    world.setup.logic.characters.push(guide());
    let mut lan = Lan::new(lan::level(world), 8);
    lan.add_bots(2, PERFECT);
    for _ in 0..TICKS {
        lan.tick();
    }
    lan
}

fn datagrams(bytes: &[u8]) -> bool {
    let mut lan = game();
    for datagram in framing::split(bytes).take(4 * TICKS) {
        let seat = &mut lan.seats[0];
        lan.server.receive(lan.now, seat.address, datagram);
        seat.client.receive(lan.now, datagram);
        let shown = seat.client.interpolated_state(lan.now);
        assert!(shown.is_none_or(|shown| shown.own.feet.is_finite()));
        while seat.client.poll_notice().is_some() || seat.client.poll_news().is_some() {}
        lan.tick();
    }
    assert!(lan.seats[1].client.ended().is_none() && lan.player(1).feet.is_finite());
    lan.seats[0].client.ended().is_none()
}

/// What passes between the server and a client a little later in that game, so that it is news.
fn recorded_datagrams() -> Vec<u8> {
    let mut lan = game();
    let mut script = Vec::new();
    // Only the very next input holds the line, which the guide answers.
    lan.seats[0].client.say("Are you my guide?", true);
    lan.tick();
    framing::append(&mut script, &lan.seats[0].last_sent);
    for _ in 0..TICKS {
        for _ in 0..3 {
            lan.tick();
        }
        for datagram in [&lan.seats[0].last_received, &lan.seats[0].last_sent] {
            framing::append(&mut script, datagram);
        }
    }
    script
}
