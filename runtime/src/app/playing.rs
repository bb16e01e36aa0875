//! The game's frame loop.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{Vec2, Vec3, vec2};
use sdl3::event::Event;
use sdl3::gamepad::{Button, Gamepad};
use sdl3::keyboard::Scancode;

use super::controls::Controls;
use super::effects::Effects;
use super::hud::{AMBER, Lines, NetStats, Screen, WHITE};
use super::menu::{Choice, Menu};
use super::settings::Settings;
use super::sound::Speakers;
use super::stage::{self, Stage};
use super::window::Window;
use crate::baked::{Baked, Follower};
use crate::client::connection::Connection;
use crate::client::{Ended, InterpolatedState};
use crate::net::records::{NARRATOR, Notice};
use crate::net::{MAX_CHAT, tidy};
use crate::program::say;
use crate::render::{Camera, Frame};
use crate::sim::player::look;
use crate::sim::{Actor, EntityId, Footing, PlayerId, radians};

/// The interval between polls of the baked folder.
const LOOK_PAUSE: Duration = Duration::from_millis(25);
/// The minimum duration of a frame.
const SHORTEST_FRAME: Duration = Duration::from_millis(2);
/// The minimum duration of a frame when there is nothing to draw into, as when minimised.
const IDLE_FRAME: Duration = Duration::from_millis(8);
/// The time constant with which the camera's height follows a step or a crouch, in seconds.
const EYE_LAG: f32 = 0.05;
/// The largest change of height that is smoothed, in metres. The camera snaps to a larger one.
const MOST_EYE_LAG: f32 = 0.75;
const HINT: &str = "Click to play.  W A S D walk,  Space jumps,  Shift sprints,  Ctrl crouches,  E uses,  Escape opens the menu.";

/// What has the input focus.
enum Focus {
    Game,
    Menu(Menu),
    Chat { text: String, nearby: bool },
}

pub struct Playing {
    connection: Connection,
    stage: Stage,
    speakers: Speakers,
    gamepads: Vec<Gamepad>,
    pads: Option<sdl3::GamepadSubsystem>,
    window: Window,
    baked: Baked,
    follower: Follower,
    out_of_date: Option<String>,
    settings: Settings,
    /// None when the file could not be read, so that it is not written over.
    settings_file: Option<PathBuf>,
    focus: Focus,
    controls: Controls,
    effects: Effects,
    camera: Camera,
    /// The player's health in the last frame, and the alpha of the red damage flash.
    hurt: (u8, f32),
    chat: Lines,
    feed: Lines,
    net_stats: Option<NetStats>,
    quit: bool,
}

impl Playing {
    pub fn new(
        mut window: Window,
        stage: Stage,
        connection: Connection,
        baked: Baked,
        pitch: f32,
    ) -> Self {
        let file = Settings::path();
        let loaded = file.as_deref().and_then(|file| {
            Settings::load(file)
                .inspect_err(|error| say(format_args!("Using the default settings: {error:#}")))
                .ok()
        });
        let settings_file = file.filter(|_| loaded.is_some());
        let settings = loaded.unwrap_or_default();
        window.set_full_screen(settings.full_screen);
        let mut controls = Controls::default();
        controls.look.y = pitch;
        let full_health = connection.client.tuning().health.full;
        let speakers = Speakers::open(&window.sdl);
        let pads = window.sdl.gamepad().ok();
        Self {
            connection,
            stage,
            speakers,
            gamepads: Default::default(),
            pads,
            window,
            baked,
            follower: Default::default(),
            out_of_date: None,
            settings,
            settings_file,
            focus: Focus::Game,
            controls,
            effects: Default::default(),
            camera: Default::default(),
            hurt: (full_health, 0.0),
            chat: Default::default(),
            feed: Default::default(),
            net_stats: None,
            quit: false,
        }
    }

