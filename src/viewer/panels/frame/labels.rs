//! Finds room for the names of passes whose bars are too short to hold them.
//!
//! Such a name goes in one of the rows under the lane, at the end of a leader line that comes down from its bar.

use egui::Rangef;

/// Labels in one row are at least this many points apart.
const GAP: f32 = 8.0;
/// A label starts this far from its leader line.
const LEADER_GAP: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The row, counted down from the lane.
    pub row: usize,
    /// Where the leader line is.
    pub leader_x: f32,
    /// Where the text is.
    pub text: Rangef,
}

/// The rows under one lane, with the labels that have been placed so far.
pub struct LabelRows {
    x_range: Rangef,
    row_count: usize,
    placed: Vec<Placement>,
}

impl LabelRows {
    pub fn new(x_range: Rangef, row_count: usize) -> Self {
        Self { x_range, row_count, placed: Vec::new() }
    }

    /// Places a label in the highest row that has room, at the right of its leader line or else at its left. The line
    /// passes behind a higher label only if there is no other way.
    pub fn place(&mut self, leader_x: f32, width: f32) -> Option<Placement> {
        let at_right = Rangef::new(leader_x + LEADER_GAP, leader_x + LEADER_GAP + width);
        let at_left = Rangef::new(leader_x - LEADER_GAP - width, leader_x - LEADER_GAP);
        let rows = 0..self.row_count;
        let candidates = rows.flat_map(|row| [at_right, at_left].map(|text| Placement { row, leader_x, text }));
        let crosses = |candidate: &Placement| self.placed.iter().any(|placed| placed.crosses(candidate));
        let best = candidates.filter(|candidate| self.has_room_for(candidate)).min_by_key(crosses)?;
        self.placed.push(best);
        Some(best)
    }

    fn has_room_for(&self, candidate: &Placement) -> bool {
        let is_inside = self.x_range.contains(candidate.text.min) && self.x_range.contains(candidate.text.max);
        let mut neighbours = self.placed.iter().filter(|placed| placed.row == candidate.row);
        is_inside && !neighbours.any(|placed| placed.text.expand(GAP).intersects(candidate.text))
    }
}

impl Placement {
    /// Whether the leader line of the lower of two labels runs through the text of the higher.
    fn crosses(&self, other: &Self) -> bool {
        let passes_behind =
            |lower: &Self, higher: &Self| lower.row > higher.row && higher.text.contains(lower.leader_x);
        passes_behind(self, other) || passes_behind(other, self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crowded_labels_step_aside_and_then_down_and_the_rest_are_left_out() {
        let mut rows = LabelRows::new(Rangef::new(0.0, 200.0), 2);
        let mut place = |leader_x| rows.place(leader_x, 60.0).map(|placed| (placed.row, placed.text.min));
        assert_eq!(place(100.0), Some((0, 103.0)));
        assert_eq!(place(90.0), Some((0, 27.0)));
        assert_eq!(place(95.0), Some((1, 98.0)));
        assert_eq!(place(130.0), None, "both rows are full there");
    }
}
