//! The Boolean, Integer and Vector nodes, whose values are settings.

use schemas::program::Value;

use super::{Reader, Reducer};

impl Reducer<'_, '_> {
    pub(super) fn constant_node(&mut self, kind: &str, settings: &mut Reader<'_>) -> Option<Value> {
        Some(match kind.strip_prefix("FunctionNodeInput")? {
            "Bool" => self.program.number(f32::from(settings.flag("boolean"))),
            "Int" => self.program.number(settings.number("integer")),
            "Vector" => {
                // It has from two to four parts.
                settings.ignore(&["vector_dimensions"]);
                let parts = settings.take("vector")?.value.numbers()?;
                let part = |at: usize| parts.get(at).copied().unwrap_or(0.0);
                self.program.constant([part(0), part(1), part(2), 1.0])
            }
            _ => return None,
        })
    }
}
