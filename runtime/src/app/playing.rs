//! The game's frame loop.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{Vec2, Vec3, vec2};
use sdl3::event::Event;
use sdl3::gamepad::{Button, Gamepad};
use sdl3::keyboard::Scancode;

use super::audio::{self, Source, Speakers};
use super::chatting::{self, Audience, Draft};
use super::effects::Effects;
use super::graphics::Graphics;
use super::hud::{AMBER, Hud, NetStats, Screen, WHITE, Wishes};
use super::local_player::{self, LocalPlayer};
use super::menu::{Choice, Menu};
use super::moment::Moment;
use super::settings::{Saver, Settings};
use super::stage;
use super::touch::{Tap, tap_of};
use super::unattended::Unattended;
use super::window::Window;
use crate::client::{Client, Ended, InterpolatedState, LinkNews};
use crate::following::Following;
use crate::log;
use crate::render::{Camera, Carriers, Frame, Motion};
use crate::sim::player::look;
use crate::sim::{Cell, Footing, Map, TICKS_PER_SECOND, radians};

/// The minimum duration of a frame.
const SHORTEST_FRAME: Duration = Duration::from_millis(2);
/// The minimum duration of a frame when there is nothing to draw into, as when minimised.
const IDLE_FRAME: Duration = Duration::from_millis(8);
/// The time constant with which the camera's height follows a step or a crouch, in seconds.
const EYE_LAG: f32 = 0.05;
/// The largest change of height that is smoothed, in metres. The camera snaps to a larger one.
const MOST_EYE_LAG: f32 = 0.75;
const HINT: &str = "Click to play.  W A S D walk,  Space jumps,  Shift sprints,  Ctrl crouches,  E uses,  Q changes weapon,  Escape opens the menu.";
const SOFTWARE: &str = "There is no GPU with a driver, so the game is drawn in software, slowly.";

