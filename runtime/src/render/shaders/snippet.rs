//! A piece of WGSL, with the others that it needs.

pub struct Snippet {
    pub(super) source: &'static str,
    pub(super) needs: &'static [&'static Snippet],
}

impl Snippet {
    pub(super) fn append_to(&self, shader: &mut String) {
        *shader += self.source;
    }
}

/// The snippet in a file beside the caller's.
macro_rules! snippet {
    ($file:literal, $needs:expr) => {
        Snippet { source: include_str!($file), needs: &$needs }
    };
}
pub(super) use snippet;
