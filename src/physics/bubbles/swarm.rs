//! A set number of bubbles, each replaced out of sight once it has burst or drifted off.

use std::f64::consts::TAU;
use std::rc::Rc;

use glam::{DVec2, DVec3, IVec3};

use super::generations::Generations;
use super::{Bubble, DROP_SECONDS, Rupture, STEP_SECONDS};
use crate::geometry::Sphere;
use crate::geometry::noise::lattice_random;
use crate::physics::replay::{Ray, Shortcut, Simulation};

/// Asking what the camera sees is slow, so bubbles that have left are looked for only this often.
const STEPS_BETWEEN_EXIT_CHECKS: u64 = 16;
/// The low bits of a bubble's number count within its generation, and the high bits are the generation.
const SERIAL_BITS: u32 = 20;

/// What bubbles are blown, and into what air. Each pair is the two ends of a range.
#[derive(Clone, Copy, PartialEq)]
pub struct SwarmSettings {
    /// Seeds every random choice.
    pub seed: u32,
    /// The number of bubbles that there are at once.
    pub count: u32,
    /// The range of their radii, in which small ones are the commonest.
    pub radius: (f64, f64),
    /// The range of their films' mean thicknesses.
    pub thickness_nm: (f64, f64),
    /// The range of the seconds that they last.
    pub life: (f64, f64),
    /// The tension of one face of the film, in newtons a metre.
    pub surface_tension: f64,
    /// The kelvins by which the air inside is warmer than the air outside.
    pub warmth: f64,
    /// The air's mean velocity.
    pub wind: DVec3,
    /// The speed of the eddies in the air.
    pub gusts: f64,
}

/// Whether the camera can see a sphere at a time in seconds.
pub type VisibilityTest = Rc<dyn Fn(Sphere, f64) -> bool>;

/// Where bubbles are blown.
#[derive(Clone)]
pub struct Region {
    /// The centre of the box that bubbles drift through.
    pub centre: DVec3,
    /// Half the size of that box.
    pub half_extent: DVec3,
    /// The height of the scene's floor, if it has one.
    pub floor: Option<f64>,
    /// Bubbles appear and vanish only where this says that the camera cannot see them.
    pub is_visible: VisibilityTest,
}

/// The simulation of all the bubbles of one object.
#[derive(Clone)]
pub struct Swarm {
    /// One bubble for each slot.
    pub bubbles: Vec<Bubble>,
    /// The simulated time in seconds.
    pub time: f64,
    pub(super) settings: SwarmSettings,
    region: Region,
    generations: Generations,
    step: u64,
    /// How many bubbles the even and the odd living generation have blown.
    pub(super) blown: [u32; 2],
}

impl Swarm {
    /// The first bubbles are already in the box, at all ages.
    pub fn new(settings: SwarmSettings, region: Region) -> Self {
        let mut swarm = Self::empty(settings, region, 0);
        for slot in 0..settings.count as usize {
            swarm.blow(slot, 0);
        }
        swarm
    }

    fn empty(settings: SwarmSettings, region: Region, step: u64) -> Self {
        let generations = Generations::new(settings.count, settings.life.0.max(settings.life.1));
        Self { bubbles: Vec::new(), time: seconds_at(step), settings, region, generations, step, blown: [0; 2] }
    }

    /// Bursts the nearest bubble on the ray. Returns whether there was one.
    pub fn prick(&mut self, ray: Ray) -> bool {
        let mut nearest = None;
        let mut nearest_distance = f64::INFINITY;
        for bubble in self.bubbles.iter_mut().filter(|bubble| bubble.rupture.is_none()) {
            if let Some(distance) = bubble.hit_distance(ray)
                && distance < nearest_distance
            {
                nearest = Some(bubble);
                nearest_distance = distance;
            }
        }
        let Some(bubble) = nearest else { return false };
        let towards = (ray.origin + nearest_distance * ray.direction - bubble.position).normalize();
        bubble.rupture = Some(Rupture { time: self.time, towards });
        true
    }

