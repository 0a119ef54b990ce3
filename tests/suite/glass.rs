//! Image-space glass against closed forms, exact geometry and invariants.

use glam::{DVec3, UVec2, Vec3};
use spellglass::physics::optics::Cauchy;
use spellglass::physics::spectrum::bands;

use crate::support::{FURNACE, Pixels, Program, open, write_panorama};

const CAMERA: &str = "camera: (position: (1.1, 2.2, 3.3), target: (0, 0, 0))";
/// Hollow, so that a line of sight meets glass twice.
const BOWL: &str = "Lathe(profile: [(0, -0.6), (0.9, -0.6), (1, 0.6), (0.7, 0.6), (0.6, -0.3), (0, -0.3)])";
const WHITE_LAMPS: &str = r##"Studio(zenith: "#404040", horizon: "#101010", nadir: "#808080",
    lamps: [(width: 40, height: 8, intensity: 3), (azimuth: 200, elevation: -20, width: 8, height: 50, intensity: 3)])"##;

fn body(environment: &str, mesh: &str, glass: &str) -> String {
    format!("Scene({CAMERA}, environment: {environment}, objects: [(mesh: {mesh}, material: Glass({glass}))])")
}

#[test]
fn the_layers_agree_with_a_ray_cast() {
    let (size, eye, centre, radii) =
        (UVec2::new(64, 48), DVec3::Z * 5.0, DVec3::new(0.4, 0.3, 0.0), DVec3::new(1.2, 0.7, 0.9));
    let source = "Scene(camera: (position: (0, 0, 5), target: (0, 0, 0), fov_y: 30),
        objects: [(mesh: Sphere, position: (0.4, 0.3, 0), scale: (-1.2, 0.7, 0.9), material: Glass())])";
    let mut scene = open(source, size);
    let [thickness, back, fresnel] = ["thickness", "back-normal", "fresnel"].map(|view| scene.view(view, 0.0));
    let mut covered = 0;
    for (x, y) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))) {
        let across = (UVec2::new(x, y).as_dvec2() + 0.5 - size.as_dvec2() / 2.0) * 15f64.to_radians().tan() / 24.0;
        let ray = DVec3::new(across.x, -across.y, -1.0).normalize();
        let (from, along) = ((eye - centre) / radii, ray / radii);
        let middle = -from.dot(along) / along.length_squared();
        let depth_squared = 1.0 - (from + middle * along).length_squared();
        if depth_squared < 0.0 {
            assert_eq!(thickness.at(x, y), Vec3::ZERO, "{x}, {y}");
        } else if depth_squared > 0.05 {
            let half = depth_squared.sqrt() / along.length();
            assert!((f64::from(thickness.at(x, y).y) - 2.0 * half).abs() < 0.02, "{x}, {y}");
            assert!(back.at(x, y).abs_diff_eq(((from + (middle + half) * along) / radii).normalize().as_vec3(), 0.015));
            assert!((0.042..0.4).contains(&fresnel.at(x, y).x));
            covered += 1;
        }
    }
    assert!(covered > 700);
}

#[test]
fn a_clear_body_vanishes_in_a_white_furnace() {
    for (mesh, glass) in [("Sphere", ""), (BOWL, "abbe: 15, wavelengths: 11"), ("Star", "roughness: 0.5, segments: 2")]
    {
        let mut scene = open(&body(FURNACE, mesh, glass), (64, 48));
        assert!(scene.view("segments", 0.0).count(|segments| segments.x > 0.0) > 300);
        assert_eq!(scene.radiance(0.0, 2).count(|pixel| !pixel.abs_diff_eq(Vec3::ONE, 2e-3)), 0, "{mesh}");
    }
}

#[test]
fn one_wavelength_has_no_cast_and_nothing_outshines_the_environment() {
    let tinge = |pixel: Vec3| pixel.max_element() - pixel.min_element();
    let collapsed = open(&body(WHITE_LAMPS, BOWL, "abbe: 20, wavelengths: 1"), (96, 72)).radiance(0.0, 1);
    assert_eq!(collapsed.count(|pixel| tinge(pixel) > 1e-5), 0);
    // The brightest texel is a lamp in front of the gradient.
    assert!(collapsed.count(|pixel| pixel.x > 3.22) == 0 && collapsed.count(|pixel| pixel.x > 1.0) > 5);
    let dispersed = open(&body(WHITE_LAMPS, BOWL, "abbe: 20"), (96, 72)).radiance(0.0, 1);
    assert!(dispersed.count(|pixel| tinge(pixel) > 0.05) > 20);
}

