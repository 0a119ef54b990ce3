//! Turns a scene's clouds and a quality tier into the uniforms of `glsl/clouds/model.glsl`.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

use super::bands::{Altitudes, Bands};
use super::layers::{ActiveLayer, layer_uniforms};
use super::specialization::Specialization;
use crate::gpu::Workload;
use crate::gpu::blocks::CloudModel;
use crate::scene::{Clouds, Quality, Time};

/// The turbulence texture repeats this many times across the weather map, as in `glsl/clouds/density.glsl`.
const TURBULENCE_TILES: f64 = 20.0;

pub(super) struct Model {
    pub clouds: Clouds,
    pub specialization: Specialization,
    /// The altitudes that enclose all the layers which cast shadows.
    pub shadow_shell: Altitudes,
    /// The uniforms that depend neither on the time nor on the camera.
    fixed_uniforms: CloudModel,
}

impl Model {
    pub fn new(clouds: &Clouds, quality: Quality, has_occluders: bool) -> Self {
        let layers = ActiveLayer::all(clouds);
        let bands = Bands::merging(layers.iter().map(ActiveLayer::marched_altitudes));
        let casters = layers.iter().filter(|active| active.layer.shadow);
        let shadow_shell = Bands::merging(casters.map(ActiveLayer::cloud_altitudes)).shell();
        let specialization = Specialization::new(clouds, &layers, &bands, quality, has_occluders);
        let extinction = clouds.scattering + clouds.absorption;

        let mut fixed_uniforms = CloudModel {
            layers: layer_uniforms(clouds, &layers, &bands, specialization.has_detail),
            gap_low: Vec3::from(bands.gaps().map(|gap| gap.low)),
            gap_high: Vec3::from(bands.gaps().map(|gap| gap.high)),
            shell: bands.shell().into(),
            shadow_shell: shadow_shell.into(),
            coverage: clouds.coverage as f32,
            weather_frequency: clouds.weather_size.recip() as f32,
            shape_frequency: clouds.shape_size.recip() as f32,
            detail_frequency: clouds.detail_size.recip() as f32,
            turbulence_amplitude: clouds.turbulence as f32,
            albedo: (clouds.scattering / extinction.max(f64::MIN_POSITIVE)) as f32,
            base_step: clouds.step.unwrap_or(quality.pick([100.0, 50.0, 40.0, 20.0])) as f32,
            max_leap: clouds.leap as f32,
            max_distance: quality.pick([100e3, 200e3, 200e3, 200e3]),
            min_transmittance: quality.pick([0.05, 0.01, 0.01, 0.01]),
            max_steps: clouds.steps.unwrap_or(quality.pick([200, 500, 500, 1000])),
            ..CloudModel::zeroed()
        };
        if let Some(tower) = layers.iter().find(|active| active.has_anvil()) {
            let downwind = clouds.wind.0.xz().normalize_or(DVec2::X);
            fixed_uniforms.anvil_reach = (downwind * (tower.anvil * tower.layer.height)).as_vec2();
            fixed_uniforms.anvil_channel = tower.layer.channel as u32;
        }
        Self { clouds: clouds.clone(), specialization, shadow_shell, fixed_uniforms }
    }

    /// The uniforms for one instant and one camera. The wind only slides the noise textures, so the clouds never boil.
    pub fn uniforms(&self, time: Time, eye: DVec3) -> CloudModel {
        let clouds = &self.clouds;
        let mut uniforms = self.fixed_uniforms;
        for (index, layer) in clouds.layers.iter().enumerate() {
            let drift = (-layer.wind.0 * time.seconds() / clouds.weather_size).as_vec3();
            uniforms.layers.drift_u[index] = drift.x;
            uniforms.layers.drift_v[index] = drift.z;
        }

        // Shaders work relative to the camera, so each offset is the texture coordinate of the ground under it.
        let eye_in_air = eye.with_y(0.0) - self.drift(time);
        let offset = |own_wind: DVec3, tile_size: f64| (eye_in_air - own_wind * time.seconds()) / tile_size;
        let turbulence_size = clouds.weather_size / TURBULENCE_TILES;
        uniforms.weather_offset = offset(DVec3::ZERO, clouds.weather_size).xz().as_vec2();
        uniforms.shape_offset = offset(clouds.shape_wind.0, clouds.shape_size).fract_gl().as_vec3();
        uniforms.detail_offset = offset(clouds.detail_wind.0, clouds.detail_size).fract_gl().as_vec3();
        uniforms.turbulence_offset = offset(clouds.turbulence_wind.0, turbulence_size).xz().fract_gl().as_vec2();
        uniforms
    }

    /// How far the wind has carried the clouds.
    pub fn drift(&self, time: Time) -> DVec3 {
        (self.clouds.offset.0 + self.clouds.wind.0 * time.seconds()).with_y(0.0)
    }

    /// The work of a dispatch that marches one ray in each invocation. A sample reads about four textures, and so
    /// does each step from it towards the sun.
    pub fn march_workload(&self, rays: UVec2) -> Workload {
        let reads_per_sample = 4 * u64::from(1 + self.specialization.sun_steps);
        Workload { invocations: rays, steps_each: reads_per_sample * u64::from(self.fixed_uniforms.max_steps) }
    }

    /// An estimate of the share of the sky that the clouds hide.
    pub fn overcast(&self) -> f64 {
        let casts_shadows = self.shadow_shell.low < self.shadow_shell.high;
        if casts_shadows { (1.5 * self.clouds.coverage - 0.15).clamp(0.0, 0.85) } else { 0.0 }
    }

    /// An estimate of the share of sunlight that the clouds scatter into the shadows.
    pub fn diffused_sunlight(&self) -> f64 {
        let overcast = self.overcast();
        0.7 * overcast * (1.0 - 0.8 * overcast) * (1.0 - 0.8 * self.clouds.precipitation)
    }
}
