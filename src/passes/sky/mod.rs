//! The atmosphere, as the lookup tables (LUTs) of Hillaire 2020, "A Scalable and Production Ready Sky and Atmosphere
//! Rendering Technique".
//!
//! The transmittance, multiple-scattering and skylight LUTs depend only on the air, so they are baked at load and
//! when the air is edited. The sky-view and aerial-perspective LUTs follow the camera's altitude and the sun.

mod lut;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{DVec3, UVec2, Vec3, Vec3Swizzles};
use lut::{AirLut, AirLutInfo, ViewLut, ViewLutInfo};

use super::SUN_IRRADIANCE;
use crate::gpu::bake::bake;
use crate::gpu::blocks::{AirPush, Daylight};
use crate::gpu::{Access, Commands, Descriptor, DescriptorSet, Format, ImageView, Layout, Pipeline, Stage, shaders};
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
    pub transmittance: AirLut,
    multiple_scattering: AirLut,
    pub skylight: AirLut,
    pub sky_view: ViewLut,
    pub aerial_perspective: ViewLut,
    environment_pipeline: Pipeline,
    environment_sets: [DescriptorSet; 2],
    sky: Sky,
}

impl Atmosphere {
    /// Records the passes that bake the air's LUTs. `environment` has the first mip level of each side of the
    /// environment map.
    pub fn new(commands: &mut Commands, sky: &Sky, environment: [&ImageView; 2]) -> Result<Self> {
        let device = commands.gpu();
        let transmittance = AirLut::new(
            &device,
            AirLutInfo {
                name: "sky.transmittance",
                shader: &shaders::SKY_TRANSMITTANCE_LUT_COMP,
                format: HALF_FLOATS,
                size: TRANSMITTANCE_SIZE,
                inputs: vec![],
            },
        )?;
        let multiple_scattering = AirLut::new(
            &device,
            AirLutInfo {
                name: "sky.multiple-scattering",
                shader: &shaders::SKY_MULTIPLE_SCATTERING_LUT_COMP,
                format: FULL_FLOATS,
                size: BY_SUN_SIZE,
                inputs: vec![("transmittance", transmittance.sampled())],
            },
        )?;
        let skylight = AirLut::new(
            &device,
            AirLutInfo {
                name: "sky.skylight",
                shader: &shaders::SKY_SKYLIGHT_LUT_COMP,
                format: FULL_FLOATS,
                size: BY_SUN_SIZE,
                inputs: vec![
                    ("transmittance", transmittance.sampled()),
                    ("multiple_scattering", multiple_scattering.sampled()),
                ],
            },
        )?;
        let sky_view_info = ViewLutInfo { name: "sky.view", slice_size: SKY_VIEW_SIZE, slices: 1 };
        let sky_view = ViewLut::new(&device, sky_view_info, &multiple_scattering)?;
        let aerial_info =
            ViewLutInfo { name: "sky.aerial-perspective", slice_size: AERIAL_SLICE_SIZE, slices: AERIAL_SLICES };
        let aerial_perspective = ViewLut::new(&device, aerial_info, &multiple_scattering)?;
        let environment_pipeline = Pipeline::compute(&device, &shaders::SKY_ENVIRONMENT_MAP_COMP)?;
        let environment_set = |level| environment_pipeline.set(1, &[("environment_map", Descriptor::Storage(level))]);
        let environment_sets = [environment_set(environment[0])?, environment_set(environment[1])?];

        let atmosphere = Self {
            transmittance,
            multiple_scattering,
            skylight,
            sky_view,
            aerial_perspective,
            environment_pipeline,
            environment_sets,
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
        self.transmittance.bake(commands, &air);
        self.multiple_scattering.bake(commands, &air);
        self.skylight.bake(commands, &air);
    }

    /// Draws one side of the sky-view and aerial-perspective LUTs, for the sun and the altitude in `sky_frame_set`.
    pub fn draw_view_luts(&self, commands: &mut Commands, sky_frame_set: &DescriptorSet, side: usize) {
        let luts = [&self.sky_view, &self.aerial_perspective];
        commands.barrier(
            "sky.before-view-luts",
            "Storing needs the layout GENERAL. There is nothing to wait for: this side was last read at least two \
             frames ago, and the host has waited for that frame's fence.",
            luts.map(|lut| {
                lut.sides[side]
                    .barrier()
                    .src(Stage::NONE, Access::NONE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .layout(Layout::UNDEFINED, Layout::GENERAL)
            }),
        );
        for lut in luts {
            lut.draw(commands, sky_frame_set, side, &self.air());
        }
        commands.barrier(
            "sky.view-luts-to-sample",
            "The environment map, the clouds and all that is seen through the air sample the two LUTs.",
            luts.map(|lut| {
                lut.sides[side]
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)
            }),
        );
    }

    /// Draws the clear sky into `environment`, the image that [`Self::new`] was given for this side.
    pub fn draw_environment(
        &self,
        commands: &mut Commands,
        sky_frame_set: &DescriptorSet,
        side: usize,
        environment: &ImageView,
    ) {
        let sets = [sky_frame_set, &self.environment_sets[side]];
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
