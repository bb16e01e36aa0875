//! Hands each event to what has the focus: the game, the menu or the chat.

use glam::Vec3;
use sdl3::event::Event;
use sdl3::gamepad::Button;
use sdl3::keyboard::Scancode;

use super::{Focus, Playing};
use crate::app::bindings::{Bindings, Input};
use crate::app::chatting::{self, Audience, Draft};
use crate::app::describe;
use crate::app::gui::Place;
use crate::app::hud::NetStats;
use crate::app::local_player::LocalPlayer;
use crate::app::menus::{Pause, PauseChoice};
use crate::app::shell::Shell;
use crate::app::touch::{Tap, tap_of};
use crate::log;

impl Playing<'_> {
    pub(super) fn handle(&mut self, event: &Event, local: &mut LocalPlayer) {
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

    pub(super) fn lock_pointer(&mut self, locked: bool, local: &mut LocalPlayer) {
        self.shell.window.lock_pointer(locked);
        local.controls.set_pointer_locked(locked);
    }

    fn open_menu(&mut self, local: &mut LocalPlayer) {
        self.shell.gui.reset();
        self.set_focus(Focus::Menu(Pause::default()), local);
        self.run_menu(local);
    }

    /// One pass of the menu, if it is open.
    pub(super) fn run_menu(&mut self, local: &mut LocalPlayer) {
        let Focus::Menu(menu) = &mut self.focus else { return };
        let quality = self.shell.settings.quality;
        let offers = (self.can_leave, self.invitation.as_deref());
        let choice = self
            .shell
            .pass((menu.name(), Place::Side), |rows, settings| menu.show(rows, settings, offers));
        let Shell { window, settings, .. } = &*self.shell;
        if settings.quality != quality {
            let quality = settings.quality.on(&window.gpu.adapter.get_info());
            log::post(describe(&window.gpu, quality));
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
}
