//! The game's frame loop.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{Vec2, Vec3, vec2};
use sdl3::event::Event;
use sdl3::gamepad::{Button, Gamepad};
use sdl3::keyboard::Scancode;

use super::audio::{self, Speakers};
use super::effects::Effects;
use super::graphics::Graphics;
use super::hud::{AMBER, Lines, NetStats, Screen, WHITE};
use super::local_player::{self, LocalPlayer};
use super::menu::{Choice, Menu};
use super::settings::{Saver, Settings};
use super::stage;
use super::unattended::Unattended;
use super::window::Window;
use crate::client::{Client, Ended, InterpolatedState, LinkNews};
use crate::following::Following;
use crate::log;
use crate::net::records::{NARRATOR, Notice};
use crate::net::{MAX_CHAT, tidy};
use crate::render::{Camera, Carriers, Frame, Motion};
use crate::sim::player::look;
use crate::sim::{Actor, Cell, EntityId, Footing, Map, PlayerId, TICKS_PER_SECOND, radians};

/// The minimum duration of a frame.
const SHORTEST_FRAME: Duration = Duration::from_millis(2);
/// The minimum duration of a frame when there is nothing to draw into, as when minimised.
const IDLE_FRAME: Duration = Duration::from_millis(8);
/// The time constant with which the camera's height follows a step or a crouch, in seconds.
const EYE_LAG: f32 = 0.05;
/// The largest change of height that is smoothed, in metres. The camera snaps to a larger one.
const MOST_EYE_LAG: f32 = 0.75;
const HINT: &str = "Click to play.  W A S D walk,  Space jumps,  Shift sprints,  Ctrl crouches,  E uses,  Escape opens the menu.";
const SOFTWARE: &str = "There is no GPU with a driver, so the game is drawn in software, slowly.";

/// What has the input focus.
enum Focus {
    Game,
    Menu(Menu),
    Chat { text: String, nearby: bool },
}

pub struct Playing {
    // Before the window, so that its loading has ended when that closes.
    graphics: Graphics,
    speakers: Speakers,
    gamepads: Vec<Gamepad>,
    pads: Option<sdl3::GamepadSubsystem>,
    window: Window,
    following: Following,
    /// What is wrong with the level's files.
    warning: Option<String>,
    /// What is wrong with the link to the server.
    link_trouble: Option<LinkNews>,
    settings: Settings,
    saver: Saver,
    focus: Focus,
    effects: Effects,
    camera: Camera,
    /// The player's health in the last frame, and the alpha of the red damage flash.
    hurt: (Option<u8>, f32),
    chat: Lines,
    feed: Lines,
    net_stats: Option<NetStats>,
    quit: bool,
}

/// The level as it starts, from its first spawn.
pub fn before_joining(map: &Map, settings: &Settings) -> (Frame, Motion) {
    let (eye, way) = stage::first_view(map);
    Unattended::new(map).frame(Camera::facing(eye, way, settings.field_of_view.to_radians() as f32))
}

impl Playing {
    pub fn new(
        window: Window,
        graphics: Graphics,
        following: Following,
        settings: Settings,
        saver: Saver,
    ) -> Self {
        let mut feed = Lines::default();
        if window.gpu.is_software() {
            feed.add(0.0, SOFTWARE.into());
        }
        Self {
            graphics,
            speakers: Speakers::open(&window.sdl),
            gamepads: Default::default(),
            pads: window.sdl.gamepad().ok(),
            window,
            following,
            warning: None,
            link_trouble: None,
            settings,
            saver,
            focus: Focus::Game,
            effects: Default::default(),
            camera: Default::default(),
            hurt: (None, 0.0),
            chat: Default::default(),
            feed,
            net_stats: None,
            quit: false,
        }
    }

