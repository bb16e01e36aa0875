//! A version of Blender.

use std::fmt;

#[derive(serde::Deserialize, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub [u32; 3]);

impl Version {
    /// The oldest version that the extractor supports.
    pub const OLDEST: Self = Self([5, 2, 0]);
    /// The newest series whose settings the rules know.
    pub(crate) const NEWEST_KNOWN: [u32; 2] = [5, 3];

    pub(crate) fn series(self) -> [u32; 2] {
        [self.0[0], self.0[1]]
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(out, "{major}.{minor}.{patch}")
    }
}
