//! Client-side prediction: runs the local player, and the bodies in its reach, ahead of the server.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use crate::game::systems::Systems;
use crate::game::{GameState, News};
use crate::net::records::{self, Kind};
use crate::net::snapshot::Snapshot;
use crate::sim::{
    BodyKind, BodyState, Cell, Command, EntityId, Event, Map, Motion, Player, PlayerId,
    PlayerInput, Scratch, State, bodies, player_bit,
};

/// The distance within which a moving mover may be carrying a body, in metres.
const CARRIED: f32 = 1.0;

/// The game as it is predicted at one tick.
#[derive(Clone)]
struct Predicted {
    state: State,
    game: GameState,
}

pub struct Predictor {
    pub map: Arc<Map>,
    id: PlayerId,
    /// The state before each command that the server has not run, and after the last.
    states: VecDeque<Predicted>,
    /// The game as it starts, from which predictions take its rules.
    pub game: GameState,
    scratch: Scratch,
    /// The bodies that this player or a nearby mover has set moving. They are drawn as predicted.
    pub pushed: BTreeSet<usize>,
    /// The bodies that the server's checks show to be mispredicted.
    pub wanted: Vec<u16>,
}

/// How a snapshot compared with the prediction.
#[derive(PartialEq)]
pub enum Verdict {
    Right,
    WorldWrong,
    PlayerWrong,
}

impl Predictor {
    pub fn new(map: Arc<Map>, id: PlayerId, systems: &Systems) -> Self {
        Self {
            game: GameState::with_systems(&map, systems),
            map,
            id,
            states: VecDeque::new(),
            scratch: Scratch::default(),
            pushed: BTreeSet::new(),
            wanted: Vec::new(),
        }
    }

    /// Drops all that it has predicted.
    pub fn clear(&mut self) {
        self.states.clear();
        self.pushed.clear();
        self.wanted.clear();
    }

    pub fn latest_game(&self) -> Option<&GameState> {
        self.states.back().map(|newest| &newest.game)
    }

    /// What the newest tick reported.
    pub fn latest_news(&self) -> &[News] {
        self.latest_game().map_or(&[], |game| &game.news)
    }

    /// The newest state, and the one a tick before it.
    pub fn latest(&self) -> Option<[&State; 2]> {
        let newest = self.states.back()?;
        Some([&self.states.iter().nth_back(1).unwrap_or(newest).state, &newest.state])
    }

    pub fn run(&mut self, command: Command) {
        let Some(Predicted { mut state, mut game }) = self.states.back().cloned() else { return };
        let input = PlayerInput { player: self.id, command, targets: None };
        for event in game.tick(&self.map, &mut state, &[input], &[], &mut self.scratch) {
            if let Event::Contact { between: [EntityId::Player(_), EntityId::Body(body)], .. } =
                event
            {
                self.pushed.insert(body.into());
            }
        }
        let [before, after] = [&self.states[self.states.len() - 1].state, &state]
            .map(|each| each.collision_world(&self.map));
        let awake =
            state.bodies.iter().enumerate().filter(|(_, body)| body.motion == Motion::Awake);
        let awake = Vec::from_iter(awake);
        let has_moved = |carrier: usize| before.shift(carrier) != after.shift(carrier);
        for (.., bounds) in after.placed(|carrier, _| !awake.is_empty() && has_moved(carrier)) {
            let carried =
                awake.iter().filter(|(_, body)| bounds.grown(CARRIED).holds(body.position));
            self.pushed.extend(carried.map(|(at, _)| *at));
        }
        if !self.pushed.is_empty() {
            let groups = bodies::groups(&self.map, &state.bodies, 0.0);
            let touched: Vec<_> = groups
                .into_iter()
                .filter(|group| group.iter().any(|body| self.pushed.contains(body)))
                .flatten()
                .collect();
            self.pushed.extend(touched);
        }
        self.states.push_back(Predicted { state, game });
    }