    /// Every wait comes before the input is read, so that a frame shows the latest of it. The local player
    /// is locked during none of them.
    pub fn run(mut self, local: &Mutex<LocalPlayer>, stop: &AtomicBool) -> Result<()> {
        let mut read_at = Instant::now();
        let mut drawn = Duration::ZERO;
        let mut next_frame = Instant::now();
        while !self.quit && !stop.load(Relaxed) {
            let is_ready = self.window.is_ready() && self.graphics.can_draw();
            let canvas = if is_ready { self.window.acquire()? } else { None };
            let shortest = match (&canvas, self.settings.frame_cap) {
                (None, _) if is_ready => IDLE_FRAME,
                (None, _) | (_, 0) => SHORTEST_FRAME,
                (_, cap) => Duration::from_secs(1) / cap,
            };
            // Counted from when the last was due, so that oversleeping does not lower the rate.
            next_frame = (next_frame + shortest).max(Instant::now());
            std::thread::sleep(next_frame.saturating_duration_since(Instant::now()));

            let events = Vec::from_iter(self.window.events.poll_iter());
            let mut local = local_player::lock(local);
            for event in &events {
                self.handle(event, &mut local);
            }
            let elapsed = std::mem::replace(&mut read_at, Instant::now()).elapsed();
            local.controls.advance(elapsed.as_secs_f32(), self.settings.sensitivity as f32);
            let now = local.drive();
            self.follow(now, &mut local.connection.client)?;

            if let Some(canvas) = canvas {
                let elapsed = (now - std::mem::replace(&mut drawn, now)).as_secs_f32();
                let frame = self.frame(&mut local, canvas.size().as_vec2(), now, elapsed);
                drop(local);
                self.graphics.show(&mut self.window, canvas, frame)?;
            }
        }
        Ok(())
    }

    /// Keeps up with the server: the link to it, its level, and the baked folder's art for that.
    fn follow(&mut self, now: Duration, client: &mut Client) -> Result<()> {
        match client.ended() {
            Some(Ended::Stopped) => {
                log::post("The server has stopped.");
                self.quit = true;
            }
            Some(why) => return Err(why.clone().into()),
            None => {}
        }
        if let Some(news) = client.poll_link_news() {
            log::post(news);
            self.link_trouble = Some(news).filter(|news| *news != LinkNews::Back);
        }
        if self.following.follow(now, client)? {
            self.effects.forget_marks();
        }
        if let Some(line) = self.graphics.follow(&self.window, client.map().world.hash())? {
            log::post(&line);
            self.feed.add(now.as_secs_f32(), line);
        }
        let warning = self.following.warning(now, client);
        if let Some(why) = &warning
            && warning != self.warning
        {
            log::post(why);
        }
        self.warning = warning;
        Ok(())
    }

    fn handle(&mut self, event: &Event, local: &mut LocalPlayer) {
        let screen = self.window.size();
        let key = if let Event::KeyDown { scancode, .. } = event { *scancode } else { None };
        match (event, &mut self.focus) {
            (Event::Quit { .. }, _) => self.quit = true,
            (Event::GamepadAdded { which, .. }, _) => {
                self.gamepads.retain(Gamepad::connected);
                self.gamepads.extend(self.pads.as_ref().and_then(|pads| pads.open(*which).ok()));
            }
            _ if key == Some(Scancode::F2) => {
                let [eye, ahead] =
                    [Vec3::ZERO, self.camera.forward()].map(|way| self.camera.eye + way);
                log::post(format_args!(
                    "--eye={:.3},{:.3},{:.3} --look-at={:.3},{:.3},{:.3}",
                    eye.x, eye.y, eye.z, ahead.x, ahead.y, ahead.z
                ));
            }
            _ if key == Some(Scancode::F3) => {
                self.net_stats = self.net_stats.is_none().then(NetStats::default)
            }
            (_, Focus::Menu(menu)) => {
                let before = self.settings.clone();
                match menu.handle(event, screen, self.window.density(), &mut self.settings) {
                    Some(Choice::Resume) => self.set_focus(Focus::Game, local),
                    Some(Choice::Quit) => self.quit = true,
                    None if self.settings != before => self.keep_settings(&before),
                    None => {}
                }
            }
            (Event::TextInput { text: typed, .. }, Focus::Chat { text, .. })
                if text.len() + typed.len() <= MAX_CHAT =>
            {
                *text += typed
            }
            (_, Focus::Chat { text, nearby }) => match key {
                Some(Scancode::Backspace) => drop(text.pop()),
                Some(Scancode::Return | Scancode::KpEnter) => {
                    local.connection.client.say(text, *nearby);
                    self.set_focus(Focus::Game, local);
                }
                Some(Scancode::Escape) => self.set_focus(Focus::Game, local),
                _ => {}
            },
            (
                Event::KeyDown { scancode: Some(Scancode::Escape), repeat: false, .. }
                | Event::GamepadButtonDown { button: Button::Start, .. },
                _,
            ) => self.set_focus(Focus::Menu(Menu::default()), local),
            (Event::FingerDown { x: ..0.12, y: ..0.12, .. }, _) => {
                self.set_focus(Focus::Menu(Menu::default()), local)
            }
            // Chat opens on the key's release, so that the key itself is not typed.
            (Event::KeyUp { scancode: Some(key @ (Scancode::T | Scancode::Y)), .. }, _)
                if local.controls.holds(*key) =>
            {
                self.set_focus(
                    Focus::Chat { text: String::new(), nearby: *key == Scancode::Y },
                    local,
                )
            }
            (Event::MouseButtonDown { .. }, _) if !local.controls.pointer_locked => {
                self.lock_pointer(true, local)
            }
            _ => local.controls.handle(event, screen, self.settings.sensitivity as f32),
        }
    }

