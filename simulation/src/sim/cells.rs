//! The cells that follow those of the logic and the pickups: the clock of a map with animated
//! meshes, and a bit for each constraint that has broken.
//!
//! They are cells because the released types that read a map's collision are given nothing else.

use super::{Cell, Map};

/// How many constraints one cell has a bit for.
const BITS: usize = u64::BITS as usize;

fn number(cell: &Cell) -> u64 {
    u64::from(cell.counts[0]) | u64::from(cell.counts[1]) << 32
}

fn set_number(cell: &mut Cell, number: u64) {
    cell.counts = [number as u32, (number >> 32) as u32];
}

impl Map {
    fn logic_cells(&self) -> usize {
        self.setup.logic.nodes.len() + self.setup.logic.pickups.len()
    }

    /// Whether each pickup is away. Its cell counts the ticks until it is back.
    #[doc(hidden)]
    pub fn pickups_taken<'a>(&self, cells: &'a [Cell]) -> impl Iterator<Item = bool> + use<'a> {
        let logic = &self.setup.logic;
        cells.iter().skip(logic.nodes.len()).take(logic.pickups.len()).map(Cell::is_counting)
    }

    #[doc(hidden)]
    pub fn clock_cell(&self) -> Option<usize> {
        (!self.graph().nodes.is_empty()).then(|| self.logic_cells())
    }

    fn first_joint_cell(&self) -> usize {
        self.logic_cells() + usize::from(self.clock_cell().is_some())
    }

    #[doc(hidden)]
    pub fn cell_count(&self) -> usize {
        self.first_joint_cell() + self.constraints().len().div_ceil(BITS)
    }

    /// The tick at which `cells` have the animated meshes.
    pub(crate) fn clock(&self, cells: &[Cell]) -> u64 {
        self.clock_cell().and_then(|at| cells.get(at)).map_or(0, number)
    }

    #[doc(hidden)]
    pub fn set_clock(&self, cells: &mut [Cell], tick: u64) {
        if let Some(cell) = self.clock_cell().and_then(|at| cells.get_mut(at)) {
            set_number(cell, tick);
        }
    }

    /// The indices of the joints that have broken, in order.
    pub(crate) fn broken_joints(&self, cells: &[Cell]) -> Vec<usize> {
        let cells = cells.get(self.first_joint_cell()..).unwrap_or_default();
        let is_broken = |at: &usize| cells.get(at / BITS).map_or(0, number) >> (at % BITS) & 1 == 1;
        (0..self.constraints().len()).filter(is_broken).collect()
    }

    pub(super) fn break_joint(&self, cells: &mut [Cell], joint: usize) {
        if let Some(cell) = cells.get_mut(self.first_joint_cell() + joint / BITS) {
            set_number(cell, number(cell) | 1 << (joint % BITS));
        }
    }
}
