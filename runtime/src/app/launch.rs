//! The ways into a game: hosting one, or joining another's.

use std::net::{IpAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};

use anyhow::{Context, Result, anyhow};
use glam::Vec3;

use super::browser;
use super::controls::Controls;
use super::graphics::{Graphics, Prepared};
use super::gui::{GREY, Rows};
use super::local_player::{self, LocalPlayer};
use super::playing::{self, Playing};
use super::settings::Settings;
use super::shell::{Menu, Shell};
use super::stage::{Art, Stage};
use crate::baked::Baked;
use crate::bots::Company;
use crate::client::Client;
use crate::client::channel::Credentials;
use crate::client::connection::Connection;
use crate::client::uplink::Uplink;
use crate::fetch::{Progress, Sources};
use crate::following::Following;
use crate::game::systems::Systems;
use crate::joining::{Destination, Joining};
use crate::level::Level;
use crate::log;
use crate::net::keys::Password;
use crate::net::link::Conditions;
use crate::net::socket;
use crate::render::Quality;
use crate::server::gate::Policy;
use crate::server::host::{Host, Serving};
use crate::server::mode_choice::ModeChoice;
use crate::server::options::HostOptions;
use crate::server::{Server, key_file};
use crate::sim::player::bearing;

/// What holds for every game of one run.
pub struct Launcher {
    pub systems: Systems,
    /// In place of the settings' own, as the next is.
    pub name: Option<String>,
    pub quality: Option<Quality>,
    pub conditions: Conditions,
    /// Whether there are menus to go back to.
    pub has_menus: bool,
}

/// A game to host.
pub struct Hosting {
    pub baked: Baked,
    pub bind: Option<IpAddr>,
    /// It takes the first that is free.
    pub ports: Vec<u16>,
    pub max_players: u8,
    pub company: Company,
    pub mode: ModeChoice,
    pub password: Option<Password>,
    /// The host's starting eye position and view direction.
    pub start: Option<(Vec3, Vec3)>,
}

/// The same with all that may be refused at hand, which needs no window.
pub struct Opened {
    hosting: Hosting,
    level: Level,
    systems: Systems,
    socket: UdpSocket,
    art: Art,
}

/// What is shown on the way into a game.
struct Waiting {
    text: String,
    progress: Option<Progress>,
}

impl Menu for Waiting {
    /// That it is cancelled.
    type Choice = ();

    fn name(&self) -> &'static str {
        "waiting"
    }

    fn show(&mut self, rows: &mut Rows<'_>, _: &mut Settings) -> Option<()> {
        rows.title(&self.text, 28.0);
        if let Some(progress) = &self.progress {
            rows.note(&progress.to_string(), GREY);
            rows.progress(progress.done as f32 / progress.total.max(1) as f32);
        }
        (rows.button("Cancel") | rows.is_back()).then_some(())
    }
}

impl Waiting {
    /// Does slow work on a thread, and calls `meanwhile` often. It gives `None` if it is cancelled.
    fn until_done<T: Send + 'static>(
        text: String,
        shell: &mut Shell,
        (work, must_end): (impl FnOnce() -> Result<T> + Send + 'static, bool),
        mut meanwhile: impl FnMut(),
    ) -> Result<Option<T>> {
        let mut waiting = Self { text, progress: None };
        let thread = std::thread::spawn(work);
        let mut turn = Ok(None);
        while !thread.is_finished() && !shell.is_over() && matches!(turn, Ok(None)) {
            meanwhile();
            turn = shell.turn(&mut waiting);
        }
        let is_wanted = !shell.is_over() && matches!(turn, Ok(None));
        if !is_wanted && !must_end {
            return turn.map(|_| None);
        }
        let done = thread.join().map_err(|_| anyhow!("loading crashed"))?;
        turn?;
        if is_wanted { done.map(Some) } else { Ok(None) }
    }
}

impl Launcher {
    fn name(&self, shell: &Shell) -> String {
        self.name.clone().unwrap_or_else(|| shell.settings.name.clone())
    }

    pub fn open(&self, mut hosting: Hosting) -> Result<Opened> {
        hosting.baked.folder = hosting.baked.folder.following_live();
        let level = hosting.baked.level(None)?;
        let systems = hosting.mode.apply(self.systems.clone(), &level)?;
        let listen = |port: &u16| socket::listen_for_game(hosting.bind, *port);
        let with_tcp = |port| listen(port).ok().filter(|udp| socket::listen_beside(udp).is_ok());
        let first = hosting.ports.first().context("there is no port to host on")?;
        let socket = hosting.ports.iter().find_map(with_tcp).map_or_else(|| listen(first), Ok)?;
        Ok(Opened { art: Stage::open(&hosting.baked)?, hosting, level, systems, socket })
    }

    /// Loads a level's art. It gives `None` if that is cancelled.
    fn load(
        &self,
        shell: &mut Shell,
        (baked, level, art): (&Baked, &Level, Option<Art>),
        (systems, meanwhile): (&Systems, Option<&mut dyn FnMut()>),
    ) -> Result<Option<Graphics>> {
        let gpu = shell.window.gpu.clone();
        let quality = self.quality.unwrap_or(shell.settings.quality.on(&gpu.adapter.get_info()));
        log::post(super::describe(&gpu, quality));
        let has_teams = systems.mode().is_some_and(|mode| mode.has_teams());
        let text = format!("Loading {}…", baked.name);
        let baked = baked.clone();
        let work = move || {
            let art = art.map_or_else(|| Stage::open(&baked), Ok)?;
            Prepared::new(&gpu, baked, &art, (quality, has_teams))
        };
        let prepared = match meanwhile {
            Some(meanwhile) => Waiting::until_done(text, shell, (work, true), meanwhile)?,
            None => Some(work()?),
        };
        let Some(prepared) = prepared else { return Ok(None) };
        let window = &mut shell.window;
        let mut graphics = Graphics::new(window, prepared)?;
        // Some drivers finish a pipeline only as it is first used, which must not happen in the match.
        window.finish();
        if let Some(canvas) = window.acquire()? {
            graphics.show(
                window,
                canvas,
                playing::before_joining(&level.map, &shell.settings),
                None,
            )?;
            window.finish();
        }
        Ok(Some(graphics))
    }

