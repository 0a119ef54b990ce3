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

    /// Places a label in the highest row that has room, at the right of its leader line or else at its left.
    pub fn place(&mut self, leader_x: f32, width: f32) -> Option<Placement> {
        let at_right = Rangef::new(leader_x + LEADER_GAP, leader_x + LEADER_GAP + width);
        let at_left = Rangef::new(leader_x - LEADER_GAP - width, leader_x - LEADER_GAP);
        for row in 0..self.row_count {
            for text in [at_right, at_left] {
                let candidate = Placement { row, leader_x, text };
                let is_inside = self.x_range.contains(text.min) && self.x_range.contains(text.max);
                if is_inside && !self.placed.iter().any(|placed| placed.collides_with(&candidate)) {
                    self.placed.push(candidate);
                    return Some(candidate);
                }
            }
        }
        None
    }
}

impl Placement {
    /// Whether the two texts touch, or the leader line of the lower label runs through the text of the higher.
    fn collides_with(&self, other: &Self) -> bool {
        if self.row == other.row {
            return self.text.expand(GAP).intersects(other.text);
        }
        let higher = if self.row < other.row { self } else { other };
        let lower = if self.row < other.row { other } else { self };
        higher.text.expand(LEADER_GAP).contains(lower.leader_x)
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
        assert_eq!(place(130.0), None, "its leader line would cross the first label");
    }
}
