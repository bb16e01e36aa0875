//! The game's frame loop.

mod frame;
mod input;

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
pub use frame::before_joining;

use super::bindings::Bindings;
use super::chatting::Draft;
use super::effects::Effects;
use super::graphics::Graphics;
use super::hud::{Hud, NetStats};
use super::local_player::{self, LocalPlayer};
use super::menus::Pause;
use super::shell::Shell;
use crate::client::connection::Connection;
use crate::client::{Ended, LinkNews};
use crate::following::Following;
use crate::log;
use crate::render::Camera;

/// The minimum duration of a frame.
const SHORTEST_FRAME: Duration = Duration::from_millis(2);
/// The minimum duration of a frame when there is nothing to draw into, as when minimised.
const IDLE_FRAME: Duration = Duration::from_millis(8);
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
}
