//! Timed runs of a scene.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use anyhow::Result;

use super::Offscreen;
use crate::analysis::log::{FrameLog, PipelineId};
use crate::analysis::profile::{Profile, Subject};
use crate::analysis::summary::{CountedFrame, Summary};
use crate::analysis::timing::TimedFrame;
use crate::analysis::window::{Burst, Window};
use crate::assets::LoadedScene;
use crate::gpu::{DriverCompiler, FRAMES_IN_FLIGHT, Recipe, Timing};
use crate::renderer::{Request, Setup};
use crate::scene::Time;

/// A scene, how to draw it, and which of its frames to time.
pub(crate) struct Job {
    pub setup: Setup,
    pub loaded: Rc<LoadedScene>,
    pub timing: Timing,
    pub window: Window,
    /// Whatever was changed from the defaults, in words for the report.
    pub options: Vec<String>,
    /// The device whose compiler tells what the shaders cost. With `None` it is the one that draws, if that can tell.
    pub compiler: Option<String>,
}

impl Job {
    /// Says what a dropped or edited barrier breaks, and refuses one that the window's frames lack, before any time is
    /// spent on them. The frames are recorded for that, and not run.
    pub fn check_barrier_names(&self) -> Result<()> {
        if !self.setup.breaks_barriers() {
            return Ok(());
        }
        let mut frames = self.setup.open()?;
        Setup::check_submits(&frames)?;
        frames.barriers.withhold = true;
        let mut offscreen = Offscreen::with_frames(frames, &self.setup, self.loaded.clone())?;
        // A long window has no barrier that a few bursts from all over it lack.
        const MAX_BURSTS: usize = 10;
        let bursts = self.window.short_bursts();
        for burst in bursts.iter().step_by(bursts.len().div_ceil(MAX_BURSTS)) {
            for tick in -1..i64::from(burst.frames) {
                offscreen.draw(&Request::at(burst.first + Time::from_ticks(tick)))?;
            }
        }
        Ok(self.setup.check_first_frames(&mut offscreen.frames)?)
    }
}

/// A job's scene, loaded on a device.
pub(crate) struct Profiler<'a> {
    job: &'a Job,
    pub offscreen: Offscreen,
    /// The pipelines that have run on the device so far.
    warm_pipelines: HashSet<PipelineId>,
}

/// The timed frames of one burst.
pub(super) struct TimedBurst {
    pub frames: Vec<TimedFrame>,
    /// How many allocations of device memory they made.
    pub allocations: u64,
    /// The pipelines that the device had by then.
    recipes: Vec<Recipe>,
}

/// The timed frames so far.
#[derive(Default)]
pub(super) struct Measurements {
    summary: Summary,
    allocations: u64,
    /// The pipelines of the devices that drew them.
    recipes: BTreeMap<PipelineId, Recipe>,
}

impl Measurements {
    pub fn add(&mut self, burst: &TimedBurst) {
        for frame in &burst.frames {
            self.summary.add(frame);
        }
        self.allocations += burst.allocations;
        self.recipes.extend(burst.recipes.iter().map(|recipe| (recipe.id, recipe.clone())));
    }
}

impl<'a> Profiler<'a> {
    /// Opens a device, and loads the scene onto it.
    pub fn new(job: &'a Job) -> Result<Self> {
        let offscreen = Offscreen::new(&job.setup, job.loaded.clone())?;
        Setup::check_submits(&offscreen.frames)?;
        // A compiler that cannot be opened is refused now, and not after all the frames.
        if let Some(wanted) = &job.compiler {
            DriverCompiler::open(&offscreen.frames.device, Some(wanted))?;
        }
        Ok(Self { job, offscreen, warm_pipelines: HashSet::new() })
    }

    /// What is being measured, and on what.
    pub fn subject(&self) -> Subject {
        let job = self.job;
        let adapter = &self.offscreen.frames.device.adapter;
        Subject {
            scene: job.loaded.name.clone(),
            size: job.setup.size.into(),
            time: job.window.start,
            window: Some(job.window),
            quality: job.setup.quality.name().into(),
            options: job.options.clone(),
            device: adapter.name.clone(),
            driver: adapter.driver.clone(),
            device_is_cpu: adapter.is_cpu(),
        }
    }

    /// Times the job's window. `progress` is called as each timed frame is submitted, and `inspect` after its burst.
    pub fn run(mut self, progress: &dyn Fn(), mut inspect: impl FnMut(&TimedFrame)) -> Result<Profile> {
        let mut measurements = Measurements::default();
        for burst in self.job.window.bursts() {
            let timed = self.time(burst, progress)?;
            for frame in &timed.frames {
                inspect(frame);
            }
            measurements.add(&timed);
        }
        self.report(measurements)
    }

