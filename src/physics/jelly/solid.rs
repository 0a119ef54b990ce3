//! The parts of a soft body that never change, and the constraints of its tetrahedra.
//!
//! The material is a stable neo-Hookean solid, solved by XPBD (Macklin and Müller 2021, "A Constraint-based Formulation
//! of Stable Neo-Hookean Materials").

use glam::{DAffine3, DMat2, DMat3, DVec2, DVec3};

use super::cage::Cage;

/// Lamé's first parameter divided by the shear modulus. This value gives a Poisson's ratio of 0.497.
pub const INCOMPRESSIBILITY: f64 = 160.0;

/// What a body is made of, and what it falls on.
#[derive(Clone, Copy, PartialEq)]
pub struct SoftBodySettings {
    /// If this is `None`, a modulus is chosen that suits the body's height.
    pub shear_modulus: Option<f64>,
    /// Its density in kilograms a cubic metre.
    pub density: f64,
    /// The rate at which a wobble dies away, per second.
    pub damping: f64,
    /// The coefficient of friction against the floor.
    pub friction: f64,
    /// The downward acceleration.
    pub gravity: f64,
    /// The height of the plane that the body lands on.
    pub floor: f64,
}

pub struct Tetrahedron {
    pub nodes: [usize; 4],
    pub rest_volume: f64,
    inverse_rest_edges: DMat3,
}

impl Tetrahedron {
    fn new(nodes: [usize; 4], positions: &[DVec3]) -> Self {
        let rest_edges = edge_matrix(positions, nodes);
        Self { nodes, rest_volume: rest_edges.determinant().abs() / 6.0, inverse_rest_edges: rest_edges.inverse() }
    }

    /// The matrix F that takes the tetrahedron's shape at rest to its shape at these positions.
    pub fn deformation_gradient(&self, positions: &[DVec3]) -> DMat3 {
        edge_matrix(positions, self.nodes) * self.inverse_rest_edges
    }

    /// Turns a constraint's derivative with respect to F into its gradient at each of the four nodes.
    fn node_gradients(&self, derivative: DMat3) -> [DVec3; 4] {
        let by_edge = derivative * self.inverse_rest_edges.transpose();
        [-(by_edge * DVec3::ONE), by_edge.x_axis, by_edge.y_axis, by_edge.z_axis]
    }
}

pub struct Solid {
    pub settings: SoftBodySettings,
    /// Where the nodes are at time 0.
    pub start_positions: Vec<DVec3>,
    pub masses: Vec<f64>,
    pub tetrahedra: Vec<Tetrahedron>,
    pub shear_modulus: f64,
    pub height: f64,
    /// The time that a shear wave takes to cross the height. It is the body's own time scale, and sets the step.
    pub crossing_time: f64,
}

impl Solid {
    pub fn new(cage: &Cage, pose: DAffine3, settings: SoftBodySettings) -> Self {
        let mut positions: Vec<_> = cage.nodes.iter().map(|node| pose.transform_point3(*node)).collect();
        let depth_in_floor = positions.iter().map(|position| settings.floor - position.y).fold(0.0, f64::max);
        for position in &mut positions {
            position.y += depth_in_floor;
        }

        let tetrahedra: Vec<_> = cage.tetrahedra.iter().map(|nodes| Tetrahedron::new(*nodes, &positions)).collect();
        let mut masses = vec![0.0; positions.len()];
        for tetrahedron in &tetrahedra {
            for node in tetrahedron.nodes {
                masses[node] += settings.density * tetrahedron.rest_volume / 4.0;
            }
        }

        let height = cage.nodes[cage.nodes.len() - 1].y - cage.nodes[0].y;
        let shear_modulus =
            settings.shear_modulus.unwrap_or(1.2 * settings.density * settings.gravity.max(9.81) * height);
        let crossing_time = height / (shear_modulus / settings.density).sqrt();
        Self { settings, start_positions: positions, masses, tetrahedra, shear_modulus, height, crossing_time }
    }

    /// The speed of a shear wave, against which the body's speeds count as slow or fast.
    pub fn wave_speed(&self) -> f64 {
        self.height / self.crossing_time
    }

    /// No node moves faster than this, which keeps the solver stable.
    pub fn max_speed(&self) -> f64 {
        12.0 * self.wave_speed()
    }

    /// Moves a tetrahedron's nodes towards meeting its shear constraint and its volume constraint.
    ///
    /// At rest, the pull of the first and the push of the second cancel. If they were solved in turn they would not,
    /// and the body would shrink and buzz, so they are solved together as one 2 x 2 system.
    pub fn project(&self, tetrahedron: &Tetrahedron, positions: &mut [DVec3], step_seconds: f64) {
        let f = tetrahedron.deformation_gradient(positions);
        let cofactor = DMat3::from_cols(f.y_axis.cross(f.z_axis), f.z_axis.cross(f.x_axis), f.x_axis.cross(f.y_axis));
        let determinant = f.x_axis.dot(cofactor.x_axis);
        let shear_error = squared_norm(f).sqrt().max(1e-9);
        let volume_error = determinant - 1.0 - INCOMPRESSIBILITY.recip();
        let shear_gradients = tetrahedron.node_gradients(f * shear_error.recip());
        let volume_gradients = tetrahedron.node_gradients(cofactor);

        let inverse_masses = tetrahedron.nodes.map(|node| self.masses[node].recip());
        let weighted_dot = |a: &[DVec3; 4], b: &[DVec3; 4]| {
            (0..4).map(|corner| inverse_masses[corner] * a[corner].dot(b[corner])).sum::<f64>()
        };
        let compliance = (self.shear_modulus * tetrahedron.rest_volume * step_seconds * step_seconds).recip();
        let shear_term = weighted_dot(&shear_gradients, &shear_gradients) + compliance;
        let volume_term = weighted_dot(&volume_gradients, &volume_gradients) + compliance / INCOMPRESSIBILITY;
        let coupling = weighted_dot(&shear_gradients, &volume_gradients);
        let system = DMat2::from_cols_array(&[shear_term, coupling, coupling, volume_term]);

        let multipliers = system.inverse() * -DVec2::new(shear_error, volume_error);
        for (corner, node) in tetrahedron.nodes.into_iter().enumerate() {
            let impulse = multipliers.x * shear_gradients[corner] + multipliers.y * volume_gradients[corner];
            positions[node] += inverse_masses[corner] * impulse;
        }
    }
}

fn edge_matrix(positions: &[DVec3], [a, b, c, d]: [usize; 4]) -> DMat3 {
    DMat3::from_cols(positions[b] - positions[a], positions[c] - positions[a], positions[d] - positions[a])
}

/// The square of the Frobenius norm.
pub fn squared_norm(matrix: DMat3) -> f64 {
    matrix.x_axis.length_squared() + matrix.y_axis.length_squared() + matrix.z_axis.length_squared()
}
