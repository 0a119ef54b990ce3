//! The procedural materials: each is tested for the cause that its pattern should have.

use glam::{Vec3, Vec3Swizzles};
use image::{ImageBuffer, Luma, Rgb, RgbImage};

use crate::support::{FURNACE, HALF_STEP, Pixels, Program, open};

fn from_above(height: f32, object: &str) -> String {
    format!(
        "Scene(camera: (position: (0, {height}, 0), target: (0, 0, 0), fov_y: 30), environment: {FURNACE}, objects: [{object}])"
    )
}

fn worst(a: &Pixels, b: &Pixels, difference: impl Fn(Vec3, Vec3) -> f32) -> f32 {
    a.all.iter().zip(&b.all).map(|(a, b)| difference(*a, *b).abs()).fold(0.0, f32::max)
}

#[test]
fn every_material_goes_on_any_mesh_and_looks_like_no_other() {
    let names =
        "Lit Walnut Ebony AntiqueGold Plaster MatBoard Painting Stone Soil Terrain Debris Blocks Planet GasGiant Lava";
    let ball = |(index, name)| format!("(mesh: Sphere, position: ({}, 9, 0), material: {name}()),", 3 * index);
    // The camera passes one ball in each second.
    let last = names.split(' ').count() as u32 - 1;
    let key = |time: u32| format!("(time: {time}, position: ({x}, 9, 4), target: ({x}, 9, 0))", x = 3 * time);
    let keys = format!("[{}, {}]", key(0), key(last));
    let balls: String = names.split(' ').enumerate().map(ball).collect();
    let mut scene =
        open(&format!("Scene(camera: (keys: {keys}, fov_y: 20), sun: (azimuth: 20), objects: [{balls}])"), (24, 24));
    let pictures: Vec<_> = (0..=last).map(|time| scene.radiance(time.into(), 1)).collect();
    for (index, name) in names.split(' ').enumerate() {
        assert!(pictures[index].mean().max_element() > 0.005, "{name}");
        assert!(pictures[..index].iter().all(|other| other.distance(&pictures[index]) > 0.005), "{name}");
    }
}

#[test]
fn the_gallerys_finishes_have_their_tabled_roughness() {
    for (name, tabled) in
        [("Walnut", 0.42), ("AntiqueGold", 0.24), ("Ebony", 0.4), ("Plaster", 0.95), ("MatBoard", 0.92)]
    {
        let seen =
            open(&from_above(0.3, &format!("(mesh: Plane(), material: {name}())")), (64, 64)).view("roughness", 0.0);
        let mut before: Vec<_> = seen.all.iter().map(|pixel| pixel.y).collect();
        before.sort_by(f32::total_cmp);
        assert!((before[2048] - tabled).abs() < 0.025 && before[4000] > before[96], "{name}: {}", before[2048]);
    }
}

#[test]
fn the_height_that_is_displaced_is_the_height_that_is_shaded() {
    let mut soil = open(
        &from_above(9.0, "(mesh: Plane(cells: 128), scale: 3, material: Soil(taper: 1, moss: (coverage: 0.5)))"),
        (64, 64),
    );
    let (shaded, placed) = (soil.view("mound-height", 0.0), soil.view("position", 0.0));
    assert!(shaded.all.iter().any(|height| height.x > 0.3) && soil.view("moss", 0.0).count(|mask| mask.x > 0.9) > 50);
    assert!(worst(&shaded, &placed, |shaded, placed| shaded.x - placed.y) < 0.008);

    // Vertices and pixels keep different octaves of the ridges, so with those the two agree only on average.
    let gaps = |mountains| {
        let fields = format!("relief: 0.05, ocean: 0.3, continent_scale: 0.6, mountains: {mountains}");
        let mut planet =
            open(&from_above(3.0, &format!("(mesh: Globe(cells: 128), material: Planet({fields}))")), (64, 64));
        let (shaded, placed) = (planet.view("elevation", 0.0), planet.view("position", 0.0));
        assert!(shaded.all.iter().any(|height| height.x > 0.008));
        let seen = shaded.all.iter().zip(&placed.all).filter(|(_, placed)| **placed != Vec3::ZERO);
        seen.map(|(shaded, placed)| (1.0 + shaded.x - placed.length()).abs()).collect::<Vec<_>>()
    };
    // The view rounds each coordinate to a half float, and those just over 1 by as much as this step.
    assert!(gaps(0).iter().all(|gap| *gap < 5e-4 + HALF_STEP));
    let ridged = gaps(1);
    assert!(ridged.iter().sum::<f32>() < 1e-3 * ridged.len() as f32);
}

