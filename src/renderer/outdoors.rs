//! A physical sky and its clouds. What they light the scene with changes slowly, and is renewed at a pace of its own:
//! the shadow map, the sky's tables and the panorama.

use anyhow::Result;
use glam::DVec3;

use super::Request;
use crate::gpu::blocks::Daylight;
use crate::gpu::{Commands, Frames, Queue, Signal, Stage};
use crate::passes::clouds::Cloudscape;
use crate::passes::environment::EnvironmentMap;
use crate::passes::sky::Atmosphere;
use crate::passes::{Quality, Shot, Targets};
use crate::physics::planet::stance;
use crate::scene::{Environment, Floor, Scene, Sky, Time};

/// On a slow device every frame would be due, and a renewal costs the same at any size.
const FRAMES_BETWEEN_IN_A_HURRY: u32 = 30;

pub struct Outdoors {
    pub atmosphere: Atmosphere,
    pub clouds: Option<Cloudscape>,
    /// The end of the batch that made the clouds' fields, until the compute queue has waited for it.
    pub loading: Option<Signal>,
    sky: Sky,
    renewals_per_second: f64,
    /// The number of the last renewal's period, and where the camera was.
    renewed: Option<(i64, DVec3)>,
    frames_since: u32,
    is_due: bool,
    /// Objects and floors read the panorama. Without them it is painted only once, to give it a layout.
    has_things: bool,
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
        let (probe, has_things) = (map.panorama.mip(0), !scene.objects.is_empty() || scene.floor != Floor::None);
        let clouds = scene.clouds.as_ref();
        Ok(Some(Self {
            atmosphere: Atmosphere::new(commands, sky, probe)?,
            clouds: clouds
                .map(|clouds| Cloudscape::new(commands, clouds, quality, has_things, targets, probe))
                .transpose()?,
            loading: None,
            sky: sky.clone(),
            renewals_per_second: clouds
                .and_then(|at| at.shadows.update_rate)
                .unwrap_or(quality.pick([10.0, 10.0, 20.0, 30.0])),
            renewed: None,
            frames_since: 0,
            is_due: false,
            has_things,
            is_painted: false,
        }))
    }

    /// Moves on to a frame, and settles whether it renews the light.
    pub fn advance(&mut self, frames: &mut Frames, request: &Request, eye: DVec3) {
        let period = (request.time.seconds() * self.renewals_per_second + 1e-6).floor() as i64;
        self.is_due = self.renewed.is_none_or(|(last, old_eye)| {
            // The tables are for one altitude, and the finest cascade is for one place.
            let (old, new) = (stance(old_eye).1, stance(eye).1);
            let has_jumped = (new - old).abs() > 50.0 + 0.05 * old || eye.distance(old_eye) > 500.0 + old;
            // Under a sun that stands still, the wind carries one map through a whole warm-up.
            let is_stale = last != period && (!request.is_warm_up || self.sky.sun_moves());
            has_jumped || (is_stale && (!request.is_hurried || self.frames_since >= FRAMES_BETWEEN_IN_A_HURRY))
        });
        self.frames_since = if self.is_due { 0 } else { self.frames_since.saturating_add(1) };
        if self.is_due {
            self.renewed = Some((period, eye));
        }
        let sun = self.is_due.then(|| self.sky.sun(request.time));
        self.clouds.iter_mut().for_each(|clouds| clouds.advance(frames, request.time, eye, sun));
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

    pub fn renew(&mut self, frames: &mut Frames, shot: &Shot, map: &EnvironmentMap) -> Result<()> {
        if !self.is_due {
            return Ok(());
        }
        // The shadows depend on nothing that is drawn, so they overlap the last frame and the sky's tables.
        let mut cast = None;
        if let Some(clouds) = &self.clouds {
            let mut commands = frames.commands("cloud shadows", Queue::Compute)?;
            if let Some(loading) = self.loading.take().filter(|_| commands.queue() == Queue::Compute) {
                commands.wait_for(loading, Stage::COMPUTE_SHADER);
            }
            clouds.cast_shadows(&mut commands, shot);
            cast = Some((clouds, commands.submit()?));
        }
        let mut commands = frames.commands("sky", Queue::Graphics)?;
        self.atmosphere.update(&mut commands, shot);
        commands.submit()?;

        let mut commands = frames.commands("panorama", Queue::Graphics)?;
        cast.into_iter().for_each(|(clouds, signal)| clouds.shadows.receive(&mut commands, signal));
        if self.has_things || !std::mem::replace(&mut self.is_painted, true) {
            match self.clouds.as_mut().filter(|_| self.has_things) {
                Some(clouds) => clouds.paint(&mut commands, shot, map.panorama.mip(0))?,
                None => self.atmosphere.paint(&mut commands, shot, map.panorama.mip(0)),
            }
            map.filter(&mut commands);
        }
        commands.submit().map(drop)
    }
}
