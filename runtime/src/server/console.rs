//! Takes commands to a running server, from its terminal or from `hulken-server --command`. All that
//! needs a disk is done here, and not in the tick.
//!
//! On a stream, a command and its answer are each a length as a u32, and a postcard encoding.

use std::io::{self, IsTerminal, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use schemas::Folder;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::bans::Bans;
use super::orders::{Order, Outcome};
use crate::log;
use crate::net::keys::ServerKey;
use crate::net::stream::{CONSOLE, SealedStream, read_array};
use crate::program::{self, Refusal};

const MOST_MESSAGE_BYTES: u32 = 1 << 24;
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Request {
    pub order: Order,
    /// As their file has them now, which its owner or another server may have changed.
    pub bans: Option<Bans>,
    pub reply: Sender<Result<Outcome, String>>,
}

#[derive(Clone)]
pub struct Console {
    pub requests: Sender<Request>,
    pub folder: Folder,
    pub bans_file: Option<PathBuf>,
}

impl Console {
    pub fn run(&self, line: &str) -> Result<String> {
        let order = Order::parse(line).map_err(Refusal)?;
        if let Order::Map(name) = &order {
            self.check_map(name)?;
        }
        if !matches!(order, Order::Help | Order::List | Order::Bans | Order::Maps) {
            log::event("command", format_args!("Command: {line}"), json!({"command": line}));
        }
        let (reply, replies) = mpsc::channel();
        let is_about_bans = matches!(order, Order::Ban { .. } | Order::Unban(_) | Order::Bans);
        let file = self.bans_file.as_deref().filter(|file| is_about_bans && file.exists());
        let bans = file.map(Bans::load).transpose()?;
        self.requests.send(Request { order: order.clone(), bans, reply }).ok();
        let Outcome { text, banned } =
            replies.recv().context("the server has stopped")?.map_err(Refusal)?;
        let kept = match (order, banned, &self.bans_file) {
            (Order::Maps, ..) => return self.maps(&text),
            (_, Some((address, note)), Some(file)) => Bans::edit(file, address, Some(&note)),
            (Order::Unban(address), _, Some(file)) => Bans::edit(file, address, None),
            _ => Ok(()),
        };
        kept.with_context(|| format!("{text}, but only until the server stops"))?;
        Ok(text)
    }

    fn check_map(&self, name: &str) -> Result<()> {
        let names = Vec::from_iter(self.folder.manifest()?.scenes.into_keys());
        if names.iter().any(|known| known == name) {
            return Ok(());
        }
        Err(Refusal(format!("there is no map {name:?}. The maps are: {}", names.join(", "))).into())
    }

    fn maps(&self, current: &str) -> Result<String> {
        let line = |name: String| if name == current { name + "  (playing)" } else { name };
        Ok(Vec::from_iter(self.folder.manifest()?.scenes.into_keys().map(line)).join("\n"))
    }

    /// Only a terminal is read, since a pipe may hold the rest of the script that started the server.
    pub fn listen_to_terminal(self) {
        if !io::stdin().is_terminal() {
            return;
        }
        program::survive_reading_in_background();
        std::thread::spawn(move || {
            for line in io::stdin().lines() {
                match line {
                    Ok(line) if line.trim().is_empty() => {}
                    Ok(line) => {
                        print(&self.run(&line).unwrap_or_else(|it| format!("error: {it:#}")))
                    }
                    // The server is in the background, for now.
                    Err(_) => std::thread::sleep(Duration::from_secs(1)),
                }
            }
        });
    }

    pub fn answer(&self, stream: &mut (impl Read + Write)) -> io::Result<()> {
        let line: String = receive(stream)?;
        send(stream, &self.run(&line).map_err(|error| format!("{error:#}")))
    }
}

/// On standard output, with no escape of a player's making.
pub fn print(text: &str) {
    for line in text.lines() {
        writeln!(io::stdout(), "{}", schemas::text::printable(line)).ok();
    }
}

/// Gives a command to the server at that address, which has that key.
pub fn command(address: SocketAddr, key: &ServerKey, line: &str) -> Result<String> {
    let socket = TcpStream::connect_timeout(&address, PATIENCE).with_context(|| {
        format!("no server answers at {address}. Give the same --config or --port as it has")
    })?;
    socket.set_read_timeout(Some(PATIENCE))?;
    let mut stream =
        SealedStream::connect(socket, CONSOLE, &key.console_ticket()).map_err(|_| {
            anyhow!("what answers at {address} is no hulken-server with this key. Give its --key")
        })?;
    send(&mut stream, &line)?;
    match receive::<Result<String, String>>(&mut stream) {
        Ok(answer) => Ok(answer.map_err(Refusal)?),
        // It may be gone before it has answered.
        Err(_) if Order::parse(line) == Ok(Order::Stop) => Ok("Stopped".into()),
        Err(error) => Err(error).context("the server did not answer"),
    }
}

fn send(stream: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_allocvec(message).expect("a vector has room");
    stream.write_all(&[&(bytes.len() as u32).to_le_bytes()[..], &bytes].concat())?;
    stream.flush()
}

fn receive<T: DeserializeOwned>(stream: &mut impl Read) -> io::Result<T> {
    let mut bytes =
        vec![0; u32::from_le_bytes(read_array(stream)?).min(MOST_MESSAGE_BYTES) as usize];
    stream.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(|_| io::ErrorKind::InvalidData.into())
}
