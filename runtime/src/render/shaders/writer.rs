//! What the code for a material's instructions shares while it is written.

use schemas::material::Material;

use super::Snippet;

pub struct Writer<'a> {
    pub material: &'a Material,
    /// Whether the code runs in a fragment shader, which alone has screen-space derivatives.
    pub has_derivatives: bool,
    /// The contents of `constants.values`.
    pub values: Vec<[f32; 4]>,
    pub snippets: Vec<&'static Snippet>,
}

impl<'a> Writer<'a> {
    pub fn new(material: &'a Material) -> Self {
        Self { material, has_derivatives: true, values: Vec::new(), snippets: Vec::new() }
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

    /// An expression that reads `value` from the material's buffer.
    pub fn constant(&mut self, value: [f32; 4]) -> String {
        format!("constants.values[{}]", self.constants(&[value]))
    }
}
