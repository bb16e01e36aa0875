//! The target that `FUZZ_TARGET` names, under libFuzzer. `tools/fuzz` runs it.
#![no_main]

use std::sync::LazyLock;

use clap::ValueEnum;
use fuzz::Target;

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET is set");
    Target::from_str(&name, false).expect("it names a target")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    TARGET.run(bytes);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    if seed.is_multiple_of(3) {
        return libfuzzer_sys::fuzzer_mutate(data, size, most);
    }
    let mut bytes = data[..size].to_vec();
    fuzz::mutate(&mut fastrand::Rng::with_seed(seed.into()), &mut bytes);
    bytes.truncate(most);
    data[..bytes.len()].copy_from_slice(&bytes);
    bytes.len()
});
