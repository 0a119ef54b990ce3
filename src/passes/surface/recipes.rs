//! Each opaque material's shaders, and the block of controls that they read.

use bytemuck::{NoUninit, Zeroable};
use glam::{DVec3, Vec2, Vec3};

use super::maps::slots;
use crate::gpu::blocks::MapLookup;
use crate::gpu::{Shader, shaders::*};
use crate::passes::twin::twin;
use crate::scene::{Air, Material, Pbr, TextureMap, Wrap};

pub struct Recipe {
    /// Of its pass.
    pub name: &'static str,
    pub shader: &'static Shader,
    /// Its specialization constant 1, if it has one.
    pub variant: u32,
    pub controls: Vec<u8>,
    /// The shader that lifts its vertices, and the most that it can, in metres at the object's first size.
    pub relief: Option<(&'static Shader, f64)>,
    pub has_clearcoat: bool,
}

fn plain(name: &'static str, shader: &'static Shader, controls: impl NoUninit) -> Recipe {
    Recipe {
        name,
        shader,
        variant: 0,
        controls: bytemuck::bytes_of(&controls).into(),
        relief: None,
        has_clearcoat: false,
    }
}

/// The optical depth straight up.
pub fn air_depth(air: Option<&Air>) -> Vec3 {
    air.map_or(Vec3::ZERO, |air| air.color.linear() / air.color.linear().max_element().max(1e-6) * air.depth as f32)
}

/// `middle` and `radius` are those of the mesh, in metres at the object's first size.
pub fn recipe(material: &Material, middle: DVec3, radius: f64) -> Recipe {
    macro_rules! finish {
        ($name:literal, $shader:ident, $it:ident) => {{
            let controls =
                twin!(FinishControls from $it { color, roughness, metalness, clearcoat, clearcoat_roughness, bump, grain, seed });
            Recipe { has_clearcoat: $it.clearcoat > 0.0, ..plain($name, &$shader, controls) }
        }};
    }
    match material {
        Material::Lit(it) => {
            let controls =
                twin!(LitControls from it { color, roughness, metalness, clearcoat, clearcoat_roughness, emission });
            Recipe { has_clearcoat: it.clearcoat > 0.0, ..plain("surface.lit", &MATERIALS_LIT_COMP, controls) }
        }
        Material::Walnut(it) => finish!("surface.wood", MATERIALS_WOOD_COMP, it),
        Material::Ebony(it) => finish!("surface.wood", MATERIALS_WOOD_COMP, it),
        Material::AntiqueGold(it) => finish!("surface.gold", MATERIALS_GOLD_COMP, it),
        Material::Plaster(it) => finish!("surface.plaster", MATERIALS_PLASTER_COMP, it),
        Material::MatBoard(it) => Recipe { variant: 1, ..finish!("surface.mat-board", MATERIALS_PLASTER_COMP, it) },
        Material::Stone(it) => finish!("surface.stone", MATERIALS_STONE_COMP, it),
        Material::Painting(it) => plain(
            "surface.painting",
            &MATERIALS_PAINTING_COMP,
            twin!(PaintingControls from it { seed, sky, glow, land, stroke }),
        ),
        Material::Soil(it) => {
            let controls = twin!(SoilControls from it {
                seed, texture_scale, tint, normal_strength, mound_scale, mound_depth, mound_coverage, mound_edge,
                relief_scale, relief, taper, macro_normal, tone_scale, tone, moisture_scale, moisture, wet_darkening,
                wet_roughness, cracks, crack_scale, crack_width, crack_depth
            });
            let relief = Some((&MATERIALS_SOIL_LIFT_COMP, 1.3 * it.mound_depth));
            Recipe { relief, ..plain("surface.soil", &MATERIALS_SOIL_COMP, controls) }
        }
        Material::Terrain(it) => {
            let controls = twin!(TerrainControls from it {
                seed, grass, soil, sand, grass_roughness, soil_roughness, metalness, bump, grain, water_level, beach,
                wet_height, wet_darkening, wet_smoothing
            });
            plain("surface.terrain", &MATERIALS_TERRAIN_COMP, controls)
        }
        Material::Debris(it) => plain(
            "surface.debris",
            &MATERIALS_DEBRIS_COMP,
            twin!(DebrisControls from it { color, accent, roughness, rim }),
        ),
        Material::Blocks(it) => {
            let middle = middle.rem_euclid(DVec3::ONE).as_vec3();
            let controls = twin!(BlockControls from it { roughness, metalness, occlusion, starlight; middle: middle });
            plain("surface.blocks", &MATERIALS_BLOCKS_COMP, controls)
        }
        Material::Planet(it) => {
            let controls = twin!(PlanetControls from it {
                seed, continent_scale, ocean, mountains, relief, bump, warmth, moisture, clouds, sea, forest, desert, rock;
                air_depth: air_depth(it.air.as_ref())
            });
            let relief = Some((&MATERIALS_PLANET_LIFT_COMP, it.relief * radius * (0.7 + 1.2 * it.mountains)));
            Recipe { relief, ..plain("surface.planet", &MATERIALS_PLANET_COMP, controls) }
        }
        Material::GasGiant(it) => {
            let controls = twin!(GiantControls from it {
                seed, bands, turbulence, storms, jets, zone, belt, storm, pole, roughness, wrap;
                air_depth: air_depth(it.air.as_ref())
            });
            plain("surface.gas-giant", &MATERIALS_GAS_GIANT_COMP, controls)
        }
        Material::Pbr(it) => of_file(it),
        // A clear body is here only to cast its shadow.
        _ => recipe(&Material::Lit(Default::default()), middle, radius),
    }
}

fn of_file(pbr: &Pbr) -> Recipe {
    let lookup = |map: &TextureMap| MapLookup {
        along_u: map.transform.x_axis,
        along_v: map.transform.y_axis,
        offset: map.transform.translation,
        mirrors: map.wrap.map(|wrap| f32::from(wrap == Wrap::Mirror)).into(),
        clamps: map.wrap.map(|wrap| f32::from(wrap != Wrap::Repeat)).into(),
        is_blocky: map.is_blocky.into(),
    };
    let controls = twin!(PbrControls from pbr {
        emission, metalness, roughness, normal_scale, occlusion, clearcoat, clearcoat_roughness, transmission, is_unlit,
        is_blended;
        color: pbr.color.into(),
        alphas: Vec2::new(pbr.alphas.start, pbr.alphas.end),
        lookups: slots(pbr).map(|map| map.as_ref().map_or(MapLookup::zeroed(), lookup))
    });
    let (name, shader) = if pbr.shows_what_is_behind {
        ("surface.veil", &MATERIALS_VEIL_COMP)
    } else {
        ("surface.pbr", &MATERIALS_PBR_COMP)
    };
    let variant = slots(pbr).iter().rev().fold(0, |bits, map| bits << 1 | u32::from(map.is_some()));
    Recipe { variant, has_clearcoat: pbr.clearcoat > 0.0, ..plain(name, shader, controls) }
}
