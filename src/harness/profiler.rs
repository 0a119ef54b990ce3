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

/// Two configurations take turns after this many frames.
const FRAMES_PER_TURN: u32 = 4;

/// A scene on a device, with the measurements of the frames that it has timed so far.
pub(crate) struct Profiler {
    pub offscreen: Offscreen,
    /// The host's and the GPU's times of each timed frame.
    pub times: Vec<FrameTimes>,
    pub subject: Subject,
    timing: Timing,
    /// The scene's time in the next frame.
    time: Time,
    /// The time from frame to frame: one sample for each timed frame, or for each turn.
    wall_ms: Vec<f64>,
    /// How many allocations of device memory the timed frames made.
    steady_allocations: u64,
}

/// A second configuration, which was timed in turns with the first.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Versus {
    /// The second's frame time over the first's, with one sample for each round.
    pub ratio: Stats,
    /// The profile of the second configuration.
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
        for _ in 0..warm_up {
            profiler.draw()?;
        }
        setup.check_first_frames(&mut profiler.offscreen.frames)?;
        Ok(profiler)
    }

    /// Times `count` frames, with two in flight throughout. The host waits for the frame before last,
    /// so the time between its frames is the time that a frame takes.
    pub fn run(&mut self, count: u32, mut on_frame: impl FnMut()) -> Result<()> {
        self.collect_times(|profiler| {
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
        self.offscreen.frames.finish()?;
        other.offscreen.frames.finish()?;
        for round in 0..count.div_ceil(FRAMES_PER_TURN) {
            // The order alternates, so that neither always runs on the other's caches.
            if round % 2 == 0 {
                self.take_turn()?;
                other.take_turn()?;
            } else {
                other.take_turn()?;
                self.take_turn()?;
            }
            for _ in 0..FRAMES_PER_TURN {
                on_frame();
            }
        }
        let ratios = self.wall_ms.iter().zip(&other.wall_ms).map(|(first, second)| second / first);
        let ratio = Stats::of(ratios).expect("there is at least one round");
        Ok(Versus { ratio, profile: other.report()? })
    }

    /// Times a few frames up to the end of the last, and keeps their mean as one sample.
    fn take_turn(&mut self) -> Result<()> {
        let start = Instant::now();
        self.collect_times(|profiler| {
            for _ in 0..FRAMES_PER_TURN {
                profiler.draw()?;
            }
            Ok(())
        })?;
        self.wall_ms.push(start.elapsed().as_secs_f64() * 1e3 / f64::from(FRAMES_PER_TURN));
        Ok(())
    }

    /// Draws a few more frames to count work, and sums up.
    pub fn report(&mut self) -> Result<Profile> {
        let device = self.offscreen.frames.device.clone();
        // The memory is listed first, since counting allocates buffers that a timed frame does not have.
        let memory = device.memory_by_resource();
        let counted = self.count_invocations()?;
        let counters = self.offscreen.counters(self.time)?;
        let method = self.timing.method(&device.adapter);
        let profile = Profile::new(self.subject.clone(), method, &self.wall_ms, &self.times, &counted);
        Ok(Profile { counters, memory, steady_allocations: self.steady_allocations, ..profile })
    }

    /// Draws one frame with pipeline statistics on, and turns all measuring off afterwards.
    fn count_invocations(&mut self) -> Result<FrameTimes> {
        self.offscreen.frames.timing = Timing { statistics: true, ..Timing::default() };
        self.offscreen.draw(&Request::at(self.time))?;
        self.offscreen.frames.finish()?;
        self.offscreen.frames.timing = Timing::default();
        Ok(self.offscreen.frames.take_times().pop().unwrap_or_default())
    }

    /// Keeps the times of the frames that `draw` submits, once they have finished.
    fn collect_times(&mut self, draw: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let device = self.offscreen.frames.device.clone();
        let last_untimed_frame = self.offscreen.frames.log().number;
        let allocations_before = device.allocations_made();
        draw(self)?;
        self.offscreen.frames.finish()?;
        let finished = self.offscreen.frames.take_times();
        self.times.extend(finished.into_iter().filter(|times| times.number > last_untimed_frame));
        self.steady_allocations += device.allocations_made() - allocations_before;
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        self.offscreen.draw(&Request::at(self.time))?;
        self.time = self.time + Time::from_ticks(1);
        Ok(())
    }
}
