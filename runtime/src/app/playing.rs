//! The game's frame loop.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{Vec2, Vec3, vec2};
use sdl3::event::Event;
use sdl3::gamepad::Button;
use sdl3::keyboard::Scancode;

use super::audio::{self, Source};
use super::bindings::{Action, Bindings, Input};
use super::chatting::{self, Audience, Draft};
use super::effects::Effects;
use super::graphics::Graphics;
use super::gui::Place;
use super::hud::{AMBER, Hud, NetStats, Screen, WHITE, Wishes};
use super::local_player::{self, LocalPlayer};
use super::menus::{Pause, PauseChoice};
use super::moment::Moment;
use super::settings::Settings;
use super::shell::Shell;
use super::stage;
use super::touch::{Tap, tap_of};
use super::unattended::Unattended;
use crate::client::connection::Connection;
use crate::client::{Ended, InterpolatedState, LinkNews};
use crate::fetch::Fetcher;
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
const SOFTWARE: &str = "There is no GPU with a driver, so the game is drawn in software, slowly.";

/// What has the input focus.
enum Focus {
    Game,
    Menu(Pause),
    Chat(Draft),
}

pub struct Playing<'a> {
    shell: &'a mut Shell,
    graphics: Graphics,
    following: Following,
    /// What is wrong with the level's files.
    warning: Option<String>,
    /// What is wrong with the link to the server.
    link_trouble: Option<LinkNews>,
    /// Whether there are menus to go back to.
    can_leave: bool,
    /// Where friends find a game that is hosted here.
    invitation: Option<String>,
    focus: Focus,
    effects: Effects,
    camera: Camera,
    hud: Hud,
    was_dead: bool,
    net_stats: Option<NetStats>,
    has_left: bool,
}

/// The level as it starts, from its first spawn.
pub fn before_joining(map: &Map, settings: &Settings) -> (Frame, Motion) {
    let (eye, way) = stage::first_view(map);
    Unattended::new(map).frame(Camera::facing(eye, way, settings.field_of_view.to_radians() as f32))
}

/// What a new player is told of the keys.
fn hint(bindings: &Bindings) -> String {
    let key = |action| {
        bindings
            .inputs(action)
            .find(|it| !it.is_on_pad())
            .and_then(Input::name)
            .unwrap_or("nothing")
    };
    let walk = [Action::Forward, Action::Left, Action::Back, Action::Right].map(key).join(" ");
    let [jump, sprint, crouch, work, weapon] =
        [Action::Jump, Action::Sprint, Action::Crouch, Action::Use, Action::NextWeapon].map(key);
    format!(
        "Click to play.  {walk} walk,  {jump} jumps,  {sprint} sprints,  {crouch} crouches,  {work} uses,  \
         {weapon} changes weapon,  Escape opens the menu."
    )
}

impl<'a> Playing<'a> {
    pub fn new(
        shell: &'a mut Shell,
        graphics: Graphics,
        following: Following,
        can_leave: bool,
    ) -> Self {
        let mut hud = Hud::default();
        if shell.window.gpu.is_software() {
            hud.messages.add(0.0, SOFTWARE.into());
        }
        Self {
            shell,
            graphics,
            following,
            warning: None,
            link_trouble: None,
            can_leave,
            invitation: None,
            focus: Focus::Game,
            effects: Default::default(),
            camera: Default::default(),
            hud,
            was_dead: false,
            net_stats: None,
            has_left: false,
        }
    }

    /// Shows a line as the game starts.
    pub fn tell(&mut self, line: String) {
        self.hud.messages.add(0.0, line);
    }

    pub fn invite(&mut self, invitation: String) {
        self.tell(invitation.clone());
        self.invitation = Some(invitation);
    }

    /// Plays until the player leaves or the game ends, and hands the window back as it found it.
    pub fn run(mut self, local: &Mutex<LocalPlayer>) -> Result<()> {
        let mut player = local_player::lock(local);
        player.controls.bindings = Bindings::new(&self.shell.settings.keys);
        self.shell.window.take_text(false);
        // From the menus, the click that started the game was the click to play.
        if self.can_leave {
            self.lock_pointer(true, &mut player);
        }
        drop(player);
        let played = self.play(local);
        self.shell.window.lock_pointer(false);
        self.shell.speakers.hold(Vec::new(), 0.0);
        played
    }

