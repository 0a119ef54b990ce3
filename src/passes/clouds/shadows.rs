//! Cascaded Beer shadow maps: marched on the compute queue, and handed to the graphics queue.

use std::rc::Rc;

use anyhow::Result;
use glam::{DMat3, DVec2, DVec3, UVec2, Vec3Swizzles};

use super::Model;
use crate::gpu::blocks::{Cascade, Daylight, ShadowPush};
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Pipeline, Queue,
    ScopeBuilder, Signal, Stage, Workload, shaders,
};
use crate::physics::planet::{RADIUS_M, stance};
use crate::scene::{CloudShadows, Quality, Time};

/// Where a map lies, in the air that the wind carries.
#[derive(Clone, Copy, Default)]
struct Aim {
    /// The third points at the sun.
    axes: DMat3,
    /// In those axes.
    centre: DVec3,
    sizes: [DVec2; 3],
}

pub struct Shadows {
    /// Frames in flight still read the older while the newer is marched. It is then discarded, so ownership never
    /// has to come back.
    pub maps: [Image; 2],
    pub newest: usize,
    sets: [DescriptorSet; 2],
    pipeline: Pipeline,
    aim: Aim,
    extent: f64,
    cascades: usize,
    steps: u32,
    deepest: f32,
}

impl Shadows {
    pub fn new(
        device: &Rc<Device>,
        settings: &CloudShadows,
        model: &Model,
        quality: Quality,
        picture: UVec2,
    ) -> Result<Self> {
        // A thumbnail cannot show more texels than it has pixels.
        let finest = quality.pick([256, 256, 512, 1024]).min(picture.max_element().next_power_of_two().max(64));
        let (cascades, side) = (quality.pick([2, 3, 3, 3]), settings.resolution.unwrap_or(finest));
        let (size, usage) = (UVec2::new(cascades * side, side), ImageUsage::STORAGE | ImageUsage::SAMPLED);
        let map = |name| Image::new(device, name, size, Format::R16G16B16A16_SFLOAT, usage);
        let maps = [map("clouds.shadow-map[0]")?, map("clouds.shadow-map[1]")?];
        let pipeline = Pipeline::specialized(device, &shaders::CLOUDS_SHADOW_COMP, &model.shadow_constants())?;
        let set = |side: usize| pipeline.set(1, &[("map", Descriptor::Storage(maps[side].whole()))]);
        Ok(Self {
            sets: [set(0)?, set(1)?],
            maps,
            newest: 0,
            pipeline,
            aim: Aim::default(),
            extent: settings.extent,
            cascades: cascades as usize,
            steps: quality.pick([25, 50, 50, 50]),
            deepest: quality.pick([30.0, 60.0, 60.0, 60.0]),
        })
    }

    /// Turns to the other map, and lays its cascades round the camera. `cast` must follow in the same frame.
    pub fn aim(&mut self, model: &Model, time: Time, eye: DVec3, sun: DVec3) {
        let across = DVec3::Y.cross(sun).try_normalize().unwrap_or(DVec3::X);
        let (axes, (up, altitude)) = (DMat3::from_cols(across, sun.cross(across), sun), stance(eye));
        let [base, top] = model.fixed.shadow_altitudes.as_dvec2().to_array();
        // From high up more ground is in view. Doubling keeps the texels still in between.
        let widest = self.extent * (altitude / 10e3).max(1.0).log2().ceil().exp2().min(32.0);
        let size = |index: usize| {
            // A cylinder of air from the ground to the top, as the sun sees it.
            let width = widest / 4f64.powi(self.cascades as i32 - 1 - index as i32);
            DVec2::new(
                width,
                width * sun.y.abs() + 1.5 * top * sun.xz().length() + width * width / (4.0 * RADIUS_M) + 1.0,
            )
        };
        let centre = eye + up * (0.5 * base - altitude + 0.25 * top) - model.drift(time);
        self.aim = Aim { axes, centre: axes.transpose() * centre, sizes: [0, 1, 2].map(size) };
        self.newest = 1 - self.newest;
    }

    /// Tells shaders where the newest map lies now. It moves with the wind, so its shadows glide between updates.
    pub fn describe(&self, daylight: &mut Daylight, model: &Model, time: Time, eye: DVec3) {
        let (Aim { axes, centre, sizes }, side) = (self.aim, f64::from(self.maps[0].extent().y));
        let (eye_in_air, seen) = (eye - model.drift(time), axes.transpose() * (eye - model.drift(time)));
        // Whole texels, so that the same rays are marched as the camera moves.
        let cascade = |size: DVec2| {
            let corner = (centre.xy() / size * side).round();
            Cascade {
                offset: (seen.xy() - corner * size / side).as_vec2(),
                inverse_size: size.recip().as_vec2(),
                corner: corner.as_ivec2(),
            }
        };
        (daylight.light_axes, daylight.light_depth) = (axes.as_mat3(), (seen.z - centre.z) as f32);
        (daylight.cascades, daylight.cascade_count) = (sizes.map(cascade), self.cascades as i32);
        daylight.eye_in_air = eye_in_air.as_vec3();
    }

    pub fn cast(&self, commands: &mut Commands, frame_set: &DescriptorSet, model: &Model, fields: &DescriptorSet) {
        let map = &self.maps[self.newest];
        let (shell, sun_height) = (model.fixed.shadow_altitudes, self.aim.axes.z_axis.y as f32);
        let spacing = ((shell.y - shell.x) / sun_height.max(0.03) / self.steps as f32).clamp(100.0, 1000.0);
        commands.barrier(
            "clouds.before-shadow",
            "The map is stored anew, and needs the layout for it. A fence has already ended its last readers.",
            [map.barrier()
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .layout(Layout::UNDEFINED, Layout::GENERAL)],
        );
        let push = ShadowPush { spacing, steps: 2 * self.steps, deepest: self.deepest };
        commands.dispatch(
            "clouds.shadow",
            &self.pipeline,
            &[frame_set, &self.sets[self.newest], fields],
            &push,
            Workload { invocations: map.extent(), steps_each: 4 * u64::from(push.steps) },
        );
        if commands.queue() == Queue::Compute {
            commands.barrier(
                "clouds.release",
                "The compute family makes the map available and gives it up. Both halves name the same change of layout.",
                [self.handover().src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE).transfer(Queue::Compute, Queue::Graphics)],
            );
        }
    }

    /// `cast` is the signal of the batch that marched the map.
    pub fn acquire(&self, commands: &mut Commands, cast: Signal) {
        let to_shaders = self.handover().dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ);
        if commands.frames.has_compute_queue() {
            commands.wait_for(cast, Stage::ALL_COMMANDS);
            commands.barrier(
                "clouds.acquire",
                "The graphics family takes the map, for the ground, the objects and the clouds to sample.",
                [to_shaders.transfer(Queue::Compute, Queue::Graphics)],
            );
        } else {
            commands.barrier(
                "clouds.shadow-to-sample",
                "The ground, the objects and the clouds sample the map that was just stored.",
                [to_shaders.src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)],
            );
        }
    }

    fn handover(&self) -> ScopeBuilder {
        self.maps[self.newest].barrier().layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)
    }
}
