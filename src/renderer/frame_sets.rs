//! Descriptor set 0: the uniforms of `glsl/lib/frame.glsl`, the images of `glsl/lib/light_maps.glsl`, and the tables of
//! `glsl/world/ray_tables.glsl`.

use std::f32::consts::PI;
use std::rc::Rc;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{DVec3, Mat3, Vec2, Vec3, Vec3Swizzles};

use super::plan::{FramePlan, ViewPlan};
use super::sky_lighting::{RenewalSets, SkyLighting};
use crate::gpu::blocks::{Change, Frame, Rays, Sunlight};
use crate::gpu::{
    Buffer, Descriptor, DescriptorSet, Device, FRAMES_IN_FLIGHT, Frames, Image, PerFrame, Sampler, per_frame, shaders,
};
use crate::passes::backdrop::describe_background;
use crate::passes::environment::EnvironmentMap;
use crate::passes::{RenderView, Targets, pre_exposure};
use crate::scene::{Flagstones, Floor, Matte, Mirror, Scene, Sun, Time, limits};
use crate::world::{LightTable, PerView, World, change_rows, per_view};

/// The effects whose images light a scene.
#[derive(Clone, Copy)]
pub(super) struct LightMaps<'a> {
    pub environment: &'a EnvironmentMap,
    pub sky: Option<&'a SkyLighting>,
    pub sun_shadow: Option<&'a Image>,
}

pub(super) struct FrameSets {
    views: PerView<Slot>,
    /// The passes that renew the sky's lighting work for an instant of their own, and so have their own uniforms.
    sky_renewals: PerFrame<Slot>,
    /// So do the materials that fill the surface cache.
    cache_fills: PerFrame<Slot>,
    /// Which side of the sky's lighting this frame reads.
    sky_side: usize,
    /// The factor from radiance to what this frame's colour target holds.
    pre_exposure: f32,
}

struct Slot {
    uniforms: Buffer,
    lights: LightTable,
    changes: Buffer,
    set: DescriptorSet,
    /// These add the light maps. There is one for each side of the sky's lighting.
    lit_sets: [DescriptorSet; 2],
    /// These leave out the sun's shadow map, so that the compute queue binds no image of the graphics family's own.
    sky_sets: [DescriptorSet; 2],
    /// These also add the tables for rays, if the world has them.
    ray_sets: Option<[DescriptorSet; 2]>,
}

impl FrameSets {
    pub fn new(frames: &Frames, world: &World, maps: LightMaps) -> Result<Self> {
        let slot = |name: &str, index| Slot::new(&frames.device, name, index, world, maps);
        Ok(Self {
            views: per_view(|index| slot("frame", index))?,
            sky_renewals: per_frame(|index| slot("sky.renewal", index))?,
            cache_fills: per_frame(|index| slot("light.cache-fill", index))?,
            sky_side: 0,
            pre_exposure: 1.0,
        })
    }

    /// Writes the uniforms, the lights and the changes of each view of a frame.
    pub fn write(&mut self, frames: &mut Frames, world: &World, plan: &FramePlan, maps: LightMaps) {
        let scene = &world.loaded.scene;
        self.sky_side = maps.sky.map_or(0, |sky| sky.side);
        for view in plan.views() {
            let slot = &mut self.views[view.slot(frames)];
            let lights = slot.lights.write(frames, &world.loaded, plan.request.time, view.camera.eye);
            frames.write(&mut slot.changes, &change_rows(&world.loaded, plan.request.time, view.camera.eye));
            let mut uniforms = Frame {
                light_count: lights.count,
                light_grid: lights.grid,
                rays: ray_uniforms(world, plan, view),
                ..view_uniforms(scene, plan, view, maps)
            };
            self.pre_exposure = pre_exposure(scene, plan.request.view, uniforms.panorama_scale);
            uniforms.pre_exposure = self.pre_exposure;
            uniforms.inverse_pre_exposure = self.pre_exposure.recip();
            frames.write(&mut slot.uniforms, &[uniforms]);
        }
        // A renewal's uniforms hold nothing of the frame that happens to make it.
        if let Some(renewal) = plan.sky_renewal {
            let uniforms = environment_uniforms(scene, renewal.time, renewal.eye, maps);
            frames.write(&mut self.sky_renewals[frames.slot()].uniforms, &[uniforms]);
        }
    }