    /// Every wait comes before the input is read, so that a frame shows the latest of it. The local player
    /// is locked during none of them.
    fn play(&mut self, local: &Mutex<LocalPlayer>) -> Result<()> {
        let mut read_at = Instant::now();
        let mut drawn = Duration::ZERO;
        let mut next_frame = Instant::now();
        while !self.has_left && !self.shell.is_over() {
            let is_ready = self.shell.window.is_ready() && self.graphics.can_draw();
            let canvas = if is_ready { self.shell.window.acquire()? } else { None };
            let shortest = match (&canvas, self.shell.settings.frame_cap) {
                (None, _) if is_ready => IDLE_FRAME,
                (None, _) | (_, 0) => SHORTEST_FRAME,
                (_, cap) => Duration::from_secs(1) / cap,
            };
            // Counted from when the last was due, so that oversleeping does not lower the rate.
            next_frame = (next_frame + shortest).max(Instant::now());
            std::thread::sleep(next_frame.saturating_duration_since(Instant::now()));

            let events = self.shell.events();
            let mut local = local_player::lock(local);
            for event in &events {
                self.handle(event, &mut local);
            }
            let elapsed = std::mem::replace(&mut read_at, Instant::now()).elapsed();
            local.controls.advance(elapsed.as_secs_f32(), self.shell.settings.sensitivity as f32);
            let now = local.drive();
            if self.follow(now, &mut local.connection)? {
                // So that even this frame has a prediction.
                local.drive();
            }

            if let Some(canvas) = canvas {
                let elapsed = (now - std::mem::replace(&mut drawn, now)).as_secs_f32();
                let frame = self.frame(&mut local, canvas.size().as_vec2(), now, elapsed);
                self.run_menu(&mut local);
                drop(local);
                let menu = matches!(self.focus, Focus::Menu(_)).then(|| self.shell.gui.picture());
                self.graphics.show(&mut self.shell.window, canvas, frame, menu)?;
            }
        }
        Ok(())
    }

    /// Keeps up with the server: the link to it, its level, and the art for that. Returns whether the
    /// client has another map.
    fn follow(
        &mut self,
        now: Duration,
        Connection { client, uplink }: &mut Connection,
    ) -> Result<bool> {
        match client.ended() {
            Some(Ended::Stopped) if !self.can_leave => {
                log::post("The server has stopped.");
                self.has_left = true;
            }
            Some(why) => return Err(why.clone().into()),
            None => {}
        }
        if let Some(news) = client.poll_link_news() {
            log::post(news);
            self.link_trouble = Some(news).filter(|news| *news != LinkNews::Back);
        }
        self.following.follow(uplink)?;
        let is_new_map = self.following.supply(client);
        if is_new_map {
            self.effects.forget_marks();
        }
        let window = &mut self.shell.window;
        self.graphics.follow_map(window, &self.following.baked);
        if let Some(line) = self.graphics.follow(window, client.map().world.hash())? {
            log::post(&line);
            self.hud.messages.add(now.as_secs_f32(), line);
        }
        window.set_title(&self.graphics.title());
        if self.warning != self.graphics.out_of_date {
            self.warning.clone_from(&self.graphics.out_of_date);
            if let Some(why) = &self.warning {
                log::post(why);
            }
        }
        Ok(is_new_map)
    }

