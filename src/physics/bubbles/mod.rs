//! The mechanics of soap bubbles: drift, wobble and rupture. Units are SI.

mod generations;
mod swarm;
#[cfg(test)]
mod tests;

use std::f64::consts::PI;

use glam::{DMat3, DVec2, DVec3};
pub use swarm::{Region, Swarm, SwarmSettings};

use super::replay::Ray;

const STEP_SECONDS: f64 = 1.0 / 240.0;
const GRAVITY: f64 = 9.81;
const AIR_DENSITY: f64 = 1.204;
const AIR_VISCOSITY: f64 = 1.81e-5;
const AIR_KELVINS: f64 = 293.0;
const WATER_DENSITY: f64 = 1000.0;
/// How long the drops of a burst bubble last.
pub const DROP_SECONDS: f64 = 0.7;
/// The order of each capillary mode. The five of order 2 stretch a bubble, and the one of order 3 gives it lobes.
const MODE_ORDERS: [f64; 6] = [2.0, 2.0, 2.0, 2.0, 2.0, 3.0];
const LOBE_MODE: usize = 5;

/// The frequency of a mode of order `n`, in radians a second, for a film with two faces and air on both sides
/// (Lamb 1932, "Hydrodynamics", article 275).
fn mode_frequency(n: f64, radius: f64, tension: f64) -> f64 {
    let stiffness = n * (n - 1.0) * (n + 1.0) * (n + 2.0) * 2.0 * tension;
    let inertia = radius.powi(3) * (2.0 * n + 1.0) * AIR_DENSITY;
    (stiffness / inertia).sqrt()
}

/// When and where a bubble burst.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rupture {
    /// The time at which the hole opened.
    pub time: f64,
    /// The direction from the centre to where the hole opened.
    pub towards: DVec3,
}

/// One soap bubble.
#[derive(Clone, Debug, PartialEq)]
pub struct Bubble {
    /// No other bubble of the swarm has this number, which also seeds the bubble's random numbers.
    pub number: u32,
    /// Its centre, in the world.
    pub position: DVec3,
    /// The velocity of its centre.
    pub velocity: DVec3,
    /// The radius of a sphere of its volume.
    pub radius: f64,
    /// The film's mean thickness.
    pub thickness: f64,
    /// The time at which it was blown, which is negative for one that is there from the start.
    pub birth: f64,
    /// It is `None` while the bubble is whole.
    pub rupture: Option<Rupture>,
    /// The axis of the mode of order 3.
    pub axis: DVec3,
    /// The time at which the bubble bursts, if nothing bursts it sooner.
    death: f64,
    /// The generation that it belongs to, which `generations.rs` explains.
    generation: u64,
    /// For each mode, `x` is its amplitude, and `y` is the amplitude's rate of change divided by the frequency.
    modes: [DVec2; 6],
}

impl Bubble {
    /// The matrix that takes the unit sphere to the shape that the modes of order 2 give it. It keeps the volume.
    pub fn stretch(&self) -> DMat3 {
        let [xx, yy, xy, yz, zx, _] = self.modes.map(|mode| mode.x);
        let stretch = DMat3::from_cols_array(&[1.0 + xx, xy, zx, xy, 1.0 + yy, yz, zx, yz, 1.0 - xx - yy]);
        stretch * stretch.determinant().cbrt().recip()
    }

    /// Returns `[mean, swing]`. Before the stretch, the radius is `mean + swing * P₃(cosine to the axis)`, where P₃ is
    /// the Legendre polynomial. The mean keeps the volume.
    pub fn lobes(&self) -> [f64; 2] {
        let amplitude = self.modes[LOBE_MODE].x;
        let mean = self.radius / (1.0 + 3.0 / 7.0 * amplitude.powi(2)).cbrt();
        [mean, mean * amplitude]
    }

    /// The speed at which a hole's rim runs over the film (Culick 1960, "Comments on a Ruptured Soap Film").
    pub fn rim_speed(&self, tension: f64) -> f64 {
        (2.0 * tension / (WATER_DENSITY * self.thickness)).sqrt()
    }