#[test]
fn wet_soil_is_darker_and_smoother_and_cracks_are_grooves() {
    let soil = |fields| {
        open(
            &from_above(4.0, &format!("(mesh: Plane(), scale: 9, material: Soil(mound_depth: 0, {fields}))")),
            (96, 96),
        )
    };
    let [mut dry, mut wet, mut cracked] = ["moisture: 0, cracks: 0", "moisture: 1, cracks: 0", "moisture: 0"].map(soil);
    assert!((wet.view("albedo", 0.0).mean().x / dry.view("albedo", 0.0).mean().x - 0.5).abs() < 0.06);
    assert!(wet.view("roughness", 0.0).mean().y < 0.42 && dry.view("roughness", 0.0).mean().y > 0.8);
    let (cracks, grooved, whole) =
        (cracked.view("cracks", 0.0), cracked.view("surface-normal", 0.0), dry.view("surface-normal", 0.0));
    let leans = |at: &usize| grooved.all[*at].distance(whole.all[*at]) > 0.1;
    assert!((0..96 * 96).filter(leans).count() > 200 && (0..96 * 96).filter(leans).all(|at| cracks.all[at].x > 0.0));
}

#[test]
fn moss_does_not_swim_when_its_model_moves() {
    let source = "Scene(camera: (spin: 50, keys: [(time: 0, position: (0, 4, 3), target: (0, 0, 0)), (time: 1, position: (7, 5, 1), target: (7, 1, -2))]),
        objects: [(mesh: Boulder(), material: Stone(), moss: (coverage: 0.5), spin: 50, keys: [(time: 0, position: (0, 0, 0)), (time: 1, position: (7, 1, -2))])])";
    let mut scene = open(source, (64, 64));
    for view in ["moss", "albedo"] {
        assert!(scene.view(view, 0.0).distance(&scene.view(view, 1.0)) < 5e-4, "{view}");
    }
    let mask = scene.view("moss", 1.0);
    assert!(
        mask.count(|it| it.x > 0.9) > 50
            && mask.count(|it| it.x > 0.9) < scene.view("albedo", 1.0).count(|it| it.x > 0.0) * 3 / 4
    );
}

#[test]
fn moss_is_as_thick_under_any_scale_and_keeps_to_upward_faces() {
    for (scale, rotation, top) in [("1", "0", 1.0), ("(4, 0.25, 2)", "0", 0.25), ("(3, -2, 0.5)", "(90, 0, 0)", 0.5)] {
        let cube = format!(
            "(mesh: Cube, scale: {scale}, rotation: {rotation}, material: Lit(), moss: (coverage: 1, relief: 0, thickness: 0.2))"
        );
        let height = open(&from_above(9.0, &cube), (9, 9)).view("position", 0.0).centre().y;
        assert!((height - top - 0.2).abs() < 2e-3, "{scale}: {height}");
        assert_eq!(open(&from_above(-9.0, &cube), (9, 9)).view("moss", 0.0).centre(), Vec3::ZERO);
    }
}

#[test]
fn planets_have_no_seam_at_any_longitude_and_seeds_make_different_worlds() {
    for material in ["Planet", "GasGiant"] {
        let draw = |seed, place| {
            let source = format!(
                "Scene(camera: (position: {place}, target: (0, 0, 0), fov_y: 12), objects: [(mesh: Globe(cells: 16), material: {material}(seed: {seed}))])"
            );
            open(&source, (64, 64)).view("albedo", 7.0)
        };
        for place in ["(-4, 0, 0)", "(4, 0, 0)", "(0, 0, -4)"] {
            let seen = draw(0, place);
            let step = |x: u32| (0..64).map(|y| seen.at(x, y).distance(seen.at(x + 1, y))).sum::<f32>();
            assert!(
                step(31) < 1.5 * [28, 29, 30, 32, 33, 34].map(step).into_iter().fold(0.0, f32::max),
                "{material} from {place}"
            );
        }
        assert!(draw(0, "(4, 0, 0)").distance(&draw(1, "(4, 0, 0)")) > 0.02);
    }
}