    fn handle(&mut self, event: &Event, local: &mut LocalPlayer) {
        let screen = self.shell.window.size();
        let key = if let Event::KeyDown { scancode, .. } = event { *scancode } else { None };
        let tap = tap_of(event, screen);
        let input = Input::of(event);
        let action = input.and_then(|(input, _)| local.controls.bindings.action_of(input));
        match (event, &mut self.focus) {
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
            (_, Focus::Menu(_)) => {
                if self.shell.gui.feed(event, self.shell.viewport()) {
                    // The second lays out what the event led to, for the next one to act on.
                    self.run_menu(local);
                    self.run_menu(local);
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
            ) => self.open_menu(local),
            _ if tap == Some(Tap::Menu) => self.open_menu(local),
            _ if tap == Some(Tap::Chat) => {
                self.set_focus(Focus::Chat(Draft::new(Audience::Team)), local)
            }
            (Event::GamepadButtonDown { button, .. }, _)
                if let Some(call) = chatting::call_of(*button).filter(|_| action.is_none()) =>
            {
                local.connection.client.say_to_team(call)
            }
            // Chat opens on the key's release, so that the key itself is not typed.
            _ if let Some(audience) = action.and_then(Audience::of)
                && input
                    .is_some_and(|(input, is_down)| !is_down && local.controls.holds(input)) =>
            {
                self.set_focus(Focus::Chat(Draft::new(audience)), local)
            }
            (Event::MouseButtonDown { .. }, _) if !local.controls.pointer_locked => {
                self.lock_pointer(true, local)
            }
            _ => local.controls.handle(event, screen, self.shell.settings.sensitivity as f32),
        }
    }

    fn set_focus(&mut self, focus: Focus, local: &mut LocalPlayer) {
        local.controls.release_all();
        self.shell.window.take_text(matches!(focus, Focus::Chat(_)));
        self.lock_pointer(!matches!(focus, Focus::Menu(_)), local);
        self.focus = focus;
    }

    fn lock_pointer(&mut self, locked: bool, local: &mut LocalPlayer) {
        self.shell.window.lock_pointer(locked);
        local.controls.set_pointer_locked(locked);
    }

    fn open_menu(&mut self, local: &mut LocalPlayer) {
        self.shell.gui.reset();
        self.set_focus(Focus::Menu(Pause::default()), local);
        self.run_menu(local);
    }

    /// One pass of the menu, if it is open.
    fn run_menu(&mut self, local: &mut LocalPlayer) {
        let Focus::Menu(menu) = &mut self.focus else { return };
        let quality = self.shell.settings.quality;
        let offers = (self.can_leave, self.invitation.as_deref());
        let choice = self
            .shell
            .pass((menu.name(), Place::Side), |rows, settings| menu.show(rows, settings, offers));
        let Shell { window, settings, .. } = &*self.shell;
        if settings.quality != quality {
            let quality = settings.quality.on(&window.gpu.adapter.get_info());
            log::post(super::describe(&window.gpu, quality));
            self.graphics.set_quality(window, quality);
        }
        match choice {
            Some(PauseChoice::Resume) => {
                local.controls.bindings = Bindings::new(&settings.keys);
                self.set_focus(Focus::Game, local);
            }
            Some(PauseChoice::Leave) => self.has_left = true,
            Some(PauseChoice::Quit) => self.shell.quit(),
            None => {}
        }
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
        let Connection { client, uplink } = &mut local.connection;
        let coming = (self.following.coming_map(client, uplink))
            .or_else(|| self.graphics.is_changing_map.then(|| self.following.baked.name.clone()));
        let Some(moment) = Moment::of(&map, client, now).filter(|_| coming.is_none()) else {
            return self.waiting_frame(&map, size, coming);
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

    /// Before the client has joined, and while the `coming` map is fetched and loaded.
    fn waiting_frame(&self, map: &Map, size: Vec2, coming: Option<String>) -> (Frame, Motion) {
        let (mut frame, motion) = before_joining(map, &self.shell.settings);
        let mut screen = Screen::new(size, &mut frame.overlay);
        let mut text = "Joining…".to_owned();
        if let Some(name) = coming {
            screen.panel([Vec2::ZERO, screen.size], 0.0, [0.0, 0.0, 0.0, 1.0]);
            let progress = self.following.fetcher().and_then(Fetcher::progress);
            text = progress.map_or(format!("Loading {name}…"), |it| it.to_string());
        }
        screen.aside(Vec2::splat(0.5), 1.0, WHITE, &text);
        (frame, motion)
    }

    fn play_sounds(&mut self, carriers: &Carriers<'_>, cells: &[Cell]) {
        let Settings { volume, effects_volume, ambience_volume, .. } = self.shell.settings;
        let [volume, ambience] =
            [effects_volume, ambience_volume].map(|share| (volume * share) as f32);
        let soundscape = &mut self.graphics.soundscape;
        let cues = self.hud.cues.drain(..).map(|cue| (Source::Own(cue), self.camera.eye, 1.0));
        for (sound, at, loudness) in self.effects.sounds.drain(..).chain(cues) {
            let level = (soundscape.as_ref(), carriers);
            self.shell.speakers.send(audio::effect(
                (sound, at, loudness * volume),
                level,
                &self.camera,
            ));
        }
        let voices = soundscape.as_mut().map(|it| it.voices(carriers, cells, &self.camera));
        self.shell.speakers.hold(voices.unwrap_or_default(), ambience);
    }

    /// The view angles come straight from the input, and never wait for a tick.
    fn aim_camera(&mut self, angles: Vec2, shown: &InterpolatedState, elapsed: f32) {
        let own = &shown.own;
        let eye = shown.own.eye();
        let lag = Some(self.camera.eye.z - eye.z)
            .filter(|lag| lag.abs() < MOST_EYE_LAG && own.footing == Footing::Ground);
        let way = look(angles.x + radians(own.yaw_offset), angles.y);
        let eye = eye + Vec3::Z * lag.unwrap_or(0.0) * (-elapsed / EYE_LAG).exp();
        self.camera =
            Camera::facing(eye, way, self.shell.settings.field_of_view.to_radians() as f32);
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
            Focus::Chat(draft) => {
                chat += &format!("\n{}", draft.shown(moment.game.team_of(moment.id).is_some()))
            }
            Focus::Game if touch.in_use => {
                touch.draw(screen, moment.game.tuning().weapons.len() > 1)
            }
            Focus::Game if !local.controls.pointer_locked && self.shell.gamepads.is_empty() => {
                screen.aside(vec2(0.5, 1.0), 1.0, WHITE, &hint(&local.controls.bindings))
            }
            Focus::Game | Focus::Menu(_) => {}
        }
        // The menu covers the chat's own corner.
        let corner = if matches!(self.focus, Focus::Menu(_)) { Vec2::ONE } else { Vec2::Y };
        screen.aside(corner, 0.45, WHITE, &chat);
        let fetcher = self.following.fetcher();
        let link = self.link_trouble.map(|news| news.to_string());
        let download = fetcher.and_then(Fetcher::progress).map(|progress| progress.to_string());
        let lacking = fetcher.and_then(|it| it.warning.clone());
        if let Some(why) = &link.or(download).or(lacking).or(self.warning.clone()) {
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
