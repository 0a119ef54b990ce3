//! A soft body that falls on a floor and can be picked up. Each small step runs one iteration of XPBD. Units are SI.
//!
//! The motion is chaotic, so a seek has to take every step. Two rules bound their number: a fall from far above the
//! floor is computed in closed form, and a body that would move for ever is slowed to rest.

mod cage;
mod solid;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use cage::Cage;
use glam::{DAffine3, DMat3, DVec3};
pub use solid::SoftBodySettings;
use solid::{Solid, squared_norm};

use super::replay::{Ray, Shortcut, Simulation};

const STEPS_PER_CROSSING: f64 = 160.0;
/// The solver takes over from the closed form when the body is this many of its heights above the floor.
const FREE_FALL_CLEARANCE: f64 = 10.0;
/// A body that is left alone moves freely for this many seconds, or this many crossing times if that is longer.
const FREE_SECONDS: f64 = 60.0;
const FREE_CROSSINGS: f64 = 500.0;
/// It is then slowed to rest over this share of that time.
const BRAKING_SHARE: f64 = 0.125;

/// The user's hold on a body.
#[derive(Clone)]
struct Grip {
    /// The distance from the eye at which the body is held.
    distance: f64,
    pointer: DVec3,
    /// The hand follows the pointer at a bounded speed.
    hand: DVec3,
    held: Vec<HeldNode>,
}

#[derive(Clone, Copy)]
struct HeldNode {
    node: usize,
    offset_from_hand: DVec3,
}

/// The simulation of one jelly.
#[derive(Clone)]
pub struct SoftBody {
    /// Where the cage's nodes are, in the world.
    pub positions: Vec<DVec3>,
    velocities: Vec<DVec3>,
    solid: Arc<Solid>,
    grip: Option<Grip>,
    /// Whether the user has ever held the body. After that, its fall has no closed form.
    has_been_held: bool,
    /// For how long the solver has run since the body was last held.
    seconds_left_alone: f64,
    seconds_still: f64,
    sweeps_backwards: bool,
}

impl SoftBody {
    /// `pose` is a rigid motion. A body that it leaves in the floor is lifted out.
    pub fn new(cage: &Cage, pose: DAffine3, settings: SoftBodySettings) -> Self {
        Self::at_start(Arc::new(Solid::new(cage, pose, settings)))
    }

    fn at_start(solid: Arc<Solid>) -> Self {
        Self {
            positions: solid.start_positions.clone(),
            velocities: vec![DVec3::ZERO; solid.start_positions.len()],
            solid,
            grip: None,
            has_been_held: false,
            seconds_left_alone: 0.0,
            seconds_still: 0.0,
            sweeps_backwards: false,
        }
    }

    /// The body's height at rest.
    pub fn height(&self) -> f64 {
        self.solid.height
    }

    /// For each node, the norm of the Green strain, averaged by mass over the tetrahedra round it.
    pub fn strains(&self) -> Vec<f64> {
        let mut strains = vec![0.0; self.positions.len()];
        for tetrahedron in &self.solid.tetrahedra {
            let f = tetrahedron.deformation_gradient(&self.positions);
            let strain = 0.5 * squared_norm(f.transpose() * f - DMat3::IDENTITY).sqrt();
            let mass = self.solid.settings.density * tetrahedron.rest_volume / 4.0;
            for node in tetrahedron.nodes {
                strains[node] += strain * mass / self.solid.masses[node];
            }
        }
        strains
    }

