//! Fields, the floor and children, against closed forms.

use glam::{Quat, Vec3};
use spellglass::gpu::blocks::Sprite;
use spellglass::renderer::Request;

use crate::particles::{at, scene};
use crate::support::{open, seconds};

/// One particle, thrown along x at 2 m/s from a height of 1.25 m, under a gravity of 10. It lands after 0.5 s.
fn thrown(more_forces: &str, more: &str) -> String {
    format!(
        "(name: \"stone\", count: 1, size: 0, emitter: (shape: Cone(angle: 0), direction: (1, 0, 0), offset: (0, 1.25, 0), speed: 2),
          forces: (gravity: (0, -10, 0), {more_forces}), {more})"
    )
}

fn only(layer: &str, time: f64) -> Sprite {
    at(&scene("", layer), time)[0][0]
}

#[test]
fn buoyancy_follows_its_curve() {
    let risen = only("(count: 1, life: 2, forces: (buoyancy: [(0, 4), (0.5, 0)]))", 1.5);
    assert!((risen.velocity.y - 2.0).abs() < 0.04 && (risen.position.y - (4.0 / 3.0 + 1.0)).abs() < 0.05, "{risen:?}");
}

#[test]
fn a_vortex_turns_by_kaufmanns_profile_and_throws_nothing_outwards() {
    for radius in [0.5f32, 2.0] {
        let layer = format!(
            "(count: 1, life: 9, emitter: (offset: ({radius}, 0, 0)), forces: (vortex: (spin: 900, radius: 1)))"
        );
        let (sprite, spin) = (only(&layer, 3.007), 900f32.to_radians() / (1.0 + radius * radius));
        let expected = Quat::from_rotation_y(3.007 * spin) * Vec3::X * radius;
        assert!(sprite.position.abs_diff_eq(expected, 5e-3), "{sprite:?}, not {expected}");
        assert!(sprite.velocity.abs_diff_eq(spin * Vec3::Y.cross(expected), 0.06), "{sprite:?}");
    }
}

#[test]
fn an_attractor_pulls_evenly_and_swallows_even_the_fast() {
    let layer = |emitter, kill| {
        format!(
            "(count: 1, life: 9, emitter: ({emitter}), forces: (attractor: (anchor: Target, pull: 4, radius: 0.05, kill: {kill})))"
        )
    };
    assert!(only(&layer("", true), 1.0).position.abs_diff_eq(Vec3::X * 2.0, 1e-3));
    let fast = "shape: Cone(angle: 0), speed: 47";
    let layers = at(&scene("", &[layer(fast, true), layer(fast, false)].join(",")), 0.3);
    assert_eq!([layers[0].len(), layers[1].len()], [0, 1]);
}

#[test]
fn a_bounce_keeps_its_share_of_speed_and_friction_is_coulombs() {
    let bounced = only(&thrown("floor: (bounce: 0.6, friction: 0.1)", "life: 9"), 0.8);
    // It lands at 5 m/s and leaves at 3, so the top is at 0.8 s. The impulse of 8 takes 0.8 off the 2 m/s along the
    // floor.
    assert!(bounced.position.abs_diff_eq(Vec3::new(1.0 + 0.3 * 1.2, 0.45, 0.0), 5e-3), "{bounced:?}");
    // With no bounce the landing takes 0.5, and sliding the remaining 1.5 at 1 m/s each second.
    let slid = only(&thrown("floor: (bounce: 0, friction: 0.1)", "life: 9"), 5.0);
    assert!(slid.position.abs_diff_eq(Vec3::X * (1.0 + 1.125), 0.02) && slid.velocity == Vec3::ZERO, "{slid:?}");
}

#[test]
fn the_floor_is_the_scenes_and_may_kill() {
    let source = |floor| {
        format!(
            "Scene(floor: Mirror(height: -2), spells: [(stage: (cast: (0, 1, 0)), layers: [{}])])",
            thrown(floor, "life: 9")
        )
    };
    assert!((at(&source("floor: ()"), 8.0)[0][0].position.y + 2.0).abs() < 1e-5);
    assert_eq!([0.91, 0.93].map(|time| at(&source("floor: (kill: true)"), time)[0].len()), [1, 0]);
}

