//! The programs' messages. A thread of its own writes them, so a full or slow pipe holds up no tick.

use std::collections::VecDeque;
use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, Once, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

/// Past this many unwritten lines, the oldest are dropped.
const MOST_WAITING: usize = 4096;
/// The longest that [`flush`] waits for a reader.
const PATIENCE: Duration = Duration::from_secs(1);

struct Line {
    text: String,
    for_file_only: bool,
}

struct Queue {
    lines: VecDeque<Line>,
    /// How many lines have been dropped since the last that was written.
    dropped: usize,
    is_writing: bool,
}

static QUEUE: Mutex<Queue> =
    Mutex::new(Queue { lines: VecDeque::new(), dropped: 0, is_writing: false });
static CHANGED: Condvar = Condvar::new();
/// If it is set, every line goes there as well as to standard error.
pub static FILE: OnceLock<File> = OnceLock::new();

/// Whether each line is an object of JSON.
pub static IS_JSON: AtomicBool = AtomicBool::new(false);

fn queue() -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Queues a line for standard error, and never waits.
pub fn post(text: impl Display) {
    event("note", text, json!({}));
}

/// The same for a line that JSON gives a kind and fields of its own.
pub fn event(kind: &str, text: impl Display, fields: Value) {
    add(line(kind, text, fields), false);
}

fn line(kind: &str, text: impl Display, mut fields: Value) -> String {
    if !IS_JSON.load(Relaxed) {
        return schemas::text::printable(&text.to_string()) + "\n";
    }
    fields["time"] = humantime::format_rfc3339_millis(SystemTime::now()).to_string().into();
    fields["event"] = kind.into();
    fields["message"] = text.to_string().into();
    // A CI runner would take what follows these for a command.
    fields.to_string().replace("##[", "##\\u005b") + "\n"
}

/// Queues a line for the log file alone.
#[cfg(feature = "app")]
pub fn note(text: impl Display) {
    add(line("note", text, json!({})), true);
}

fn add(text: String, for_file_only: bool) {
    static WRITER: Once = Once::new();
    WRITER.call_once(|| drop(std::thread::spawn(write_for_ever)));
    let mut queue = queue();
    if queue.lines.len() == MOST_WAITING {
        queue.lines.pop_front();
        queue.dropped += 1;
    }
    queue.lines.push_back(Line { text, for_file_only });
    CHANGED.notify_all();
}

/// Waits until every line is written, but not for long.
pub fn flush() {
    let is_busy = |queue: &mut Queue| queue.is_writing || !queue.lines.is_empty();
    drop(CHANGED.wait_timeout_while(queue(), PATIENCE, is_busy));
}

fn write_for_ever() {
    loop {
        let waiting = CHANGED.wait_while(queue(), |queue| queue.lines.is_empty());
        let mut waiting = waiting.unwrap_or_else(PoisonError::into_inner);
        let lines = std::mem::take(&mut waiting.lines);
        let dropped = std::mem::take(&mut waiting.dropped);
        waiting.is_writing = true;
        drop(waiting);

        if dropped > 0 {
            let text = format!("{dropped} lines are missing here, since the log was not read");
            write(&Line { text: line("note", text, json!({})), for_file_only: false });
        }
        for line in &lines {
            write(line);
        }
        queue().is_writing = false;
        CHANGED.notify_all();
    }
}

/// Errors are ignored, so that a closed log stops nothing.
fn write(line: &Line) {
    if let Some(mut file) = FILE.get() {
        file.write_all(line.text.as_bytes()).ok();
    }
    if !line.for_file_only {
        std::io::stderr().write_all(line.text.as_bytes()).ok();
    }
}
