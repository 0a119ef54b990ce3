//! Sums up timed frames into a [`Profile`]. It keeps a few numbers of each frame, and not its log.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Add;

use super::log::{PipelineId, Queue};
use super::profile::{
    Cause, CommandCounts, FORMAT_VERSION, FrameProfile, GpuTime, PARTICLES_ALIVE, PassProfile, Profile, Subject,
    WorstFrame,
};
use super::shader_cost::ShaderCost;
use super::stats::Stats;
use super::timeline::Timeline;
use super::timing::{FrameTimes, Invocations, TimedFrame};
use super::waiting::WaitingTotals;
use crate::scene::Time;

/// The work is counted in one of this many timed frames, and in no more than `MAX_SAMPLED_FRAMES`.
const FRAMES_PER_SAMPLE: usize = 6;
const MAX_SAMPLED_FRAMES: usize = 10;
/// A cause of the worst frame is listed if it adds this share of what the greatest cause adds.
const MIN_CAUSE_SHARE: f64 = 0.1;
const MAX_CAUSES: usize = 4;

#[derive(Default)]
pub(crate) struct Summary {
    frames: Vec<FrameSamples>,
    passes: Vec<PassSamples>,
    waiting: WaitingTotals,
    /// The commands of all the frames together.
    commands: CommandCounts,
}

struct FrameSamples {
    time: Time,
    profile: FrameProfile,
    record_ms: f64,
    /// The host records the next frame while this one runs, so that is the recording which can hold this one up.
    next_record_ms: f64,
}

struct PassSamples {
    name: &'static str,
    queue: Queue,
    /// The pass's time in each frame that ran it, by the index of the frame.
    runs: BTreeMap<usize, Option<f64>>,
    critical_runs: BTreeSet<usize>,
    /// How often the pass was recorded in all, and with how much estimated work.
    recordings: usize,
    estimated_steps: u64,
    /// The invocations in each counted frame that ran it.
    invocations: Vec<Invocations>,
    pipelines: BTreeSet<PipelineId>,
    shaders: Vec<ShaderCost>,
}

/// A timed frame, drawn again to count its work.
pub(crate) struct CountedFrame {
    /// Its passes, with their invocations if the device counts them.
    pub times: FrameTimes,
    pub particles_alive: usize,
}

impl Summary {
    pub fn add(&mut self, frame: &TimedFrame) {
        let index = self.frames.len();
        let timeline = Timeline::new(&frame.log, &frame.times);
        self.waiting.add(frame, &timeline);
        for (step, pass) in timeline.passes().zip(frame.log.passes()) {
            let samples = self.samples_of(pass.name, step.queue);
            let run_ms = samples.runs.entry(index).or_insert(Some(0.0));
            *run_ms = run_ms.zip(step.ms()).map(|(sum, ms)| sum + ms);
            if step.is_critical {
                samples.critical_runs.insert(index);
            }
            samples.pipelines.extend(&pass.pipelines);
            samples.recordings += 1;
            samples.estimated_steps += pass.steps;
        }
        self.commands.passes += frame.log.passes().count() as f64;
        self.commands.barriers += frame.log.barriers().filter(|barrier| !barrier.dropped).count() as f64;
        self.commands.submissions += frame.log.batches().count() as f64;

        let profile = FrameProfile {
            time: frame.time.seconds(),
            wall_ms: frame.wall_ms,
            gpu_ms: frame.times.busy_ms(),
            particles_alive: None,
        };
        let record_ms = frame.times.record_ms();
        self.frames.push(FrameSamples { time: frame.time, profile, record_ms, next_record_ms: frame.next.record_ms() });
    }

    fn samples_of(&mut self, name: &'static str, queue: Queue) -> &mut PassSamples {
        let known = self.passes.iter().position(|pass| pass.name == name && pass.queue == queue);
        let index = known.unwrap_or(self.passes.len());
        if known.is_none() {
            self.passes.push(PassSamples {
                name,
                queue,
                runs: BTreeMap::new(),
                critical_runs: BTreeSet::new(),
                recordings: 0,
                estimated_steps: 0,
                invocations: Vec::new(),
                pipelines: BTreeSet::new(),
                shaders: Vec::new(),
            });
        }
        &mut self.passes[index]
    }

    /// The scene's time in the middle one of the frames.
    pub fn middle_time(&self) -> Time {
        self.frames[self.frames.len() / 2].time
    }

