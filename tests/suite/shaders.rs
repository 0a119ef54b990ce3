//! The shipped GLSL, run on the device against known values.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, Vec2, Vec3};
use spellglass::geometry::bvh::Bvh;
use spellglass::geometry::{Mesh, Surface, cuts, shapes};
use spellglass::gpu::blocks::{Facets, LibraryProbe, RayProbe, WaveProbe};
use spellglass::gpu::{
    Access, Buffer, BufferUsage, Constants, Descriptor, DescriptorSet, Format, Frames, Memory, Pipeline, Queue, Shader,
    Stage, TexelView, shaders,
};

use crate::support::{Random, device};

/// Runs a probe shader with an invocation for each question. A `solid` gives it sets 0 and 3.
fn ask<Q: Pod, A: Pod>(
    shader: &'static Shader,
    constants: &Constants,
    questions: &[Q],
    solid: Option<&Solid>,
) -> Vec<A> {
    let (mut frames, padded) = (device(), questions.len().next_multiple_of(64));
    let gpu = frames.device.clone();
    let buffer =
        |name, bytes, memory| Buffer::new(&gpu, name, padded * bytes, BufferUsage::STORAGE_BUFFER, memory).unwrap();
    let (mut input, output) =
        (buffer("questions", size_of::<Q>(), Memory::Upload), buffer("answers", size_of::<A>(), Memory::Readback));
    let pipeline = Pipeline::specialized(&gpu, shader, constants).unwrap();
    let buffers = [("questions", Descriptor::Buffer(input.whole())), ("answers", Descriptor::Buffer(output.whole()))];
    let set = pipeline.set(1, &buffers).unwrap();
    let run = frames.frame(|frames| {
        frames.write(&mut input, &questions.iter().copied().cycle().take(padded).collect::<Vec<_>>());
        let solid_sets = solid.map(|solid| solid.sets(frames));
        let mut commands = frames.commands("probe", Queue::Graphics)?;
        let sets: Vec<_> = [&set].into_iter().chain(solid_sets.iter().flatten()).collect();
        commands.dispatch("probe", &pipeline, &sets, &(), UVec2::new(padded as u32, 1));
        let to_host = output
            .barrier()
            .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            .dst(Stage::HOST, Access::HOST_READ);
        commands.barrier("probe.to-host", "The test reads the answers.", [to_host]);
        commands.submit()
    });
    run.and_then(|_| frames.finish()).unwrap();
    frames.read::<A>(&output)[..questions.len()].to_vec()
}

fn library(points: &[Vec3]) -> Vec<LibraryProbe> {
    ask(&shaders::PROBES_LIBRARY_COMP, &Constants::default(), points, None)
}

#[test]
fn fresnel_matches_diamonds_reflectance_and_critical_angle() {
    let at = |degrees: f32, eta| Vec3::new(degrees.to_radians().cos(), eta, 0.0);
    let (n, brewster) = (2.41749, 1.5f32.atan().to_degrees());
    let found = library(&[at(0.0, 1.0 / n), at(0.0, n), at(24.40, n), at(24.46, n), at(brewster, 1.0 / 1.5)]);
    let [outside, inside, below_critical, past_critical, at_brewster] =
        [0, 1, 2, 3, 4].map(|index| found[index].reflectance);
    assert!((outside - 0.1720).abs() < 1e-4 && (inside - 0.1720).abs() < 1e-4);
    assert!(below_critical < 0.95 && (past_critical - 1.0).abs() < 1e-6);
    // Only the s wave reflects there: half of ((n² - 1) / (n² + 1))².
    assert!((at_brewster - 0.5 * (1.25f32 / 3.25).powi(2)).abs() < 1e-5);
}

/// The film's values are from the transfer-matrix package `tmm`, and Bessel's from SciPy.
#[test]
fn films_and_gratings_match_their_references() {
    let waves = |points: &[Vec3]| ask::<_, WaveProbe>(&shaders::PROBES_WAVES_COMP, &Constants::default(), points, None);
    let films = [
        (0.0f32, 103.38, 550.0, 0.07711),
        (0.0, 206.77, 550.0, 0.0),
        (45.0, 300.0, 450.0, 0.09991),
        (70.0, 600.0, 620.0, 0.1713),
    ];
    let found = waves(&films.map(|(degrees, thickness, nm, _)| Vec3::new(degrees.to_radians().cos(), thickness, nm)));
    for (probe, (.., reflectance)) in found.iter().zip(films) {
        assert!((probe.film.x - reflectance).abs() < 1e-4 && (probe.film.element_sum() - 1.0).abs() < 1e-5);
    }
    let found = waves(&[2.0, 10.0].map(Vec3::splat));
    assert!(found[0].bessel.powf(2.0).abs_diff_eq(Vec3::new(0.33261, 0.12449, 0.01663), 2e-5));
    assert!(found[1].bessel.abs_diff_eq(Vec3::new(0.04347, 0.25463, 0.05838), 3e-5));
}

