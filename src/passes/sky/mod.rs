//! The atmosphere, as the lookup tables (LUTs) of Hillaire 2020, "A Scalable and Production Ready Sky and Atmosphere
//! Rendering Technique".
//!
//! The transmittance, multiple-scattering and skylight LUTs depend only on the air, so they are baked at load and
//! when the air is edited. The sky-view and aerial-perspective LUTs follow the camera's altitude and the sun.

mod lut;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{DVec3, UVec2, Vec3, Vec3Swizzles};
use lut::{Lut, LutInfo};

use super::SUN_IRRADIANCE;
use crate::gpu::bake::bake;
use crate::gpu::blocks::{AirPush, Daylight};
use crate::gpu::{Commands, Constants, Descriptor, DescriptorSet, Format, ImageView, Pipeline, shaders};
use crate::physics::planet::{AIR_HEIGHT_M, LocalVertical, angle_to_limb, local_vertical};
use crate::scene::{Sky, Time};

// These sizes are as in `glsl/lib/air_tables.glsl`.
const TRANSMITTANCE_SIZE: UVec2 = UVec2::new(256, 64);
const BY_SUN_SIZE: UVec2 = UVec2::new(64, 32);
const SKY_VIEW_SIZE: UVec2 = UVec2::new(96, 108);
const AERIAL_SLICE_SIZE: UVec2 = UVec2::new(32, 48);
const AERIAL_SLICES: u32 = 32;

const HALF_FLOATS: Format = Format::R16G16B16A16_SFLOAT;
/// Twilight is too faint for half floats. The two LUTs that follow the camera are scaled instead.
const FULL_FLOATS: Format = Format::R32G32B32A32_SFLOAT;

pub(crate) struct Atmosphere {
    pub transmittance: Lut,
    multiple_scattering: Lut,
    pub skylight: Lut,
    pub sky_view: Lut,
    pub aerial_perspective: Lut,
    environment_pipeline: Pipeline,
    environment_set: DescriptorSet,
    sky: Sky,
}

impl Atmosphere {
    /// Records the passes that bake the air's LUTs. `environment` is the first mip level of the environment map.
    pub fn new(commands: &mut Commands, sky: &Sky, environment: &ImageView) -> Result<Self> {
        let device = commands.gpu();
        let transmittance = Lut::new(
            &device,
            LutInfo {
                name: "sky.transmittance",
                shader: &shaders::SKY_TRANSMITTANCE_LUT_COMP,
                constants: Constants::default(),
                format: HALF_FLOATS,
                slice_size: TRANSMITTANCE_SIZE,
                slices: 1,
                inputs: vec![],
            },
        )?;
        let multiple_scattering = Lut::new(
            &device,
            LutInfo {
                name: "sky.multiple-scattering",
                shader: &shaders::SKY_MULTIPLE_SCATTERING_LUT_COMP,
                constants: Constants::default(),
                format: FULL_FLOATS,
                slice_size: BY_SUN_SIZE,
                slices: 1,
                inputs: vec![("transmittance", transmittance.sampled())],
            },
        )?;
        let skylight = Lut::new(
            &device,
            LutInfo {
                name: "sky.skylight",
                shader: &shaders::SKY_SKYLIGHT_LUT_COMP,
                constants: Constants::default(),
                format: FULL_FLOATS,
                slice_size: BY_SUN_SIZE,
                slices: 1,
                inputs: vec![
                    ("transmittance", transmittance.sampled()),
                    ("multiple_scattering", multiple_scattering.sampled()),
                ],
            },
        )?;
        // The next two find the transmittance LUT in set 0.
        let sky_view = Lut::new(
            &device,
            LutInfo {
                name: "sky.view",
                shader: &shaders::SKY_VIEW_LUT_COMP,
                constants: Constants::default().with("IS_AERIAL_PERSPECTIVE", false),
                format: HALF_FLOATS,
                slice_size: SKY_VIEW_SIZE,
                slices: 1,
                inputs: vec![("multiple_scattering", multiple_scattering.sampled())],
            },
        )?;
        let aerial_perspective = Lut::new(
            &device,
            LutInfo {
                name: "sky.aerial-perspective",
                shader: &shaders::SKY_VIEW_LUT_COMP,
                constants: Constants::default().with("IS_AERIAL_PERSPECTIVE", true),
                format: HALF_FLOATS,
                slice_size: AERIAL_SLICE_SIZE,
                slices: AERIAL_SLICES,
                inputs: vec![("multiple_scattering", multiple_scattering.sampled())],
            },
        )?;
        let environment_pipeline = Pipeline::compute(&device, &shaders::SKY_ENVIRONMENT_MAP_COMP)?;
        let environment_set = environment_pipeline.set(1, &[("environment_map", Descriptor::Storage(environment))])?;

        let atmosphere = Self {
            transmittance,
            multiple_scattering,
            skylight,
            sky_view,
            aerial_perspective,
            environment_pipeline,
            environment_set,
            sky: sky.clone(),
        };
        atmosphere.bake_air_luts(commands);
        Ok(atmosphere)
    }