    /// Has `count` draw a few evenly spaced frames again. A pass that none of those runs is counted in the first frame
    /// that ran it. No choice depends on a time, so that the same build always gives the same counts.
    pub fn count_work<E>(&mut self, mut count: impl FnMut(Time) -> Result<CountedFrame, E>) -> Result<(), E> {
        let frame_count = self.frames.len();
        let samples = frame_count.div_ceil(FRAMES_PER_SAMPLE).min(MAX_SAMPLED_FRAMES);
        let sampled: BTreeSet<_> = (0..samples).map(|index| (2 * index + 1) * frame_count / (2 * samples)).collect();

        let mut passes_to_count: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (index, pass) in self.passes.iter().enumerate() {
            let mut frames: Vec<_> = sampled.iter().filter(|frame| pass.runs.contains_key(frame)).collect();
            if frames.is_empty() {
                frames.extend(pass.runs.keys().next());
            }
            for &frame in frames {
                passes_to_count.entry(frame).or_default().push(index);
            }
        }
        for (frame, passes) in passes_to_count {
            let counted = count(self.frames[frame].time)?;
            if sampled.contains(&frame) {
                self.frames[frame].profile.particles_alive = Some(counted.particles_alive);
            }
            for index in passes {
                let pass = &mut self.passes[index];
                let parts = counted.times.passes.iter().filter(|it| it.name == pass.name && it.queue == pass.queue);
                pass.invocations.extend(parts.filter_map(|part| part.invocations).reduce(Add::add));
            }
        }
        Ok(())
    }

    /// Gives the passes that ran a pipeline the costs of its shaders. `compile` is called only if there is such a pass.
    pub fn add_shader_costs<E>(
        &mut self,
        pipeline: PipelineId,
        compile: impl FnOnce() -> Result<Vec<ShaderCost>, E>,
    ) -> Result<(), E> {
        let passes: Vec<_> = self.passes.iter_mut().filter(|pass| pass.pipelines.contains(&pipeline)).collect();
        if !passes.is_empty() {
            let costs = compile()?;
            for pass in passes {
                pass.shaders.extend_from_slice(&costs);
            }
        }
        Ok(())
    }

    /// The profile of one or more frames. What only a device can tell, such as its memory, is left empty.
    pub fn finish(self, subject: Subject) -> Profile {
        const NO_FRAMES: &str = "a run times at least one frame";
        let count = self.frames.len();
        let frames: Vec<_> = self.frames.iter().map(|frame| frame.profile.clone()).collect();
        let passes: Vec<_> = self.passes.iter().map(|pass| pass.profile(count)).collect();
        let max_particles = frames.iter().filter_map(|frame| frame.particles_alive).max();
        let commands = CommandCounts {
            passes: self.commands.passes / count as f64,
            barriers: self.commands.barriers / count as f64,
            submissions: self.commands.submissions / count as f64,
        };
        Profile {
            version: FORMAT_VERSION,
            subject,
            method: String::new(),
            unmeasured: Vec::new(),
            wall_ms: Stats::of(frames.iter().map(|frame| frame.wall_ms)).expect(NO_FRAMES),
            gpu_ms: GpuTime::of(frames.iter().map(|frame| frame.gpu_ms)),
            record_ms: Stats::of(self.frames.iter().map(|frame| frame.record_ms)).expect(NO_FRAMES),
            worst_frame: worst_frame(&self.frames, &passes),
            passes,
            frames,
            waiting: self.waiting.means(),
            commands: Some(commands),
            counters: max_particles.map(|alive| (PARTICLES_ALIVE.into(), alive as f64)).into_iter().collect(),
            memory: BTreeMap::new(),
            steady_allocations: 0,
            compiler: None,
        }
    }
}

impl PassSamples {
    fn profile(&self, frame_count: usize) -> PassProfile {
        let runs = self.runs.len();
        let total_ms: Option<f64> = self.runs.values().copied().sum();
        PassProfile {
            name: self.name.into(),
            queue: self.queue,
            ms: GpuTime::of(self.runs.values().copied()),
            runs,
            ms_per_frame: total_ms.map(|ms| ms / frame_count as f64),
            repeats: self.recordings as f64 / runs as f64,
            critical_runs: self.critical_runs.len(),
            invocations: Invocations::mean(&self.invocations),
            estimated_steps: self.estimated_steps as f64 / runs as f64,
            shaders: self.shaders.clone(),
            frame_ms: (0..frame_count).map(|frame| self.runs.get(&frame).copied().flatten()).collect(),
        }
    }
}

