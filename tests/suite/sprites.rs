//! How sprites are drawn, by each route.

use glam::Vec3;
use spellglass::analysis::log::{Command, Event, Pass};
use spellglass::renderer::{Offscreen, Request};
use spellglass::scene::{Quality, built_in, catalogue};

use crate::particles::{DARK, scene};
use crate::support::{FURNACE, open, open_at, seconds};

/// Draws a frame, and returns the passes of this name in it.
fn passes(offscreen: &mut Offscreen, time: f64, name: &str) -> Vec<Pass> {
    offscreen.draw(&Request::at(seconds(time))).unwrap();
    let events = &offscreen.frames.log().events;
    let batches = events.iter().filter_map(|it| if let Event::Submit(batch) = it { Some(batch) } else { None });
    let named = batches.flat_map(|batch| &batch.commands).filter_map(|command| match command {
        Command::Pass(pass) if pass.name == name => Some(pass.clone()),
        _ => None,
    });
    named.collect()
}

fn ran(offscreen: &mut Offscreen, time: f64, name: &str) -> bool {
    !passes(offscreen, time, name).is_empty()
}

fn with_cube(layers: &str) -> String {
    scene("", layers)
        .replace("spells:", "objects: [(mesh: Cube, material: Lit(), scale: 0.5, position: (0.6, 0, 1))], spells:")
}

#[test]
fn splatting_draws_what_the_rasteriser_draws() {
    // The cloud reaches past the camera, so some sprites are large, and a cube hides some.
    for color in [r##""#ff8020""##, r##"[(0, "#ff8020"), (1, "#2040ff")]"##] {
        let open_with = |length| {
            let layer = format!(
                "(count: 5001, life: (0.5, 1), emitter: (shape: Sphere, radius: (0, 7), speed: (0, 9)), size: (0.01, 0.3),
                  stretch: 0.04, color: {color}, intensity: 0.2, length: {length})"
            );
            open(&with_cube(&layer), (161, 91))
        };
        let mut round = open_with(1.0);
        let mut oblong = open_with(1.00001);
        assert!(ran(&mut round, 0.1, "particles.splat") && !ran(&mut oblong, 0.1, "particles.splat"));
        let splatted = round.radiance(0.1, 1);
        assert!(splatted == round.radiance(0.1, 1) && splatted.mean().x > 0.02);

        // Each blend may round the half floats down by one step, where the splat rounds only once.
        let mut rasterised = oblong.radiance(0.1, 1);
        let blends = oblong.view("overdraw", 0.1);
        for ((pixel, splatted), blends) in rasterised.all.iter_mut().zip(&splatted.all).zip(&blends.all) {
            *pixel = splatted.clamp(*pixel, *pixel * (1.0 + blends.x / 1024.0));
        }
        assert!(splatted.distance(&rasterised) < 2e-4, "{}", splatted.distance(&rasterised));
    }
}

#[test]
fn splatted_counts_neither_overflow_nor_lose_faint_light() {
    for (alpha, share) in [("1", 1.0), ("[(0, 0.00001), (0.9, 0.00001), (1, 1)]", 1e-5)] {
        let layer = format!("(count: 300000, size: 0.4, alpha: {alpha}, intensity: 3)");
        let centre = open(&scene("", &layer), (33, 33)).radiance(0.0, 1).centre();
        assert!((centre.x / (9e5 * share) - 1.0).abs() < 0.02, "{centre}");
    }
}