#[test]
fn grass_goes_by_slope_and_the_wet_darkens_and_smooths_together() {
    let source = "Scene(camera: (position: (0, 9, 9), target: (0, 0, 0), fov_y: 9), objects: [(mesh: Sphere, material: Terrain(bump: 0, beach: 0, wet_height: 0.1, water_level: 0.4, grain: 100))])";
    let mut scene = open(source, (48, 48));
    let [place, grassness, wetness, roughness, albedo] =
        ["position", "grassness", "wetness", "roughness", "albedo"].map(|view| scene.view(view, 0.0));
    let mean = |of: &Pixels, heights: std::ops::Range<f32>| {
        let values: Vec<_> =
            place.all.iter().zip(&of.all).filter(|(at, _)| heights.contains(&at.y)).map(|(_, value)| value.y).collect();
        values.iter().sum::<f32>() / values.len() as f32
    };
    assert!(mean(&grassness, 0.97..1.0) > 0.9 && mean(&grassness, 0.01..0.15) < 0.15);
    let (wet, dry) = (0.2..0.38, 0.56..0.62);
    assert!(mean(&wetness, wet.clone()) > 0.99 && mean(&wetness, dry.clone()) < 0.01);
    assert!(
        mean(&roughness, wet.clone()) < 0.3
            && mean(&roughness, dry.clone()) > 0.8
            && mean(&albedo, wet) < 0.7 * mean(&albedo, dry)
    );
}

#[test]
fn debris_dissolves_steadily_and_each_instance_in_its_own_time() {
    let pieces = "List([(position: (-1.2, 0, 0), removal: 1, accent: true), (position: (1.2, 0, 0), removal: 2.5)])";
    let mut scene = open(
        &from_above(
            6.0,
            &format!(
                "(mesh: Cube, scale: (1, 0.01, 1), material: Debris(dissolve: 1, dissolve_scale: 2, period: 9), instances: {pieces})"
            ),
        ),
        (64, 32),
    );
    let frames: Vec<_> = (0..20).map(|frame| scene.view("instance", f64::from(frame) / 5.0)).collect();
    assert!(
        frames.windows(2).all(|pair| pair[0]
            .all
            .iter()
            .zip(&pair[1].all)
            .all(|(was, is)| *is == Vec3::ZERO || was == is)),
        "a point came back"
    );
    let areas = |frame: usize| {
        [0, 32].map(|left| (0..32 * 32).filter(|at| frames[frame].at(left + at % 32, at / 32) != Vec3::ZERO).count())
    };
    let whole = areas(0)[0];
    assert_eq!([areas(5), areas(10), areas(18)], [[whole, whole], [0, whole], [0, 0]]);
    assert!((1..whole).contains(&areas(7)[0]) && (1..whole).contains(&areas(15)[1]));
    let albedo = scene.view("albedo", 9.999);
    assert!(albedo.at(20, 16).x > 4.0 * albedo.at(20, 16).z, "the first has formed again, in its accent");
}

#[test]
fn scattered_instances_stand_on_their_ground_within_the_heights_asked_for() {
    let source = "Scene(objects: [(mesh: Sphere, position: (5, 0, 0), scale: 2, material: Lit()),
        (mesh: Cube, position: (1, 1, 1), material: Lit(), instances: Scatter(count: 300, height: (0.5, 1.5), slope: (0, 90), accent: 0.3))])";
    let instances = &crate::support::load(source).instances[1];
    let places = instances.iter().map(|instance| instance.transform.translation.as_vec3() + Vec3::new(-4.0, 1.0, 1.0));
    assert!(places.clone().all(|at| (at.length() - 2.0).abs() < 0.01 && (0.5..=1.5).contains(&at.y)));
    assert!(
        places.map(|at| at.xz()).sum::<glam::Vec2>().length() < 75.0
            && (60..120).contains(&instances.iter().filter(|it| it.accent).count())
    );
}