    pub fn run(mut self, stop: &AtomicBool) -> Result<()> {
        let start = Instant::now();
        let mut last = Duration::ZERO;
        let mut looked = Duration::ZERO;
        let mut drawn = Duration::ZERO;
        while !self.quit && !stop.load(Relaxed) {
            let now = start.elapsed();
            let elapsed = (now - std::mem::replace(&mut last, now)).as_secs_f32();
            while let Some(event) = self.window.events.poll_event() {
                self.handle(&event);
            }
            self.controls.advance(elapsed, self.settings.sensitivity as f32);
            self.connection.receive(now);
            if now >= looked + LOOK_PAUSE {
                looked = now;
                self.follow(now)?;
            }
            self.connection.client.update(now, |_| self.controls.command());
            self.connection.send(now);
            match self.connection.client.ended() {
                Some(Ended::Stopped) => {
                    say("The server has stopped.");
                    break;
                }
                Some(why) => return Err(why.clone().into()),
                None => {}
            }
            let mut shown = true;
            if self.window.is_ready() {
                let frame =
                    self.frame(now, (now - std::mem::replace(&mut drawn, now)).as_secs_f32());
                shown = self.window.show(&mut self.stage.renderer, &frame)?;
            }
            std::thread::sleep(
                (now + if shown { SHORTEST_FRAME } else { IDLE_FRAME })
                    .saturating_sub(start.elapsed()),
            );
        }
        Ok(())
    }

    /// Hot reload: switches to the server's current world, and to the baked folder's art for it.
    fn follow(&mut self, now: Duration) -> Result<()> {
        self.baked.refresh();
        if self.follower.follow(now, &mut self.baked, &mut self.connection.client)? {
            self.effects.forget_marks();
        }
        if self.baked.scene.world.hash() == self.connection.client.map().world.hash() {
            let line = self.stage.follow(&self.baked).map(|loaded| match loaded {
                Ok(uploads) => {
                    format!("Loaded {} again. New textures and meshes: {uploads}", self.baked.name)
                }
                Err(error) => format!("Keeping the old picture: {error}"),
            });
            if let Some(line) = line {
                say(&line);
                self.feed.add(now.as_secs_f32(), line);
            }
        }
        let other_art = self.follower.other_art(now, &self.baked, &self.connection.client);
        let out_of_date = self.baked.out_of_date().or(other_art);
        if let Some(why) = &out_of_date
            && out_of_date != self.out_of_date
        {
            say(why);
        }
        self.out_of_date = out_of_date;
        Ok(())
    }