fn worst_frame(frames: &[FrameSamples], passes: &[PassProfile]) -> WorstFrame {
    let wall_ms = |index: usize| frames[index].profile.wall_ms;
    let worst = (0..frames.len()).max_by(|&a, &b| wall_ms(a).total_cmp(&wall_ms(b))).unwrap_or(0);
    let cause = |name: &str, ms: Vec<f64>| Cause {
        name: name.into(),
        ms: ms[worst],
        usual_ms: Stats::of(ms).map_or(0.0, |stats| stats.median),
    };

    let mut causes = Vec::new();
    for pass in passes {
        causes.push(cause(&pass.name, pass.frame_ms.iter().map(|ms| ms.unwrap_or(0.0)).collect()));
    }
    // The host's recording lengthens a frame only as far as the device is left without a pass to run.
    let mut host_ms = Vec::new();
    let mut other_ms = Vec::new();
    for frame in frames {
        let FrameProfile { wall_ms, gpu_ms, .. } = frame.profile;
        let idle_ms = gpu_ms.map_or(0.0, |gpu_ms| (wall_ms - gpu_ms).max(0.0));
        host_ms.push(idle_ms.min(frame.next_record_ms));
        other_ms.push((idle_ms - frame.next_record_ms).max(0.0));
    }
    causes.push(cause("waiting for CPU recording", host_ms));
    causes.push(cause("the driver or the system", other_ms));

    let excess = |cause: &Cause| cause.ms - cause.usual_ms;
    causes.sort_by(|a, b| excess(b).total_cmp(&excess(a)));
    causes.truncate(MAX_CAUSES);
    let min_excess = MIN_CAUSE_SHARE * excess(&causes[0]);
    causes.retain(|cause| excess(cause) > min_excess);
    WorstFrame { time: frames[worst].profile.time, wall_ms: wall_ms(worst), causes }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;
    use crate::analysis::fixtures::*;

    /// `clouds.march` takes 4 ms in every frame, and `sky.renew` 12 ms in one of six.
    fn frame_at(tick: i64) -> TimedFrame {
        let mut commands = vec![pass("clouds.march", &buffer("color"), WRITE)];
        let mut wall_ms = 4.0;
        if tick % 6 == 1 {
            commands.push(pass("sky.renew", &buffer("lut"), WRITE));
            wall_ms += 12.0;
        }
        let log = frame([graphics(1, commands)]).remove(0);
        let times = times_of(&log, [0.0..4.0, 4.0..16.0]);
        TimedFrame { time: Time::from_ticks(tick), wall_ms, log, times, ..TimedFrame::default() }
    }

    #[test]
    fn a_periodic_pass_costs_its_share_keeps_its_count_and_explains_the_worst_frame() {
        let mut summary = Summary::default();
        for tick in 0..12 {
            summary.add(&frame_at(tick));
        }
        let mut counted_ticks = Vec::new();
        let Ok(()) = summary.count_work(|time| {
            let tick = time.next_tick();
            counted_ticks.push(tick);
            let mut times = frame_at(tick).times;
            for pass in &mut times.passes {
                pass.invocations = Some(Invocations { compute: 100 * tick as u64, ..Invocations::default() });
            }
            Ok::<_, Infallible>(CountedFrame { times, particles_alive: tick as usize })
        });
        assert_eq!(counted_ticks, [1, 3, 9]);

        let profile = summary.finish(subject());
        let [march, renew] = profile.passes_by_cost()[..] else { panic!("{profile:?}") };
        assert_eq!((march.name.as_str(), march.runs, march.ms_per_frame), ("clouds.march", 12, Some(4.0)));
        assert_eq!((renew.runs, renew.ms_per_frame, renew.ms.stats().unwrap().median), (2, Some(2.0), 12.0));
        assert_eq!([march, renew].map(|pass| pass.invocations.unwrap().compute), [600, 100]);
        assert_eq!(profile.share(2.0), 1.0 / 3.0);
        assert_eq!(profile.counters[PARTICLES_ALIVE], 9.0);
        assert_eq!(profile.worst_frame.causes, [Cause { name: "sky.renew".into(), ms: 12.0, usual_ms: 0.0 }]);
    }

    #[test]
    fn a_slow_host_explains_a_frame_whose_passes_do_not() {
        let mut summary = Summary::default();
        for tick in 2..6 {
            let mut frame = frame_at(tick);
            if tick == 4 {
                frame.wall_ms = 30.0;
                frame.next.host_ms = 0.0..29.0;
            }
            summary.add(&frame);
        }
        let worst = summary.finish(subject()).worst_frame;
        assert_eq!(worst.causes, [Cause { name: "waiting for CPU recording".into(), ms: 26.0, usual_ms: 0.0 }]);
    }
}