    /// Compares the prediction with the server's state after `ran` more commands. If they differ,
    /// rolls back to the server's state and replays `rest`.
    pub fn reconcile(
        &mut self,
        ran: usize,
        (own, received): (Player, &GameState),
        next_spawn: u32,
        (tick, snapshot): (u64, &Snapshot),
        rest: impl Iterator<Item = Command>,
    ) -> Verdict {
        self.states.drain(..ran.min(self.states.len()));
        let bodies = self.read_bodies(snapshot);
        let cells = self.read_cells(tick, snapshot);
        // The others' projectiles could hit what it does not know of, and are left to the server.
        let mut known = received.clone();
        known.projectiles.retain(|projectile| projectile.owner == self.id);
        let verdict = match self.states.front() {
            Some(Predicted { state, game })
                if state.players[&self.id].to_words() != own.to_words()
                    || game.extras(self.id) != known.extras(self.id) =>
            {
                Verdict::PlayerWrong
            }
            Some(Predicted { state, game })
                if state.next_spawn == next_spawn
                    && game.common == known.common
                    && game.projectiles == known.projectiles
                    && state.cells == cells
                    && state
                        .bodies
                        .iter()
                        .map(BodyState::to_words)
                        .eq(bodies.iter().map(BodyState::to_words)) =>
            {
                Verdict::Right
            }
            _ => Verdict::WorldWrong,
        };
        if verdict != Verdict::Right {
            let state = State {
                tick,
                players: [(self.id, own)].into(),
                scores: Default::default(),
                bodies,
                next_spawn,
                cells,
                minds: Vec::new(),
                unseen: !player_bit(self.id),
            };
            self.states = [Predicted { state, game: known }].into();
            for command in rest {
                self.run(command);
            }
        }
        for (Predicted { state, game }, tick) in self.states.iter_mut().zip(tick..) {
            state.tick = tick;
            game.absent = received.absent.clone();
        }
        // A body that slept through the whole prediction looks the same predicted or interpolated.
        let ends = [self.states.front(), self.states.back()];
        self.pushed.retain(|body| {
            ends.iter().flatten().any(|end| end.state.bodies[*body].motion == Motion::Awake)
        });
        verdict
    }

    /// Each body as the server sent it, or as predicted where it sent only a check. The rest are
    /// `Motion::Gone`. Bodies whose checks fail go into `wanted`.
    fn read_bodies(&mut self, snapshot: &Snapshot) -> Vec<BodyState> {
        let predicted = self.states.front().map_or(&[][..], |front| &front.state.bodies);
        let mut known = vec![None; self.map.bodies.len()];
        let mut learn = |key: u32, body: Option<BodyState>| {
            if let Some(slot) = known.get_mut(usize::from(key as u16)) {
                *slot = body;
            }
        };
        self.wanted.clear();
        for (key, record) in snapshot.within(Kind::Check.keys()) {
            let guess =
                predicted.get(usize::from(*key as u16)).filter(|body| body.motion != Motion::Gone);
            if guess.is_none_or(|body| records::check(body) != record.word(0)) {
                self.wanted.push(*key as u16);
            }
            learn(*key, guess.copied());
        }
        for (key, record) in snapshot.within(Kind::Exact.keys()) {
            learn(*key, BodyState::from_words(record.words()));
        }
        let or_gone = |(body, kind): (Option<BodyState>, &BodyKind)| {
            body.unwrap_or_else(|| BodyState::at(kind.start, Motion::Gone))
        };
        known.into_iter().zip(&self.map.bodies).map(or_gone).collect()
    }

    fn read_cells(&self, tick: u64, snapshot: &Snapshot) -> Vec<Cell> {
        let cell = |at: usize| {
            let record = snapshot.get(Kind::Cell.key(at as u16));
            record.map_or_else(Cell::default, |record| Cell::from_words(record.words()))
        };
        let mut cells = Vec::from_iter((0..self.map.cell_count()).map(cell));
        self.map.set_clock(&mut cells, tick);
        cells
    }
}
