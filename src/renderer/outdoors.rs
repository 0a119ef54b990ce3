//! A physical sky and its clouds. What they light the scene with changes slowly, and is renewed at a pace of its own:
//! the shadow map, the sky's tables and the panorama.

use anyhow::Result;
use glam::DVec3;

use super::Request;
use super::frame_set::RenewalSets;
use super::sky_schedule::{Renewal, SkySchedule};
use crate::gpu::blocks::Daylight;
use crate::gpu::{Commands, Frames, Queue, Signal, Stage};
use crate::passes::Targets;
use crate::passes::clouds::Cloudscape;
use crate::passes::environment::EnvironmentMap;
use crate::passes::sky::Atmosphere;
use crate::scene::Quality;
use crate::scene::{Environment, Floor, Scene, Sky, Time};

pub struct Outdoors {
    pub atmosphere: Atmosphere,
    pub clouds: Option<Cloudscape>,
    /// The end of the batch that made the clouds' fields, until the compute queue has waited for it.
    pub loading: Option<Signal>,
    sky: Sky,
    schedule: SkySchedule,
    /// Objects, floors and particles read the panorama. Without them it is painted only once, to give it a layout.
    is_panorama_read: bool,
    is_painted: bool,
}

impl Outdoors {
    /// `None` for a scene under another environment.
    pub fn new(
        commands: &mut Commands,
        scene: &Scene,
        quality: Quality,
        targets: &Targets,
        map: &EnvironmentMap,
    ) -> Result<Option<Self>> {
        let Environment::Sky(sky) = &scene.environment else { return Ok(None) };
        let probe = map.panorama.mip(0);
        let has_occluders = !scene.objects.is_empty() || scene.floor != Floor::None;
        let clouds = scene.clouds.as_ref();
        let update_rate = clouds.and_then(|clouds| clouds.shadows.update_rate);
        let renewals_per_second = update_rate.unwrap_or(quality.pick([10.0, 10.0, 20.0, 30.0]));
        Ok(Some(Self {
            atmosphere: Atmosphere::new(commands, sky, probe)?,
            clouds: clouds
                .map(|clouds| Cloudscape::new(commands, clouds, quality, has_occluders, targets, probe))
                .transpose()?,
            loading: None,
            sky: sky.clone(),
            schedule: SkySchedule::new(renewals_per_second, sky.sun_moves()),
            is_panorama_read: has_occluders || scene.layers().next().is_some(),
            is_painted: false,
        }))
    }

    /// Moves on to a frame that is seen from `eye`, and returns the renewal that is due in it, if any.
    /// `scene_eye` gives the position of the scene's own camera at any time.
    pub fn advance(
        &mut self,
        frames: &mut Frames,
        request: &Request,
        eye: DVec3,
        scene_eye: impl Fn(Time) -> DVec3,
    ) -> Option<Renewal> {
        let renewal = self.schedule.advance(request, scene_eye);
        if let Some(clouds) = &mut self.clouds {
            clouds.advance(frames, request.time, eye);
            if let Some(Renewal { time, eye }) = renewal {
                clouds.prepare_renewal(frames, time, eye, self.sky.sun(time));
            }
        }
        renewal
    }

    pub fn daylight(&self, time: Time, eye: DVec3) -> Daylight {
        let mut daylight = self.atmosphere.daylight(time, eye);
        self.clouds.iter().for_each(|clouds| clouds.describe(&mut daylight, time, eye));
        daylight
    }

    /// Which of the two shadow maps this frame reads.
    pub fn shadow_side(&self) -> usize {
        self.clouds.as_ref().map_or(0, |clouds| clouds.shadows.newest)
    }

    /// Makes the renewal that `advance` returned. `sets` hold the uniforms of its instant, not of the frame.
    pub fn renew(&mut self, frames: &mut Frames, sets: RenewalSets, map: &EnvironmentMap) -> Result<()> {
        // The shadows depend on nothing that is drawn, so they overlap the last frame and the sky's tables.
        let mut cast = None;
        if let Some(clouds) = &self.clouds {
            let mut commands = frames.commands("cloud shadows", Queue::Compute)?;
            if let Some(loading) = self.loading.take().filter(|_| commands.queue() == Queue::Compute) {
                commands.wait_for(loading, Stage::COMPUTE_SHADER);
            }
            clouds.cast_shadows(&mut commands, sets.frame_set);
            cast = Some((clouds, commands.submit()?));
        }
        let mut commands = frames.commands("sky", Queue::Graphics)?;
        self.atmosphere.update(&mut commands, sets.lit_frame_set);
        commands.submit()?;

        let mut commands = frames.commands("panorama", Queue::Graphics)?;
        cast.into_iter().for_each(|(clouds, signal)| clouds.shadows.receive(&mut commands, signal));
        if self.is_panorama_read || !std::mem::replace(&mut self.is_painted, true) {
            match self.clouds.as_mut().filter(|_| self.is_panorama_read) {
                Some(clouds) => clouds.paint(&mut commands, sets.lit_frame_set, map.panorama.mip(0))?,
                None => self.atmosphere.paint(&mut commands, sets.lit_frame_set, map.panorama.mip(0)),
            }
            map.filter(&mut commands);
        }
        commands.submit().map(drop)
    }
}