    /// Takes hold where the ray meets the body. Returns whether it does.
    pub fn grab(&mut self, ray: Ray) -> bool {
        let reach = 0.45 * self.solid.height;
        let from_eye = self.positions.iter().map(|position| position - ray.origin);
        let near_ray = from_eye.filter(|offset| offset.cross(ray.direction).length() < 0.6 * reach);
        let distances = near_ray.map(|offset| offset.dot(ray.direction)).filter(|distance| *distance > 0.0);
        let Some(distance) = distances.reduce(f64::min) else { return false };
        let hand = ray.origin + distance * ray.direction;
        let mut held = Vec::new();
        for (node, position) in self.positions.iter().enumerate() {
            let offset_from_hand = position - hand;
            if offset_from_hand.length() < reach {
                held.push(HeldNode { node, offset_from_hand });
            }
        }
        self.grip = Some(Grip { distance, pointer: hand, hand, held });
        self.has_been_held = true;
        true
    }

    /// Moves the grip to a new ray, or lets go if there is no ray. Returns whether the body was held.
    pub fn drag(&mut self, ray: Option<Ray>) -> bool {
        let Some(grip) = self.grip.take() else { return false };
        self.grip = ray.map(|ray| Grip { pointer: ray.origin + grip.distance * ray.direction, ..grip });
        true
    }

    fn is_asleep(&self) -> bool {
        let has_settled = self.seconds_still > 6.0 * self.solid.crossing_time;
        self.grip.is_none() && (has_settled || self.braking_progress() >= 1.0)
    }

    /// This is negative while the body moves freely, and runs from 0 to 1 while it is slowed to rest.
    fn braking_progress(&self) -> f64 {
        let free_seconds = FREE_SECONDS.max(FREE_CROSSINGS * self.solid.crossing_time);
        (self.seconds_left_alone - free_seconds) / (BRAKING_SHARE * free_seconds)
    }

    fn predict_positions(&mut self, step_seconds: f64) {
        for (position, velocity) in self.positions.iter_mut().zip(&self.velocities) {
            *position += step_seconds * (velocity - step_seconds * self.solid.settings.gravity * DVec3::Y);
        }
    }

    fn pull_held_nodes(&mut self, step_seconds: f64) {
        const PULL_PER_STEP: f64 = 0.02;
        let Some(grip) = &mut self.grip else { return };
        let goal = grip.pointer.with_y(grip.pointer.y.max(self.solid.settings.floor));
        grip.hand = grip.hand.move_towards(goal, self.solid.wave_speed() * step_seconds);
        for held in &grip.held {
            let position = &mut self.positions[held.node];
            *position = position.lerp(grip.hand + held.offset_from_hand, PULL_PER_STEP);
        }
    }

    /// Sweeps run forwards and backwards in turn, so that their order favours no side of the body.
    fn solve_constraints(&mut self, step_seconds: f64) {
        self.sweeps_backwards = !self.sweeps_backwards;
        let tetrahedra = &self.solid.tetrahedra;
        for rank in 0..tetrahedra.len() {
            let index = if self.sweeps_backwards { tetrahedra.len() - 1 - rank } else { rank };
            self.solid.project(&tetrahedra[index], &mut self.positions, step_seconds);
        }
    }

    fn collide_with_floor(&mut self, previous_positions: &[DVec3]) {
        let SoftBodySettings { floor, friction, .. } = self.solid.settings;
        for (position, previous) in self.positions.iter_mut().zip(previous_positions) {
            // Coulomb friction takes back the slide, up to a length in proportion to the floor's push.
            let push = (floor - position.y).max(0.0);
            let slide = (*position - previous).with_y(0.0);
            *position += push * DVec3::Y - slide.clamp_length_max(friction * push);
        }
    }

    fn update_velocities(&mut self, previous_positions: &[DVec3], step_seconds: f64) {
        let max_speed = self.solid.max_speed();
        for (node, velocity) in self.velocities.iter_mut().enumerate() {
            let displacement = self.positions[node] - previous_positions[node];
            *velocity = (displacement / step_seconds).clamp_length_max(max_speed);
        }
    }

