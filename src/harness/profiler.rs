//! Timed runs of a scene.

use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use serde::Serialize;

use super::Offscreen;
use crate::analysis::profile::{Profile, Subject};
use crate::analysis::stats::Stats;
use crate::analysis::timing::FrameTimes;
use crate::assets::LoadedScene;
use crate::gpu::Timing;
use crate::renderer::{Request, Setup};
use crate::scene::Time;

pub struct Profiler {
    pub offscreen: Offscreen,
    /// The timed frames so far.
    pub times: Vec<FrameTimes>,
    pub subject: Subject,
    timing: Timing,
    time: Time,
    wall_ms: Vec<f64>,
    steady_allocations: u64,
}

/// Two configurations, timed in turns.
#[derive(Clone, Debug, Serialize)]
pub struct Versus {
    /// The second's frame time over the first's, round by round.
    pub ratio: Stats,
    pub profile: Profile,
}

impl Profiler {
    /// Loads the scene and draws `warm_up` frames from `start`, which compile its shaders and fill its caches.
    /// `options` describes, for the report, whatever was changed from the defaults.
    pub fn new(
        setup: &Setup,
        loaded: Rc<LoadedScene>,
        timing: Timing,
        start: Time,
        warm_up: u32,
        options: Vec<String>,
    ) -> Result<Self> {
        let offscreen = Offscreen::new(setup, loaded.clone())?;
        Setup::check_submits(&offscreen.frames)?;
        let adapter = &offscreen.frames.device.adapter;
        let subject = Subject {
            scene: loaded.name.clone(),
            size: setup.size.into(),
            time: start.seconds(),
            quality: setup.quality.name().into(),
            options,
            device: adapter.name.clone(),
            driver: adapter.driver.clone(),
            device_is_cpu: adapter.is_cpu(),
        };
        let mut profiler = Self {
            offscreen,
            times: Vec::new(),
            subject,
            timing,
            time: start,
            wall_ms: Vec::new(),
            steady_allocations: 0,
        };
        profiler.offscreen.frames.timing = timing;
        (0..warm_up).try_for_each(|_| profiler.draw())?;
        let frames = &mut profiler.offscreen.frames;
        setup.check_dropped(&frames.take_logs())?;
        frames.keep_logs = false;
        Ok(profiler)
    }

    /// Times `count` frames, with two in flight throughout. The host waits for the frame before last,
    /// so the time between its frames is the time that a frame takes.
    pub fn run(&mut self, count: u32, mut on_frame: impl FnMut()) -> Result<()> {
        self.timed(|profiler| {
            for _ in 0..count {
                let start = Instant::now();
                profiler.draw()?;
                profiler.wall_ms.push(start.elapsed().as_secs_f64() * 1e3);
                on_frame();
            }
            Ok(())
        })
    }

    /// Times two profilers in short turns of about `count` frames in all, so that both meet the same noise.
    pub fn run_against(&mut self, mut other: Self, count: u32, mut on_frame: impl FnMut()) -> Result<Versus> {
        const FRAMES_A_TURN: u32 = 4;
        self.offscreen.frames.finish()?;
        other.offscreen.frames.finish()?;
        for round in 0..count.div_ceil(FRAMES_A_TURN) {
            let mut pair = [&mut *self, &mut other];
            pair.rotate_left(round as usize % 2);
            for profiler in pair {
                let start = Instant::now();
                profiler.timed(|profiler| (0..FRAMES_A_TURN).try_for_each(|_| profiler.draw()))?;
                profiler.wall_ms.push(start.elapsed().as_secs_f64() * 1e3 / f64::from(FRAMES_A_TURN));
            }
            (0..FRAMES_A_TURN).for_each(|_| on_frame());
        }
        let ratios = self.wall_ms.iter().zip(&other.wall_ms).map(|(first, second)| second / first);
        Ok(Versus { ratio: Stats::of(ratios).expect("there is at least one round"), profile: other.report()? })
    }

    /// Draws a few more frames to count work, and sums up.
    pub fn report(&mut self) -> Result<Profile> {
        let device = self.offscreen.frames.device.clone();
        let (memory, request) = (device.memory_by_resource(), Request::at(self.time));
        self.offscreen.frames.timing = Timing { statistics: true, ..Timing::default() };
        self.offscreen.draw(&request)?;
        self.offscreen.frames.finish()?;
        let counted = self.offscreen.frames.take_times().pop().unwrap_or_default();
        self.offscreen.frames.timing = Timing::default();
        let profile = Profile::new(
            self.subject.clone(),
            self.timing.method(&device.adapter),
            &self.wall_ms,
            &self.times,
            &counted,
        );
        Ok(Profile {
            counters: self.offscreen.counters(self.time)?,
            memory,
            steady_allocations: self.steady_allocations,
            ..profile
        })
    }

    /// Keeps the times of the frames that `draw` submits, once they have finished.
    fn timed(&mut self, draw: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let device = self.offscreen.frames.device.clone();
        let (before, allocations) = (self.offscreen.frames.log().number, device.allocations_made());
        draw(self)?;
        self.offscreen.frames.finish()?;
        self.times.extend(self.offscreen.frames.take_times().into_iter().filter(|times| times.number > before));
        self.steady_allocations += device.allocations_made() - allocations;
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        self.offscreen.draw(&Request::at(self.time))?;
        self.time = self.time + Time::from_ticks(1);
        Ok(())
    }
}