    /// Takes an edited sky, and bakes the air's LUTs again if the air has changed. The caller must then have the other
    /// two LUTs drawn again, with [`Self::draw_view_luts`].
    pub fn update(&mut self, commands: &mut Commands, sky: &Sky) {
        let has_air_changed = sky.haze != self.sky.haze || sky.ground != self.sky.ground;
        self.sky = sky.clone();
        if has_air_changed {
            self.bake_air_luts(commands);
        }
    }

    /// Each of these LUTs reads those before it.
    fn bake_air_luts(&self, commands: &mut Commands) {
        let air = self.air();
        self.transmittance.bake(commands, None, &air);
        self.multiple_scattering.bake(commands, None, &air);
        self.skylight.bake(commands, None, &air);
    }

    /// Draws the sky-view and aerial-perspective LUTs, for the sun and the altitude that `lit_frame_set` gives.
    pub fn draw_view_luts(&self, commands: &mut Commands, lit_frame_set: &DescriptorSet) {
        let air = self.air();
        self.sky_view.bake(commands, Some(lit_frame_set), &air);
        self.aerial_perspective.bake(commands, Some(lit_frame_set), &air);
    }

    /// Draws the clear sky into `environment`, the image that [`Self::new`] was given.
    pub fn draw_environment(&self, commands: &mut Commands, lit_frame_set: &DescriptorSet, environment: &ImageView) {
        let sets = [lit_frame_set, &self.environment_set];
        bake(commands, "sky.environment-map", &self.environment_pipeline, &sets, &(), environment, environment.extent);
    }

    /// The direction towards the sun.
    pub fn sun(&self, time: Time) -> DVec3 {
        self.sky.sun(time)
    }

    /// The sky's share of the frame's uniforms, with no clouds in it.
    pub fn daylight(&self, time: Time, eye: DVec3) -> Daylight {
        let air = self.air();
        let sun = self.sun(time);
        let LocalVertical { up, altitude } = local_vertical(eye);
        let level_to_sun = sun.reject_from_normalized(up).try_normalize().unwrap_or(up.any_orthonormal_vector());
        let horizon = angle_to_limb(altitude, 0.0);
        // This is the extinction of the molecules and the aerosols some hundreds of metres up, per 1,000 km.
        let extinction = Vec3::new(5.8, 13.6, 33.1) + 2.7 * air.haze;
        Daylight {
            up: up.as_vec3(),
            altitude: altitude as f32,
            eye: eye.xz().as_vec2(),
            sun: sun.as_vec3(),
            sunward: level_to_sun.as_vec3(),
            sun_irradiance: SUN_IRRADIANCE * self.sky.intensity as f32,
            horizon: horizon as f32,
            dome: (horizon - angle_to_limb(altitude, AIR_HEIGHT_M)) as f32,
            reddening: extinction / extinction.y,
            ground: air.ground_albedo,
            ..Daylight::zeroed()
        }
    }

    fn air(&self) -> AirPush {
        AirPush { ground_albedo: self.sky.ground.linear(), haze: self.sky.haze as f32 }
    }
}