    fn handle(&mut self, event: &Event) {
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
                say(format_args!(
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
                    Some(Choice::Resume) => self.set_focus(Focus::Game),
                    Some(Choice::Quit) => self.quit = true,
                    None if self.settings != before => self.keep_settings(),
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
                    self.connection.client.say(text, *nearby);
                    self.set_focus(Focus::Game);
                }
                Some(Scancode::Escape) => self.set_focus(Focus::Game),
                _ => {}
            },
            (
                Event::KeyDown { scancode: Some(Scancode::Escape), repeat: false, .. }
                | Event::GamepadButtonDown { button: Button::Start, .. },
                _,
            ) => self.set_focus(Focus::Menu(Menu::default())),
            (Event::FingerDown { x: ..0.12, y: ..0.12, .. }, _) => {
                self.set_focus(Focus::Menu(Menu::default()))
            }
            // Chat opens on the key's release, so that the key itself is not typed.
            (Event::KeyUp { scancode: Some(key @ (Scancode::T | Scancode::Y)), .. }, _)
                if self.controls.holds(*key) =>
            {
                self.set_focus(Focus::Chat { text: String::new(), nearby: *key == Scancode::Y })
            }
            (Event::MouseButtonDown { .. }, _) if !self.controls.pointer_locked => {
                self.lock_pointer(true)
            }
            _ => self.controls.handle(event, screen, self.settings.sensitivity as f32),
        }
    }

    fn set_focus(&mut self, focus: Focus) {
        self.controls.release_all();
        self.window.take_text(matches!(focus, Focus::Chat { .. }));
        self.lock_pointer(!matches!(focus, Focus::Menu(_)));
        self.focus = focus;
    }

    fn lock_pointer(&mut self, locked: bool) {
        self.window.lock_pointer(locked);
        self.controls.set_pointer_locked(locked);
    }

    fn keep_settings(&mut self) {
        self.window.set_full_screen(self.settings.full_screen);
        if let Some(Err(error)) = self.settings_file.as_deref().map(|file| self.settings.save(file))
        {
            say(format_args!("{error:#}"));
        }
    }

    fn frame(&mut self, now: Duration, elapsed: f32) -> Frame {
        let map = self.connection.client.map().clone();
        let seconds = now.as_secs_f32();
        let (Some(shown), Some(id)) =
            (self.connection.client.interpolated_state(now), self.connection.client.id())
        else {
            let (eye, way) = stage::first_view(&map);
            let mut frame = stage::still(
                &map,
                Camera::facing(eye, way, self.settings.field_of_view.to_radians() as f32),
            );
            Screen::new(self.window.size(), &mut frame.overlay).aside(
                Vec2::splat(0.5),
                1.0,
                WHITE,
                "Joining…",
            );
            return frame;
        };
        self.aim_camera(&shown, elapsed);
        let mut frame = Frame { seconds, ..stage::frame(&map, self.camera, &shown.bodies) };
        stage::animate(&map, &shown, &mut frame);
        self.effects.advance(elapsed, &map, &shown, &mut frame);
        while let Some(notice) = self.connection.client.poll_notice() {
            self.effects.notice(&notice, id, &map, &shown);
            self.log_notice(&notice, seconds);
        }
        for (sound, at, loudness) in self.effects.sounds.drain(..) {
            self.speakers.play(sound, at, loudness * self.settings.volume as f32, &self.camera);
        }
        let (health, red) = self.hurt;
        if health == 0 && shown.own.is_alive() {
            // A respawn resets the pitch.
            self.controls.look.y = 0.0;
        }
        self.hurt = (
            shown.own.health,
            if shown.own.health < health { 0.35 } else { (red - elapsed).max(0.0) },
        );
        self.draw_overlay(
            &mut Screen::new(self.window.size(), &mut frame.overlay),
            &shown,
            id,
            seconds,
        );
        frame
    }

    /// The view angles come straight from the input, and never wait for a tick.
    fn aim_camera(&mut self, shown: &InterpolatedState, elapsed: f32) {
        let own = &shown.own;
        let eye = shown.own.eye();
        let lag = Some(self.camera.eye.z - eye.z)
            .filter(|lag| lag.abs() < MOST_EYE_LAG && own.footing == Footing::Ground);
        let way = look(self.controls.look.x + radians(own.yaw_offset), self.controls.look.y);
        let eye = eye + Vec3::Z * lag.unwrap_or(0.0) * (-elapsed / EYE_LAG).exp();
        self.camera = Camera::facing(eye, way, self.settings.field_of_view.to_radians() as f32);
    }

    fn log_notice(&mut self, notice: &Notice, seconds: f32) {
        let client = &self.connection.client;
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
        screen: &mut Screen<'_>,
        shown: &InterpolatedState,
        id: PlayerId,
        seconds: f32,
    ) {
        if self.hurt.1 > 0.0 {
            screen.redden(self.hurt.1);
        }
        screen.vitals(&shown.own, &self.connection.client.tuning().health);
        if self.effects.shows_hit() {
            screen.hit_marker();
        }
        self.controls.touch.draw(screen);
        let mut chat = self.chat.fresh(seconds);
        match &self.focus {
            Focus::Menu(menu) => menu.draw(screen, &self.settings),
            Focus::Chat { text, nearby } => {
                chat += &format!("\n{}: {text}_", if *nearby { "Nearby" } else { "To all" })
            }
            Focus::Game if self.controls.touch.in_use => {
                screen.aside(Vec2::ZERO, 0.2, WHITE, "Menu")
            }
            Focus::Game if !self.controls.pointer_locked && self.gamepads.is_empty() => {
                screen.aside(vec2(0.5, 1.0), 1.0, WHITE, HINT)
            }
            Focus::Game => {}
        }
        screen.aside(Vec2::Y, 0.45, WHITE, &chat);
        screen.aside(Vec2::X, 0.3, WHITE, &self.feed.fresh(seconds));
        if let Some(why) = &self.out_of_date {
            screen.aside(vec2(0.5, 0.0), 0.4, AMBER, why);
        }
        if let Some(net_stats) = &mut self.net_stats {
            net_stats.update(seconds, self.connection.client.stats);
            screen.aside(Vec2::ZERO, 0.3, WHITE, &net_stats.text);
        }
        if self.controls.wants_scores() {
            screen.scoreboard(
                self.connection
                    .client
                    .standings()
                    .into_iter()
                    .map(|(each, row)| (each == id, row))
                    .collect(),
            );
        }
    }
}