#[test]
fn a_single_segment_refracts_but_shows_no_inner_reflection() {
    let at_the_middle = |azimuth: u32, segments: u32| {
        let source = format!(
            r##"Scene(camera: (position: (0, 0, 9), target: (0, 0, 0), fov_y: 2),
                environment: Studio(zenith: "#000000", horizon: "#000000", nadir: "#000000",
                    lamps: [(azimuth: {azimuth}, elevation: 0, width: 8, height: 8, intensity: 1)]),
                objects: [(mesh: Cube, material: Glass(ior: 2, abbe: None, segments: {segments}))])"##
        );
        open(&source, (9, 9)).radiance(0.0, 1).centre().x
    };
    // Each face reflects a ninth. A lamp behind the camera shows in the far face only after a second segment.
    let (reflected, passed) = (1.0 / 9.0, 8.0 / 9.0);
    assert!((at_the_middle(180, 1) - passed * passed).abs() < 0.01);
    assert!((at_the_middle(0, 1) - reflected).abs() < 0.01);
    assert!((at_the_middle(0, 2) - reflected * (1.0 + passed * passed)).abs() < 0.01);
}

#[test]
fn a_slab_absorbs_by_beers_law_along_the_bent_path() {
    for degrees in [0f32, 50.0] {
        let source = format!(
            r##"Scene(camera: (position: (0, 0, 9), target: (0, 0, 0), fov_y: 60), environment: {FURNACE},
                objects: [(mesh: Cube, scale: (3, 3, 0.25), rotation: {degrees},
                    material: Glass(ior: 2, abbe: None, tint: "#d0edda", tint_depth: 0.5))])"##
        );
        let (sin, cos) = degrees.to_radians().sin_cos();
        let inside = (1.0 - sin * sin / 4.0).sqrt();
        let (s, p) = ((cos - 2.0 * inside) / (cos + 2.0 * inside), (2.0 * cos - inside) / (2.0 * cos + inside));
        let (reflected, passed) = ((s * s + p * p) / 2.0, (-Vec3::new(0.922, 0.332, 0.710) * 0.5 / inside).exp());
        let expected = reflected + (1.0 - reflected).powi(2) * passed / (1.0 - reflected * passed);
        let found = open(&source, (129, 129)).radiance(0.0, 1).centre();
        assert!(found.abs_diff_eq(expected, 3e-3), "{degrees}: {found} is not {expected}");
    }
}

/// The sky is grey, and its brightness tells its azimuth. The pixel's colour then tells where each band went.
#[test]
fn a_prism_bends_each_wavelength_by_snells_law() {
    let program = Program::new();
    let (law, incidence, apex) = (Cauchy::fit(1.62004, Some(36.37)), 54f64.to_radians(), 60f64.to_radians());
    let reflectance = |sin_in: f64, sin_out: f64| {
        let (a, b) = (sin_in.asin(), sin_out.asin());
        (((a - b).sin() / (a + b).sin()).powi(2) + ((a - b).tan() / (a + b).tan()).powi(2)) / 2.0
    };
    // Light only from 44° to 56° left of straight ahead, rising by 1 a degree.
    let brightness = |deviation: f64| if (44.0..56.0).contains(&deviation) { deviation - 44.0 } else { 0.0 };
    let texel = |x: u32, _| Vec3::splat(brightness(90.0 - (f64::from(x) + 0.5) / 2048.0 * 360.0) as f32);
    write_panorama(&program.path("sky.exr"), UVec2::new(2048, 1024), texel);
    let expected = bands(8, 0.0).into_iter().map(|band| {
        let index = law.index(band.wavelength_nm);
        let inner = apex - (incidence.sin() / index).asin();
        let exit = (index * inner.sin()).asin();
        let passed = (1.0 - reflectance(incidence.sin(), incidence.sin() / index))
            * (1.0 - reflectance(inner.sin(), exit.sin()));
        band.weight * (passed * brightness((incidence + exit - apex).to_degrees())) as f32
    });
    // Turned by 24°, the face that looked 30° from the camera looks 54° from it.
    let source = format!(
        r#"Scene(camera: (position: (0.3, 0, 200), target: (0.3, 0, 0), fov_y: 0.7), environment: Image(path: {:?}),
            objects: [(mesh: Prism, rotation: 24, material: Glass(preset: "F2", segments: 1))])"#,
        program.path("sky.exr")
    );
    let (found, expected) = (open(&source, (129, 129)).radiance(0.0, 1).centre(), expected.sum::<Vec3>());
    assert!(expected.z - expected.x > 1.5, "blue is bent further than red: {expected}");
    assert!(found.abs_diff_eq(expected, 0.1), "{found} is not {expected}");
}