/// What has the input focus.
enum Focus {
    Game,
    Menu(Menu),
    Chat(Draft),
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
    hud: Hud,
    was_dead: bool,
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
        let mut hud = Hud::default();
        if window.gpu.is_software() {
            hud.messages.add(0.0, SOFTWARE.into());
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
            hud,
            was_dead: false,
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
        self.graphics.follow_map(&self.window, &self.following.baked);
        if let Some(line) = self.graphics.follow(&self.window, client.map().world.hash())? {
            log::post(&line);
            self.hud.messages.add(now.as_secs_f32(), line);
        }
        self.window.set_title(&self.graphics.title());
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
        let tap = tap_of(event, screen);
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
            (_, Focus::Chat(draft)) => {
                if draft.handle(event, &mut local.connection.client) {
                    self.set_focus(Focus::Game, local);
                }
            }
            (
                Event::KeyDown { scancode: Some(Scancode::Escape), repeat: false, .. }
                | Event::GamepadButtonDown { button: Button::Start, .. },
                _,
            ) => self.set_focus(Focus::Menu(Menu::default()), local),
            _ if tap == Some(Tap::Menu) => self.set_focus(Focus::Menu(Menu::default()), local),
            _ if tap == Some(Tap::Chat) => {
                self.set_focus(Focus::Chat(Draft::new(Audience::Team)), local)
            }
            (Event::GamepadButtonDown { button: Button::North, .. }, _) => {
                self.set_focus(Focus::Chat(Draft::new(Audience::Team)), local)
            }
            (Event::GamepadButtonDown { button, .. }, _)
                if let Some(call) = chatting::call_of(*button) =>
            {
                local.connection.client.say_to_team(call)
            }
            // Chat opens on the key's release, so that the key itself is not typed.
            (Event::KeyUp { scancode: Some(key), .. }, _)
                if let Some(audience) =
                    Audience::of_key(*key).filter(|_| local.controls.holds(*key)) =>
            {
                self.set_focus(Focus::Chat(Draft::new(audience)), local)
            }
            (Event::MouseButtonDown { .. }, _) if !local.controls.pointer_locked => {
                self.lock_pointer(true, local)
            }
            _ => local.controls.handle(event, screen, self.settings.sensitivity as f32),
        }
    }

    fn set_focus(&mut self, focus: Focus, local: &mut LocalPlayer) {
        local.controls.release_all();
        self.window.take_text(matches!(focus, Focus::Chat(_)));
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
        let client = &mut local.connection.client;
        let Some(moment) = Moment::of(&map, client, now).filter(|_| !self.graphics.is_changing_map)
        else {
            return self.waiting_frame(&map, size);
        };
        let shown = &moment.shown;
        local.controls.set_weapons(&moment.game.tuning().weapons, &moment.extras.inventory);
        if std::mem::replace(&mut self.was_dead, !shown.own.is_alive()) && shown.own.is_alive() {
            // A respawn resets the pitch.
            local.controls.look.y = 0.0;
        }
        self.aim_camera(local.controls.look, shown, elapsed);
        let mut frame = Frame { seconds, ..stage::frame(&map, self.camera, &shown.bodies) };
        stage::animate(&map, shown, &mut frame);
        let time = moment.animated.ticks / f64::from(TICKS_PER_SECOND);
        let mut motion = stage::motion(&map, &shown.bodies, shown.movers.clone(), time);
        stage::dress(&map, &moment.display, &mut frame, &mut motion);

        let outfit = &self.graphics.outfit;
        self.effects.advance(elapsed, (&moment, outfit), (&mut frame, &mut motion));
        self.hud.advance(&moment, seconds);
        while let Some(notice) = client.poll_notice() {
            self.effects.notice(&notice, &moment, outfit);
            self.hud.notice(&notice, &moment);
        }
        while let Some(news) = client.poll_news() {
            self.effects.news(&news, &moment, outfit);
            self.hud.news(&news, &moment);
        }
        let carriers = Carriers { motion: &motion, simulated: &frame.carriers, figure: None };
        self.play_sounds(&carriers, &moment.animated.cells);
        self.draw_overlay(local, &mut Screen::new(size, &mut frame.overlay), &moment, seconds);
        (frame, motion)
    }

    /// Before the client has joined, and while the next map's art is loaded.
    fn waiting_frame(&self, map: &Map, size: Vec2) -> (Frame, Motion) {
        let (mut frame, motion) = before_joining(map, &self.settings);
        let mut screen = Screen::new(size, &mut frame.overlay);
        let mut text = "Joining…".to_owned();
        if self.graphics.is_changing_map {
            screen.panel([Vec2::ZERO, screen.size], 0.0, [0.0, 0.0, 0.0, 1.0]);
            text = format!("Loading {}…", self.following.baked.name);
        }
        screen.aside(Vec2::splat(0.5), 1.0, WHITE, &text);
        (frame, motion)
    }

    fn play_sounds(&mut self, carriers: &Carriers<'_>, cells: &[Cell]) {
        let volume = self.settings.volume as f32;
        let soundscape = &mut self.graphics.soundscape;
        let cues = self.hud.cues.drain(..).map(|cue| (Source::Own(cue), self.camera.eye, 1.0));
        for (sound, at, loudness) in self.effects.sounds.drain(..).chain(cues) {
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

    fn draw_overlay(
        &mut self,
        local: &LocalPlayer,
        screen: &mut Screen<'_>,
        moment: &Moment<'_>,
        seconds: f32,
    ) {
        let touch = &local.controls.touch;
        let wishes = Wishes { scores: local.controls.wants_scores(), uses_touch: touch.in_use };
        self.hud.draw(screen, moment, &self.camera, wishes);
        let mut chat = self.hud.chat.text(seconds);
        match &self.focus {
            Focus::Menu(menu) => menu.draw(screen, &self.settings),
            Focus::Chat(draft) => {
                chat += &format!("\n{}", draft.shown(moment.game.team_of(moment.id).is_some()))
            }
            Focus::Game if touch.in_use => {
                touch.draw(screen, moment.game.tuning().weapons.len() > 1)
            }
            Focus::Game if !local.controls.pointer_locked && self.gamepads.is_empty() => {
                screen.aside(vec2(0.5, 1.0), 1.0, WHITE, HINT)
            }
            Focus::Game => {}
        }
        // The menu covers the chat's own corner.
        let corner = if matches!(self.focus, Focus::Menu(_)) { Vec2::ONE } else { Vec2::Y };
        screen.aside(corner, 0.45, WHITE, &chat);
        if let Some(why) = &self.link_trouble.map(|news| news.to_string()).or(self.warning.clone())
        {
            // A match has its bar at the top.
            let anchor = if moment.game.match_rules().is_some() { 0.8 } else { 0.0 };
            screen.aside(vec2(0.5, anchor), 0.4, AMBER, why);
        }
        if let Some(net_stats) = &mut self.net_stats {
            net_stats.update(seconds, local.connection.client.stats);
            screen.aside(Vec2::ZERO, 0.4, WHITE, &net_stats.text);
        }
    }
}
