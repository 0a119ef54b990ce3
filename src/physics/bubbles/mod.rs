//! The mechanics of soap bubbles: drift, wobble and rupture. Units are SI.

mod swarm;
#[cfg(test)]
mod tests;

use std::f64::consts::PI;

use glam::{DMat3, DVec2, DVec3};
pub use swarm::{Blower, Swarm};

const STEP: f64 = 1.0 / 240.0;
const GRAVITY: f64 = 9.81;
const AIR_DENSITY: f64 = 1.204;
const AIR_VISCOSITY: f64 = 1.81e-5;
const AIR_KELVINS: f64 = 293.0;
const WATER_DENSITY: f64 = 1000.0;
/// How long the drops of a burst bubble last.
pub const DROP_SECONDS: f64 = 0.7;
/// The five modes of order 2, and one of order 3.
const ORDERS: [f64; 6] = [2.0, 2.0, 2.0, 2.0, 2.0, 3.0];

/// In radians a second, for a film with two faces and air on both sides (Lamb 1932, "Hydrodynamics", article 275).
fn mode_frequency(n: f64, radius: f64, tension: f64) -> f64 {
    (n * (n - 1.0) * (n + 1.0) * (n + 2.0) * 2.0 * tension / (radius.powi(3) * (2.0 * n + 1.0) * AIR_DENSITY)).sqrt()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rupture {
    pub time: f64,
    /// From the centre to where the hole opened.
    pub towards: DVec3,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bubble {
    /// Counts all that have been blown.
    pub number: u32,
    pub position: DVec3,
    pub velocity: DVec3,
    pub radius: f64,
    /// The mean.
    pub thickness: f64,
    pub birth: f64,
    pub rupture: Option<Rupture>,
    /// Of the mode of order 3.
    pub axis: DVec3,
    life: f64,
    /// Each mode's amplitude, and its rate over its frequency.
    modes: [DVec2; 6],
}

impl Bubble {
    /// Takes the unit sphere to the shape that the modes of order 2 give it. It keeps the volume.
    pub fn stretch(&self) -> DMat3 {
        let [a, b, xy, yz, zx, _] = self.modes.map(|mode| mode.x);
        let stretch = DMat3::from_cols_array(&[1.0 + a, xy, zx, xy, 1.0 + b, yz, zx, yz, 1.0 - a - b]);
        stretch * stretch.determinant().cbrt().recip()
    }

    /// Before that stretch, the radius is `mean + swing * P₃(cosine to the axis)`. The mean keeps the volume.
    pub fn lobes(&self) -> [f64; 2] {
        let mean = self.radius / (1.0 + 3.0 / 7.0 * self.modes[5].x.powi(2)).cbrt();
        [mean, mean * self.modes[5].x]
    }

    /// Of a hole's rim (Culick 1960, "Comments on a Ruptured Soap Film").
    pub fn rim_speed(&self, tension: f64) -> f64 {
        (2.0 * tension / (WATER_DENSITY * self.thickness)).sqrt()
    }

    fn drift(&mut self, air: DVec3, warmth: f64) {
        let (area, volume) = (PI * self.radius.powi(2), 4.0 / 3.0 * PI * self.radius.powi(3));
        let film = 4.0 * area * self.thickness * WATER_DENSITY;
        let lift = AIR_DENSITY * volume * warmth / (AIR_KELVINS + warmth);
        // It also has to move half its volume of the air round it.
        let inertia = film + 1.5 * AIR_DENSITY * volume - lift;
        let slip = self.velocity.distance(air).max(1e-9);
        let reynolds = 2.0 * self.radius * slip * AIR_DENSITY / AIR_VISCOSITY;
        // White 1974, "Viscous Fluid Flow". Drag is taken at the end of the step, so it never overshoots.
        let drag = 0.5 * AIR_DENSITY * area * slip * (24.0 / reynolds + 6.0 / (1.0 + reynolds.sqrt()) + 0.4);
        let impulse = inertia * self.velocity + STEP * (drag * air + (lift - film) * GRAVITY * DVec3::Y);
        self.velocity = impulse / (inertia + STEP * drag);
        self.position += STEP * self.velocity;
    }

    /// Each mode turns by its exact phase, and eddies kick it by their pressure over the film's.
    fn wobble(&mut self, tension: f64, gusts: f64, kick: impl Fn(i32) -> f64) {
        const DECAY: f64 = 0.9;
        let weber = (AIR_DENSITY * gusts * gusts * self.radius / tension).sqrt().min(0.2);
        let turns = [2.0, 3.0].map(|order| DVec2::from_angle(-STEP * mode_frequency(order, self.radius, tension)));
        for (index, (mode, order)) in (0..).zip(self.modes.iter_mut().zip(ORDERS)) {
            let kicked = *mode + DVec2::Y * 1.6 / order * weber * STEP.sqrt() * kick(index);
            *mode = (turns[order as usize - 2].rotate(kicked) * (1.0 - DECAY * STEP)).clamp_length_max(0.15);
        }
    }
}