#[test]
fn flat_faces_give_the_picture_that_exact_geometry_gives() {
    for mesh in ["Cube", "Prism", "Emerald"] {
        let draw = |material| {
            let object = format!("(mesh: {mesh}, scale: 0.7, material: {material}(ior: 1.5, abbe: None))");
            open(&format!("Scene({CAMERA}, environment: {WHITE_LAMPS}, objects: [{object}])"), (128, 96))
                .radiance(0.0, 4)
        };
        let (exact, empty) =
            (draw("Gem"), open(&format!("Scene({CAMERA}, environment: {WHITE_LAMPS})"), (128, 96)).radiance(0.0, 1));
        let error = draw("Glass").distance(&exact) / empty.distance(&exact);
        assert!(error < 0.12, "{mesh}: {error}");
    }
}

#[test]
fn a_hollow_body_has_air_in_it() {
    let source = format!(
        "Scene(camera: (position: (0, 0.1, 9), target: (0, 0.1, 0)), objects: [(mesh: {BOWL}, material: Glass())])"
    );
    let thickness = open(&source, (65, 65)).view("thickness", 0.0).centre().y;
    assert!((0.5..0.7).contains(&thickness), "two walls of 0.3 m, and not the 1.9 m across them: {thickness}");
}

#[test]
fn size_place_and_mirroring_do_not_change_the_picture() {
    let draw = |mesh: &str, scale: f64, mirror: f64, offset: f64| {
        let at = |x: f64, y: f64, z: f64| format!("({}, {}, {})", x * scale + offset, y * scale, z * scale + offset);
        let (eye, centre, width) = (at(1.1, 2.2, 3.3), at(0.0, 0.0, 0.0), scale * mirror);
        let source = format!(
            r##"Scene(camera: (position: {eye}, target: {centre}), objects: [
                (mesh: {mesh}, position: {centre}, scale: ({width}, {scale}, {scale}), material: Glass(tint: "#d0edda", tint_depth: {scale})),
                (mesh: Cube, position: {}, scale: {scale}, material: Lit(color: "#ff0000"))])"##,
            at(-0.5, -1.8, -1.5)
        );
        open(&source, (64, 48)).radiance(0.0, 1)
    };
    // The star is its own mirror image, which the bowl's triangles are not.
    for (mesh, scale, mirror, offset) in [(BOWL, 0.004, 1.0, 2000.0), (BOWL, 500.0, 1.0, 0.0), ("Star", 1.0, -1.0, 0.0)]
    {
        let distance = draw(mesh, scale, mirror, offset).distance(&draw(mesh, 1.0, 1.0, 0.0));
        assert!(distance < 2e-3, "{scale} {mirror} {offset}: {distance}");
    }
}

#[test]
fn a_moving_body_has_no_lag() {
    let moving = format!("Scene({CAMERA}, objects: [(mesh: Star, material: Glass(), spin: 30)])");
    let mut scene = open(&moving, (48, 36));
    let (first, second) = (scene.radiance(0.0, 1), scene.radiance(1.0, 1));
    assert!(first != second && second == open(&moving.replace("spin", "rotation"), (48, 36)).radiance(0.0, 1));
}

#[test]
fn roughness_blurs_what_is_behind() {
    let contrast = |glass| {
        let picture = open(&body(WHITE_LAMPS, "Sphere", glass), (64, 48)).radiance(0.0, 1);
        (14..34).flat_map(|y| (22..42).map(move |x| (x, y))).map(|(x, y)| picture.at(x, y).y).fold(0.0, f32::max)
    };
    assert!(contrast("roughness: 0.8") < 0.4 * contrast("roughness: 0"));
}

fn from_obj(obj: &str, glass: &str) -> Pixels {
    let program = Program::new();
    program.write("body.obj", obj);
    open(&body(FURNACE, &format!("File({:?})", program.path("body.obj")), glass), (33, 33)).radiance(0.0, 1)
}

