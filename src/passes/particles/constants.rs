//! From a layer in a scene file to the constants of `glsl/particles/band.glsl`.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};

use crate::gpu::Constants;
use crate::gpu::blocks::{Births, Emission, Field, Generation, ParticleBand, SpellPath, Station};
use crate::scene::{Anchor, EmitterShape, Event, Flight, Forces, Layer, Lineage, Lobe, Scene, Spell, Vector};

/// `branch` picks a lobe from each generation of `lineage`.
pub fn band(
    scene: &Scene,
    spell: &Spell,
    lineage: &Lineage,
    branch: &[usize],
    (round, flight): (usize, &Flight),
) -> ParticleBand {
    let populations = lineage.populations(branch);
    let mut band = ParticleBand {
        path: SpellPath {
            travel: flight.travel.to_vec2(),
            to_target: flight.to_target.as_vec3(),
            bow: flight.bow.as_vec3(),
            ease: flight.ease as f32,
        },
        looping: lineage.eldest().looping.into(),
        population: populations[branch.len() - 1] as u32,
        phases: lineage.phases() as u32,
        span: lineage.longest_span() as f32,
        youngest: branch.len() as u32 - 1,
        lineage: Zeroable::zeroed(),
    };
    for (generation, layer) in lineage.layers().enumerate() {
        let lobe = &layer.emitter.lobes()[branch[generation]];
        let (start, parents) = if generation == 0 { (flight.start, 1) } else { (0.0, populations[generation - 1]) };
        band.lineage[generation] = Generation {
            seed: seed(spell, lineage.indices[generation], round, &branch[..=generation]),
            births: births(layer, layer.brood(branch[generation]), start + lobe.delay, parents),
            emission: emission(layer, lobe),
            field: field(layer, lineage.eldest().emitter.anchor, scene.floor.height() - flight.cast.y),
        };
    }
    band
}

/// Which parts of `simulate.comp` a band needs, as its specialization constants.
pub fn features(band: &ParticleBand) -> Constants {
    let any = |uses: fn(&Generation) -> bool| band.lineage[..=band.youngest as usize].iter().any(uses);
    let has_pattern = any(|Generation { births, emission: it, .. }| {
        let is_ordered = births.strand > 1 || births.bursts > 0 || it.follows == 0 || it.is_wound != 0;
        is_ordered || it.dimensions > 1 || it.box_size != Vec3::ZERO || it.line != Vec3::ZERO
    });
    let has_fields = any(|Generation { field, .. }| {
        field.floor_y > f32::MIN || field.attractor_kills != 0 || field.over_life.as_flattened() != [0.0; 4 * 33]
    });
    Constants::default()
        .with("HAS_PARENTS", band.youngest > 0)
        .with("HAS_PATTERN", has_pattern)
        .with("HAS_TURBULENCE", any(|it| it.emission.turbulence > 0.0))
        .with("HAS_FIELDS", has_fields)
}

/// A named layer keeps its random numbers when others are added or moved.
fn seed(spell: &Spell, index: usize, round: usize, branch: &[usize]) -> u32 {
    let (name, twins) = (&spell.layers[index].name, spell.twins(index));
    let copy: Vec<_> = [round].iter().chain(branch).flat_map(|choice| (*choice as u16).to_le_bytes()).collect();
    let copy = copy.iter().copied().filter(|_| copy.iter().any(|byte| *byte != 0));
    fnv1a(name.bytes().chain(spell.seed.to_le_bytes()).chain([twins as u8]).chain(copy))
}

