//! One Blender child process. If it crashes or hangs, it is killed and the error says why.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{fs, thread};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Version;
use super::frames::{self, Frame};
use super::process_guard::ProcessGuard;
use crate::facts::early::Early;
use crate::facts::supplement::Supplemented;
use crate::facts::{Buffer, Facts};

/// The files of `blender_addon/bridge`.
const BRIDGE: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/bridge.rs"));
const PACKAGE: &str = "hulken_bridge";
const MAIN: &str = "import os, sys
sys.path.insert(0, os.environ['HULKEN_BRIDGE'])
from hulken_bridge.serve import main
main()
";
const STARTING_PATIENCE: Duration = Duration::from_secs(60);
const LOG_LINES: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum BlenderError {
    #[error("it cannot be run: {0}")]
    Start(#[from] io::Error),
    #[error("it stopped ({how}){log}")]
    Stopped { how: String, log: String },
    #[error("it gave no answer for {0} s, and was ended")]
    Hung(u64),
    /// Blender works, but it cannot open the file.
    #[error("{0}")]
    Unreadable(String),
    #[error("{0}")]
    Failed(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer<T> {
    Ok(T),
    /// An exception's class and its text.
    Error(String, String),
}

type Log = Arc<Mutex<VecDeque<String>>>;

pub struct Blender {
    pub program: PathBuf,
    pub version: Version,
    pub python: String,
    /// The path of Blender's own executable or `bpy` module, even if `program` is a wrapper.
    pub(super) file: Option<PathBuf>,
    patience: Duration,
    child: Option<(Child, ProcessGuard)>,
    frames: Receiver<Frame>,
    log: Log,
    /// Disconnects when the child's standard error closes.
    log_ended: Receiver<()>,
    /// Holds the script, and whatever temporary files Blender leaves.
    _folder: tempfile::TempDir,
}

impl Blender {
    pub fn start(program: &Path, patience: Duration) -> Result<Self, BlenderError> {
        #[derive(Deserialize)]
        struct Hello {
            version: Version,
            python: String,
            file: Option<PathBuf>,
        }
        let folder = tempfile::Builder::new().prefix("hulken-").tempdir()?;
        let (mut child, process_guard) =
            ProcessGuard::spawn(command(program, folder.path())?, folder.path())?;
        let (output, errors) =
            child.stdout.take().zip(child.stderr.take()).expect("both are piped");
        let log = Log::default();
        let (log_open, log_ended) = mpsc::channel::<()>();
        let (give_frame, frames) = mpsc::channel();
        let [of_output, of_errors] = [log.clone(), log.clone()];
        thread::spawn(move || pass_frames_on(BufReader::new(output), &give_frame, &of_output));
        thread::spawn(move || {
            keep_last_lines(BufReader::new(errors), &of_errors);
            drop(log_open);
        });
        let mut blender = Self {
            program: program.to_owned(),
            version: Version::OLDEST,
            python: String::new(),
            file: None,
            patience: patience.min(STARTING_PATIENCE),
            child: Some((child, process_guard)),
            frames,
            log,
            log_ended,
            _folder: folder,
        };
        let hello: Hello = parse(&blender.answer(drop)?.0)?;
        blender.version = hello.version;
        blender.python = hello.python;
        blender.file = hello.file;
        blender.patience = patience;
        Ok(blender)
    }

    pub fn is_alive(&self) -> bool {
        self.child.is_some()
    }

    pub fn extract(&mut self, file: &Path, model: bool) -> Result<Facts, BlenderError> {
        self.extract_with(file, model, None::<fn(Early)>)
    }

    /// `early` is given what the extractor sends ahead.
    pub(crate) fn extract_with(
        &mut self,
        file: &Path,
        model: bool,
        early: Option<impl Fn(Early)>,
    ) -> Result<Facts, BlenderError> {
        let request = json!({
            "request": "extract",
            "path": file.to_string_lossy(),
            "wishes": crate::rules::wishes(model),
            "early": early.is_some(),
        });
        let (json, buffers) = self.exchange(&request, |it| {
            if let Some(give) = &early {
                give(it);
            }
        })?;
        let (report, rest) = rayon::join(|| parse(&json), || parse(&json));
        let Supplemented { supplement } = rest?;
        Facts::supplemented(report?, supplement, buffers)
            .map_err(|error| BlenderError::Failed(error.to_string()))
    }

    /// Sends one of the requests in `blender_addon/bridge/requests.py`.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        request: &serde_json::Value,
    ) -> Result<(T, Vec<Buffer>), BlenderError> {
        let (json, buffers) = self.exchange(request, drop)?;
        Ok((parse(&json)?, buffers))
    }

    /// Sends a request, and returns the answer's JSON and buffers.
    fn exchange(
        &mut self,
        request: &serde_json::Value,
        early: impl Fn(Early),
    ) -> Result<(Buffer, Vec<Buffer>), BlenderError> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner).clear();
        if let Some(input) = self.child.as_mut().and_then(|(child, _)| child.stdin.as_mut()) {
            // A write error means that the child has died, which `answer` then reports.
            input.write_all(format!("{request}\n").as_bytes()).ok();
        }
        self.answer(early)
    }

    fn answer(&mut self, early: impl Fn(Early)) -> Result<(Buffer, Vec<Buffer>), BlenderError> {
        let mut buffers = Vec::new();
        let mut given = 0;
        let json = loop {
            match self.frames.recv_timeout(self.patience) {
                Ok(Frame::Buffer(buffer)) => buffers.push(Arc::new(buffer)),
                Ok(Frame::Json(json)) if (*json).as_ref().starts_with(Early::START) => {
                    let new = &buffers[std::mem::replace(&mut given, buffers.len())..];
                    early(Early { json, buffers: new.iter().map(share).collect() });
                }
                Ok(Frame::Json(json)) => break json,
                Err(RecvTimeoutError::Disconnected) => return Err(self.post_mortem()),
                Err(RecvTimeoutError::Timeout) => {
                    self.end();
                    return Err(BlenderError::Hung(self.patience.as_secs()));
                }
            }
        };
        Ok((json, buffers.iter().map(share).collect()))
    }

    fn post_mortem(&mut self) -> BlenderError {
        self.log_ended.recv_timeout(Duration::from_secs(2)).ok();
        let how = self.end().unwrap_or_else(|| "earlier".into());
        let lines = self.log.lock().unwrap_or_else(PoisonError::into_inner);
        let log: String = lines.iter().flat_map(|line| ["\n    ", line]).collect();
        let log = if log.is_empty() { log } else { format!(". It last said:{log}") };
        BlenderError::Stopped { how, log }
    }

    /// Kills the child and its descendants, and returns its exit status as text.
    fn end(&mut self) -> Option<String> {
        let (mut child, process_guard) = self.child.take()?;
        drop(process_guard);
        child.kill().ok();
        child.wait().ok().map(|status| status.to_string())
    }
}

