use std::rc::Rc;

use super::*;
use crate::physics::replay::{Ray, Replay, Simulation};

const BREEZY: Blower = Blower {
    seed: 0,
    count: 20,
    radius: (0.015, 0.06),
    thickness_nm: (380.0, 720.0),
    life: (6.0, 14.0),
    surface_tension: 0.03,
    warmth: 8.0,
    wind: DVec3::new(0.12, 0.0, 0.0),
    gusts: 0.06,
};

fn swarm(controls: Blower, sight: f64) -> Swarm {
    Swarm::new(controls, (DVec3::ZERO, DVec3::splat(0.3)), Rc::new(move |it, _| it.centre.length() < sight + it.radius))
}

fn lone() -> Swarm {
    let (radius, thickness_nm, life) = ((0.04, 0.04), (1000.0, 1000.0), (60.0, 60.0));
    swarm(Blower { count: 1, radius, thickness_nm, life, gusts: 0.0, wind: DVec3::ZERO, ..BREEZY }, 1e3)
}

#[test]
fn modes_ring_at_lambs_frequency_and_rims_run_at_culicks_speed() {
    let mut swarm = lone();
    assert!((swarm.bubbles[0].rim_speed(0.03) - 7.746).abs() < 1e-3);
    swarm.bubbles[0].modes = [DVec2::X * 0.1; 6];
    let states: Vec<_> = (0..2400).map(|_| (swarm.step(), swarm.bubbles[0].modes).1).collect();
    for (mode, theory) in [(0, 61.14), (5, 115.54)] {
        let crossings = states.windows(2).filter(|pair| pair[0][mode].x * pair[1][mode].x < 0.0).count();
        assert!((crossings as f64 * PI / 10.0 / theory - 1.0).abs() < 0.02, "{crossings}");
    }
}

#[test]
fn a_wobble_keeps_the_volume() {
    let bubble = Bubble { modes: [DVec2::X * 0.15; 6], ..lone().bubbles[0].clone() };
    let [mean, swing] = bubble.lobes();
    let cosines = (0..1000).map(|step| (f64::from(step) + 0.5) / 500.0 - 1.0);
    let cubes: f64 = cosines.map(|c| (mean + swing * (2.5 * c * c - 1.5) * c).powi(3)).sum();
    assert!((bubble.stretch().determinant() * cubes / 1000.0 / 0.04f64.powi(3) - 1.0).abs() < 1e-4);
}

#[test]
fn a_cold_bubble_sinks_and_a_warm_one_rises() {
    let speeds = [0.0, 40.0].map(|warmth| {
        let mut swarm = lone();
        swarm.controls.warmth = warmth;
        (0..1200).for_each(|_| _ = swarm.step());
        swarm.bubbles[0].velocity.y
    });
    // Its film weighs 0.197 mN, which the drag at 0.33 m/s bears.
    assert!((speeds[0] + 0.33).abs() < 0.02 && speeds[1] > 0.1, "{speeds:?}");
}

#[test]
fn they_burst_by_age_contact_and_touch_and_are_replaced_out_of_sight() {
    let (mut crowd, mut early) = (swarm(BREEZY, 0.6), 0);
    for _ in 0..240 * 30 {
        crowd.step();
        let now = crowd.time;
        assert!(crowd.bubbles.iter().all(|it| it.birth < now || it.position.length() > 0.6));
        assert!(crowd.bubbles.iter().all(|it| it.rupture.is_some() || now <= it.birth + it.life));
        early += crowd
            .bubbles
            .iter()
            .filter(|it| it.rupture.is_some_and(|at| at.time == now && now < it.birth + it.life))
            .count();
    }
    assert!(crowd.blown > 60 && early > 0);
    let mut one = lone();
    let origin = one.bubbles[0].position + DVec3::Z;
    assert!(!one.prick(Ray { origin, direction: DVec3::X }) && one.prick(Ray { origin, direction: DVec3::NEG_Z }));
    assert!(one.bubbles[0].rupture.unwrap().towards.abs_diff_eq(DVec3::Z, 1e-9));
}

#[test]
fn a_seek_gives_what_playing_gives() {
    let [mut played, mut sought] = [(); 2].map(|()| Replay::new(swarm(BREEZY, 0.6)));
    (0..=50).for_each(|frame| played.seek(f64::from(frame) / 10.0));
    [9.0, 5.0].into_iter().for_each(|time| sought.seek(time));
    assert_eq!(played.state().bubbles, sought.state().bubbles);
}