    pub fn host(
        &self,
        shell: &mut Shell,
        Opened { hosting, level, systems, socket, art }: Opened,
    ) -> Result<()> {
        let Hosting { baked, max_players, company, password, start, .. } = hosting;
        let nothing: &mut dyn FnMut() = &mut || ();
        let waits = (&systems, Some(nothing).filter(|_| self.has_menus));
        let Some(graphics) = self.load(shell, (&baked, &level, Some(art)), waits)? else {
            return Ok(());
        };

        let name = self.name(shell);
        let look = start.map(|(_, way)| bearing(way));
        let nonce = u64::from_le_bytes(socket::secret()?);
        let mut server =
            Server::with_systems(level.clone(), max_players, socket::secret()?, &systems);
        server.next_start = start.zip(look).map(|((eye, _), look)| (eye, look.x));
        server.set_bots(company.bots, company.skill);
        server.resident = Some(nonce);
        let mut policy =
            Policy { password: password.clone(), ..Policy::open(key_file::open(None)?) };
        if !name.trim().is_empty() {
            policy.name = format!("{}'s game", name.trim());
        }
        let credentials = Credentials { password, key: Some(policy.key.public()) };
        let address = socket.local_addr()?;
        let host = Host { server, socket, baked: baked.clone(), ticks: None };
        let (resident, levels) = mpsc::channel();
        let serving =
            host.open(HostOptions { resident: Some(resident), ..HostOptions::new(policy) })?;
        log::post(format_args!("Hosting {} on {address}", baked.name));
        let addresses =
            Vec::from_iter(browser::addresses_of(address).iter().map(|it| it.to_string()));

        let uplink = Uplink::open(socket::own_way_to(address), credentials, self.conditions, 0)?;
        let client = Client::new(level.map.clone(), &name, nonce, true).with_systems(&systems);
        let mut controls = Controls::default();
        controls.look.y = look.map_or(0.0, |look| look.y);
        let local = LocalPlayer::new(Connection::over(uplink, client.following()), controls);
        let mut playing =
            Playing::new(shell, graphics, Following::hosted(baked, level, levels), self.has_menus);
        if !addresses.is_empty() {
            let invitation = format!("Friends can join at {}", addresses.join(" or "));
            log::post(&invitation);
            playing.invite(invitation);
        }
        if let Some(warning) = serving.warning.clone() {
            playing.tell(warning);
        }
        play(playing, local, Some(serving))
    }

    /// `find` may wait for a name server.
    pub fn join(
        &self,
        shell: &mut Shell,
        (typed, find): (&str, impl FnOnce() -> Result<Destination> + Send + 'static),
        sources: Sources,
    ) -> Result<()> {
        let text = format!("Joining {}…", socket::cleaned(typed));
        let Some(destination) = Waiting::until_done(text.clone(), shell, (find, false), || ())?
        else {
            return Ok(());
        };
        log::post(format_args!("Joining {}", destination.address));
        let mut joining = Joining::start(destination, sources, &self.systems)?;
        let mut waiting = Waiting { text, progress: None };
        while !joining.poll()? {
            waiting.progress = joining.fetcher.progress();
            if shell.turn(&mut waiting)?.is_some() || shell.is_over() {
                log::post("Cancelled");
                return Ok(());
            }
        }
        let warning = joining.warning.take();
        let (mut uplink, following) = joining.finish().context("the level was lost")?;
        let mode = uplink.channel.offer().and_then(|(_, offer)| offer.mode());
        let systems = self.systems.clone().in_mode(mode);
        let keep_session: &mut dyn FnMut() = &mut || {
            uplink.receive();
            uplink.send();
        };
        let level = (&following.baked, &following.level, None);
        let Some(graphics) = self.load(shell, level, (&systems, Some(keep_session)))? else {
            return Ok(());
        };

        let nonce = u64::from_le_bytes(socket::secret()?);
        let client = Client::new(following.level.map.clone(), &self.name(shell), nonce, true);
        let connection = Connection::over(uplink, client.with_systems(&systems).following());
        let mut playing = Playing::new(shell, graphics, following, self.has_menus);
        if let Some(warning) = warning {
            playing.tell(warning);
        }
        play(playing, LocalPlayer::new(connection, Controls::default()), None)
    }
}

fn play(playing: Playing<'_>, local: LocalPlayer, serving: Option<Serving>) -> Result<()> {
    let local = Mutex::new(local);
    let over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        // The server has its own thread, so that a slow frame here stalls no other player.
        let hosting = serving.map(|serving| scope.spawn(|| serving.run(&over)));
        scope.spawn(|| local_player::stand_in(&local, &over));
        let ending = SetOnDrop(&over);
        let played = playing.run(&local);
        drop(ending);
        let hosted =
            hosting.map(|thread| thread.join().map_err(|_| anyhow!("the server crashed"))?);
        hosted.transpose().and(played)
    })
}

/// Sets the flag that stops the other threads, even if the game returns an error or panics.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
