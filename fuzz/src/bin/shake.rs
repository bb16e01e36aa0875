//! The fuzzers without libFuzzer: seeded, so that a test can run them.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use fuzz::Target;

/// Runs each seed as it is and then mutated, and prints how many of the mutants were accepted.
#[derive(Parser)]
struct Arguments {
    target: Target,
    /// The folder of seeds. Those that our own code makes are written into it
    seeds: PathBuf,
    /// Mutants of each seed
    count: u64,
}

fn main() -> Result<()> {
    let Arguments { target, seeds, count } = Arguments::parse();
    for (at, seed) in target.recorded_seeds().into_iter().enumerate() {
        fs::create_dir_all(&seeds)?;
        fs::write(seeds.join(format!("recorded-{at}")), seed)?;
    }
    let mut accepted = 0;
    for entry in seeds.read_dir()? {
        let path = entry?.path();
        let seed = fs::read(&path)?;
        ensure!(target.run(&seed), "the seed {} was refused", path.display());
        for number in 0..count {
            let mut random = fastrand::Rng::with_seed(number);
            let mut bytes = seed.clone();
            for _ in 0..random.u8(1..4) {
                fuzz::mutate(&mut random, &mut bytes);
            }
            let result = std::panic::catch_unwind(|| target.run(&bytes));
            ensure!(result.is_ok(), "mutant {number} of {} is a bug", path.display());
            accepted += u64::from(result.unwrap_or_default());
        }
    }
    println!("{accepted}");
    Ok(())
}