#[test]
fn layers_of_sparks_share_a_resolve_where_they_can_and_add_up_as_they_would_alone() {
    let layer = |name: &str, color: &str| {
        format!("(name: {name:?}, count: 2048, emitter: (radius: (0, 2)), size: 0.1, color: {color:?}, intensity: 0.1)")
    };
    let layers = [layer("a", "#ff0000"), layer("b", "#00ff00"), layer("c", "#ff0000")];
    let mut together = open(&scene("", &layers.join(",")), (48, 27));
    let counts = ["particles.splat", "particles.splat-resolve"].map(|name| passes(&mut together, 0.0, name).len());
    assert_eq!(counts, [3, 2]);

    let mut alone = Vec3::ZERO;
    for layer in 0..3 {
        let request = Request { muted: (0..3).filter(|other| *other != layer).collect(), ..Request::at(seconds(0.0)) };
        alone += together.linear(request, 1).mean();
    }
    let mean = together.radiance(0.0, 1).mean();
    assert!(mean.y > 0.01 && mean.abs_diff_eq(alone, 2e-3 * mean.x), "{mean} {alone}");
}

#[test]
fn smoke_that_is_summed_by_quadrants_in_half_floats_matches_that_summed_whole_in_floats() {
    // Smoke of both resolutions lies across the seams. A large layer that is not yet born changes only the images.
    let smoke = r##"(count: 60, emitter: (radius: (0, 2)), sprite: Puff, blend: Alpha, size: 0.7, color: "#ff8020"),
        (count: 30, emitter: (radius: (0, 1)), sprite: Puff, blend: Alpha, size: 4, alpha: 0.2, color: "#2040ff"),"##;
    let draw = |unborn: u32| {
        let layers = format!("{smoke} (count: {unborn}, birth: 9, sprite: Puff, blend: Alpha)");
        let mut spell = open_at(Quality::Low, &with_cube(&layers), (97, 55));
        (passes(&mut spell, 0.0, "particles.smoke").len(), spell.radiance(0.0, 1))
    };
    let (compact_passes, compact) = draw(1);
    let (whole_passes, whole) = draw(5000);
    assert_eq!([compact_passes, whole_passes], [5, 2]);
    let worst = compact.all.iter().zip(&whole.all).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
    assert!(whole.mean().x > 0.01 && worst < 0.01, "{worst}");
}

#[test]
fn soft_sprites_at_half_size_match_those_at_full_size_and_keep_outlines_sharp() {
    for (blend, alpha, pass) in [("Alpha", 1.0, "particles.smoke"), ("Additive", 0.15, "particles.half-resolution")] {
        let source = with_cube(&format!(
            r##"(count: 40, emitter: (offset: (0, 0, -3), radius: 0.5), sprite: Glow, blend: {blend}, size: 8,
                 alpha: {alpha}, color: "#ff0000")"##
        ));
        let [mut half, mut full] = [Quality::Low, Quality::Ultra].map(|quality| open_at(quality, &source, (161, 91)));
        let extents = |spell| Vec::from_iter(passes(spell, 0.0, pass).iter().map(|pass| pass.extent));
        let once_at_half_size = [Some((81, 46).into())];
        assert!(extents(&mut half) == once_at_half_size && extents(&mut full) != once_at_half_size);
        let (half, full) = (half.radiance(0.0, 1), full.radiance(0.0, 1));
        let worst = half.all.iter().zip(&full.all).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
        assert!(full.mean().x > 0.1 && half.distance(&full) < 2e-3 && worst < 0.1, "{blend}: {worst}");
    }
}

#[test]
fn a_solid_hides_what_is_behind_it_whatever_the_order_of_layers() {
    let layer = |z, look: &str| format!("(count: 1, emitter: (offset: (0, 0, {z})), alpha: 1, {look})");
    let ball = |z, color| layer(z, &format!("sprite: Orb, blend: Solid, size: 1, intensity: 0, albedo: \"{color}\""));
    let centre = |layers: &[String]| {
        open(&scene("", &layers.join(",")).replace(DARK, &format!("environment: {FURNACE}")), (33, 33))
            .radiance(0.0, 1)
            .centre()
    };
    let (near, far, spark) = (ball(1, "#00ff00"), ball(-1, "#0000ff"), |z| layer(z, "size: 0.5, color: \"#ff0000\""));
    let alone = centre(std::slice::from_ref(&near));
    assert!(alone.y > 0.9 && alone.x < 0.05);
    assert_eq!(centre(&[near.clone(), far.clone(), spark(0)]), alone);
    assert_eq!(centre(&[spark(0), far, near.clone()]), alone);
    assert!(centre(&[spark(3), near]).abs_diff_eq(alone + Vec3::X, 1e-3));
}