#[test]
fn children_start_where_and_when_their_parent_is_born_lives_lands_or_dies() {
    let child = |on, more| format!("(parent: (layer: \"stone\", on: {on}), count: 4, life: 2, {more})");
    let layers = [
        thrown("floor: (bounce: 1, friction: 0)", "life: 0.81"),
        child("Birth", ""),
        child("Life", ""),
        child("Landing", "birth: 0.1"),
        child("Death", ""),
    ];
    let mut spell = open(&scene("", &layers.join(",")), (8, 8));
    assert_eq!(spell.particles(seconds(0.55)).unwrap()[3..], [[], []]);
    let stone = |time: f32| Vec3::new(2.0 * time, 1.25 - 5.0 * time.min(1.0 - time).powi(2), 0.0);
    let layers = spell.particles(seconds(1.0)).unwrap();
    for (layer, event, delay) in [(1, Some(0.0), 0.0), (2, None, 0.0), (3, Some(0.5), 0.1), (4, Some(0.81), 0.0)] {
        assert_eq!(layers[layer].len(), 4);
        for (index, sprite) in layers[layer].iter().enumerate() {
            let time = 1.0 - 2.0 * sprite.age - delay;
            assert!(
                event.map_or((time / 0.81 * 4.0) as usize == index, |event| (time - event).abs() < 1e-3),
                "{layer}: {time}"
            );
            assert!(sprite.position.abs_diff_eq(stone(time), 4e-3), "{layer}: {sprite:?}");
        }
    }
}

#[test]
fn a_parent_that_dies_in_the_air_has_no_children_of_landing() {
    let layers = thrown("floor: ()", "life: 0.4") + ", (parent: (layer: \"stone\", on: Landing), life: 5)";
    assert_eq!(at(&scene("", &layers), 0.7)[1], []);
}

#[test]
fn each_child_follows_its_own_random_parent_through_three_generations() {
    let forces = "forces: (gravity: (0, -3, 0), drag: 0.7, curl: 6)";
    let layers = format!(
        "(name: \"a\", count: 67, life: 0.5, emitter: (speed: (1, 3), lobes: [(), (offset: (2, 0, 0))]), {forces}),
         (name: \"b\", parent: (layer: \"a\"), count: 3, life: 0.25, emitter: (speed: 2, inherit: 0.5), {forces}),
         (name: \"c\", parent: (layer: \"b\", every: 3), count: 2)"
    );
    let mut spell = open(&scene("", &layers), (8, 8));
    let mut places = |time, layer: usize| -> Vec<Vec3> {
        spell.particles(seconds(time)).unwrap()[layer].iter().map(|sprite| sprite.position).collect()
    };
    let (a, born, b, c) = (places(0.4999, 0), places(0.5001, 1), places(0.7499, 1), places(1.2, 2));
    assert_eq!([a.len(), born.len(), b.len(), c.len()], [67, 201, 201, 134]);
    assert!(born.iter().enumerate().all(|(index, place)| place.abs_diff_eq(a[index / 3], 2e-3)));
    assert!(c.iter().enumerate().all(|(index, place)| place.abs_diff_eq(b[index / 2 * 3 + 1], 2e-3)));
}

#[test]
fn a_looping_parent_has_children_in_every_cycle_and_they_outlive_it() {
    let layers = "(name: \"a\", count: 5, life: 0.2, looping: true, emitter: (speed: 1)), (parent: (layer: \"a\"), count: 2, life: 0.7)";
    let mut spell = open(&scene("", layers), (8, 8));
    let last_places = spell.particles(seconds(19.9999)).unwrap().remove(0);
    let children = spell.particles(seconds(20.05)).unwrap().remove(1);
    assert_eq!(children.len(), 4 * 5 * 2);
    assert!(
        last_places.iter().all(|parent| children.iter().any(|child| child.position.abs_diff_eq(parent.position, 2e-3)))
    );
}

#[test]
fn children_are_the_same_after_any_seek() {
    let layers = "(name: \"a\", count: 130, birth: (0, 1.5), life: (0.5, 0.9), emitter: (offset: (0, 1, 0), speed: (1, 3)),
            forces: (gravity: (0, -9, 0), curl: 4, floor: (), vortex: ())),
        (name: \"b\", parent: (layer: \"a\", on: Landing), count: 7, birth: (0, 0.2), life: (0.2, 0.4), emitter: (speed: 1)),
        (parent: (layer: \"b\", on: Life, every: 5), count: 3, life: 0.3)";
    let sought = at(&scene("", layers), 1.605);
    assert!(sought.iter().all(|layer| layer.len() > 20));
    let mut played = open(&scene("", layers), (8, 8));
    for detour in [(0..96).map(|frame| f64::from(frame) / 60.0).collect(), vec![2.9], vec![0.3, 1.1], vec![50.0, 1.7]] {
        detour.into_iter().for_each(|time| played.draw(&Request::at(seconds(time))).unwrap());
        assert_eq!(played.particles(seconds(1.605)).unwrap(), sought);
    }
}
