//! Turns Blender scenes into archives, or says exactly what to change.
//!
//! ```text
//! .blend -> blender -> facts -> rules -> level -> stages -> archives
//! ```
//!
//! [`job`] runs those in order. The `bake` command and the Python module are thin shells over it.

pub mod blender;
mod cache;
mod encoders;
pub mod facts;
pub mod finding;
mod fingerprint;
pub mod fix;
pub mod import;
pub mod inputs;
pub mod inspect;
pub mod job;
mod level;
mod origins;
mod paths;
pub mod progress;
pub mod project;
#[cfg(feature = "python")]
mod python;
pub mod rules;
mod stages;
mod stamp;
mod texture_source;
mod value;
mod version;

/// Changes whenever the code that bakes does.
const FINGERPRINT: &str = env!("BAKE_FINGERPRINT");

/// The candidate that `typed` is most likely a slip for.
fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let nearest =
        candidates.into_iter().min_by_key(|each| strsim::damerau_levenshtein(&typed, each));
    nearest.filter(|_| !typed.is_empty())
}
