//! What the code for a material's instructions shares while it is written.

use std::ops::Range;

use schemas::material::Material;

use super::Snippet;

pub struct Writer<'a> {
    pub material: &'a Material,
    pub as_version_1: bool,
    /// Whether the code runs in a fragment shader, which alone has screen-space derivatives.
    pub has_derivatives: bool,
    /// The contents of `constants.values`.
    pub values: Vec<[f32; 4]>,
    /// Where each table lies in `values`.
    tables: Vec<Range<usize>>,
    pub snippets: Vec<&'static Snippet>,
    /// Each index in `values` that an animated input goes to, and which of the level's that is.
    pub keyed: Vec<(usize, u32)>,
}

impl<'a> Writer<'a> {
    pub fn new(material: &'a Material, as_version_1: bool) -> Self {
        Self {
            material,
            as_version_1,
            has_derivatives: true,
            values: Vec::new(),
            tables: Vec::new(),
            snippets: Vec::new(),
            keyed: Vec::new(),
        }
    }

    /// Links a snippet into the shader.
    pub fn need(&mut self, snippet: &'static Snippet) {
        self.snippets.push(snippet);
    }

    /// Stores values in `constants.values`, and returns the index of the first.
    pub fn constants(&mut self, values: &[[f32; 4]]) -> usize {
        self.values.extend(values);
        self.values.len() - values.len()
    }

    /// As [`Self::constants`], but stores a table only once.
    pub fn table(&mut self, entries: &[[f32; 4]]) -> usize {
        if let Some(same) = self.tables.iter().find(|at| self.values[(*at).clone()] == *entries) {
            return same.start;
        }
        let first = self.constants(entries);
        self.tables.push(first..self.values.len());
        first
    }

    /// An expression that reads `value` from the material's buffer.
    pub fn constant(&mut self, value: [f32; 4]) -> String {
        format!("constants.values[{}]", self.constants(&[value]))
    }
}
