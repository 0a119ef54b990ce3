use std::rc::Rc;

use super::*;
use crate::geometry::Sphere;
use crate::physics::replay::{Replay, Simulation};

const BREEZY: SwarmSettings = SwarmSettings {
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
const LONE: SwarmSettings = SwarmSettings {
    count: 1,
    radius: (0.04, 0.04),
    thickness_nm: (1000.0, 1000.0),
    life: (60.0, 60.0),
    gusts: 0.0,
    wind: DVec3::ZERO,
    ..BREEZY
};
const VIEW_RADIUS: f64 = 0.6;

/// A box round the origin, of which the camera sees a ball.
fn region(view_radius: f64) -> Region {
    let is_visible = Rc::new(move |sphere: Sphere, _| sphere.centre.length() < view_radius + sphere.radius);
    Region { centre: DVec3::ZERO, half_extent: DVec3::splat(0.3), floor: None, is_visible }
}

fn lone_bubble() -> Swarm {
    Swarm::new(LONE, region(1e3))
}

#[test]
fn modes_ring_at_lambs_frequency_and_rims_run_at_culicks_speed() {
    let mut swarm = lone_bubble();
    assert!((swarm.bubbles[0].rim_speed(0.03) - 7.746).abs() < 1e-3);
    swarm.bubbles[0].modes = [DVec2::X * 0.1; 6];
    let mut states = Vec::new();
    for _ in 0..2400 {
        swarm.step();
        states.push(swarm.bubbles[0].modes);
    }
    for (mode, theory) in [(0, 61.14), (LOBE_MODE, 115.54)] {
        let crossings = states.windows(2).filter(|pair| pair[0][mode].x * pair[1][mode].x < 0.0).count();
        assert!((crossings as f64 * PI / 10.0 / theory - 1.0).abs() < 0.02, "{crossings}");
    }
}

#[test]
fn a_wobble_keeps_the_volume() {
    let bubble = Bubble { modes: [DVec2::X * 0.15; 6], ..lone_bubble().bubbles[0].clone() };
    let [mean, swing] = bubble.lobes();
    let cosines = (0..1000).map(|step| (f64::from(step) + 0.5) / 500.0 - 1.0);
    let cubes: f64 = cosines.map(|c| (mean + swing * (2.5 * c * c - 1.5) * c).powi(3)).sum();
    assert!((bubble.stretch().determinant() * cubes / 1000.0 / 0.04f64.powi(3) - 1.0).abs() < 1e-4);
}

#[test]
fn a_cold_bubble_sinks_and_a_warm_one_rises() {
    let speeds = [0.0, 40.0].map(|warmth| {
        let mut swarm = lone_bubble();
        swarm.settings.warmth = warmth;
        for _ in 0..1200 {
            swarm.step();
        }
        swarm.bubbles[0].velocity.y
    });
    // Its film weighs 0.197 mN, which the drag at 0.33 m/s bears.
    assert!((speeds[0] + 0.33).abs() < 0.02 && speeds[1] > 0.1, "{speeds:?}");
}

#[test]
fn they_burst_by_age_contact_and_touch() {
    let mut crowd = Swarm::new(BREEZY, region(VIEW_RADIUS));
    let mut has_burst_by_contact = false;
    for _ in 0..240 * 30 {
        crowd.step();
        for bubble in &crowd.bubbles {
            assert!(bubble.rupture.is_some() || crowd.time <= bubble.death);
            has_burst_by_contact |= bubble.rupture.is_some_and(|rupture| rupture.time < bubble.death);
        }
    }
    assert!(crowd.blown[0] > 60 && has_burst_by_contact);

    let mut swarm = lone_bubble();
    let origin = swarm.bubbles[0].position + DVec3::Z;
    assert!(!swarm.prick(Ray { origin, direction: DVec3::X }));
    assert!(swarm.prick(Ray { origin, direction: DVec3::NEG_Z }));
    assert!(swarm.bubbles[0].rupture.unwrap().towards.abs_diff_eq(DVec3::Z, 1e-9));
}

#[test]
fn a_sinking_bubble_bursts_on_the_floor() {
    let floor = -0.1;
    let mut swarm =
        Swarm::new(SwarmSettings { warmth: 0.0, ..BREEZY }, Region { floor: Some(floor), ..region(VIEW_RADIUS) });
    let mut has_burst_on_floor = false;
    for _ in 0..240 * 10 {
        swarm.step();
        for bubble in &swarm.bubbles {
            assert!(bubble.position.y - bubble.radius > floor - 0.005, "{bubble:?}");
            has_burst_on_floor |= bubble.rupture.is_some_and(|rupture| rupture.towards == DVec3::NEG_Y);
        }
    }
    assert!(has_burst_on_floor);
}

#[test]
fn no_bubble_appears_or_vanishes_in_sight_and_the_swarm_stays_as_dense() {
    let is_in_sight = |bubble: &Bubble| bubble.position.length() < VIEW_RADIUS + bubble.radius;
    let mut swarm = Swarm::new(BREEZY, region(VIEW_RADIUS));
    let mut seen_by_minute = [0; 5];
    for step in 0..5 * 60 * 240 {
        let before = swarm.bubbles.clone();
        swarm.step();
        for (old, new) in before.iter().zip(&swarm.bubbles) {
            if old.number != new.number {
                let are_drops_gone = old.rupture.is_some_and(|rupture| swarm.time - rupture.time > DROP_SECONDS - 0.01);
                assert!(!is_in_sight(new) && (are_drops_gone || !is_in_sight(old)), "at {} s", swarm.time);
            }
            seen_by_minute[step / (60 * 240)] += u32::from(new.rupture.is_none() && is_in_sight(new));
        }
    }
    // The first minute has no handovers.
    let densities = seen_by_minute.map(|seen| f64::from(seen) / f64::from(seen_by_minute[0]));
    assert!(densities.iter().all(|density| (density - 1.0).abs() < 0.1), "{densities:?}");
}

#[test]
fn a_seek_gives_what_playing_gives() {
    let crowded = SwarmSettings { count: 7, radius: (0.1, 0.2), ..BREEZY };
    for settings in
        [crowded, SwarmSettings { life: (0.02, 17.3), ..crowded }, SwarmSettings { life: (1.0, 1.0), ..LONE }]
    {
        let start = Swarm::new(settings, Region { floor: Some(-0.4), ..region(VIEW_RADIUS) });
        let mut stepped = start.clone();
        let mut played = Replay::new(start.clone());
        let mut states = Vec::new();
        for frame in 0..24 * 280 {
            let seconds = f64::from(frame) / 24.0;
            played.seek(seconds);
            while stepped.time < played.state().time {
                stepped.step();
            }
            assert_eq!(played.state().bubbles, stepped.bubbles);
            states.push(stepped.bubbles.clone());
        }
        let mut sought = Replay::new(start);
        for frame in [6700, 6699, 6145, 6144, 6143, 5000, 120, 3072, 3071, 6000, 4608, 4500] {
            sought.seek(frame as f64 / 24.0);
            assert_eq!(sought.state().bubbles, states[frame], "frame {frame}");
        }
    }
}

#[test]
fn a_seek_replays_at_most_two_generations_and_a_step_back_much_less() {
    let gale = SwarmSettings { count: 1, life: (0.02, 0.02), wind: DVec3::splat(10.0), ..BREEZY };
    for (settings, max_cost) in [(SwarmSettings { count: 3, ..BREEZY }, 128.01), (gale, 128.01), (LONE, 480.01)] {
        let mut replay = Replay::counted(Swarm::new(settings, region(VIEW_RADIUS)));
        for seconds in [20_000.0, 86_399.0, 3600.0 + 30.0] {
            assert!(replay.cost_of_seek(seconds) < max_cost);
            assert_eq!(replay.state().simulation.bubbles.len(), settings.count as usize);
            assert!(replay.cost_of_seek(seconds - 0.1) < 2.2);
        }
    }
}
