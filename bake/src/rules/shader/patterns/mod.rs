//! The procedural texture nodes.

use super::{Reader, Reducer, Signal, Site};

impl<'a> Reducer<'a, '_> {
    pub(super) fn pattern(
        &mut self,
        _site: Site<'a>,
        _output: usize,
        _settings: &mut Reader<'_>,
    ) -> Option<Signal> {
        None
    }
}
