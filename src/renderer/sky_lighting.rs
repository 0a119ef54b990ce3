//! A physical sky and its clouds, and the light that they give: the clouds' shadow map, the sky's LUTs and the
//! environment map for image-based lighting (IBL). That light changes slowly, so `sky_schedule.rs` says when it is due.

use anyhow::Result;
use glam::DVec3;

use super::plan::FramePlan;
use super::sky_schedule::{Renewal, SkySchedule, SunMotion};
use crate::gpu::blocks::Daylight;
use crate::gpu::{Commands, DescriptorSet, Frames, Queue, Signal, Stage};
use crate::passes::clouds::{CloudSettings, CloudTargets, Cloudscape};
use crate::passes::environment::EnvironmentMap;
use crate::passes::sky::Atmosphere;
use crate::scene::{Environment, Floor, Quality, Scene, Sky, Time};

pub(super) struct SkyLighting {
    pub atmosphere: Atmosphere,
    pub clouds: Option<Cloudscape>,
    pub schedule: SkySchedule,
    /// Every image that is renewed has two sides. Frames read this one, and the next renewal draws the other.
    pub side: usize,
    quality: Quality,
    /// The end of the batch that baked the air's LUTs and the clouds' noise. It is kept until the compute queue has
    /// waited for it.
    load_signal: Option<Signal>,
    /// Objects, floors and particles read the environment map. Without them each side is drawn only once, to give it a
    /// layout.
    is_environment_read: bool,
    is_environment_drawn: [bool; 2],
}

/// The two forms of set 0 for the passes that renew the sky's lighting.
#[derive(Clone, Copy)]
pub(super) struct RenewalSets<'a> {
    pub frame_set: &'a DescriptorSet,
    pub sky_frame_set: &'a DescriptorSet,
}

impl SkyLighting {
    /// Returns `None` for a scene under another environment.
    pub fn new(
        commands: &mut Commands,
        scene: &Scene,
        quality: Quality,
        targets: CloudTargets,
        environment: &EnvironmentMap,
    ) -> Result<Option<Self>> {
        let Environment::Sky(sky) = &scene.environment else { return Ok(None) };
        let top_levels = [0, 1].map(|side| environment.side(side).panorama.mip(0));
        let atmosphere = Atmosphere::new(commands, sky, top_levels)?;
        let clouds = match cloud_settings(scene, quality) {
            Some(settings) => Some(Cloudscape::new(commands, settings, targets, top_levels)?),
            None => None,
        };
        Ok(Some(Self {
            atmosphere,
            clouds,
            schedule: new_schedule(scene, sky, quality),
            side: 0,
            quality,
            load_signal: None,
            is_environment_read: reads_environment(scene),
            is_environment_drawn: [false; 2],
        }))
    }

    /// Takes an edited scene. Returns false, and changes nothing, if the sky must be built anew.
    pub fn update(&mut self, commands: &mut Commands, earlier: &Scene, edited: &Scene) -> Result<bool> {
        let Environment::Sky(sky) = &edited.environment else { return Ok(false) };
        let is_unchanged = earlier.environment == edited.environment
            && earlier.clouds == edited.clouds
            && has_occluders(earlier) == has_occluders(edited)
            && reads_environment(earlier) == reads_environment(edited);
        if is_unchanged {
            return Ok(true);
        }

        let clouds_are_kept = match (&mut self.clouds, cloud_settings(edited, self.quality)) {
            (Some(clouds), Some(settings)) => clouds.update(settings),
            (None, None) => true,
            (Some(_), None) | (None, Some(_)) => false,
        };
        if !clouds_are_kept {
            return Ok(false);
        }
        self.atmosphere.update(commands, sky);
        self.is_environment_read = reads_environment(edited);
        // A new schedule has no renewal yet, so the next frame draws the shadow map, the LUTs and the environment map.
        self.schedule = new_schedule(edited, sky, self.quality);
        Ok(true)
    }