#[test]
fn an_open_sheet_keeps_its_tint_however_it_is_written() {
    let (corners, tinted) = ("v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n", r##"tint: "#ff8080", tint_depth: 0.05"##);
    let plain = from_obj(&format!("{corners}f 1 2 3\nf 1 3 4\n"), tinted);
    assert!(plain.centre().x > 0.99 && (0.2..0.6).contains(&plain.centre().y), "{}", plain.centre());
    let untidy = [
        "f 1 2 3\nf 4 3 1\n",
        "f 1 2 3\nf 1 3 4\nf 1 3 4\nf 3 2 1\nf 1 1 2\n",
        "vn 0 0 -1\nf 1//1 2//1 3//1\nf 1//1 3//1 4//1\n",
        "vn 0 0 0\nf 1//1 2//1 3//1\nf 1//1 3//1 4//1\n",
    ];
    for faces in untidy {
        assert!(from_obj(&format!("{corners}{faces}"), tinted).distance(&plain) < 1e-4, "{faces}");
    }
}

#[test]
fn shells_that_pass_through_each_other_are_one_body() {
    let tetrahedron = |z: f32| {
        format!(
            "v -2 -1 {0}\nv 2 -1 {0}\nv 0 2 {0}\nv 0 0 {1}\nf -4 -3 -2\nf -4 -3 -1\nf -3 -2 -1\nf -2 -1 -4\n",
            z,
            z - 1.0
        )
    };
    let program = Program::new();
    let thickness = |second: f32| {
        program.write("body.obj", tetrahedron(0.0) + &tetrahedron(second));
        let source = format!(
            "Scene(camera: (position: (0, 0, 9), target: (0, 0, 0)), objects: [(mesh: File({:?}), material: Glass())])",
            program.path("body.obj")
        );
        open(&source, (33, 33)).view("thickness", 0.0).centre().y
    };
    assert!((thickness(-0.5) - 1.5).abs() < 1e-3 && (thickness(-3.0) - 2.0).abs() < 1e-3);
}

#[test]
fn a_camera_inside_a_body_and_a_body_that_overflows_the_frame_give_sound_pictures() {
    for (mesh, position) in
        [("Sphere", "(0.2, 0.1, 0.3)"), (BOWL, "(0.8, 0, 0.1)"), (BOWL, "(0, 0.2, 0.1)"), ("Cube", "(0.3, 0, 1.5)")]
    {
        let source = format!(
            "Scene(camera: (position: {position}, target: (0, -0.5, -2), fov_y: 80), environment: {FURNACE}, objects: [(mesh: {mesh}, material: Glass())])"
        );
        let mut scene = open(&source, (32, 24));
        assert!(scene.view("thickness", 0.0).count(|thickness| thickness.x > 0.0) > 500, "{position}");
        assert_eq!(scene.radiance(0.0, 1).count(|pixel| !pixel.abs_diff_eq(Vec3::ONE, 2e-3)), 0, "{position}");
        assert!(scene.view("fallback", 0.0).count(|flag| flag.x == 1.0) > 0, "{position}");
    }
}

#[test]
fn from_its_centre_a_ball_absorbs_over_its_radius() {
    let source = format!(
        r##"Scene(camera: (position: (0, 0, 0), target: (0, 0, -1)), environment: {FURNACE},
            objects: [(mesh: Sphere, material: Glass(ior: 1.001, tint: "#d0edda", tint_depth: 1))])"##
    );
    let found = open(&source, (9, 9)).radiance(0.0, 1).mean();
    assert!(found.abs_diff_eq(Vec3::new(0.6308, 0.8469, 0.7011), 3e-3), "{found}");
}

#[test]
fn overlapping_bodies_share_one_dispatch_while_the_atlas_has_room_and_each_keeps_its_layers() {
    let thickness_of = |objects: &str| {
        let source = format!("Scene(camera: (position: (0, 1, 8), target: (0, 0, 0)), objects: [{objects}])");
        let mut scene = open(&source, (64, 48));
        let thickness = scene.view("thickness", 0.0);
        (thickness, scene.frames.log().passes().filter(|pass| pass.name == "glass.trace").count())
    };
    let near = "(mesh: Sphere, material: Glass(), position: (0.6, 0.4, 4), scale: 0.35)";
    let (in_front, _) = thickness_of(near);
    // The larger bowl fills the picture, and so the atlas.
    for (scale, expected_dispatches) in [(1.0, 1), (3.0, 2)] {
        let far = format!("(mesh: {BOWL}, material: Glass(), scale: {scale})");
        let (behind, _) = thickness_of(&far);
        let (together, dispatches) = thickness_of(&format!("{near}, {far}"));
        assert_eq!(dispatches, expected_dispatches);

        let mut shared_pixels = 0;
        for (x, y) in (0..64).flat_map(|x| (0..48).map(move |y| (x, y))) {
            let is_covered = in_front.at(x, y) != Vec3::ZERO;
            let expected = if is_covered { in_front.at(x, y) } else { behind.at(x, y) };
            assert!(together.at(x, y).abs_diff_eq(expected, 0.01), "at {x}, {y}");
            shared_pixels += u32::from(is_covered && behind.at(x, y) != Vec3::ZERO);
        }
        assert!(shared_pixels > 10, "{shared_pixels}");
    }
}