    /// Draws the velocities towards those of a rigid body, so that the body neither falls nor spins any slower.
    fn damp_wobble(&mut self, step_seconds: f64) {
        let masses = &self.solid.masses;
        let total_mass: f64 = masses.iter().sum();
        let mean_by_mass =
            |values: &[DVec3]| values.iter().zip(masses).map(|(value, mass)| value * mass).sum::<DVec3>() / total_mass;
        let centre = mean_by_mass(&self.positions);
        let linear_velocity = mean_by_mass(&self.velocities);

        let mut angular_momentum = DVec3::ZERO;
        let mut inertia = DMat3::ZERO;
        for (node, mass) in masses.iter().enumerate() {
            let arm = self.positions[node] - centre;
            let outer_product = DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
            angular_momentum += mass * arm.cross(self.velocities[node]);
            inertia += (DMat3::IDENTITY * arm.length_squared() - outer_product) * *mass;
        }
        let angular_velocity = inertia.inverse() * angular_momentum;

        // Only half of a wobble's energy is kinetic, so the velocities are damped at twice the wanted rate.
        let share = (2.0 * self.solid.settings.damping * step_seconds).min(1.0);
        for (position, velocity) in self.positions.iter().zip(&mut self.velocities) {
            let rigid_velocity = linear_velocity + angular_velocity.cross(position - centre);
            *velocity = velocity.lerp(rigid_velocity, share);
        }
    }

    /// Applies a drag that grows smoothly from nothing, until it stops any motion within about one crossing time.
    fn brake(&mut self) {
        let progress = self.braking_progress();
        if progress > 0.0 {
            for velocity in &mut self.velocities {
                *velocity *= 1.0 - progress * progress / STEPS_PER_CROSSING;
            }
        }
    }

    fn advance_timers(&mut self, step_seconds: f64) {
        let still_speed = 4e-3 * self.solid.wave_speed();
        let is_held = self.grip.is_some();
        let is_still = !is_held && self.velocities.iter().all(|velocity| velocity.length() < still_speed);
        self.seconds_still = if is_still { self.seconds_still + step_seconds } else { 0.0 };
        self.seconds_left_alone = if is_held { 0.0 } else { self.seconds_left_alone + step_seconds };
    }
}

impl Simulation for SoftBody {
    fn step_length(&self) -> f64 {
        self.solid.crossing_time / STEPS_PER_CROSSING
    }

    fn step(&mut self) -> bool {
        if self.is_asleep() {
            return false;
        }
        let step_seconds = self.step_length();
        let previous_positions = self.positions.clone();
        self.predict_positions(step_seconds);
        self.pull_held_nodes(step_seconds);
        self.solve_constraints(step_seconds);
        self.collide_with_floor(&previous_positions);
        self.update_velocities(&previous_positions, step_seconds);
        self.damp_wobble(step_seconds);
        self.brake();
        self.advance_timers(step_seconds);
        true
    }

    /// Far above the floor, the body falls without deforming. It speeds up until it reaches the solver's speed limit.
    fn shortcut(&self, goal: u64) -> Option<Shortcut<Self>> {
        let SoftBodySettings { gravity, floor, .. } = self.solid.settings;
        let bottom = self.solid.start_positions.iter().map(|position| position.y).fold(f64::MAX, f64::min);
        let free_distance = bottom - floor - FREE_FALL_CLEARANCE * self.solid.height;
        if self.has_been_held || gravity == 0.0 || free_distance <= 0.0 {
            return None;
        }
        let final_speed = (2.0 * gravity * free_distance).sqrt().min(self.solid.max_speed());
        let free_seconds = free_distance / final_speed + final_speed / (2.0 * gravity);
        let step = goal.min((free_seconds / self.step_length()) as u64);

        let seconds = step as f64 * self.step_length();
        let speed = (gravity * seconds).min(final_speed);
        let distance = speed * seconds - speed * speed / (2.0 * gravity);
        let mut state = Self::at_start(self.solid.clone());
        state.velocities.fill(speed * DVec3::NEG_Y);
        for position in &mut state.positions {
            position.y -= distance;
        }
        Some(Shortcut { state, step, exact_from: step })
    }
}
