//! Where and when particles start, read back from the device.

use glam::{Vec3, Vec3Swizzles};

use crate::particles::{at, scene};
use crate::support::{open, seconds};

fn positions(layer: &str) -> Vec<Vec3> {
    at(&scene("", layer), 0.0).remove(0).iter().map(|sprite| sprite.position).collect()
}

fn share(points: &[Vec3], test: impl Fn(Vec3) -> bool) -> f32 {
    points.iter().filter(|point| test(**point)).count() as f32 / points.len() as f32
}

#[test]
fn a_sphere_a_disc_and_a_box_are_filled_evenly() {
    let ball = positions("(count: 20000, emitter: (shape: Sphere, radius: (1, 2)))");
    assert!(ball.iter().all(|point| (0.9999..=2.0001).contains(&point.length())));
    assert!((share(&ball, |point| point.length() < 1.5) - (3.375 - 1.0) / 7.0).abs() < 0.01);

    let disc = positions("(count: 20000, emitter: (shape: Disc(), direction: (0, 0, 1), radius: (0, 2)))");
    assert!(disc.iter().all(|point| point.z.abs() < 1e-5 && point.length() <= 2.0001));
    assert!((share(&disc, |point| point.length() < 1.0) - 0.25).abs() < 0.01);

    let block = positions("(count: 20000, emitter: (shape: Box(size: (2, 4, 6)), offset: (1, 2, 3)))");
    assert!(block.iter().all(|point| point.min_element() >= 0.0 && point.cmple(Vec3::new(2.0, 4.0, 6.0)).all()));
    assert!((share(&block, |point| point.cmplt(Vec3::new(1.0, 2.0, 3.0)).all()) - 0.125).abs() < 0.01);
}

#[test]
fn a_line_a_whole_path_and_a_winding_are_laid_in_order() {
    let stage = "cast: (1, 0, 0), target: (5, 0, 0), arc: 1, sway: 0.5";
    let layers = "(count: 5, emitter: (shape: Line(to: (0, 8, 0)))),
        (count: 5, emitter: (anchor: Path, follow: false)),
        (count: 4, emitter: (shape: Ring, direction: (0, 1, 0), radius: 1, winding: 1))";
    let [line, path, ring] = &at(&scene(stage, layers), 0.0)[..] else { panic!("three layers") };
    for index in 0..5 {
        let along = index as f32 / 4.0;
        let bow = 4.0 * along * (1.0 - along);
        assert!(line[index].position.abs_diff_eq(Vec3::new(1.0, 8.0 * along, 0.0), 1e-5));
        assert!(path[index].position.abs_diff_eq(Vec3::new(1.0 + 4.0 * along, bow, 0.5 * bow), 1e-5));
    }
    assert!(ring.windows(2).all(|pair| (pair[0].position.distance(pair[1].position) - 2f32.sqrt()).abs() < 1e-4));
}

#[test]
fn an_emitter_aims_along_the_path_and_inherits_its_eased_speed() {
    let stage = "target: (4, 0, 0), travel: (0, 1), arc: 1, ease: 2";
    let layer = |emitter| format!("(count: 1, birth: 0.5, emitter: (shape: Cone(angle: 0), anchor: Path, {emitter}))");
    let layers = at(&scene(stage, &[layer("speed: 1"), layer("inherit: 1")].join(",")), 0.5);
    // Half the time is a quarter of the way, which it covers at one path a second.
    let tangent = Vec3::new(4.0, 2.0, 0.0);
    assert!(layers[0][0].position.abs_diff_eq(Vec3::new(1.0, 0.75, 0.0), 1e-3));
    assert!(
        layers[0][0].velocity.abs_diff_eq(tangent.normalize(), 1e-3)
            && layers[1][0].velocity.abs_diff_eq(tangent, 1e-2)
    );
}

#[test]
fn rates_bursts_and_lobes_time_the_births() {
    let layers = "(rate: 50, birth: (0, 2), life: 9), (count: 90, birth: (0, 1), bursts: 3, life: 9),
        (count: 11, life: 9, emitter: (lobes: [(offset: (0, 1, 0)), (offset: (0, 2, 0), delay: 0.75)]))";
    let mut spell = open(&scene("", layers), (8, 8));
    for (time, expected) in
        [(0.0, [0, 30, 6]), (0.4, [20, 30, 6]), (0.6, [30, 60, 6]), (1.0, [50, 90, 11]), (3.0, [100, 90, 11])]
    {
        let layers = spell.particles(seconds(time)).unwrap();
        assert_eq!(layers.iter().map(Vec::len).collect::<Vec<_>>(), expected, "at {time}");
        assert!(layers[2].iter().enumerate().all(|(index, it)| it.position.y == if index < 6 { 1.0 } else { 2.0 }));
    }
}

#[test]
fn the_live_range_leaves_out_no_particle() {
    // Lives of one length make the count exact: a stream of 1,000 a second that lives for a quarter.
    let layers = "(count: 2000, birth: (0, 2), life: 0.25), (count: 210, birth: (0, 2), bursts: 21, life: 0.25)";
    let mut spell = open(&scene("", layers), (8, 8));
    for frame in (0..31).chain([17, 3, 25]) {
        let time = 0.2703 + 0.057 * f64::from(frame);
        let layers = spell.particles(seconds(time)).unwrap();
        let bursts = (0..21).filter(|burst| (0.0..0.25).contains(&(time - f64::from(*burst) / 10.0))).count();
        assert!(layers[0].len().abs_diff(250) <= 1 && layers[1].len() == 10 * bursts, "at {time}");
    }
}

#[test]
fn a_volley_casts_the_spell_once_a_round_and_each_its_own_way() {
    let source = "Scene(spells: [(start: 1, volley: [(), (delay: 0.5, target: (0, 0, 2))],
        layers: [(count: 3, life: 5, emitter: (anchor: Target, radius: 0.1))])])";
    assert_eq!([0.9, 1.2].map(|time| at(source, time)[0].len()), [0, 3]);
    let places: Vec<_> = at(source, 1.6)[0].iter().map(|sprite| sprite.position - Vec3::X * 5.0).collect();
    assert!((0..6).all(|index| (places[index].distance(Vec3::Z * (index / 3 * 2) as f32) - 0.1).abs() < 1e-4));
    assert!(places[0].xy().distance(places[3].xy()) > 1e-3);
}

#[test]
fn a_jagged_strand_keeps_its_ends_and_each_takes_its_own_way() {
    let points =
        positions("(count: 49, emitter: (shape: Line(to: (4, 0, 0))), sprite: Ribbon(strands: 2, jag: (0, 0.3, 0)))");
    for strand in points.chunks(49) {
        assert!(strand[0].abs_diff_eq(Vec3::ZERO, 1e-5) && strand[48].abs_diff_eq(Vec3::X * 4.0, 1e-5));
        assert!(
            strand.iter().any(|point| point.y.abs() > 0.05)
                && strand.iter().all(|point| point.y.abs() < 0.7 && point.z == 0.0)
        );
    }
    assert!(points[24] != points[49 + 24]);
}