    /// Writes uniforms for the materials that fill the surface cache, and returns their set. No camera sees those
    /// points, so any finite view serves.
    pub fn for_surface_cache(&mut self, frames: &mut Frames) -> &DescriptorSet {
        let slot = &mut self.cache_fills[frames.slot()];
        // The cache outlasts any change of exposure. With this factor, it takes emission of up to 15 million.
        let pre_exposure = 1.0 / 256.0;
        let uniforms = Frame {
            axes: Mat3::IDENTITY,
            size: Vec2::ONE,
            pixel_angle: 1.0,
            near: 1.0,
            pre_exposure,
            inverse_pre_exposure: 1.0 / pre_exposure,
            ..Zeroable::zeroed()
        };
        frames.write(&mut slot.uniforms, &[uniforms]);
        &slot.set
    }

    /// What the effects are told of one view.
    pub fn view<'a>(
        &'a self,
        frames: &Frames,
        plan: &FramePlan,
        view: &ViewPlan,
        targets: &'a Targets,
    ) -> RenderView<'a> {
        let slot = view.slot(frames);
        let request = &plan.request;
        RenderView {
            slot,
            time: request.time,
            camera: view.camera,
            diagnostic: request.view,
            pre_exposure: self.pre_exposure,
            spectral_shift: request.sampling.spectral_shift(),
            phase: request.sampling.phase(request.time),
            frame_set: &self.views[slot].set,
            lit_frame_set: &self.views[slot].lit_sets[self.sky_side],
            sky_frame_set: &self.views[slot].sky_sets[self.sky_side],
            ray_frame_set: self.views[slot].ray_sets.as_ref().map(|sets| &sets[self.sky_side]),
            light_budget: plan.light_budget,
            sample_index: request.sampling.index(),
            sample_count: request.sampling.count(),
            history_weight: request.sampling.light_history_weight().filter(|_| !view.is_reflection),
            targets,
        }
    }

    pub fn for_sky_renewal(&self, frames: &Frames) -> RenewalSets<'_> {
        let slot = &self.sky_renewals[frames.slot()];
        RenewalSets { frame_set: &slot.set, sky_frame_set: &slot.sky_sets[self.sky_side] }
    }
}

impl Slot {
    fn new(device: &Rc<Device>, name: &str, index: usize, world: &World, maps: LightMaps) -> Result<Self> {
        let uniforms = Buffer::uniform::<Frame>(device, &format!("{name}[{index}]"))?;
        let suffix = if name == "frame" { format!("[{index}]") } else { format!("[{name} {index}]") };
        let lights = LightTable::new(device, &suffix)?;
        let changes = Buffer::host_table::<[Change; limits::CHANGES]>(device, &format!("world.changes{suffix}"))?;
        let buffers = || {
            let own =
                [("frame", Descriptor::Buffer(uniforms.whole())), ("changes", Descriptor::Buffer(changes.whole()))];
            [own, lights.descriptors()].concat()
        };

        // A map that the scene lacks is never read, but its binding must still name an image that is ready to be.
        let environment = maps.environment;
        let atmosphere = maps.sky.map(|sky| &sky.atmosphere);
        // A sky's irradiance map has no layout until the first renewal has ended, and that renewal binds this set.
        let placeholder =
            atmosphere.map_or(&environment.side(0).irradiance, |atmosphere| &atmosphere.transmittance.image);
        let clouds = maps.sky.and_then(|sky| sky.clouds.as_ref());
        let lit_descriptors = |side: usize, sun_shadow| {
            let images = [
                ("panorama", Some(&environment.side(side).panorama), Sampler::Panorama),
                ("irradiance", Some(&environment.side(side).irradiance), Sampler::Panorama),
                ("transmittance", atmosphere.map(|it| &it.transmittance.image), Sampler::Linear),
                ("skylight", atmosphere.map(|it| &it.skylight.image), Sampler::Linear),
                ("sky_view", atmosphere.map(|it| &it.sky_view.sides[side]), Sampler::Linear),
                ("aerial", atmosphere.map(|it| &it.aerial_perspective.sides[side]), Sampler::Linear),
                ("cloud_shadow", clouds.map(|it| &it.shadows.maps[side]), Sampler::Linear),
                ("sun_shadow", sun_shadow, Sampler::Nearest),
            ];
            let mut descriptors = buffers();
            for (name, image, sampler) in images {
                descriptors.push((name, Descriptor::sampled_or(image.map(Image::whole), sampler, placeholder.whole())));
            }
            descriptors
        };
        let lit_set = |side, sun_shadow| {
            DescriptorSet::new(device, &shaders::BACKDROP_DRAW_COMP, 0, &lit_descriptors(side, sun_shadow))
        };
        let ray_set = |side| {
            let lamps = environment.lamps.as_ref();
            let split_irradiance = lamps.map(|lamps| lamps.irradiance.whole());
            let lamp_samples = lamps.map_or(world.placeholder_texels(), |lamps| &lamps.sample_view);
            let mut descriptors = lit_descriptors(side, maps.sun_shadow);
            descriptors.push((
                "split_irradiance",
                Descriptor::sampled_or(split_irradiance, Sampler::Panorama, placeholder.whole()),
            ));
            descriptors.push(("lamp_samples", Descriptor::Texels(lamp_samples)));
            descriptors.extend(world.ray_descriptors(index % FRAMES_IN_FLIGHT));
            DescriptorSet::new(device, &shaders::LIGHT_BOUNCE_COMP, 0, &descriptors)
        };
        Ok(Self {
            set: DescriptorSet::new(device, &shaders::OPAQUE_CLASSIFY_COMP, 0, &buffers())?,
            lit_sets: [lit_set(0, maps.sun_shadow)?, lit_set(1, maps.sun_shadow)?],
            sky_sets: [lit_set(0, None)?, lit_set(1, None)?],
            ray_sets: if world.layout.rays.has_tables { Some([ray_set(0)?, ray_set(1)?]) } else { None },
            uniforms,
            lights,
            changes,
        })
    }
}