#[test]
fn a_solid_crumbles_steadily_as_its_alpha_falls() {
    let mut spell = open(&scene("", "(count: 1, sprite: Rock, blend: Solid, size: 3)"), (64, 64));
    let areas = [0.0, 0.3, 0.5, 0.7, 0.995].map(|time| spell.view("layer", time).count(|pixel| pixel != Vec3::ZERO));
    assert!(areas.is_sorted_by(|a, b| a >= b) && areas[0] > 800 && areas[3] < areas[0] && areas[4] == 0, "{areas:?}");
}

#[test]
fn near_smoke_hides_far_smoke_and_sparks_in_any_order_and_passes_it_without_a_jump() {
    // The red smoke starts in front, and goes back through the green in a second.
    let layer = |z, speed, blend, color| {
        format!(
            "(count: 1, life: 2, size: 1, alpha: 0.8, blend: {blend}, color: {color:?},
              emitter: (shape: Cone(angle: 0), direction: (0, 0, -1), offset: (0, 0, {z}), speed: {speed}))"
        )
    };
    let mut layers =
        [layer(2, 4, "Alpha", "#ff0000"), layer(0, 0, "Alpha", "#00ff00"), layer(-3, 0, "Additive", "#0000ff")];
    let mut scene_in_order = open(&scene("", &layers.join(",")), (65, 65));
    let seen: Vec<Vec3> = (0..=40).map(|frame| scene_in_order.radiance(f64::from(frame) / 40.0, 1).centre()).collect();
    // Each lets a fifth through.
    assert!(seen[0].abs_diff_eq(Vec3::new(0.8, 0.16, 0.032), 0.03), "{seen:?}");
    assert!(seen[40].abs_diff_eq(Vec3::new(0.16, 0.8, 0.032), 0.03), "{seen:?}");
    assert!(seen.windows(2).all(|pair| pair[0].abs_diff_eq(pair[1], 0.3)), "{seen:?}");

    layers.reverse();
    assert!(open(&scene("", &layers.join(",")), (65, 65)).radiance(0.0, 1).centre().abs_diff_eq(seen[0], 1e-3));
}

#[test]
fn haze_moves_the_picture_and_adds_no_light() {
    let source = |intensity| {
        let layer = format!(
            "(count: 1, sprite: Glow, blend: Distort, size: 5, intensity: {intensity}, emitter: (offset: (0, 0, 3)))"
        );
        with_cube(&layer).replace(DARK, "environment: Studio()")
    };
    let [still, bent] = [0, 8].map(|intensity| open(&source(intensity), (64, 64)).radiance(0.0, 1));
    assert!(still == open(&with_cube("").replace(DARK, "environment: Studio()"), (64, 64)).radiance(0.0, 1));
    assert!(bent.distance(&still) > 1e-3);
    let even =
        open(&source(8).replace("Studio()", FURNACE).replace("(0.6, 0, 1)", "(0, 0, 50)"), (64, 64)).radiance(0.0, 1);
    assert!(even.all.iter().all(|pixel| pixel.abs_diff_eq(Vec3::ONE, 2e-3)));
}

#[test]
fn a_ribbon_joins_the_particles_of_a_strand_and_never_two_strands() {
    let layer = "(count: 4, emitter: (shape: Ring, direction: (0, 0, 1), radius: (0.8, 1.6), winding: 0), sprite: Ribbon(strands: 2), size: 0.3)";
    let seen = open(&scene("", layer), (101, 101)).view("layer", 0.0);
    let row: String = (0..101).map(|x| if seen.at(x, 50) == Vec3::ZERO { ' ' } else { '#' }).collect();
    assert!(
        row.split_whitespace().map(str::len).all(|run| (20..=23).contains(&run)) && row.split_whitespace().count() == 2,
        "{row}"
    );
}

