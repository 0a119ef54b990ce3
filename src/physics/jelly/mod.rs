//! A stable neo-Hookean solid under XPBD (Macklin and Müller 2021, "A Constraint-based Formulation of Stable Neo-Hookean
//! Materials"), with one iteration to each small step. Units are SI.

mod cage;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use cage::Cage;
use glam::{DAffine3, DMat2, DMat3, DVec2, DVec3};

use super::replay::{Ray, Simulation};

/// Lamé's first parameter over the shear modulus, which is a Poisson's ratio of 0.497.
const INCOMPRESSIBILITY: f64 = 160.0;

/// What a body is made of, and what it falls on.
#[derive(Clone, Copy)]
pub struct Gel {
    /// Left out, it suits the body's height.
    pub shear_modulus: Option<f64>,
    pub density: f64,
    /// Per second.
    pub damping: f64,
    pub friction: f64,
    pub gravity: f64,
    pub floor: f64,
}

struct Element {
    nodes: [usize; 4],
    inverse_rest: DMat3,
    volume: f64,
}

/// What never changes.
struct Solid {
    elements: Vec<Element>,
    masses: Vec<f64>,
    controls: Gel,
    shear_modulus: f64,
    height: f64,
    /// The time that a shear wave takes to cross that height. It sets the step, and the speeds that count as slow and fast.
    beat: f64,
}

#[derive(Clone)]
struct Grip {
    /// From the eye.
    distance: f64,
    pointer: DVec3,
    /// It follows the pointer at a bounded speed.
    hand: DVec3,
    /// Each node that is held, and where, from the hand.
    held: Vec<(usize, DVec3)>,
}

#[derive(Clone)]
pub struct SoftBody {
    pub positions: Vec<DVec3>,
    velocities: Vec<DVec3>,
    solid: Rc<Solid>,
    grip: Option<Grip>,
    still_for: f64,
    sweeps_back: bool,
}

impl SoftBody {
    /// `pose` is a rigid motion. A body that it leaves in the floor is lifted out.
    pub fn new(cage: &Cage, pose: DAffine3, controls: Gel) -> Self {
        let mut positions: Vec<_> = cage.nodes.iter().map(|node| pose.transform_point3(*node)).collect();
        let sunk = positions.iter().map(|at| controls.floor - at.y).fold(0.0, f64::max);
        positions.iter_mut().for_each(|at| at.y += sunk);
        let element = |nodes: &[usize; 4]| {
            let rest = edges(&positions, *nodes);
            Element { nodes: *nodes, inverse_rest: rest.inverse(), volume: rest.determinant().abs() / 6.0 }
        };
        let elements: Vec<_> = cage.tetrahedra.iter().map(element).collect();
        let mut masses = vec![0.0; positions.len()];
        for element in &elements {
            element.nodes.iter().for_each(|node| masses[*node] += controls.density * element.volume / 4.0);
        }
        let height = cage.nodes[cage.nodes.len() - 1].y - cage.nodes[0].y;
        let shear_modulus =
            controls.shear_modulus.unwrap_or(1.2 * controls.density * controls.gravity.max(9.81) * height);
        let beat = height / (shear_modulus / controls.density).sqrt();
        let solid = Rc::new(Solid { elements, masses, controls, shear_modulus, height, beat });
        Self {
            velocities: vec![DVec3::ZERO; positions.len()],
            positions,
            solid,
            grip: None,
            still_for: 0.0,
            sweeps_back: false,
        }
    }

    pub fn height(&self) -> f64 {
        self.solid.height
    }

    /// For each node, the size of the Green strain round it.
    pub fn strains(&self) -> Vec<f64> {
        let mut strains = vec![0.0; self.positions.len()];
        for element in &self.solid.elements {
            let deformation = self.deformation(element);
            let strain = 0.5 * squared_norm(deformation.transpose() * deformation - DMat3::IDENTITY).sqrt();
            let mass = self.solid.controls.density * element.volume / 4.0;
            element.nodes.iter().for_each(|node| strains[*node] += strain * mass / self.solid.masses[*node]);
        }
        strains
    }

    /// Takes hold where the ray meets the body, if it does.
    pub fn grab(&mut self, ray: Ray) -> bool {
        let reach = 0.45 * self.solid.height;
        let near = self.positions.iter().filter(|at| (*at - ray.origin).cross(ray.direction).length() < 0.6 * reach);
        let distances = near.map(|at| (at - ray.origin).dot(ray.direction)).filter(|distance| *distance > 0.0);
        self.grip = distances.reduce(f64::min).map(|distance| {
            let hand = ray.origin + distance * ray.direction;
            let offsets = self.positions.iter().map(|at| at - hand).enumerate();
            Grip {
                distance,
                pointer: hand,
                hand,
                held: offsets.filter(|(_, offset)| offset.length() < reach).collect(),
            }
        });
        self.grip.is_some()
    }

    /// Moves the grip to a new ray, or lets go. Returns whether there was one.
    pub fn drag(&mut self, ray: Option<Ray>) -> bool {
        let Some(grip) = self.grip.take() else { return false };
        self.grip = ray.map(|ray| Grip { pointer: ray.origin + grip.distance * ray.direction, ..grip });
        true
    }

    fn deformation(&self, element: &Element) -> DMat3 {
        edges(&self.positions, element.nodes) * element.inverse_rest
    }

