//! A model of a machine's noise, on which the tests try the statistics without a device or a clock.

use std::f64::consts::TAU;

use xxhash_rust::xxh3::xxh3_64;

/// The share of the drift that is left after one frame. It fades over about 200 frames, which is several runs.
const DRIFT_MEMORY: f64 = 0.995;

/// The deviations are of the logarithm of a time, so 0.01 is about 1 %.
pub(super) struct Machine {
    /// The deviation from frame to frame.
    jitter: f64,
    /// The deviation from one load of a scene to the next, as memory and code land at other addresses.
    load_bias: f64,
    /// The deviation of the machine's speed, which wanders as clocks and neighbours change.
    drift: f64,
    /// The chance that another process takes a part of a frame, which makes it up to three times as long.
    interruptions: f64,
    slowness: f64,
    draws: u64,
}

impl Machine {
    pub fn quiet() -> Self {
        Self { jitter: 0.02, load_bias: 0.015, drift: 0.02, interruptions: 0.01, slowness: 0.0, draws: 0 }
    }

    pub fn busy() -> Self {
        Self { jitter: 0.15, load_bias: 0.04, drift: 0.1, interruptions: 0.15, ..Self::quiet() }
    }

    /// Loads a scene, and returns the measured times of frames whose true times are `true_ms`.
    pub fn run(&mut self, true_ms: &[f64]) -> Vec<f64> {
        let bias = self.load_bias * self.normal();
        let mut measured = Vec::new();
        for ms in true_ms {
            let step = self.drift * (1.0 - DRIFT_MEMORY * DRIFT_MEMORY).sqrt() * self.normal();
            self.slowness = DRIFT_MEMORY * self.slowness + step;
            let jitter = self.jitter * self.normal();
            let is_interrupted = self.uniform() < self.interruptions;
            let stretch = if is_interrupted { 1.0 + 2.0 * self.uniform() } else { 1.0 };
            measured.push(ms * stretch * (bias + self.slowness + jitter).exp());
        }
        measured
    }

    /// Lets so much time pass that the drift is a new one.
    pub fn wait_a_day(&mut self) {
        self.slowness = self.drift * self.normal();
    }

    /// A number from 0 to 1. The sequence is the same in every run of a test.
    fn uniform(&mut self) -> f64 {
        self.draws += 1;
        xxh3_64(&self.draws.to_le_bytes()) as f64 / u64::MAX as f64
    }

    /// A standard normal number, by the Box-Muller transform.
    fn normal(&mut self) -> f64 {
        let radius = (-2.0 * self.uniform().ln()).sqrt();
        radius * (TAU * self.uniform()).cos()
    }
}