#[test]
fn no_tile_bleeds_into_its_neighbour_at_any_distance_or_slant() {
    let program = Program::new();
    RgbImage::from_fn(12 * 16, 16, |x, _| Rgb(if x / 16 % 2 == 0 { [255, 0, 0] } else { [0, 0, 255] }))
        .save(program.path("atlas.png"))
        .unwrap();
    let land =
        format!("(mesh: Voxels(size: 24, height: 24), material: Blocks(atlas: {:?}))", program.path("atlas.png"));
    let mut taps = Vec::new();
    for (place, fov) in
        [("(3, 24, 5)", 40.0), ("(30, 9, 40)", 30.0), ("(300, 40, 400)", 3.0), ("(2000, 3000, 900)", 2.0)]
    {
        let mut scene = open(
            &format!("Scene(camera: (position: {place}, target: (0, 5, 0), fov_y: {fov}), objects: [{land}])"),
            (96, 96),
        );
        let albedo = scene.view("albedo", 0.0);
        assert!(albedo.count(|it| it.x > 0.0) > 0 && albedo.count(|it| it.z > 0.0) > 0, "{place}");
        assert_eq!(albedo.count(|it| it.x > 0.0 && it.z > 0.0), 0, "{place}");
        taps.extend(scene.view("taps", 0.0).all.iter().map(|it| it.x as u32));
    }
    assert!([1, 7, 9].iter().all(|count| taps.contains(count)));
}

/// What soil shows of a folder of maps, from straight above.
fn soil_of(program: &Program) -> [Vec3; 4] {
    let fields = "mound_depth: 0, moisture: 0, cracks: 0, tone: 0";
    let source = from_above(
        3.0,
        &format!("(mesh: Plane(), scale: 9, material: Soil(textures: {:?}, {fields}))", program.path("")),
    );
    let mut scene = open(&source, (9, 9));
    ["albedo", "occlusion", "roughness", "surface-normal"].map(|view| scene.view(view, 0.0).centre())
}

#[test]
fn maps_of_unequal_size_grey_or_16_bit_load_right_and_directx_normals_are_flipped() {
    let program = Program::new();
    ImageBuffer::from_pixel(16, 8, Rgb([0xffffu16, 0x8080, 0])).save(program.path("Mud_2K-PNG_Color.png")).unwrap();
    ImageBuffer::from_pixel(5, 5, Luma([0x4000u16])).save(program.path("Mud_2K-PNG_Roughness.png")).unwrap();
    ImageBuffer::from_pixel(32, 32, Luma([153u8])).save(program.path("Mud_2K-JPG_AmbientOcclusion.JPG")).unwrap();
    RgbImage::from_pixel(4, 4, Rgb([128, 204, 230])).save(program.path("Mud_NormalDX.png")).unwrap();
    let [albedo, occlusion, roughness, directx] = soil_of(&program);
    assert!(
        albedo.abs_diff_eq(Vec3::new(1.0, 0.216, 0.0), 4e-3)
            && (occlusion.x - 0.6).abs() < 0.01
            && (roughness.y - 0.25).abs() < 0.01
    );
    // The image's rows run down along +z, and DirectX's green points down them.
    assert!(directx.abs_diff_eq(Vec3::new(0.0, 0.8, 0.6), 0.01), "{directx}");
    std::fs::rename(program.path("Mud_NormalDX.png"), program.path("Mud_NormalGL.png")).unwrap();
    assert!(soil_of(&program)[3].abs_diff_eq(Vec3::new(0.0, 0.8, -0.6), 0.01));
}

#[test]
fn a_missing_map_is_neutral_and_named_and_a_bad_folder_is_refused() {
    let program = Program::new();
    let scene = |folder: &str| format!("Scene(objects: [(mesh: Plane(), material: Soil(textures: \"{folder}\"))])");
    program.write("soil.ron", scene("."));
    program.refuse("check soil.ron", 1, "holds no map");
    ImageBuffer::from_pixel(4, 4, Luma([128u8])).save(program.path("Mud_Color.png")).unwrap();
    let run = program.run("check soil.ron");
    assert!(
        run.status == 0
            && ["Roughness", "AmbientOcclusion", "NormalGL"].iter().all(|map| run.err.contains(&format!("no {map}"))),
        "{run:#?}"
    );
    let [albedo, occlusion, roughness, normal] = soil_of(&program);
    assert!(
        (albedo - 0.216).abs().max_element() < 4e-3 && occlusion.x == 1.0 && roughness.y > 0.999 && normal.y > 0.999
    );

    program.write("Mud_Roughness.jpg", "not a picture");
    program.refuse("check soil.ron", 1, "Mud_Roughness.jpg");
    program.write("soil.ron", scene("nowhere"));
    program.refuse("check soil.ron", 1, "cannot read the texture folder nowhere");
}