#[test]
fn each_phase_function_integrates_to_one() {
    const STEPS: usize = 2000;
    for sharpness in [1.0, 0.5, 0.0] {
        let at = |step| Vec3::new((2 * step + 1) as f32 / STEPS as f32 - 1.0, sharpness, 0.0);
        let found = library(&(0..STEPS).map(at).collect::<Vec<_>>());
        let integrals = found.iter().map(|probe| probe.phases).sum::<Vec2>() * 2.0 * TAU / STEPS as f32;
        assert!(integrals.abs_diff_eq(Vec2::ONE, 1e-3), "{integrals}");
    }
}

#[test]
fn a_panorama_is_addressed_as_in_gltf_viewers() {
    let mut random = Random(1);
    let directions: Vec<_> = (0..500).map(|_| random.vector().normalize()).chain([Vec3::X, Vec3::Z, Vec3::Y]).collect();
    for (direction, found) in directions.iter().zip(library(&directions)) {
        let expected = Vec2::new(0.5 + direction.z.atan2(direction.x) / TAU, 2.0 * direction.y.acos() / TAU);
        assert!(found.panorama_uv.abs_diff_eq(expected, 1e-5), "{direction}");
    }
}

#[test]
fn curl_noise_swirls_and_has_no_divergence() {
    const STEP: f32 = 1.0 / 256.0;
    let mut random = Random(2);
    // The field has creases between cells, so the differences stay within one.
    let centres = (0..200).map(|_| (random.vector() * 4.0).floor() + 0.5 + 0.45 * random.vector());
    let points: Vec<_> = centres
        .flat_map(|centre| Vec3::AXES.map(|axis| [centre + STEP * axis, centre - STEP * axis]))
        .flatten()
        .collect();
    let found = library(&points);
    for pairs in found.chunks(6) {
        let divergence: f32 =
            (0..3).map(|axis| (pairs[2 * axis].curl - pairs[2 * axis + 1].curl)[axis] / (2.0 * STEP)).sum();
        assert!(divergence.abs() < 0.01, "{divergence}");
    }
    assert!(found.iter().map(|probe| probe.curl.length()).sum::<f32>() / found.len() as f32 > 0.5);
}

struct Solid {
    triangles: Vec<[Vec3; 3]>,
    convex: bool,
}

impl Solid {
    fn new(mesh: &Mesh) -> Self {
        let surface = Surface::new(mesh).unwrap();
        Self { triangles: surface.triangles(mesh), convex: surface.convex }
    }

    /// Sets 0 and 3 of the probe.
    fn sets(&self, frames: &mut Frames) -> [DescriptorSet; 2] {
        let bvh = Bvh::new(&self.triangles);
        let mut facets = Facets::zeroed();
        for (slot, plane) in facets.planes.iter_mut().zip(bvh.facet_planes()) {
            *slot = plane.to_array();
        }
        let facets = frames.uniform("facets", &[facets]).unwrap();
        let mut texels = |name, bytes: &[u8]| {
            let usage = BufferUsage::UNIFORM_TEXEL_BUFFER;
            let mut buffer = Buffer::new(&frames.device, name, bytes.len(), usage, Memory::Upload).unwrap();
            frames.write(&mut buffer, bytes);
            TexelView::new(buffer.whole(), Format::R32G32B32A32_UINT).unwrap()
        };
        let nodes = texels("nodes", bytemuck::cast_slice(&bvh.tree.nodes));
        let triangles = texels("triangles", bytemuck::cast_slice(&bvh.triangles));
        let tables = [("bvh_nodes", Descriptor::Texels(&nodes)), ("bvh_triangles", Descriptor::Texels(&triangles))];
        let planes = [("facets", Descriptor::Buffer(facets.whole()))];
        let set =
            |index, descriptors| DescriptorSet::new(&frames.device, &shaders::PROBES_RAYS_COMP, index, descriptors);
        [set(0, &tables[..]).unwrap(), set(3, &planes[..]).unwrap()]
    }
}

/// With `facets`, rays are clipped by that many planes.
fn trace(solid: &Solid, facets: u32, rays: &[(Vec3, Vec3, f32)]) -> Vec<RayProbe> {
    let probe = |&(origin, direction, crossing): &(Vec3, Vec3, f32)| RayProbe {
        origin,
        direction,
        crossing,
        distance: 0.0,
        normal: Vec3::ZERO,
    };
    const NO_BODIES: u32 = 0;
    const ALL_BODIES: u32 = 2;
    let constants = Constants::default()
        .with("CONVEX", solid.convex)
        .with("BODIES_WITH_PLANES", if facets > 0 { ALL_BODIES } else { NO_BODIES })
        .with("FACETS", facets)
        .with("HAS_ONE_CUT", true);
    ask(&shaders::PROBES_RAYS_COMP, &constants, &rays.iter().map(probe).collect::<Vec<_>>(), Some(solid))
}