impl Drop for Blender {
    fn drop(&mut self) {
        self.end();
    }
}

fn share(buffer: &Arc<Buffer>) -> Buffer {
    struct Shared(Arc<Buffer>);
    impl AsRef<[u8]> for Shared {
        fn as_ref(&self) -> &[u8] {
            (**self.0).as_ref()
        }
    }
    Box::new(Shared(buffer.clone()))
}

fn parse<T: DeserializeOwned>(json: &Buffer) -> Result<T, BlenderError> {
    match serde_json::from_slice((**json).as_ref()) {
        Ok(Answer::Ok(value)) => Ok(value),
        Ok(Answer::Error(class, text)) => Err(match class.as_str() {
            "UnreadableError" => BlenderError::Unreadable(text),
            "ImportError" | "ModelError" => BlenderError::Failed(text),
            _ => BlenderError::Failed(format!("{class}: {text}")),
        }),
        Err(error) => Err(BlenderError::Failed(format!("its answer is not valid: {error}"))),
    }
}

/// Returns the folder that holds the package. That is in the user's cache, where Python keeps its
/// bytecode for the next bake, or `folder` if the cache cannot be written to.
fn write_bridge(folder: &Path) -> io::Result<PathBuf> {
    let name = &env!("BRIDGE_FINGERPRINT")[..16];
    let kept = dirs::cache_dir().map(|cache| cache.join("hulken").join("bridges").join(name));
    let is_whole = |root: &&PathBuf| {
        let holds = |(name, source): &(&str, &str)| {
            fs::read(root.join(PACKAGE).join(name)).is_ok_and(|there| there == source.as_bytes())
        };
        BRIDGE.iter().all(holds)
    };
    if let Some(kept) = kept.as_ref().filter(is_whole) {
        return Ok(kept.clone());
    }
    let write = |root: &Path| {
        fs::create_dir_all(root.join(PACKAGE))?;
        let file = |(name, source): &(&str, &str)| {
            schemas::folder::replace(&root.join(PACKAGE).join(name), source.as_bytes())
        };
        BRIDGE.iter().try_for_each(file).map(|()| root.to_owned())
    };
    kept.and_then(|kept| write(&kept).ok()).map_or_else(|| write(folder), Ok)
}

fn command(program: &Path, folder: &Path) -> io::Result<Command> {
    let main = folder.join("main.py");
    fs::write(&main, MAIN)?;
    let mut command = Command::new(program);
    // Both Blender and Python run a script given these arguments, so `program` may be a wrapper
    // around either.
    command.args(["-b", "-P"]).arg(main).args(["--factory-startup", "--disable-autoexec"]);
    command.envs(["TMPDIR", "TEMP"].map(|name| (name, folder)));
    command.env("HULKEN_BRIDGE", write_bridge(folder)?);
    // numpy's idle threads only slow the start.
    command.env("OPENBLAS_NUM_THREADS", "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Ok(command)
}

fn pass_frames_on(mut output: impl BufRead, give_frame: &mpsc::Sender<Frame>, log: &Log) {
    match frames::skip_greeting(&mut output) {
        Ok(_) => {
            while frames::read(&mut output).is_ok_and(|frame| give_frame.send(frame).is_ok()) {}
        }
        Err(printed) => keep_last_lines(&printed[..], log),
    }
}

fn keep_last_lines(stream: impl BufRead, log: &Log) {
    for line in stream.split(b'\n').map_while(Result::ok).filter(|line| !line.is_empty()) {
        let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
        log.push_back(String::from_utf8_lossy(&line).trim_end().chars().take(300).collect());
        if log.len() > LOG_LINES {
            log.pop_front();
        }
    }
}
