//! What the real server takes of its computer on the first map, idle and with 64 bots. It needs
//! `baked/`, and reads Linux's `/proc`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

const BAKED: &str = "../baked";
/// Time for the props to fall asleep, and then the time that is measured.
const SETTLING: Duration = Duration::from_secs(10);
const WATCHED: Duration = Duration::from_secs(10);
const MOST_IDLE_PERCENT: f64 = 2.0;
const MOST_MEGABYTES: f64 = 100.0;

/// The number that follows `label` in one of a process's files.
fn figure(process: u32, file: &str, label: &str) -> Result<f64> {
    let text = fs::read_to_string(format!("/proc/{process}/{file}"))?;
    let rest = text.split_once(label).with_context(|| format!("{file} has no {label}"))?.1;
    Ok(rest.split_whitespace().next().unwrap_or_default().parse()?)
}

fn main() -> Result<()> {
    let mut server = Command::new(env!("CARGO_BIN_EXE_hulken-server"))
        .args(["--baked", BAKED, "--bind", "127.0.0.1", "--port", "0", "--max-players", "64"])
        // It ends by itself if this program does not get to end it.
        .args(["--ticks", "3600"])
        .stderr(Stdio::piped())
        .spawn()?;
    let mut said = BufReader::new(server.stderr.take().context("it is piped")?).lines();
    let first = said.next().context("the server said nothing")??;
    let (_, address) = first.rsplit_once(" on ").with_context(|| first.clone())?;
    thread::spawn(move || said.count());

    let busy_seconds = || figure(server.id(), "schedstat", "").map(|nanoseconds| nanoseconds / 1e9);
    thread::sleep(SETTLING);
    let before = busy_seconds()?;
    thread::sleep(WATCHED);
    let idle = 100.0 * (busy_seconds()? - before) / WATCHED.as_secs_f64();

    let bots = Command::new(env!("CARGO_BIN_EXE_hulken-bots"))
        .args(["--baked", BAKED, "--join", address, "--count", "64", "--seconds", "30"])
        .output()?;
    let megabytes = figure(server.id(), "status", "VmHWM:")? * 1024.0 / 1e6;
    server.kill()?;
    server.wait()?;
    ensure!(bots.status.success(), "{}", String::from_utf8_lossy(&bots.stderr));

    println!("idle: {idle:.2}% of a core (at most {MOST_IDLE_PERCENT})");
    println!("peak memory with 64 bots: {megabytes:.1} MB (at most {MOST_MEGABYTES})");
    ensure!(idle <= MOST_IDLE_PERCENT && megabytes <= MOST_MEGABYTES, "a figure is over its limit");
    Ok(())
}
