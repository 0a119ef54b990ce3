use super::*;
use crate::geometry::shapes::flower;
use crate::physics::replay::Replay;

const DESSERT: Gel =
    Gel { shear_modulus: None, density: 1050.0, damping: 1.2, friction: 0.8, gravity: 9.81, floor: 0.0 };

fn points() -> Vec<DVec3> {
    let mesh = flower(6);
    mesh.positions.iter().map(|at| 0.05 * mesh.placement().transform_point3(at.as_dvec3())).collect()
}

fn body(height: f64, controls: Gel) -> SoftBody {
    SoftBody::new(&Cage::fill(&points()), DAffine3::from_translation(height * DVec3::Y), controls)
}

/// Each state, a hundredth of a second apart.
fn play(body: SoftBody, seconds: u32) -> Vec<SoftBody> {
    let mut replay = Replay::new(body);
    (0..=100 * seconds).map(|frame| (replay.seek(f64::from(frame) / 100.0), replay.state().clone()).1).collect()
}

/// Over the volume at rest.
fn volume(body: &SoftBody) -> f64 {
    let elements = || body.solid.elements.iter();
    elements().map(|it| it.volume * body.deformation(it).determinant()).sum::<f64>()
        / elements().map(|it| it.volume).sum::<f64>()
}

fn energy(body: &SoftBody) -> f64 {
    let stored = |it: &Element| {
        let (f, swelling) = (body.deformation(it), body.deformation(it).determinant() - 1.0);
        it.volume
            * body.solid.shear_modulus
            * (0.5 * (squared_norm(f) - 3.0) - swelling + 0.5 * INCOMPRESSIBILITY * swelling.powi(2))
    };
    let moving = |node: usize| {
        0.5 * body.velocities[node].length_squared() + body.solid.controls.gravity * body.positions[node].y
    };
    let nodes = body.solid.masses.iter().enumerate().map(|(node, mass)| mass * moving(node));
    body.solid.elements.iter().map(stored).chain(nodes).sum()
}

fn most_strain(body: &SoftBody) -> f64 {
    body.strains().into_iter().fold(0.0, f64::max)
}

#[test]
fn without_gravity_the_rest_shape_stays_at_rest() {
    let states = play(body(0.1, Gel { gravity: 0.0, ..DESSERT }), 1);
    assert!(states[0].positions.iter().zip(&states[100].positions).all(|(a, b)| a.distance(*b) < 1e-9));
}

#[test]
fn dropped_it_loses_energy_keeps_its_volume_and_falls_asleep() {
    let mut states = play(body(0.05, DESSERT), 6);
    let energies: Vec<_> = states.iter().map(energy).collect();
    let rise = energies.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max);
    assert!(rise < 1e-4 * energies[0], "{rise} of {}", energies[0]);
    let swelling = states.iter().map(|state| (volume(state) - 1.0).abs()).fold(0.0, f64::max);
    assert!(swelling < 0.02 && states.iter().any(|state| most_strain(state) > 0.3), "{swelling}");
    assert!(!states[600].step());
}

#[test]
fn it_recovers_from_being_crushed_flat() {
    let mut crushed = body(0.0, Gel { gravity: 0.0, floor: -1e3, ..DESSERT });
    crushed.positions.iter_mut().for_each(|at| at.y = 0.0);
    let last = &play(crushed, 4)[400];
    assert!((volume(last) - 1.0).abs() < 0.02 && most_strain(last) < 0.05, "{}", most_strain(last));
}

#[test]
fn it_is_lifted_by_a_grip_and_survives_a_violent_one() {
    let mut body = play(body(0.0, DESSERT), 3).pop().unwrap();
    let from = |x: f64, y: f64| Ray { origin: DVec3::new(x, y, 1.0), direction: DVec3::NEG_Z };
    assert!(!body.grab(from(0.2, 0.02)) && body.grab(from(0.0, 0.03)) && body.drag(Some(from(0.0, 0.3))));
    body = play(body, 1).pop().unwrap();
    assert!(body.positions.iter().all(|at| at.y > 0.1));
    for shake in 0..40 {
        body.drag(Some(from(1e6 * f64::from(shake).sin(), 1e6 * f64::from(2 * shake).cos())));
        (0..100).for_each(|_| _ = body.step());
    }
    body.drag(None);
    let last = &play(body, 5)[500];
    assert!((volume(last) - 1.0).abs() < 0.02 && most_strain(last) < 0.8, "{}", most_strain(last));
}

#[test]
fn the_shell_follows_an_affine_motion_exactly() {
    let (points, shear) = (points(), DMat3::from_cols_array(&[1.0, 0.3, 0.0, -0.2, 0.7, 0.1, 0.0, 0.4, 1.2]));
    let cage = Cage::fill(&points);
    for point in points {
        let moved: DVec3 =
            cage.bind(point).iter().map(|(node, weight)| weight * (shear * cage.nodes[*node] + 1.0)).sum();
        assert!(moved.abs_diff_eq(shear * point + 1.0, 1e-9));
    }
}