#[test]
fn every_shape_draws_something_of_its_own_within_its_size() {
    let shapes =
        ["Capsule", "Puff", "Mist", "Glow", "Flare", "Ring", "Shockwave", "Sigil", "Orb", "Shard", "Rock", "Petal"];
    let layer =
        |(index, shape)| format!("(count: 1, birth: {index}, sprite: {shape}, facing: Tumble, length: 1, size: 1.5)");
    let layers: Vec<_> =
        shapes.iter().enumerate().map(layer).map(|it| it.replace("Orb, facing: Tumble, length: 1", "Orb")).collect();
    let mut spell = open(&scene("", &layers.join(",")), (64, 64));
    let pictures: Vec<_> = (0..shapes.len()).map(|index| spell.radiance(index as f64 + 0.1, 1)).collect();
    for (index, picture) in pictures.iter().enumerate() {
        assert!(
            picture.mean().x > 1e-4 && picture.at(1, 1) == Vec3::ZERO && !pictures[..index].contains(picture),
            "{}",
            shapes[index]
        );
    }
}

#[test]
fn smoke_takes_the_colour_of_every_light() {
    let dim = r##"(anchor: Cast, offset: (0, 0, 2), color: "#00ff00", intensity: 0.05),"##.repeat(200);
    let lights = format!(r##"lights: [{dim} (anchor: Cast, offset: (0, 0, 2), color: "#ff0000")], layers:"##);
    let smoke = r##"(count: 1, sprite: Puff, blend: Alpha, size: 3, intensity: 0, albedo: "#ffffff")"##;
    let seen = open(&scene("", smoke).replace("layers:", &lights), (32, 32)).radiance(0.0, 1).mean();
    assert!(seen.x > 0.01 && (seen.y / seen.x - 1.0).abs() < 0.03 && seen.z == 0.0, "{seen}");
}

#[test]
fn a_muted_layer_is_left_out_and_the_others_are_untouched() {
    let layer = |name| format!("(name: \"{name}\", emitter: (speed: 3), size: 0.3)");
    let request = Request { muted: [0].into_iter().collect(), ..Request::at(seconds(0.4)) };
    let muted = open(&scene("", &[layer("a"), layer("b")].join(",")), (48, 48)).linear(request, 1);
    assert!(muted.distance(&open(&scene("", &layer("b")), (48, 48)).radiance(0.4, 1)) < 1e-6 && muted.mean().x > 0.01);
}

#[test]
fn the_first_nine_spells_seek_as_they_play_show_three_beats_and_never_hold_white() {
    // The viewer's keys 1 to 9 open these.
    for (name, scene) in catalogue().into_iter().take(9) {
        assert!(scene.kind() == "spell" && scene.objects.is_empty(), "{name}");
        let mut spell = open(built_in(name).unwrap(), (128, 72));
        let sought = spell.radiance(1.5, 1);
        let mut white = Vec::new();
        for frame in 0..48 {
            white.push(spell.displayed(f64::from(frame) / 16.0).count(|pixel| pixel.min_element() >= 252.0));
            assert!(frame != 24 || spell.radiance(1.5, 1) == sought, "{name}");
        }
        assert!(white.windows(2).all(|pair| pair[0].min(pair[1]) <= 128 * 72 / 500), "{name}: {white:?}");
        let travel = scene.spells.last().unwrap().stage.travel;
        let mut area = |time| spell.view("layer", time).count(|pixel| pixel != Vec3::ZERO);
        let beats =
            [travel.0 - 0.1, travel.0 + 0.8 * travel.length(), travel.1 + 0.3, scene.duration.unwrap()].map(&mut area);
        assert!(beats[..3].iter().all(|area| *area > 50) && beats[3] == 0, "{name}: {beats:?}");
    }
}
