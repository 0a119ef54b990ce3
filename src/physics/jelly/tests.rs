use super::solid::INCOMPRESSIBILITY;
use super::*;
use crate::geometry::shapes::flower;
use crate::physics::replay::Replay;

const DESSERT: SoftBodySettings =
    SoftBodySettings { shear_modulus: None, density: 1050.0, damping: 1.2, friction: 0.8, gravity: 9.81, floor: 0.0 };

/// The vertices of a jelly that is ten centimetres across.
fn points() -> Vec<DVec3> {
    let mesh = flower(6);
    mesh.positions.iter().map(|position| 0.05 * mesh.placement().transform_point3(position.as_dvec3())).collect()
}

fn body(height: f64, settings: SoftBodySettings) -> SoftBody {
    SoftBody::new(&Cage::fill(&points()), DAffine3::from_translation(height * DVec3::Y), settings)
}

/// Returns the body's states, a hundredth of a second apart.
fn play(body: SoftBody, seconds: u32) -> Vec<SoftBody> {
    let mut replay = Replay::new(body);
    let mut states = Vec::new();
    for frame in 0..=100 * seconds {
        replay.seek(f64::from(frame) / 100.0);
        states.push(replay.state().clone());
    }
    states
}

/// The body's volume divided by its volume at rest.
fn volume(body: &SoftBody) -> f64 {
    let mut volume = 0.0;
    let mut rest_volume = 0.0;
    for tetrahedron in &body.solid.tetrahedra {
        volume += tetrahedron.rest_volume * tetrahedron.deformation_gradient(&body.positions).determinant();
        rest_volume += tetrahedron.rest_volume;
    }
    volume / rest_volume
}

/// The sum of the elastic, kinetic and potential energy.
fn energy(body: &SoftBody) -> f64 {
    let mut energy = 0.0;
    for tetrahedron in &body.solid.tetrahedra {
        let f = tetrahedron.deformation_gradient(&body.positions);
        let swelling = f.determinant() - 1.0;
        let density = 0.5 * (squared_norm(f) - 3.0) - swelling + 0.5 * INCOMPRESSIBILITY * swelling.powi(2);
        energy += tetrahedron.rest_volume * body.solid.shear_modulus * density;
    }
    for (node, mass) in body.solid.masses.iter().enumerate() {
        energy += 0.5 * mass * body.velocities[node].length_squared();
        energy += mass * body.solid.settings.gravity * body.positions[node].y;
    }
    energy
}

fn max_strain(body: &SoftBody) -> f64 {
    body.strains().into_iter().fold(0.0, f64::max)
}

fn bottom(body: &SoftBody) -> f64 {
    body.positions.iter().map(|position| position.y).fold(f64::MAX, f64::min)
}

#[test]
fn without_gravity_the_rest_shape_stays_at_rest() {
    let states = play(body(0.1, SoftBodySettings { gravity: 0.0, ..DESSERT }), 1);
    assert!(states[0].positions.iter().zip(&states[100].positions).all(|(a, b)| a.distance(*b) < 1e-9));
}

#[test]
fn dropped_it_loses_energy_keeps_its_volume_and_falls_asleep() {
    let mut states = play(body(0.05, DESSERT), 6);
    let energies: Vec<_> = states.iter().map(energy).collect();
    let rise = energies.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max);
    assert!(rise < 1e-4 * energies[0], "{rise} of {}", energies[0]);
    let swelling = states.iter().map(|state| (volume(state) - 1.0).abs()).fold(0.0, f64::max);
    assert!(swelling < 0.02 && states.iter().any(|state| max_strain(state) > 0.3), "{swelling}");
    assert!(!states[600].step());
}

#[test]
fn it_recovers_from_being_crushed_flat() {
    let mut crushed = body(0.0, SoftBodySettings { gravity: 0.0, floor: -1e3, ..DESSERT });
    for position in &mut crushed.positions {
        position.y = 0.0;
    }
    let last = &play(crushed, 4)[400];
    assert!((volume(last) - 1.0).abs() < 0.02 && max_strain(last) < 0.05, "{}", max_strain(last));
}