    fn set_focus(&mut self, focus: Focus, local: &mut LocalPlayer) {
        local.controls.release_all();
        self.window.take_text(matches!(focus, Focus::Chat { .. }));
        self.lock_pointer(!matches!(focus, Focus::Menu(_)), local);
        self.focus = focus;
    }

    fn lock_pointer(&mut self, locked: bool, local: &mut LocalPlayer) {
        self.window.lock_pointer(locked);
        local.controls.set_pointer_locked(locked);
    }

    fn keep_settings(&mut self, before: &Settings) {
        self.window.apply(&self.settings);
        if self.settings.quality != before.quality {
            let quality = self.settings.quality.on(&self.window.gpu.adapter.get_info());
            log::post(super::describe(&self.window.gpu, quality));
            self.graphics.set_quality(&self.window, quality);
        }
        self.saver.save(&self.settings);
    }

    fn frame(
        &mut self,
        local: &mut LocalPlayer,
        size: Vec2,
        now: Duration,
        elapsed: f32,
    ) -> (Frame, Motion) {
        let map = local.connection.client.map().clone();
        let seconds = now.as_secs_f32();
        let (Some(shown), Some(id)) =
            (local.connection.client.interpolated_state(now), local.connection.client.id())
        else {
            let (mut frame, motion) = before_joining(&map, &self.settings);
            Screen::new(size, &mut frame.overlay).aside(Vec2::splat(0.5), 1.0, WHITE, "Joining…");
            return (frame, motion);
        };
        self.aim_camera(local.controls.look, &shown, elapsed);
        let mut frame = Frame { seconds, ..stage::frame(&map, self.camera, &shown.bodies) };
        stage::animate(&map, &shown, &mut frame);
        let animated = local.connection.client.take_animated();
        let time = animated.ticks / f64::from(TICKS_PER_SECOND);
        let mut motion = stage::motion(&map, &shown.bodies, shown.movers.clone(), time);
        self.effects.advance(elapsed, &map, (&shown, &animated), (&mut frame, &mut motion));
        while let Some(notice) = local.connection.client.poll_notice() {
            self.effects.notice(&notice, id, &map, &shown);
            self.log_notice(&local.connection.client, &notice, seconds);
        }
        let carriers = Carriers { motion: &motion, simulated: &frame.carriers, figure: None };
        self.play_sounds(&carriers, &animated.cells);
        let (health, red) = self.hurt;
        if health == Some(0) && shown.own.is_alive() {
            // A respawn resets the pitch.
            local.controls.look.y = 0.0;
        }
        self.hurt = (
            Some(shown.own.health),
            if Some(shown.own.health) < health { 0.35 } else { (red - elapsed).max(0.0) },
        );
        self.draw_overlay(local, &mut Screen::new(size, &mut frame.overlay), &shown, id, seconds);
        (frame, motion)
    }

    fn play_sounds(&mut self, carriers: &Carriers<'_>, cells: &[Cell]) {
        let volume = self.settings.volume as f32;
        let soundscape = &mut self.graphics.soundscape;
        for (sound, at, loudness) in self.effects.sounds.drain(..) {
            let level = (soundscape.as_ref(), carriers);
            self.speakers.send(audio::effect((sound, at, loudness * volume), level, &self.camera));
        }
        let voices = soundscape.as_mut().map(|it| it.voices(carriers, cells, &self.camera));
        self.speakers.hold(voices.unwrap_or_default(), volume);
    }