fn view_uniforms(scene: &Scene, plan: &FramePlan, view: &ViewPlan, maps: LightMaps) -> Frame {
    let camera = &view.camera;
    let time = plan.request.time;
    let sampling = plan.request.sampling;
    let sunward = scene.sunward(time).unwrap_or(DVec3::Y).as_vec3();
    let mut sun = Sunlight {
        axes: Mat3::from_cols(Vec3::ZERO, Vec3::ZERO, sunward),
        irradiance: scene.sun.as_ref().map_or(Vec3::ZERO, Sun::light),
        ..Zeroable::zeroed()
    };
    if let Some(cascades) = &plan.cascades {
        cascades.describe(&mut sun, camera.eye);
    }

    let floor_y = (scene.floor.height() - camera.eye.y) as f32;
    let mut frame = Frame {
        axes: camera.axes.as_mat3(),
        size: camera.size.as_vec2(),
        tan_half_fov: camera.tan_half_fov.as_vec2(),
        jitter: sampling.jitter() + camera.lens_shift().as_vec2(),
        pixel_angle: camera.pixel_angle() as f32,
        sample_angle: camera.pixel_angle() as f32 * sampling.footprint(),
        near: camera.near as f32,
        pullback: camera.pullback as f32,
        time: time.seconds() as f32,
        floor_y,
        lowest_seen: if view.is_reflection { floor_y } else { f32::MIN },
        sun,
        stars: scene.stars as f32,
        ..environment_uniforms(scene, time, camera.position(), maps)
    };
    // The ground's pattern is looked up by positions that are relative to the eye.
    frame.sky.eye = camera.eye.xz().as_vec2();
    describe_background(&mut frame, &scene.background);
    match scene.floor {
        Floor::None | Floor::ShadowCatcher(_) => {}
        Floor::Mirror(Mirror { color, .. }) => frame.floor_color = color.linear(),
        Floor::Flagstones(Flagstones { color, fade, .. }) | Floor::Matte(Matte { color, fade, .. }) => {
            frame.floor_color = color.linear();
            frame.floor_fade = fade as f32;
        }
    }
    frame
}

fn ray_uniforms(world: &World, plan: &FramePlan, view: &ViewPlan) -> Rays {
    let sampling = plan.request.sampling;
    let budget = &plan.light_budget;
    Rays {
        eye: (view.camera.eye - world.anchor()).as_vec3(),
        sample_index: sampling.index(),
        sample_run_bits: sampling.run_bits(),
        path_choice: sampling.path_choice(),
        sharp_bounces: budget.sharp_bounces as i32,
        min_path_weight: budget.min_path_weight,
        solids_shade_sun: world.loaded.scene.shadows.is_some().into(),
        cell_size: budget.cell_size as i32,
        pixel_in_cell: budget.pixel_in_cell(sampling.index()),
        max_traced_roughness: budget.max_traced_roughness,
    }
}

/// The uniforms that describe the environment map and the sky. All others are zero.
fn environment_uniforms(scene: &Scene, time: Time, eye: DVec3, maps: LightMaps) -> Frame {
    let (rotation, intensity) = scene.environment.placement(time);
    Frame {
        to_panorama: rotation.transpose().as_mat3(),
        panorama_scale: maps.environment.scale * intensity as f32,
        panorama_texel_angle: PI / maps.environment.side(0).panorama.extent().y as f32,
        sky: maps.sky.map_or(Zeroable::zeroed(), |sky| sky.daylight(time, eye)),
        ..Zeroable::zeroed()
    }
}
