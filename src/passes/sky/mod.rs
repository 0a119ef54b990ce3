//! The atmosphere, as the tables of Hillaire 2020, "A Scalable and Production Ready Sky and Atmosphere Rendering
//! Technique". Three depend only on the air, and are made at load. Two follow the camera's altitude and the sun.

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{DVec3, UVec2, Vec3, Vec3Swizzles};

use super::SUN_IRRADIANCE;
use crate::gpu::bake::bake;
use crate::gpu::blocks::{AirPush, Daylight};
use crate::gpu::{
    Commands, Constants, Descriptor, DescriptorSet, Format, Image, ImageUsage, ImageView, Pipeline, Sampler, shaders,
};
use crate::physics::planet::{AIR_HEIGHT_M, angle_to_limb, stance};
use crate::scene::{Sky, Time};

// As in `glsl/lib/air_tables.glsl`.
const TRANSMITTANCE_SIZE: UVec2 = UVec2::new(256, 64);
const BY_SUN_SIZE: UVec2 = UVec2::new(64, 32);
const SKY_VIEW_SIZE: UVec2 = UVec2::new(96, 108);
const AERIAL_SIZE: UVec2 = UVec2::new(32, 48);
const AERIAL_SLICES: u32 = 32;

pub struct Atmosphere {
    pub transmittance: Image,
    pub skylight: Image,
    pub sky_view: Image,
    pub aerial: Image,
    _multiple: Image,
    sky: Sky,
    air: AirPush,
    /// What makes the sky view, the aerial slices and the panorama.
    bakers: [(Pipeline, DescriptorSet); 3],
}

impl Atmosphere {
    /// `probe` is the first level of the panorama.
    pub fn new(commands: &mut Commands, sky: &Sky, probe: &ImageView) -> Result<Self> {
        let (device, air) = (commands.gpu(), AirPush { ground: sky.ground.linear(), haze: sky.haze as f32 });
        let table =
            |name, size, format| Image::new(&device, name, size, format, ImageUsage::SAMPLED | ImageUsage::STORAGE);
        // Twilight is too faint for half floats. The two that follow the camera are scaled instead.
        let (half, full) = (Format::R16G16B16A16_SFLOAT, Format::R32G32B32A32_SFLOAT);
        let transmittance = table("sky.transmittance", TRANSMITTANCE_SIZE, half)?;
        let (multiple, skylight) =
            (table("sky.multiple", BY_SUN_SIZE, full)?, table("sky.skylight", BY_SUN_SIZE, full)?);
        let sky_view = table("sky.view", SKY_VIEW_SIZE, half)?;
        let aerial = table("sky.aerial", AERIAL_SIZE * UVec2::new(AERIAL_SLICES, 1), half)?;

        let baker = |shader, constants: &Constants, inputs: &[(&'static str, &Image)], baked| {
            let pipeline = Pipeline::specialized(&device, shader, constants)?;
            let inputs =
                inputs.iter().map(|(name, image)| (*name, Descriptor::Sampled(image.whole(), Sampler::Linear)));
            let set = pipeline.set(1, &inputs.chain([("baked", Descriptor::Storage(baked))]).collect::<Vec<_>>())?;
            anyhow::Ok((pipeline, set))
        };
        let earlier = [("transmittance", &transmittance), ("multiple", &multiple)];
        let fixed = [
            ("sky.transmittance", &shaders::SKY_TRANSMITTANCE_COMP, &earlier[..0], &transmittance),
            ("sky.multiple", &shaders::SKY_MULTIPLE_COMP, &earlier[..1], &multiple),
            ("sky.skylight", &shaders::SKY_SKYLIGHT_COMP, &earlier[..2], &skylight),
        ];
        for (name, shader, inputs, table) in fixed {
            let (pipeline, set) = baker(shader, &Constants::default(), inputs, table.whole())?;
            bake(commands, name, &pipeline, &[&set], &air, table.whole(), table.extent());
        }
        let bakers = [
            baker(
                &shaders::SKY_VIEW_COMP,
                &Constants::default().with("SLICED", false),
                &earlier[1..],
                sky_view.whole(),
            )?,
            baker(&shaders::SKY_VIEW_COMP, &Constants::default().with("SLICED", true), &earlier[1..], aerial.whole())?,
            baker(&shaders::SKY_PROBE_COMP, &Constants::default(), &[], probe)?,
        ];
        Ok(Self { transmittance, skylight, sky_view, aerial, _multiple: multiple, sky: sky.clone(), air, bakers })
    }

    /// The sky's share of the frame's uniforms, with no clouds in it.
    pub fn daylight(&self, time: Time, eye: DVec3) -> Daylight {
        let ((up, altitude), sun) = (stance(eye), self.sky.sun(time));
        let horizon = angle_to_limb(altitude, 0.0);
        // Rayleigh's and the aerosols' coefficients, some hundreds of metres up.
        let extinction = Vec3::new(5.8, 13.6, 33.1) + 2.7 * self.air.haze;
        Daylight {
            up: up.as_vec3(),
            altitude: altitude as f32,
            eye: eye.xz().as_vec2(),
            sun: sun.as_vec3(),
            sunward: sun.reject_from_normalized(up).try_normalize().unwrap_or(up.any_orthonormal_vector()).as_vec3(),
            sun_irradiance: SUN_IRRADIANCE * self.sky.intensity as f32,
            horizon: horizon as f32,
            dome: (horizon - angle_to_limb(altitude, AIR_HEIGHT_M)) as f32,
            reddening: extinction / extinction.y,
            ground: self.air.ground,
            ..Daylight::zeroed()
        }
    }

    pub fn update_luts(&self, commands: &mut Commands, frame_set: &DescriptorSet) {
        let tables = [("sky.view", &self.sky_view, SKY_VIEW_SIZE), ("sky.aerial", &self.aerial, AERIAL_SIZE)];
        for ((name, table, invocations), (pipeline, set)) in tables.into_iter().zip(&self.bakers) {
            bake(commands, name, pipeline, &[frame_set, set], &self.air, table.whole(), invocations);
        }
    }

    /// Paints the clear sky into `probe`.
    pub fn draw_environment(&self, commands: &mut Commands, frame_set: &DescriptorSet, probe: &ImageView) {
        let (pipeline, set) = &self.bakers[2];
        bake(commands, "sky.probe", pipeline, &[frame_set, set], &(), probe, probe.extent);
    }
}
