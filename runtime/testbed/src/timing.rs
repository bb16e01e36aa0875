//! Times ticks by the CPU time of their thread, so that waiting for a core does not count.

use std::process::ExitCode;
use std::time::Duration;

use runtime::baked::Baked;
use schemas::{Folder, FolderError};

const RUNS: usize = 5;
pub const BUDGET: Duration = Duration::from_millis(2);

/// The folder on the command line, or else the repository's: cargo runs a benchmark in its crate.
pub fn folder() -> Folder {
    let given = std::env::args().skip(1).find(|word| !word.starts_with("--"));
    Folder::new(given.as_deref().unwrap_or("../baked"))
}

pub fn baked() -> Result<Baked, FolderError> {
    Baked::open(folder(), None)
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = cpu_time::ThreadTime::now();
    let result = work();
    (start.elapsed(), result)
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

/// Each step's minimum over several runs. Every run does the same steps.
pub fn least_of_runs<T: Ord>(mut run: impl FnMut() -> Vec<T>) -> Vec<T> {
    let least = |a: Vec<T>, b: Vec<T>| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect();
    (0..RUNS).map(|_| run()).reduce(least).unwrap_or_default()
}

/// `run` gives each tick's time, and a note on its work. Prints the figures, and fails past the
/// budget.
pub fn report(name: &str, run: impl Fn() -> Vec<(Duration, String)>) -> ExitCode {
    let mut ticks: Vec<_> = least_of_runs(run).into_iter().zip(0..).collect();
    ticks.sort();
    let ((median, _), _) = &ticks[ticks.len() / 2];
    let ((worst, work), at) = &ticks[ticks.len() - 1];
    println!(
        "{name}: worst tick {:.2} ms, median {:.2} ms, of {} ticks",
        milliseconds(*worst),
        milliseconds(*median),
        ticks.len()
    );
    println!("  the worst is tick {at}: {work}");
    if *worst > BUDGET {
        eprintln!("error: the worst tick is over {} ms", BUDGET.as_millis());
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
