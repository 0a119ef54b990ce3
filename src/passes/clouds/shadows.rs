//! Cascaded Beer shadow maps. The compute queue marches them, and both queues read them.

use std::rc::Rc;

use anyhow::Result;
use glam::{DMat3, DVec2, DVec3, UVec2, Vec3Swizzles};

use super::model::Model;
use crate::gpu::blocks::{Cascade, CloudShadowPush, Daylight};
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Stage, Variants, Workload,
    shaders,
};
use crate::physics::planet::{LocalVertical, RADIUS_M, local_vertical};
use crate::scene::{CloudShadows, Quality, Time};

const MAX_CASCADES: usize = 3;

pub(crate) struct Shadows {
    /// Frames in flight still read one side while the other is marched. The march of the picture and the lighting
    /// sample a map at the same time, on two queues, which only concurrent sharing allows.
    pub maps: [Image; 2],
    sets: [DescriptorSet; 2],
    pipelines: Variants,
    placement: MapPlacement,
    cascade_count: usize,
    /// The number of samples that a ray aims to take across the layers.
    target_steps: u32,
    max_optical_depth: f32,
}

/// Where the newest map lies, in a space that moves with the wind.
#[derive(Clone, Copy, Default)]
struct MapPlacement {
    /// The axes of light space. The third points at the sun.
    axes: DMat3,
    /// The centre of all the cascades, in light space.
    centre: DVec3,
    /// The width and the height of each cascade, in metres.
    cascade_sizes: [DVec2; MAX_CASCADES],
}

impl Shadows {
    pub fn new(device: &Rc<Device>, settings: &CloudShadows, quality: Quality, picture_size: UVec2) -> Result<Self> {
        // A thumbnail cannot show more texels than it has pixels.
        let max_useful_resolution = picture_size.max_element().next_power_of_two().max(64);
        let resolution = settings.resolution.unwrap_or(quality.pick([256, 256, 512, 1024]).min(max_useful_resolution));
        let cascade_count = quality.pick([2, 3, 3, 3]);
        let size = UVec2::new(cascade_count * resolution, resolution);
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED;
        let new_map = |name| Image::shared(device, name, size.extend(1), Format::R16G16B16A16_SFLOAT, usage);
        let maps = [new_map("clouds.shadow-map[0]")?, new_map("clouds.shadow-map[1]")?];
        let shader = &shaders::CLOUDS_SHADOW_COMP;
        let new_set =
            |map: &Image| DescriptorSet::new(device, shader, 1, &[("shadow_map", Descriptor::Storage(map.whole()))]);
        Ok(Self {
            sets: [new_set(&maps[0])?, new_set(&maps[1])?],
            maps,
            pipelines: Variants::new(device, shader),
            placement: MapPlacement::default(),
            cascade_count: cascade_count as usize,
            target_steps: quality.pick([25, 50, 50, 50]),
            max_optical_depth: quality.pick([30.0, 60.0, 60.0, 60.0]),
        })
    }

    /// Centres the cascades of the next map on the camera. [`Self::cast`] must follow in the same frame.
    pub(super) fn place_next_map(&mut self, model: &Model, time: Time, eye: DVec3, sun: DVec3) {
        let across = DVec3::Y.cross(sun).try_normalize().unwrap_or(DVec3::X);
        let axes = DMat3::from_cols(across, sun.cross(across), sun);
        let LocalVertical { up, altitude } = local_vertical(eye);
        let base = f64::from(model.shadow_shell.low);
        let top = f64::from(model.shadow_shell.high);

        // From high up, more ground is in view. The map grows by doubling, so that its texels stay still in between.
        let growth = (altitude / 10e3).max(1.0).log2().ceil().exp2().min(32.0);
        let max_width = model.clouds.shadows.extent * growth;
        let cascade_sizes = std::array::from_fn(|index| {
            // A cascade covers a cylinder of air, from the ground to the top of the clouds, as the sun sees it.
            let width = max_width / 4f64.powi(self.cascade_count as i32 - 1 - index as i32);
            let curvature = width * width / (4.0 * RADIUS_M);
            DVec2::new(width, width * sun.y.abs() + 1.5 * top * sun.xz().length() + curvature + 1.0)
        });
        let centre = eye + up * (0.5 * base - altitude + 0.25 * top) - model.drift(time);
        self.placement = MapPlacement { axes, centre: axes.transpose() * centre, cascade_sizes };
    }

    /// Tells shaders where the newest map lies now. It moves with the wind, so its shadows glide between renewals.
    pub(super) fn describe(&self, daylight: &mut Daylight, model: &Model, time: Time, eye: DVec3) {
        let MapPlacement { axes, centre, cascade_sizes } = self.placement;
        let resolution = f64::from(self.maps[0].extent().y);
        let eye_in_air = eye - model.drift(time);
        let eye_in_light_space = axes.transpose() * eye_in_air;
        daylight.cascades = cascade_sizes.map(|size| {
            // A cascade is snapped to whole texels, so that the same rays are marched as the camera moves.
            let centre_texel = (centre.xy() / size * resolution).round();
            Cascade {
                offset: (eye_in_light_space.xy() - centre_texel * size / resolution).as_vec2(),
                inverse_size: size.recip().as_vec2(),
                corner: centre_texel.as_ivec2(),
            }
        });
        daylight.cascade_count = self.cascade_count as i32;
        daylight.light_axes = axes.as_mat3();
        daylight.light_depth = (eye_in_light_space.z - centre.z) as f32;
        daylight.eye_in_air = eye_in_air.as_vec3();
    }

    /// Marches one side. [`Self::finish`] must follow, after any passes that may overlap this one.
    pub(super) fn cast(
        &mut self,
        commands: &mut Commands,
        frame_set: &DescriptorSet,
        model: &Model,
        model_set: &DescriptorSet,
        side: usize,
    ) -> Result<()> {
        let map = &self.maps[side];
        let sun_height = self.placement.axes.z_axis.y as f32;
        let path_through_layers = (model.shadow_shell.high - model.shadow_shell.low) / sun_height.max(0.03);
        let push = CloudShadowPush {
            plane_spacing: (path_through_layers / self.target_steps as f32).clamp(100.0, 1000.0),
            max_steps: 2 * self.target_steps,
            max_optical_depth: self.max_optical_depth,
        };

        commands.barrier(
            "clouds.before-shadow",
            "Storing needs the layout GENERAL. There is nothing to wait for: this map was last read at least two \
             frames ago, and the host has waited for that frame's fence.",
            [map.barrier()
                .src(Stage::NONE, Access::NONE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .layout(Layout::UNDEFINED, Layout::GENERAL)],
        );
        let pipeline = self.pipelines.get(&model.specialization.for_shadows().constants())?;
        let sets = [frame_set, &self.sets[side], model_set];
        let workload = Workload { invocations: map.extent(), steps_each: 4 * u64::from(push.max_steps) };
        commands.dispatch("clouds.shadow", pipeline, &sets, &push, workload);
        Ok(())
    }

    /// Makes the side that was just marched ready to be sampled.
    pub fn finish(&self, commands: &mut Commands, side: usize) {
        commands.barrier(
            "clouds.shadow-to-sample",
            "The ground, the objects and the clouds sample the map that was just stored.",
            [self.maps[side]
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
    }
}