    /// Puts a new bubble in a slot. Empty slots are filled in order.
    fn blow(&mut self, slot: usize, generation: u64) {
        /// The bubble drifts for this long in steady wind, to reach the speed at which it rises or sinks.
        const SETTLING_STEPS: u32 = 480;
        let blown = &mut self.blown[generation as usize % 2];
        *blown += 1;
        let number = (generation as u32) << SERIAL_BITS | *blown;
        let random = RandomStreams { number, seed: self.settings.seed };

        let life = lerp(self.settings.life, random.share(1));
        let age = if self.step == 0 { 0.7 * life * random.share(3) } else { 0.0 };
        let birth = self.time - age;
        let mut bubble = Bubble {
            number,
            generation,
            position: self.region.centre,
            velocity: self.settings.wind,
            radius: lerp(self.settings.radius, random.share(0).powi(2)),
            thickness: 1e-9 * lerp(self.settings.thickness_nm, random.share(2)),
            birth,
            death: (birth + life).min(self.last_burst_time(slot, generation)),
            rupture: None,
            axis: random.point(4).normalize_or(DVec3::Y),
            modes: [DVec2::ZERO; 6],
        };
        for _ in 0..SETTLING_STEPS {
            bubble.drift(self.settings.wind, self.settings.warmth);
        }
        bubble.position = self.find_start(&bubble, random);

        if slot < self.bubbles.len() {
            self.bubbles[slot] = bubble;
        } else {
            self.bubbles.push(bubble);
        }
    }

    /// A bubble has to burst by this time, so that its drops are gone when the next generation takes its slot.
    fn last_burst_time(&self, slot: usize, generation: u64) -> f64 {
        seconds_at(self.generations.handover(generation + 1, slot)) - DROP_SECONDS
    }

    /// Tries random points of the box until one leaves room round the bubble.
    fn find_start(&self, bubble: &Bubble, random: RandomStreams) -> DVec3 {
        const ATTEMPTS: i32 = 16;
        const CLEARANCE: f64 = 1.3;
        let candidate = |attempt: i32| {
            let in_box = self.region.centre + self.region.half_extent * random.point(10 + 3 * attempt);
            if self.step == 0 { in_box } else { self.move_out_of_sight(bubble, in_box) }
        };
        let has_room = |position: &DVec3| {
            let is_clear_of =
                |other: &Bubble| other.position.distance(*position) > CLEARANCE * (other.radius + bubble.radius);
            let is_above_floor = self.region.floor.is_none_or(|floor| position.y > floor + CLEARANCE * bubble.radius);
            is_above_floor && self.bubbles.iter().filter(|other| other.generation >= bubble.generation).all(is_clear_of)
        };
        (0..ATTEMPTS).map(candidate).find(has_room).unwrap_or_else(|| candidate(0))
    }

    /// Walks upstream from `start` until the camera would not see the bubble appear.
    fn move_out_of_sight(&self, bubble: &Bubble, start: DVec3) -> DVec3 {
        const MAX_STRIDES: u32 = 256;
        let stride = bubble.velocity.normalize_or(DVec3::NEG_Y) * self.region.half_extent.length() / 32.0;
        let is_hidden =
            |centre: &DVec3| !(self.region.is_visible)(Sphere { centre: *centre, radius: bubble.radius }, self.time);
        (0..MAX_STRIDES).map(|strides| start - f64::from(strides) * stride).find(is_hidden).unwrap_or(start)
    }

    /// Whether a bubble's drops are gone, or it has drifted out of the box and out of sight.
    fn is_spent(&self, bubble: &Bubble) -> bool {
        if let Some(rupture) = bubble.rupture {
            return self.time > rupture.time + DROP_SECONDS;
        }
        if !self.step.is_multiple_of(STEPS_BETWEEN_EXIT_CHECKS) {
            return false;
        }
        let offset = bubble.position - self.region.centre;
        let is_leaving = offset.abs().cmpgt(self.region.half_extent).any() && offset.dot(bubble.velocity) > 0.0;
        let bounds = Sphere { centre: bubble.position, radius: 1.2 * bubble.radius };
        is_leaving && !(self.region.is_visible)(bounds, self.time)
    }