/// Möller and Trumbore's test on every triangle, in double precision.
fn brute_force(solid: &Solid, origin: DVec3, direction: DVec3, crossing: f64) -> Option<(f64, DVec3)> {
    let hit = |triangle: &[Vec3; 3]| {
        let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
        let (normal, across) = ((b - a).cross(c - a), (origin - a).cross(direction));
        let rate = normal.dot(direction);
        let (u, v, distance) =
            (-(c - a).dot(across) / rate, (b - a).dot(across) / rate, (a - origin).dot(normal) / rate);
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0 && crossing * rate >= 0.0)
            .then(|| (distance, normal.normalize()))
    };
    solid.triangles.iter().filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0))
}

fn lumpy_ring() -> Mesh {
    shapes::patch([60, 24], |u, v| {
        let (around, tube) = (u * std::f64::consts::TAU, v * std::f64::consts::TAU);
        let radius = 0.35 + 0.1 * (5.0 * around).sin() * (3.0 * tube).cos();
        let out = 1.0 + radius * tube.cos();
        DVec3::new(out * around.cos(), radius * tube.sin(), out * around.sin())
    })
    .unwrap()
}

#[test]
fn traversal_agrees_with_brute_force() {
    for (mesh, convex) in [(cuts::brilliant(0.53, 34.5, 40.75), true), (shapes::cube(), true), (lumpy_ring(), false)] {
        let (solid, mut random) = (Solid::new(&mesh), Random(3));
        assert_eq!(solid.convex, convex);
        let ray = |index: usize| {
            let origin = random.vector() * 1.2;
            // Some rays run along an axis, where the slab test divides by zero.
            let direction = if index.is_multiple_of(10) {
                Vec3::AXES[index / 10 % 3]
            } else {
                (random.vector() * 0.8 - origin).normalize()
            };
            (origin, direction, (index % 3) as f32 - 1.0)
        };
        let mut hits = 0;
        for found in trace(&solid, 0, &(0..3000).map(ray).collect::<Vec<_>>()) {
            let exact = |nudge: DVec3| {
                brute_force(&solid, found.origin.as_dvec3() + nudge, found.direction.as_dvec3(), found.crossing.into())
            };
            let Some((distance, _)) = exact(DVec3::ZERO) else {
                assert!(found.distance > 1e29, "{found:?}");
                continue;
            };
            assert!((f64::from(found.distance) - distance).abs() < 1e-4, "{found:?} is not {distance}");
            // On an edge, either triangle is right.
            let nudges = DVec3::AXES.into_iter().flat_map(|axis| [0.0, 1e-5, -1e-5].map(|length| axis * length));
            assert!(
                nudges.filter_map(exact).any(|(_, normal)| found.normal.abs_diff_eq(normal.as_vec3(), 1e-3)),
                "{found:?}"
            );
            hits += 1;
        }
        assert!((600..2900).contains(&hits), "{hits}");
    }
}

#[test]
fn no_ray_slips_out_through_an_edge_or_a_corner() {
    let (solid, mut random) = (Solid::new(&cuts::brilliant(0.53, 34.5, 40.75)), Random(4));
    let seams = solid.triangles.iter().flat_map(|&[a, b, c]| [a, b, c, a.midpoint(b), b.lerp(c, 0.3), c.lerp(a, 0.9)]);
    let aim = |seam: Vec3| {
        let origin = random.vector() * 0.15;
        (origin, seam - origin, 1.0)
    };
    let rays: Vec<_> = seams.map(aim).collect();
    for found in [0, 128].into_iter().flat_map(|facets| trace(&solid, facets, &rays)) {
        assert!((found.distance - 1.0).abs() < 1e-4, "{found:?}");
    }
}

#[test]
fn the_planes_of_a_cut_give_the_way_out_that_its_hierarchy_does() {
    for mesh in [cuts::brilliant(0.53, 34.5, 40.75), cuts::emerald(), cuts::princess(), shapes::cube()] {
        let (solid, mut random) = (Solid::new(&mesh), Random(5));
        let rays: Vec<_> = (0..2000).map(|_| (0.12 * random.vector(), random.vector().normalize(), 1.0)).collect();
        let pairs = trace(&solid, 0, &rays).into_iter().zip(trace(&solid, 128, &rays));
        let agree = |(walked, clipped): &(RayProbe, RayProbe)| {
            assert!((walked.distance - clipped.distance).abs() < 1e-4, "{walked:?} {clipped:?}");
            walked.normal.abs_diff_eq(clipped.normal, 1e-3)
        };
        // On an edge, either facet is right.
        assert!(pairs.filter(agree).count() > 1995);
    }
}

#[test]
fn the_hierarchy_holds_every_triangle_once() {
    let solid = Solid::new(&lumpy_ring());
    let mut next = 0;
    for leaf in Bvh::new(&solid.triangles).tree.nodes.iter().filter(|node| node.count > 0) {
        assert_eq!(leaf.link, next);
        next += leaf.count;
    }
    assert_eq!(next as usize, solid.triangles.len());
}
