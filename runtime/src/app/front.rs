//! The game as it is started from its icon: the menus, and after each game the menus again.

use std::net::{IpAddr, Ipv4Addr};

use anyhow::Result;

use super::launch::{Hosting, Launcher};
use super::menus::{Choice, Front, Plan, Target};
use super::shell::Shell;
use crate::baked::Baked;
use crate::bots::Company;
use crate::fetch::Sources;
use crate::joining::{Destination, OnNewKey};
use crate::log;
use crate::net::keys::Password;
use crate::net::{DEFAULT_PORT, LAN_PORTS};
use crate::server::mode_choice::ModeChoice;

/// What the flags say of the games that the menus start.
pub struct Surroundings {
    pub sources: Sources,
    pub bind: Option<IpAddr>,
    pub port: u16,
    pub max_players: u8,
    pub password: String,
}

pub fn run(launcher: &Launcher, around: &Surroundings, size: [u32; 2]) -> Result<()> {
    let mut front = Front::new(
        around.sources.own.clone(),
        launcher.systems.signature(),
        around.password.clone(),
    );
    let mut shell = Shell::open(front.title(), size)?;
    while !shell.is_over() {
        let Some(choice) = shell.turn(&mut front)? else { continue };
        let played = match &choice {
            Choice::Start(plan) => start(launcher, &mut shell, around, plan),
            Choice::Join(target) => join(launcher, &mut shell, around, target.clone()),
            Choice::Quit => break,
        };
        if let Err(error) = &played {
            // With no GPU there is no menu either.
            shell.window.gpu.check()?;
            log::post(format_args!("Back in the menu: {error:#}"));
        }
        shell.window.set_title(front.title());
        shell.gui.reset();
        front.come_back(choice, played.err());
    }
    Ok(())
}

fn start(launcher: &Launcher, shell: &mut Shell, around: &Surroundings, plan: &Plan) -> Result<()> {
    let (bind, ports) = match (plan.is_public, around.port) {
        (false, _) => (Some(Ipv4Addr::LOCALHOST.into()), vec![0]),
        (true, DEFAULT_PORT) => (around.bind, (DEFAULT_PORT..DEFAULT_PORT + LAN_PORTS).collect()),
        (true, port) => (around.bind, vec![port]),
    };
    let company = Company { bots: plan.bots, skill: plan.skill };
    let opened = launcher.open(Hosting {
        baked: Baked::open(around.sources.own.clone(), Some(&plan.map))?,
        bind,
        ports,
        max_players: company.enough_seats(around.max_players),
        company,
        mode: ModeChoice { mode: plan.mode },
        password: Password::new(&plan.password),
        start: None,
    })?;
    launcher.host(shell, opened)
}

fn join(
    launcher: &Launcher,
    shell: &mut Shell,
    around: &Surroundings,
    target: Target,
) -> Result<()> {
    let typed = target.address.clone();
    let conditions = launcher.conditions;
    let find = move || {
        Ok(Destination {
            password: Password::new(&target.password),
            on_new_key: target.trusted.map_or(OnNewKey::Ask, OnNewKey::TrustOnly),
            conditions,
            ..Destination::find(&target.address, DEFAULT_PORT)?
        })
    };
    launcher.join(shell, (&typed, find), around.sources.clone())
}
