//! The patterns that a program can call.

use glam::Vec4;

use crate::check::Checked;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub enum Pattern {
    Identity,
}

impl Pattern {
    pub fn input_count(&self) -> usize {
        1
    }

    pub fn cost(&self) -> u32 {
        0
    }

    pub fn constant_count(&self) -> usize {
        0
    }

    pub fn evaluate(&self, inputs: &[Vec4]) -> Vec4 {
        inputs[0]
    }

    pub(super) fn check(&self) -> Checked {
        Ok(())
    }
}