#[test]
fn it_is_lifted_by_a_grip_and_survives_a_violent_one() {
    let mut body = play(body(0.0, DESSERT), 3).pop().unwrap();
    let from = |x: f64, y: f64| Ray { origin: DVec3::new(x, y, 1.0), direction: DVec3::NEG_Z };
    assert!(!body.grab(from(0.2, 0.02)) && body.grab(from(0.0, 0.03)) && body.drag(Some(from(0.0, 0.3))));
    body = play(body, 1).pop().unwrap();
    assert!(body.positions.iter().all(|position| position.y > 0.1));
    for shake in 0..40 {
        body.drag(Some(from(1e6 * f64::from(shake).sin(), 1e6 * f64::from(2 * shake).cos())));
        for _ in 0..100 {
            body.step();
        }
    }
    body.drag(None);
    let last = &play(body, 5)[500];
    assert!((volume(last) - 1.0).abs() < 0.02 && max_strain(last) < 0.8, "{}", max_strain(last));
}

#[test]
fn the_shell_follows_an_affine_motion_exactly() {
    let points = points();
    let shear = DMat3::from_cols_array(&[1.0, 0.3, 0.0, -0.2, 0.7, 0.1, 0.0, 0.4, 1.2]);
    let cage = Cage::fill(&points);
    for point in points {
        let moved: DVec3 =
            cage.bind(point).iter().map(|(node, weight)| weight * (shear * cage.nodes[*node] + 1.0)).sum();
        assert!(moved.abs_diff_eq(shear * point + 1.0, 1e-9));
    }
}

#[test]
fn a_long_fall_is_not_stepped_and_joins_the_solver_smoothly() {
    let mut replay = Replay::counted(body(1e9, DESSERT));
    assert_eq!(replay.cost_of_seek(86_400.0), 0.0);
    let falling = &replay.state().simulation;
    assert!(((1e9 - bottom(falling)) / (86_400.0 * falling.solid.max_speed()) - 1.0).abs() < 1e-4);

    // The solver takes over after about 0.32 s, and the body lands after 0.45 s.
    let states = play(body(1.0, DESSERT), 1);
    for (frame, state) in states[..45].iter().enumerate() {
        let expected = 1.0 - 0.5 * 9.81 * (frame as f64 / 100.0).powi(2);
        assert!((bottom(state) - expected).abs() < 3e-3, "frame {frame}: {}", bottom(state));
    }
    let mut sought = Replay::new(states[0].clone());
    for frame in [100, 20, 60, 33] {
        sought.seek(frame as f64 / 100.0);
        assert_eq!(sought.state().positions, states[frame].positions);
    }
}

#[test]
fn a_body_that_would_slide_for_ever_is_slowed_to_rest_and_can_be_picked_up_again() {
    let mut sliding = body(0.0, SoftBodySettings { friction: 0.0, damping: 0.0, ..DESSERT });
    sliding.velocities.fill(DVec3::X);
    sliding.seconds_left_alone = FREE_SECONDS - 1.0;
    let speed = |body: &SoftBody| body.velocities.iter().sum::<DVec3>().x / body.velocities.len() as f64;

    let mut replay = Replay::counted(sliding);
    replay.seek(1.0);
    assert!(speed(&replay.state().simulation) > 0.95);
    assert!(replay.cost_of_seek(86_400.0) < 8.51);
    let mut resting = replay.state().simulation.clone();
    assert!(speed(&resting).abs() < 0.01 && bottom(&resting).abs() < 1e-9);

    assert!(resting.grab(Ray { origin: resting.positions[0] + DVec3::Z, direction: DVec3::NEG_Z }));
    assert!(resting.step() && resting.drag(None) && resting.step());
}

#[test]
fn a_solver_that_runs_ahead_gives_the_same_states_through_seeks_and_drags() {
    let start = body(0.01, DESSERT);
    let mut replays = [Replay::new(start.clone()), Replay::running_ahead(start)];
    for (turn, seconds) in [0.02, 0.02, 0.05, 0.01, 0.03, 0.06, 0.08, 0.04].into_iter().enumerate() {
        for replay in &mut replays {
            let ray = Ray { origin: replay.state().positions[0] + DVec3::Z, direction: DVec3::NEG_Z };
            match turn {
                4 => assert!(replay.disturb(|body| body.grab(ray))),
                6 => assert!(replay.disturb(|body| body.drag(None))),
                _ => {}
            }
            replay.seek(seconds);
        }
        assert_eq!(replays[0].state().positions, replays[1].state().positions, "at {seconds} s");
    }
}
