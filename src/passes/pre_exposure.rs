//! Pre-exposure: the factor that brings radiance into the range of the colour target's half floats.
//!
//! It is a power of two, so applying it and undoing it lose nothing. `glsl/lib/frame.glsl` has the shaders' side.

use std::f32::consts::PI;

use half::f16;

use super::{DiagnosticView, SUN_IRRADIANCE};
use crate::scene::{Environment, Scene};

/// `MAX_PRE_EXPOSED` of `glsl/lib/common.glsl`.
const MAX_PRE_EXPOSED: f32 = 60_000.0;
/// `SUN_RADIUS` of `glsl/lib/air_tables.glsl`, in radians.
const SUN_RADIUS: f32 = 0.00467;
/// A displayed white is stored as about this. That leaves room for a million times as much, and the darkest level of
/// the display still has 300 steps under it.
const STORED_WHITE: f32 = 1.0 / 16.0;
/// The factor follows the exposure in steps of this many stops, so a usual exposure leaves every stored bit as it is.
const STOPS_PER_STEP: f32 = 8.0;

/// The pre-exposure for a frame. `panorama_scale` is the factor from the environment map's texels to radiance.
pub fn pre_exposure(scene: &Scene, view: Option<DiagnosticView>, panorama_scale: f32) -> f32 {
    if let Some(view) = view {
        return for_exposure(view.palette.exposure().log2());
    }
    // However high the exposure is, the sun must fit, or an EXR would lose it.
    let peak_radiance = match &scene.environment {
        Environment::Sky(sky) => SUN_IRRADIANCE * sky.intensity as f32 / (PI * SUN_RADIUS.powi(2)),
        _ => f16::MAX.to_f32() * panorama_scale,
    };
    let greatest_that_fits = (MAX_PRE_EXPOSED / peak_radiance).log2().floor().exp2();
    for_exposure(scene.picture.exposure as f32).min(greatest_that_fits)
}

fn for_exposure(stops: f32) -> f32 {
    let stepped = (stops / STOPS_PER_STEP).round() * STOPS_PER_STEP;
    STORED_WHITE * stepped.exp2()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(fields: &str, panorama_scale: f32) -> f32 {
        pre_exposure(&Scene::parse(&format!("Scene({fields})"), "test").unwrap(), None, panorama_scale)
    }

    #[test]
    fn it_follows_the_exposure_in_steps() {
        assert_eq!(of("picture: (exposure: -3)", 1.0), 1.0 / 16.0);
        assert_eq!(of("picture: (exposure: 3)", 1.0), 1.0 / 16.0);
        assert_eq!(of("picture: (exposure: -10)", 1.0), 1.0 / 4096.0);
    }

    #[test]
    fn the_brightest_source_always_fits() {
        assert_eq!(of("", 256.0), 1.0 / 512.0);
        assert_eq!(of("environment: Sky(), picture: (exposure: 10)", 1.0), 0.5);
    }
}
