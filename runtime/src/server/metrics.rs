//! What a server counts, and the HTTP endpoint at which Prometheus reads it.

use std::net::SocketAddr;

use anyhow::{Result, anyhow};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tiny_http::{Header, Response};

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// A clone counts with the original.
#[derive(Clone)]
pub struct Metrics {
    pub ticks: Counter,
    pub tick_seconds: Histogram,
    pub players: Gauge,
    pub bots: Gauge,
    pub visitors: Gauge,
    pub joins: Counter,
    pub refusals: Counter,
    pub received_bytes: Counter,
    pub sent_bytes: Counter,
    pub download_bytes: Counter,
    pub dropped_datagrams: Counter,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            ticks: Counter::default(),
            // From an eighth of a millisecond to four ticks.
            tick_seconds: Histogram::new(exponential_buckets(0.000125, 2.0, 10)),
            players: Gauge::default(),
            bots: Gauge::default(),
            visitors: Gauge::default(),
            joins: Counter::default(),
            refusals: Counter::default(),
            received_bytes: Counter::default(),
            sent_bytes: Counter::default(),
            download_bytes: Counter::default(),
            dropped_datagrams: Counter::default(),
        }
    }
}

impl Metrics {
    fn registry(self) -> Registry {
        let mut all = Registry::with_prefix("hulken");
        all.register("ticks", "Ticks that have been run", self.ticks);
        all.register("tick_seconds", "A tick's CPU time, with its datagrams", self.tick_seconds);
        all.register("players", "Clients in the game", self.players);
        all.register("bots", "The server's own bots", self.bots);
        all.register("visitors", "Clients that download or play", self.visitors);
        all.register("joins", "Clients that have joined", self.joins);
        all.register("refusals", "Clients refused for a password or a seat", self.refusals);
        all.register("received_bytes", "UDP payload received", self.received_bytes);
        all.register("sent_bytes", "UDP payload sent", self.sent_bytes);
        all.register("download_bytes", "Bytes of levels sent over TCP", self.download_bytes);
        all.register("dropped_datagrams", "Malformed, forged or replayed", self.dropped_datagrams);
        all
    }

    /// Serves them at `/metrics` until the program ends, and returns the address.
    pub fn serve(&self, address: SocketAddr) -> Result<SocketAddr> {
        let http = tiny_http::Server::http(address)
            .map_err(|error| anyhow!("cannot serve the metrics on {address}: {error}"))?;
        let address = http.server_addr().to_ip().unwrap_or(address);
        let registry = self.clone().registry();
        let kind = Header::from_bytes("Content-Type", CONTENT_TYPE).expect("it is ASCII");
        std::thread::spawn(move || {
            for request in http.incoming_requests() {
                let mut text = String::new();
                let is_ours = request.url().split('?').next() == Some("/metrics");
                let response = match is_ours && encode(&mut text, &registry).is_ok() {
                    true => Response::from_string(text).with_header(kind.clone()),
                    false => Response::from_string("See /metrics\n").with_status_code(404),
                };
                // It waits for whatever body the request announced.
                std::thread::Builder::new().spawn(|| request.respond(response)).ok();
            }
        });
        Ok(address)
    }
}
