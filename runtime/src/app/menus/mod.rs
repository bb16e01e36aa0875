//! The menus. This file has the front ones' home, and how one leads to another.

mod join;
mod pause;
mod settings;
mod start;
#[cfg(test)]
mod tests;

use join::JoinMenu;
pub use join::Target;
pub use pause::{Pause, PauseChoice};
use schemas::Folder;
use settings::SettingsMenu;
pub use start::Plan;
use start::StartMenu;

use super::gui::{AMBER, Field, GREY, RED, Rows};
use super::settings::Settings;
use super::shell::Menu;
use crate::client::channel::Rebuff;
use crate::net::keys::PublicKey;

/// In points.
const TITLE: f32 = 34.0;
const PASSWORD: Field<'_> = Field { hint: "", is_secret: true, is_all: true, most: 200 };

/// What the player has chosen to do.
#[derive(Debug, PartialEq)]
pub enum Choice {
    Start(Plan),
    Join(Target),
    Quit,
}

enum Page {
    Home,
    Start { is_public: bool },
    Join(JoinMenu),
    Settings(SettingsMenu),
    Password(Target),
    NewKey(Target, PublicKey),
}

pub struct Front {
    page: Page,
    start: StartMenu,
    /// That of the game's systems.
    signature: i32,
    /// Why the last game ended.
    notice: Option<String>,
    /// What was last typed as an address.
    typed: String,
}

/// As a sentence.
fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

impl Front {
    /// `password` is what Host starts with.
    pub fn new(own: Folder, signature: i32, password: String) -> Self {
        Self {
            page: Page::Home,
            start: StartMenu::new(own, password),
            signature,
            notice: None,
            typed: String::new(),
        }
    }

    pub fn title(&self) -> &str {
        self.start.title.as_deref().unwrap_or("hulken")
    }

    /// Opens the page that suits how a choice has ended.
    pub fn come_back(&mut self, choice: Choice, error: Option<anyhow::Error>) {
        self.notice = error.as_ref().map(|error| capitalised(&format!("{error:#}")));
        self.page = match (choice, error.as_ref().map(|error| error.downcast_ref::<Rebuff>())) {
            (
                Choice::Join(target),
                Some(Some(why @ (Rebuff::NeedsPassword | Rebuff::WrongPassword))),
            ) => {
                self.notice.take_if(|_| *why == Rebuff::NeedsPassword);
                Page::Password(Target { password: String::new(), ..target })
            }
            (Choice::Join(target), Some(Some(Rebuff::KeyChanged(key)))) => {
                Page::NewKey(target, *key)
            }
            (Choice::Join(_), Some(_)) => Page::Join(JoinMenu::open()),
            (Choice::Start(plan), Some(_)) => Page::Start { is_public: plan.is_public },
            _ => Page::Home,
        };
    }

    /// The list of games asks nobody while a game is played.
    fn leave(&mut self, choice: Choice) -> Option<Choice> {
        self.go(Page::Home);
        Some(choice)
    }

    fn go(&mut self, page: Page) {
        self.page = page;
        self.notice = None;
    }

    fn begin(&self, rows: &mut Rows<'_>, title: &str) {
        rows.title(title, TITLE);
        if let Some(notice) = &self.notice {
            rows.note(notice, RED);
        }
    }

    fn home(&mut self, rows: &mut Rows<'_>) -> Option<Choice> {
        rows.title(self.title(), 2.0 * TITLE);
        if let Some(notice) = &self.notice {
            rows.note(notice, RED);
        }
        let mut choice = None;
        if rows.explained("Play", "On this computer alone") {
            choice = self.start.only_plan().map(Choice::Start);
            self.go(Page::Start { is_public: false });
        }
        if rows.explained("Host", "Start a game that friends can join") {
            self.go(Page::Start { is_public: true });
        }
        if rows.explained("Join", "Find a friend's game") {
            self.go(Page::Join(JoinMenu::open()));
        }
        if rows.button("Settings") {
            self.go(Page::Settings(SettingsMenu::default()));
        }
        if rows.button("Quit") {
            choice = Some(Choice::Quit);
        }
        self.leave(choice?)
    }
}

impl Menu for Front {
    type Choice = Choice;

    fn name(&self) -> &'static str {
        match &self.page {
            Page::Home => "home",
            Page::Start { is_public: true } => "host",
            Page::Start { is_public: false } => "play",
            Page::Join(_) => "join",
            Page::Settings(menu) => menu.name(),
            Page::Password(_) => "password",
            Page::NewKey(..) => "key",
        }
    }

    fn show(&mut self, rows: &mut Rows<'_>, settings: &mut Settings) -> Option<Choice> {
        let heading = match &self.page {
            Page::Home => return self.home(rows),
            Page::Start { is_public: true } => "Host",
            Page::Start { is_public: false } => "Play",
            Page::Join(_) => "Join",
            Page::Password(_) => "Password",
            Page::NewKey(..) => "Is this the same server?",
            Page::Settings(_) => "",
        };
        if !heading.is_empty() {
            self.begin(rows, heading);
        }
        let choice = match &mut self.page {
            Page::Home => None,
            Page::Start { is_public } => {
                self.start.show(rows, *is_public, settings).map(Choice::Start)
            }
            Page::Join(menu) => {
                menu.show(rows, &mut self.typed, (settings, self.signature)).map(Choice::Join)
            }
            Page::Settings(menu) => {
                if menu.show(rows, settings) {
                    self.go(Page::Home);
                }
                return None;
            }
            Page::Password(target) => {
                rows.note(&format!("The game at {} needs one.", target.address), GREY);
                let is_done = rows.field("Password", &mut target.password, PASSWORD)
                    | rows.main_button("Join");
                is_done.then(|| Choice::Join(target.clone()))
            }
            Page::NewKey(target, key) => {
                rows.note(
                    &format!("Ask the owner of {} whether its key is now:", target.address),
                    GREY,
                );
                rows.note(&key.to_string(), AMBER);
                if rows.button("Back") | rows.is_back() {
                    self.go(Page::Join(JoinMenu::open()));
                    return None;
                }
                let trusted = Target { trusted: Some(*key), ..target.clone() };
                return rows
                    .button("Trust the new key, and join")
                    .then(|| self.leave(Choice::Join(trusted)))?;
            }
        };
        if rows.button("Back") | rows.is_back() {
            self.go(match self.page {
                Page::Password(_) => Page::Join(JoinMenu::open()),
                _ => Page::Home,
            });
        }
        self.leave(choice?)
    }
}