    /// The distance along a ray to the near side of the bubble, if the ray meets it.
    fn hit_distance(&self, ray: Ray) -> Option<f64> {
        let to_centre = self.position - ray.origin;
        let half_chord_squared = self.radius.powi(2) - to_centre.cross(ray.direction).length_squared();
        if half_chord_squared < 0.0 {
            return None;
        }
        let distance = to_centre.dot(ray.direction) - half_chord_squared.sqrt();
        (distance > 0.0).then_some(distance)
    }

    /// Of two bubbles that touch, the one with the thinner film bursts. Between generations the older one bursts, so
    /// that the newer generation does not depend on it.
    fn is_burst_by(&self, other: &Self) -> bool {
        let strength = |bubble: &Self| (bubble.generation, bubble.thickness, bubble.number);
        let touches = other.position.distance_squared(self.position) < (other.radius + self.radius).powi(2);
        touches && other.rupture.is_none() && strength(other) > strength(self)
    }

    /// Moves the bubble by one step under its weight, its buoyancy and the drag of the air.
    fn drift(&mut self, air_velocity: DVec3, warmth: f64) {
        let cross_section = PI * self.radius.powi(2);
        let volume = 4.0 / 3.0 * PI * self.radius.powi(3);
        let film_mass = 4.0 * cross_section * self.thickness * WATER_DENSITY;
        // Warm air inside weighs this much less than the air that it displaces.
        let buoyant_mass = AIR_DENSITY * volume * warmth / (AIR_KELVINS + warmth);
        // Besides the air inside, a sphere has to accelerate half its volume of the air round it: its added mass.
        let inertia = film_mass + 1.5 * AIR_DENSITY * volume - buoyant_mass;

        // The drag coefficient of a sphere is from White 1974, "Viscous Fluid Flow".
        let airspeed = self.velocity.distance(air_velocity).max(1e-9);
        let reynolds = 2.0 * self.radius * airspeed * AIR_DENSITY / AIR_VISCOSITY;
        let drag_coefficient = 24.0 / reynolds + 6.0 / (1.0 + reynolds.sqrt()) + 0.4;
        let drag = 0.5 * AIR_DENSITY * cross_section * airspeed * drag_coefficient;

        // Drag is integrated implicitly, with the velocity at the end of the step, so it never overshoots.
        let force = drag * air_velocity + (buoyant_mass - film_mass) * GRAVITY * DVec3::Y;
        let momentum = inertia * self.velocity + STEP_SECONDS * force;
        self.velocity = momentum / (inertia + STEP_SECONDS * drag);
        self.position += STEP_SECONDS * self.velocity;
    }

    /// Turns each mode by its exact phase for one step. `kick` gives each mode a random push from -1 to 1.
    fn wobble(&mut self, tension: f64, gusts: f64, kick: impl Fn(i32) -> f64) {
        const DECAY_PER_SECOND: f64 = 0.9;
        const MAX_AMPLITUDE: f64 = 0.15;
        // The Weber number compares the pressure of the eddies with the pressure of the film.
        let weber_number = AIR_DENSITY * gusts * gusts * self.radius / tension;
        let kick_strength = weber_number.sqrt().min(0.2);
        let rotation_of = |order: f64| DVec2::from_angle(-STEP_SECONDS * mode_frequency(order, self.radius, tension));
        let stretch_rotation = rotation_of(2.0);
        let lobe_rotation = rotation_of(3.0);
        for (index, mode) in self.modes.iter_mut().enumerate() {
            let rotation = if index == LOBE_MODE { lobe_rotation } else { stretch_rotation };
            let push = DVec2::Y * 1.6 / MODE_ORDERS[index] * kick_strength * STEP_SECONDS.sqrt() * kick(index as i32);
            let decayed = rotation.rotate(*mode + push) * (1.0 - DECAY_PER_SECOND * STEP_SECONDS);
            *mode = decayed.clamp_length_max(MAX_AMPLITUDE);
        }
    }
}