    /// Returns the direction in which a hole opens, if the bubble bursts in this step.
    fn find_rupture(&self, bubble: &Bubble) -> Option<DVec3> {
        if let Some(other) = self.bubbles.iter().find(|other| bubble.is_burst_by(other)) {
            return Some((other.position - bubble.position).normalize_or(DVec3::Y));
        }
        // A bubble that rises through the floor stays whole, since that may be its only way into the picture.
        let touches_floor = self.region.floor.is_some_and(|floor| bubble.position.y - bubble.radius < floor);
        if touches_floor && bubble.velocity.y < 0.0 {
            return Some(DVec3::NEG_Y);
        }
        // An old bubble bursts near its top, where the film has drained.
        (self.time > bubble.death).then(|| (DVec3::Y + 0.4 * bubble.axis).normalize())
    }

    /// No component of the eddies varies along its own axis, so they have no divergence and do not gather bubbles.
    fn air_velocity(&self, position: DVec3) -> DVec3 {
        let phase = TAU * 0.8 * position + self.time * DVec3::new(0.7, 0.5, 0.9);
        let eddies =
            DVec3::new(phase.y.sin() + phase.z.cos(), phase.z.sin() + phase.x.cos(), phase.x.sin() + phase.y.cos());
        self.settings.wind + 0.5 * self.settings.gusts * eddies
    }

    /// Moves the bubble in a slot by one step, or replaces it.
    fn update(&mut self, slot: usize) {
        let bubble = &self.bubbles[slot];
        if self.time < self.last_burst_time(slot, bubble.generation) && self.is_spent(bubble) {
            self.blow(slot, bubble.generation);
            return;
        }
        if bubble.rupture.is_some() {
            return;
        }
        let hole = self.find_rupture(bubble);
        let air_velocity = self.air_velocity(bubble.position);
        let number = bubble.number as i32;
        let kick =
            |mode: i32| 2.0 * lattice_random(IVec3::new(number, mode, self.step as i32), self.settings.seed) - 1.0;

        let bubble = &mut self.bubbles[slot];
        bubble.drift(air_velocity, self.settings.warmth);
        bubble.wobble(self.settings.surface_tension, self.settings.gusts, kick);
        bubble.rupture = hole.map(|towards| Rupture { time: self.time, towards });
    }
}

impl Simulation for Swarm {
    fn step_length(&self) -> f64 {
        STEP_SECONDS
    }

    fn step(&mut self) -> bool {
        self.step += 1;
        self.time = seconds_at(self.step);
        let newest = self.generations.newest_at(self.step);
        if self.step == self.generations.handover(newest, 0) {
            self.blown[newest as usize % 2] = 0;
        }
        for slot in 0..self.settings.count as usize {
            // The first generation has every slot from the start.
            if newest > 0 && self.step == self.generations.handover(newest, slot) {
                self.blow(slot, newest);
            } else if slot < self.bubbles.len() {
                self.update(slot);
            }
        }
        true
    }

    /// Starts with no bubbles, just before the older of the two generations that are alive at `goal`.
    fn shortcut(&self, goal: u64) -> Option<Shortcut<Self>> {
        let newest = self.generations.newest_at(goal);
        if newest < 2 {
            return None;
        }
        let step = self.generations.handover(newest - 1, 0) - 1;
        let state = Self::empty(self.settings, self.region.clone(), step);
        Some(Shortcut { state, step, exact_from: self.generations.handover(newest, 0) })
    }
}

/// The random numbers of one bubble. Each property draws from its own stream.
#[derive(Clone, Copy)]
struct RandomStreams {
    number: u32,
    seed: u32,
}

impl RandomStreams {
    /// A number from 0 to 1.
    fn share(self, stream: i32) -> f64 {
        lattice_random(IVec3::new(self.number as i32, stream, -1), self.seed)
    }

    /// A point with coordinates from -1 to 1. It uses three streams.
    fn point(self, first_stream: i32) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| 2.0 * self.share(first_stream + axis) - 1.0))
    }
}

fn seconds_at(step: u64) -> f64 {
    step as f64 * STEP_SECONDS
}

fn lerp((from, to): (f64, f64), share: f64) -> f64 {
    from + share * (to - from)
}
