//! What the real server takes of its computer on the first map, idle and with 64 bots that fight. It needs
//! `baked/`, and reads Linux's `/proc`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

/// Time for the props to fall asleep, and then the time that is measured.
const SETTLING: Duration = Duration::from_secs(10);
const WATCHED: Duration = Duration::from_secs(10);
const PLAYED: Duration = Duration::from_secs(40);
const MOST_IDLE_PERCENT: f64 = 2.0;
const MOST_TICK_MILLISECONDS: f64 = 3.0;
const MOST_MEGABYTES: f64 = 100.0;

/// The number that follows `label` in one of a process's files.
fn figure(process: u32, file: &str, label: &str) -> Result<f64> {
    let text = fs::read_to_string(format!("/proc/{process}/{file}"))?;
    let rest = text.split_once(label).with_context(|| format!("{file} has no {label}"))?.1;
    Ok(rest.split_whitespace().next().unwrap_or_default().parse()?)
}

/// Starts a server that ends by itself, a little after that long. Also returns its address.
fn serve(baked: &Path, stats: &Path, time: Duration) -> Result<(Child, String)> {
    let mut server = Command::new(env!("CARGO_BIN_EXE_hulken-server"))
        .args(["--baked".as_ref(), baked, "--stats".as_ref(), stats])
        .args(["--bind", "127.0.0.1", "--port", "0", "--max-players", "64"])
        .args(["--ticks", &(60 * (time.as_secs() + 2)).to_string()])
        .stderr(Stdio::piped())
        .spawn()?;
    let mut said = BufReader::new(server.stderr.take().context("it is piped")?).lines();
    let first = said.next().context("the server said nothing")??;
    let (_, address) = first.rsplit_once(" on ").with_context(|| first.clone())?;
    thread::spawn(move || said.count());
    Ok((server, address.into()))
}

fn main() -> Result<()> {
    let baked = testbed::timing::folder();
    let stats = tempfile::NamedTempFile::new()?;
    // Apart, since idle ticks would flatter the other's percentile.
    let (mut server, _) = serve(baked.path(), stats.path(), SETTLING + WATCHED)?;
    let busy_seconds = || figure(server.id(), "schedstat", "").map(|nanoseconds| nanoseconds / 1e9);
    thread::sleep(SETTLING);
    let before = busy_seconds()?;
    thread::sleep(WATCHED);
    let idle = 100.0 * (busy_seconds()? - before) / WATCHED.as_secs_f64();

    server.wait()?;

    let (mut server, address) = serve(baked.path(), stats.path(), PLAYED)?;
    let bots = Command::new(env!("CARGO_BIN_EXE_hulken-bots"))
        .args(["--baked".as_ref(), baked.path()])
        .args([
            "--join",
            &address,
            "--count",
            "64",
            "--seconds",
            &PLAYED.as_secs().to_string(),
            "--fight",
        ])
        .output()?;
    let megabytes = figure(server.id(), "status", "VmHWM:")? * 1024.0 / 1e6;
    server.wait()?;
    ensure!(bots.status.success(), "{}", String::from_utf8_lossy(&bots.stderr));

    let stats: serde_json::Value = serde_json::from_slice(&fs::read(stats.path())?)?;
    let tick = stats["tick_cpu_ms"]["p99"].as_f64().context("the server wrote no figures")?;

    println!("tick with 64 bots, 99th percentile: {tick:.2} ms (at most {MOST_TICK_MILLISECONDS})");
    println!("idle: {idle:.2}% of a core (at most {MOST_IDLE_PERCENT})");
    println!("peak memory with 64 bots: {megabytes:.1} MB (at most {MOST_MEGABYTES})");
    ensure!(tick <= MOST_TICK_MILLISECONDS, "the tick is over its limit");
    ensure!(idle <= MOST_IDLE_PERCENT && megabytes <= MOST_MEGABYTES, "a figure is over its limit");
    Ok(())
}