    /// The view angles come straight from the input, and never wait for a tick.
    fn aim_camera(&mut self, angles: Vec2, shown: &InterpolatedState, elapsed: f32) {
        let own = &shown.own;
        let eye = shown.own.eye();
        let lag = Some(self.camera.eye.z - eye.z)
            .filter(|lag| lag.abs() < MOST_EYE_LAG && own.footing == Footing::Ground);
        let way = look(angles.x + radians(own.yaw_offset), angles.y);
        let eye = eye + Vec3::Z * lag.unwrap_or(0.0) * (-elapsed / EYE_LAG).exp();
        self.camera = Camera::facing(eye, way, self.settings.field_of_view.to_radians() as f32);
    }

    fn log_notice(&mut self, client: &Client, notice: &Notice, seconds: f32) {
        let name = |id: &PlayerId| {
            let name = match Actor::of(*id) {
                Actor::Character(at) => client
                    .map()
                    .setup
                    .logic
                    .characters
                    .get(at)
                    .map(|each| tidy(&each.home.name, MAX_CHAT)),
                Actor::Player(id) => client.standings().remove(&id).map(|row| row.name),
            };
            name.unwrap_or("Somebody".into())
        };
        match notice {
            Notice::Death { victim, by: EntityId::Player(by) } => {
                self.feed.add(seconds, format!("{} shot {}", name(by), name(victim)))
            }
            Notice::Death { victim, .. } => {
                self.feed.add(seconds, format!("{} died", name(victim)))
            }
            Notice::Chat { speaker: NARRATOR, text, .. } => self.chat.add(seconds, text.clone()),
            Notice::Chat { speaker, nearby, text } => self.chat.add(
                seconds,
                format!("{}{}: {text}", name(speaker), if *nearby { " (nearby)" } else { "" }),
            ),
            _ => {}
        }
    }

    fn draw_overlay(
        &mut self,
        local: &LocalPlayer,
        screen: &mut Screen<'_>,
        shown: &InterpolatedState,
        id: PlayerId,
        seconds: f32,
    ) {
        if self.hurt.1 > 0.0 {
            screen.redden(self.hurt.1);
        }
        screen.vitals(&shown.own, &local.connection.client.tuning().health);
        if self.effects.shows_hit() {
            screen.hit_marker();
        }
        local.controls.touch.draw(screen);
        let mut chat = self.chat.fresh(seconds);
        match &self.focus {
            Focus::Menu(menu) => menu.draw(screen, &self.settings),
            Focus::Chat { text, nearby } => {
                chat += &format!("\n{}: {text}_", if *nearby { "Nearby" } else { "To all" })
            }
            Focus::Game if local.controls.touch.in_use => {
                screen.aside(Vec2::ZERO, 0.2, WHITE, "Menu")
            }
            Focus::Game if !local.controls.pointer_locked && self.gamepads.is_empty() => {
                screen.aside(vec2(0.5, 1.0), 1.0, WHITE, HINT)
            }
            Focus::Game => {}
        }
        // The menu covers the chat's own corner.
        let corner = if matches!(self.focus, Focus::Menu(_)) { Vec2::ONE } else { Vec2::Y };
        screen.aside(corner, 0.45, WHITE, &chat);
        screen.aside(Vec2::X, 0.3, WHITE, &self.feed.fresh(seconds));
        if let Some(why) = &self.link_trouble.map(|news| news.to_string()).or(self.warning.clone())
        {
            screen.aside(vec2(0.5, 0.0), 0.4, AMBER, why);
        }
        if let Some(net_stats) = &mut self.net_stats {
            net_stats.update(seconds, local.connection.client.stats);
            screen.aside(Vec2::ZERO, 0.4, WHITE, &net_stats.text);
        }
        if local.controls.wants_scores() {
            screen.scoreboard(
                local
                    .connection
                    .client
                    .standings()
                    .into_iter()
                    .map(|(each, row)| (each == id, row))
                    .collect(),
            );
        }
    }
}