    /// Has the compute queue wait for a batch of the graphics queue that baked what the sky is made from.
    pub fn wait_for_load(&mut self, loaded: Signal) {
        self.load_signal = Some(loaded);
    }

    /// Moves on to a frame, and to its renewal if it has one.
    pub fn advance(&mut self, frames: &mut Frames, plan: &FramePlan) {
        if plan.sky_renewal.is_some() {
            self.side = 1 - self.side;
        }
        let Some(clouds) = &mut self.clouds else { return };
        clouds.advance(frames, plan.request.time, plan.main.camera.eye);
        if let Some(Renewal { time, eye }) = plan.sky_renewal {
            clouds.prepare_renewal(frames, time, eye, self.atmosphere.sun(time));
        }
    }

    /// The sky's share of the frame's uniforms.
    pub fn daylight(&self, time: Time, eye: DVec3) -> Daylight {
        let mut daylight = self.atmosphere.daylight(time, eye);
        if let Some(clouds) = &self.clouds {
            clouds.describe(&mut daylight, time, eye);
        }
        daylight
    }

    /// Submits a renewal to the compute queue. It draws the side that no frame in flight reads, and depends on nothing
    /// that is drawn, so it overlaps the frame before.
    pub fn renew(&mut self, frames: &mut Frames, sets: RenewalSets, environment: &EnvironmentMap) -> Result<Signal> {
        let side = self.side;
        let mut commands = frames.commands("sky", Queue::Compute)?;
        if let Some(load_signal) = self.load_signal.take()
            && commands.queue() == Queue::Compute
        {
            commands.wait_for(load_signal, Stage::COMPUTE_SHADER);
        }

        // The clouds' shadows and the two LUTs need nothing of each other, so no barrier waits between them.
        if let Some(clouds) = &mut self.clouds {
            clouds.cast_shadows(&mut commands, sets.frame_set, side)?;
        }
        self.atmosphere.draw_view_luts(&mut commands, sets.sky_frame_set, side);
        if let Some(clouds) = &self.clouds {
            clouds.shadows.finish(&mut commands, side);
        }

        if self.is_environment_read || !self.is_environment_drawn[side] {
            let images = environment.side(side);
            let top_level = images.panorama.mip(0);
            match &mut self.clouds {
                Some(clouds) if self.is_environment_read => {
                    clouds.draw_environment(&mut commands, sets.sky_frame_set, side, top_level)?;
                }
                _ => self.atmosphere.draw_environment(&mut commands, sets.sky_frame_set, side, top_level),
            }
            images.prefilter(&mut commands);
            self.is_environment_drawn[side] = true;
        }
        commands.submit()
    }

    /// Holds back the graphics queue's compute shaders, which are all that sample the sky's lighting, until it is
    /// `renewed`. The images are shared between the queue families, so the semaphore is all that they need.
    pub fn wait_for_renewal(commands: &mut Commands, renewed: Option<Signal>) {
        if let Some(renewed) = renewed.filter(|_| commands.frames.has_compute_queue()) {
            commands.wait_for(renewed, Stage::COMPUTE_SHADER);
        }
    }
}

fn new_schedule(scene: &Scene, sky: &Sky, quality: Quality) -> SkySchedule {
    let update_rate = scene.clouds.as_ref().and_then(|clouds| clouds.shadows.update_rate);
    let renewals_per_second = update_rate.unwrap_or(quality.pick([10.0, 10.0, 20.0, 30.0]));
    let sun = if sky.sun_moves() { SunMotion::Moving } else { SunMotion::Still };
    SkySchedule::new(renewals_per_second, sun)
}

fn cloud_settings(scene: &Scene, quality: Quality) -> Option<CloudSettings<'_>> {
    Some(CloudSettings { clouds: scene.clouds.as_ref()?, quality, has_occluders: has_occluders(scene) })
}

fn has_occluders(scene: &Scene) -> bool {
    !scene.objects.is_empty() || scene.floor != Floor::None
}

fn reads_environment(scene: &Scene) -> bool {
    has_occluders(scene) || scene.layers().next().is_some()
}
