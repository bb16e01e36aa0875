//! Speaks Agones' lifecycle to the SDK server beside us, over its REST interface.
//!
//! | call | when |
//! |---|---|
//! | `POST /ready` | The first tick has run |
//! | `POST /health` | Every 2 s, if ticks have run meanwhile |
//! | `POST /allocate` | Somebody has been let in, so that scaling down spares the game |
//! | `GET /gameserver` | Until then, to learn of an allocation by a matchmaker |
//! | `POST /shutdown` | An allocated server has been empty for a while, or the server stops |

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::Value;

use super::console::Console;
use super::metrics::Metrics;
use crate::background::Background;
use crate::log;

const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
const PAUSE: Duration = Duration::from_millis(200);
const HEALTH_PAUSE: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(2);

/// Dropping it tells Agones that the server is done.
pub struct Agones {
    _thread: Background,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Starting,
    Ready,
    Allocated { last_in_use: Instant },
}

struct Sdk {
    agent: ureq::Agent,
    port: u16,
    is_failing: bool,
}

impl Agones {
    /// The SDK server's port, if the program runs under Agones.
    pub fn port() -> Result<Option<u16>> {
        let Some(text) = std::env::var_os(PORT_VARIABLE) else { return Ok(None) };
        let port = text.to_string_lossy().trim().parse().ok();
        port.map(Some).with_context(|| format!("{PORT_VARIABLE} is {text:?}, which is not a port"))
    }

    /// Once allocated, the server is stopped when it has been empty for `linger`.
    pub fn spawn(port: u16, metrics: Metrics, console: Console, linger: Duration) -> Self {
        let thread = Background::spawn(move |stopped| {
            let mut sdk = Sdk::new(port);
            let mut stage = Stage::Starting;
            let mut last_health = (Instant::now(), 0);
            while stopped.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                let ticks = metrics.ticks.get();
                let is_due = last_health.1 == 0 || last_health.0.elapsed() >= HEALTH_PAUSE;
                let is_beat = is_due && ticks > last_health.1 && stage != Stage::Starting;
                if is_beat && sdk.post("health") {
                    last_health = (Instant::now(), ticks);
                }
                let in_use = Stage::Allocated { last_in_use: Instant::now() };
                let has_players = metrics.visitors.get() > 0;
                stage = match stage {
                    Stage::Starting if ticks > 0 && sdk.post("ready") => Stage::Ready,
                    Stage::Ready if has_players && sdk.post("allocate") => in_use,
                    Stage::Ready if is_beat && sdk.is_allocated() => in_use,
                    Stage::Allocated { .. } if has_players => in_use,
                    Stage::Allocated { last_in_use } if last_in_use.elapsed() >= linger => {
                        log::post("The game is empty, so Agones may have its place back");
                        console.run("stop").ok();
                        break;
                    }
                    stage => stage,
                };
            }
            sdk.post("shutdown");
        });
        Self { _thread: thread }
    }
}

impl Sdk {
    fn new(port: u16) -> Self {
        // A proxy that the environment names could not reach our own loopback.
        let settings = ureq::Agent::config_builder().proxy(None).timeout_global(Some(PATIENCE));
        Self { agent: settings.build().into(), port, is_failing: false }
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }

    /// Returns whether it was taken. The SDK server may start after us.
    fn post(&mut self, path: &str) -> bool {
        let sent = self.agent.post(self.url(path)).content_type("application/json").send("{}");
        match &sent {
            Err(error) if !self.is_failing => {
                log::post(format_args!("Agones did not take /{path}: {error}"));
            }
            Ok(_) if path != "health" => log::post(format_args!("Agones took /{path}")),
            _ => {}
        }
        self.is_failing = sent.is_err();
        sent.is_ok()
    }

    fn is_allocated(&self) -> bool {
        let body = self.agent.get(self.url("gameserver")).call();
        let text = body.and_then(|mut it| it.body_mut().read_to_string()).unwrap_or_default();
        serde_json::from_str::<Value>(&text).is_ok_and(|it| it["status"]["state"] == "Allocated")
    }
}