/// The Fowler-Noll-Vo hash. The standard library's may change between releases, and every spell would with it.
fn fnv1a(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

fn births(layer: &Layer, brood: u64, start: f64, parents: u64) -> Births {
    let (event, every) = layer.parent.as_ref().map_or((Event::Birth, 1), |parent| (parent.on, parent.every));
    Births {
        brood: brood as u32,
        strand: layer.strand(),
        bursts: layer.bursts.unwrap_or(0),
        window: (layer.birth + start).to_vec2(),
        life: layer.life.to_vec2(),
        parents: parents as u32,
        every,
        parent_age: match event {
            Event::Birth => Vec2::ZERO,
            Event::Life => Vec2::Y,
            Event::Death => Vec2::ONE,
            Event::Landing => Vec2::splat(2.0),
        },
    }
}

fn emission(layer: &Layer, lobe: &Lobe) -> Emission {
    let (emitter, scale, none) = (&layer.emitter, lobe.scale as f32, Vector::default());
    let ((inner, outer), dimensions, box_size, line) = match emitter.shape {
        EmitterShape::Point => ((0.0, 180.0), 1, none, none),
        EmitterShape::Sphere => ((0.0, 180.0), 3, none, none),
        EmitterShape::Cone { angle, hollow } => ((hollow, angle), 1, none, none),
        EmitterShape::Ring => ((90.0, 90.0), 1, none, none),
        EmitterShape::Disc { angle } => ((0.0, angle), 2, none, none),
        EmitterShape::Box { size, angle } => ((0.0, angle), 1, size, none),
        EmitterShape::Line { to, angle } => ((0.0, angle), 1, none, to),
    };
    Emission {
        station: station(emitter.anchor, Vector(emitter.offset.0 + lobe.offset.0)),
        follows: emitter.follow.into(),
        attached: emitter.attached.into(),
        axis: lobe.direction.or(emitter.direction).unwrap_or(none).0.normalize_or_zero().as_vec3(),
        cosine: [outer, inner].map(|angle: f64| angle.to_radians().cos() as f32).into(),
        is_wound: emitter.winding.is_some().into(),
        winding: emitter.winding.unwrap_or(0.0) as f32,
        dimensions,
        radius: scale * emitter.radius.to_vec2(),
        box_size: box_size.0.as_vec3(),
        line: line.0.as_vec3(),
        jag: scale * layer.sprite.ribbon().map_or(none, |ribbon| ribbon.jag).0.as_vec3(),
        speed: scale * emitter.speed.to_vec2(),
        inherit: emitter.inherit as f32,
        turbulence: emitter.turbulence as f32,
    }
}

fn station(anchor: Anchor, offset: Vector) -> Station {
    Station { progress: anchor.progress().to_vec2(), offset: offset.0.as_vec3() }
}

/// `anchor` is for a vortex or an attractor that names none.
fn field(layer: &Layer, anchor: Anchor, floor_y: f64) -> Field {
    let Forces { gravity, buoyancy, drag, curl, curl_frequency, vortex, attractor, floor } = &layer.forces;
    let mut over_life = Field::zeroed().over_life;
    let last = over_life.len() - 1;
    for (index, entry) in over_life.iter_mut().enumerate() {
        let age = index as f64 / last as f64;
        let spin = vortex.as_ref().map_or(0.0, |vortex| vortex.spin.at(age).to_radians());
        let pull = attractor.as_ref().map_or(0.0, |attractor| attractor.pull.at(age));
        *entry = [buoyancy.at(age), spin, pull, 0.0].map(|force| force as f32);
    }
    let (vortex, attractor, collision) =
        (vortex.clone().unwrap_or_default(), attractor.clone().unwrap_or_default(), floor.clone().unwrap_or_default());
    // A particle rests on the floor, and not in it.
    let rest_height = floor_y + if layer.screen_sized { 0.0 } else { layer.size.middle() / 2.0 };
    Field {
        gravity: gravity.0.as_vec3(),
        drag: *drag as f32,
        curl: *curl as f32,
        curl_frequency: *curl_frequency as f32,
        vortex: station(vortex.anchor.unwrap_or(anchor), vortex.offset),
        vortex_axis: vortex.axis.0.normalize_or(glam::DVec3::Y).as_vec3(),
        vortex_radius: vortex.radius as f32,
        attractor: station(attractor.anchor.unwrap_or(anchor), attractor.offset),
        attractor_radius: attractor.radius as f32,
        attractor_kills: attractor.kill.into(),
        floor_y: if floor.is_some() { rest_height as f32 } else { f32::MIN },
        bounce: collision.bounce as f32,
        friction: collision.friction as f32,
        floor_kills: collision.kill.into(),
        over_life,
    }
}