    /// At rest, the pull of the first constraint and the push of the second cancel. Solved in turn they would not, and the
    /// body would shrink and buzz, so they are solved as one 2 x 2 system.
    fn project(&mut self, element: &Element, masses: &[f64], step: f64) {
        let f = self.deformation(element);
        let stretch = squared_norm(f).sqrt().max(1e-9);
        let cofactor = DMat3::from_cols(f.y_axis.cross(f.z_axis), f.z_axis.cross(f.x_axis), f.x_axis.cross(f.y_axis));
        let [shear, bulk] = [f * stretch.recip(), cofactor].map(|slope| {
            let by_edges = slope * element.inverse_rest.transpose();
            [-(by_edges * DVec3::ONE), by_edges.x_axis, by_edges.y_axis, by_edges.z_axis]
        });
        let weights = element.nodes.map(|node| masses[node].recip());
        let product = |a: &[DVec3; 4], b: &[DVec3; 4]| (0..4).map(|at| weights[at] * a[at].dot(b[at])).sum::<f64>();
        let (compliance, coupling) =
            ((self.solid.shear_modulus * element.volume * step * step).recip(), product(&shear, &bulk));
        let diagonal = [product(&shear, &shear) + compliance, product(&bulk, &bulk) + compliance / INCOMPRESSIBILITY];
        let system = DMat2::from_cols_array(&[diagonal[0], coupling, coupling, diagonal[1]]);
        let errors = DVec2::new(stretch, f.x_axis.dot(cofactor.x_axis) - 1.0 - INCOMPRESSIBILITY.recip());
        let impulse = system.inverse() * -errors;
        for (at, node) in element.nodes.into_iter().enumerate() {
            self.positions[node] += weights[at] * (impulse.x * shear[at] + impulse.y * bulk[at]);
        }
    }

    /// Draws the velocities towards those of a rigid body, so that it neither falls nor spins any slower.
    fn damp(&mut self, share: f64) {
        let masses = &self.solid.masses;
        let mean = |of: &[DVec3]| {
            of.iter().zip(masses).map(|(at, mass)| at * mass).sum::<DVec3>() / masses.iter().sum::<f64>()
        };
        let (centre, drift) = (mean(&self.positions), mean(&self.velocities));
        let (mut momentum, mut inertia) = (DVec3::ZERO, DMat3::ZERO);
        for ((position, velocity), mass) in self.positions.iter().zip(&self.velocities).zip(masses) {
            let arm = position - centre;
            momentum += mass * arm.cross(*velocity);
            inertia += (DMat3::IDENTITY * arm.length_squared()
                - DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z))
                * *mass;
        }
        let spin = inertia.inverse() * momentum;
        for (position, velocity) in self.positions.iter().zip(&mut self.velocities) {
            *velocity = velocity.lerp(drift + spin.cross(position - centre), share);
        }
    }
}

impl Simulation for SoftBody {
    fn step_length(&self) -> f64 {
        self.solid.beat / 160.0
    }

    fn step(&mut self) -> bool {
        let (solid, step, before) = (self.solid.clone(), self.step_length(), self.positions.clone());
        let Gel { gravity, floor, friction, damping, .. } = solid.controls;
        let wave_speed = solid.height / solid.beat;
        if self.grip.is_none() && self.still_for > 6.0 * solid.beat {
            return false;
        }
        for (position, velocity) in self.positions.iter_mut().zip(&self.velocities) {
            *position += step * (velocity - step * gravity * DVec3::Y);
        }
        if let Some(Grip { pointer, hand, held, .. }) = &mut self.grip {
            *hand = hand.move_towards(pointer.with_y(pointer.y.max(floor)), wave_speed * step);
            held.iter()
                .for_each(|(node, offset)| self.positions[*node] = self.positions[*node].lerp(*hand + offset, 0.02));
        }
        // Sweeps run forwards and backwards in turn, so that their order favours no side of the body.
        self.sweeps_back ^= true;
        for index in 0..solid.elements.len() {
            let index = if self.sweeps_back { solid.elements.len() - 1 - index } else { index };
            self.project(&solid.elements[index], &solid.masses, step);
        }
        for ((position, velocity), before) in self.positions.iter_mut().zip(&mut self.velocities).zip(before) {
            // Coulomb's friction takes back a slide of up to its share of the floor's push.
            let push = (floor - position.y).max(0.0);
            *position += push * DVec3::Y - (*position - before).with_y(0.0).clamp_length_max(friction * push);
            *velocity = ((*position - before) / step).clamp_length_max(12.0 * wave_speed);
        }
        // A wobble's energy is half kinetic, so its amplitude falls at half this rate.
        self.damp((2.0 * damping * step).min(1.0));
        let is_still =
            self.grip.is_none() && self.velocities.iter().all(|velocity| velocity.length() < 4e-3 * wave_speed);
        self.still_for = if is_still { self.still_for + step } else { 0.0 };
        true
    }
}

fn edges(positions: &[DVec3], [a, b, c, d]: [usize; 4]) -> DMat3 {
    DMat3::from_cols(positions[b] - positions[a], positions[c] - positions[a], positions[d] - positions[a])
}

fn squared_norm(matrix: DMat3) -> f64 {
    matrix.x_axis.length_squared() + matrix.y_axis.length_squared() + matrix.z_axis.length_squared()
}
