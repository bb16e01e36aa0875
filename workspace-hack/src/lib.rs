//! Holds no code. Its `Cargo.toml` says what it is for.