    /// Times a burst in the steady state. A pipeline that runs for the first time may have to be compiled, which can
    /// take longer than all the frames. So if that happens after the warm-up, the burst is drawn once more.
    pub(super) fn time(&mut self, burst: Burst, progress: &dyn Fn()) -> Result<TimedBurst> {
        let mut drawn = self.draw(burst, progress)?;
        let (warm_up, timed) = drawn.logs.split_at(burst.warm_up as usize);
        self.note_first_uses(warm_up);
        if self.note_first_uses(timed) {
            drawn = self.draw(burst, &|| {})?;
        }

        let times = self.offscreen.frames.take_times();
        let mut frames = Vec::new();
        let timed_logs = drawn.logs.into_iter().enumerate().skip(burst.warm_up as usize);
        for (tick, (index, log)) in (0..i64::from(burst.frames)).zip(timed_logs) {
            frames.push(TimedFrame {
                time: burst.first + Time::from_ticks(tick),
                wall_ms: times[index].finished_ms - times[index - 1].finished_ms,
                log,
                times: times[index].clone(),
                previous: times[index - 1].clone(),
                next: times[index + 1].clone(),
            });
        }
        Ok(TimedBurst { frames, allocations: drawn.allocations, recipes: self.offscreen.frames.device.recipes() })
    }

    /// Returns whether these frames ran a pipeline that no earlier one did.
    fn note_first_uses(&mut self, logs: &[FrameLog]) -> bool {
        let known = self.warm_pipelines.len();
        self.warm_pipelines.extend(logs.iter().flat_map(FrameLog::passes).flat_map(|pass| &pass.pipelines));
        self.warm_pipelines.len() > known
    }

    /// Draws a burst's warm-up, its timed frames, and enough after those that the last has a full queue behind it.
    fn draw(&mut self, burst: Burst, progress: &dyn Fn()) -> Result<DrawnBurst> {
        let Offscreen { frames, renderer, .. } = &mut self.offscreen;
        frames.finish()?;
        frames.take_times();
        frames.take_logs();
        frames.keep_logs = true;
        frames.timing = self.job.timing;

        let timed_ticks = 0..i64::from(burst.frames);
        let mut allocations = 0;
        for tick in -i64::from(burst.warm_up)..timed_ticks.end + FRAMES_IN_FLIGHT as i64 - 1 {
            let allocations_before = frames.device.allocations_made();
            frames.frame(|frames| renderer.draw(frames, &Request::at(burst.first + Time::from_ticks(tick))))?;
            if timed_ticks.contains(&tick) {
                allocations += frames.device.allocations_made() - allocations_before;
                progress();
            }
        }
        frames.finish()?;
        frames.keep_logs = false;

        // The first log is of the time before the burst.
        let mut logs = frames.take_logs();
        logs.remove(0);
        Ok(DrawnBurst { logs, allocations })
    }

    /// Draws a few more frames to count work, and sums up.
    pub(super) fn report(mut self, measurements: Measurements) -> Result<Profile> {
        let Measurements { mut summary, allocations, recipes } = measurements;
        let device = self.offscreen.frames.device.clone();
        // The memory is listed first, since counting allocates buffers that a timed frame does not have.
        let memory = device.memory_by_resource();
        summary.count_work(|time| self.count_frame(time))?;
        let view_counters = self.offscreen.view_counters(summary.middle_time())?;
        let wanted = self.job.compiler.as_deref();
        let has_compiler = wanted.is_some() || device.adapter.reports_shader_costs();
        let compiler = has_compiler.then(|| DriverCompiler::open(&device, wanted)).transpose()?;
        if let Some(compiler) = &compiler {
            for (&pipeline, recipe) in &recipes {
                summary.add_shader_costs(pipeline, || compiler.costs(recipe))?;
            }
        }

        let mut profile = summary.finish(self.subject());
        profile.method = self.job.timing.method(&device.adapter).into();
        profile.unmeasured = self.job.timing.unmeasured(&self.offscreen.frames);
        profile.compiler = compiler.as_ref().map(DriverCompiler::name);
        if profile.compiler.is_none() {
            profile.unmeasured.push("This driver does not tell what shaders cost; --compiler can ask another.".into());
        }
        profile.counters.extend(view_counters);
        profile.memory = memory;
        profile.steady_allocations = allocations;
        Ok(profile)
    }

    /// Draws the frame at `time` with pipeline statistics on. The frame before it comes first, so that this one takes
    /// one step of each simulation and renews only what is due, as it did when it was timed.
    fn count_frame(&mut self, time: Time) -> Result<CountedFrame> {
        self.offscreen.frames.timing = Timing::default();
        self.offscreen.draw(&Request::at(time + Time::from_ticks(-1)))?;
        self.offscreen.frames.timing = Timing { statistics: true, ..Timing::default() };
        let particles_alive = self.offscreen.count_particles(time)?;
        self.offscreen.frames.timing = Timing::default();
        self.offscreen.frames.finish()?;
        let times = self.offscreen.frames.take_times().pop().expect("the frame was measured");
        Ok(CountedFrame { times, particles_alive })
    }
}

/// The frames of a burst, untimed ones included, in order.
struct DrawnBurst {
    logs: Vec<FrameLog>,
    allocations: u64,
}
