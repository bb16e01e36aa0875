//! `--mode`, by which a host plays another mode than the level's own.

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use schemas::sections::Mode;

use crate::game::can_play;
use crate::game::systems::Systems;
use crate::level::Level;

/// The flag by which a host plays another mode than the level's own.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct ModeChoice {
    /// Host this in place of a level's own mode, wherever the level has what it needs
    #[arg(long, value_parser = mode_parser())]
    pub mode: Option<Mode>,
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    let words = Mode::ALL.map(Mode::word).into_iter().filter(|word| !word.ends_with("custom"));
    PossibleValuesParser::new(words).try_map(|word| Mode::named(&word).ok_or("it is no mode"))
}

impl ModeChoice {
    /// The first level must be one in which it can be played.
    pub fn apply(self, systems: Systems, first: &Level) -> Result<Systems> {
        if let Some(mode) = self.mode {
            let needs = if mode == Mode::CaptureTheFlag {
                "one flag of each team"
            } else {
                "control points"
            };
            let name = &first.name;
            ensure!(
                can_play(&first.map, mode),
                "{name} cannot be played as {}, which needs {needs}",
                mode.word()
            );
        }
        Ok(systems.in_mode(self.mode))
    }
}
