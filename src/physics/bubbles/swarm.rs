//! A set number of bubbles, each replaced out of sight once it has burst or drifted off.

use std::f64::consts::TAU;
use std::rc::Rc;

use glam::{DVec2, DVec3, IVec3};

use super::{Bubble, DROP_SECONDS, Rupture, STEP};
use crate::geometry::Sphere;
use crate::geometry::noise::chance;
use crate::physics::replay::{Ray, Simulation};

/// What bubbles are blown, and into what air. A pair is a range.
#[derive(Clone, Copy)]
pub struct Blower {
    pub seed: u32,
    pub count: u32,
    pub radius: (f64, f64),
    pub thickness_nm: (f64, f64),
    pub life: (f64, f64),
    pub surface_tension: f64,
    /// Of the air inside, in kelvins over that outside.
    pub warmth: f64,
    pub wind: DVec3,
    pub gusts: f64,
}

/// Whether the camera can see a sphere at a time.
pub type Sight = Rc<dyn Fn(Sphere, f64) -> bool>;

#[derive(Clone)]
pub struct Swarm {
    pub bubbles: Vec<Bubble>,
    pub time: f64,
    pub(super) controls: Blower,
    /// The centre and the half-extent of the box that they are blown through.
    region: (DVec3, DVec3),
    is_seen: Sight,
    steps: u32,
    pub(super) blown: u32,
}

impl Swarm {
    /// The first bubbles are already in the box, at all ages.
    pub fn new(controls: Blower, region: (DVec3, DVec3), is_seen: Sight) -> Self {
        let mut swarm = Self { bubbles: Vec::new(), time: 0.0, controls, region, is_seen, steps: 0, blown: 0 };
        for _ in 0..controls.count {
            let bubble = swarm.blow(true);
            swarm.bubbles.push(bubble);
        }
        swarm
    }

    /// Bursts the nearest bubble on the ray, if there is one.
    pub fn prick(&mut self, ray: Ray) -> bool {
        let distance = |bubble: &Bubble| {
            let to = bubble.position - ray.origin;
            let (along, miss) = (to.dot(ray.direction), to.cross(ray.direction).length_squared());
            Some(along - (bubble.radius.powi(2) - miss).sqrt()).filter(|it| *it > 0.0 && bubble.rupture.is_none())
        };
        let hits = self.bubbles.iter_mut().filter_map(|bubble| Some((distance(bubble)?, bubble)));
        let Some((distance, bubble)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else { return false };
        let towards = (ray.origin + distance * ray.direction - bubble.position).normalize();
        bubble.rupture = Some(Rupture { time: self.time, towards });
        true
    }

    /// Later ones start upstream of the box, where the camera does not see them appear.
    fn blow(&mut self, is_first: bool) -> Bubble {
        self.blown += 1;
        let (Blower { seed, radius, thickness_nm, life, wind, .. }, (centre, half)) = (&self.controls, self.region);
        let draw = |stream: i32| chance(IVec3::new(self.blown as i32, stream, -1), *seed);
        let point = |stream: i32| DVec3::from_array([0, 1, 2].map(|axis| 2.0 * draw(stream + axis) - 1.0));
        let within = |&(from, to): &(f64, f64), share: f64| from + share * (to - from);
        let (radius, life) = (within(radius, draw(0).powi(2)), within(life, draw(1)));
        let mut bubble = Bubble {
            number: self.blown,
            position: centre,
            velocity: *wind,
            radius,
            thickness: 1e-9 * within(thickness_nm, draw(2)),
            birth: self.time - if is_first { 0.7 * life * draw(3) } else { 0.0 },
            rupture: None,
            axis: point(4).normalize_or(DVec3::Y),
            life,
            modes: [DVec2::ZERO; 6],
        };
        // It has had time to reach the speed at which it rises or sinks.
        (0..480).for_each(|_| bubble.drift(*wind, self.controls.warmth));
        let place = |attempt: i32| {
            let start = centre + half * point(10 + 3 * attempt);
            let stride = bubble.velocity.normalize_or(DVec3::NEG_Y) * half.length() / 32.0;
            let mut upstream = (0..256).map(|strides| start - f64::from(strides) * stride);
            let hidden = |centre: &DVec3| is_first || !(self.is_seen)(Sphere { centre: *centre, radius }, self.time);
            upstream.find(hidden).unwrap_or(start)
        };
        let has_room =
            |at: &DVec3| self.bubbles.iter().all(|other| other.position.distance(*at) > 1.3 * (other.radius + radius));
        Bubble { position: (0..16).map(place).find(has_room).unwrap_or_else(|| place(0)), ..bubble }
    }

    fn has_left(&self, bubble: &Bubble) -> bool {
        let (off, sphere) =
            (bubble.position - self.region.0, Sphere { centre: bubble.position, radius: 1.2 * bubble.radius });
        off.abs().cmpgt(self.region.1).any() && off.dot(bubble.velocity) > 0.0 && !(self.is_seen)(sphere, self.time)
    }

    /// No part of the eddies varies along its own axis, so they neither gather bubbles nor part them.
    fn air_at(&self, position: DVec3) -> DVec3 {
        let p = TAU * 0.8 * position + self.time * DVec3::new(0.7, 0.5, 0.9);
        let eddies = DVec3::new(p.y.sin() + p.z.cos(), p.z.sin() + p.x.cos(), p.x.sin() + p.y.cos());
        self.controls.wind + 0.5 * self.controls.gusts * eddies
    }
}

impl Simulation for Swarm {
    fn step_length(&self) -> f64 {
        STEP
    }

    fn step(&mut self) -> bool {
        self.steps += 1;
        self.time = f64::from(self.steps) * STEP;
        let (time, steps) = (self.time, self.steps);
        let Blower { seed, warmth, surface_tension, gusts, .. } = self.controls;
        for index in 0..self.bubbles.len() {
            let this = &self.bubbles[index];
            if this.rupture.map_or_else(|| steps % 16 == 0 && self.has_left(this), |it| time > it.time + DROP_SECONDS) {
                self.bubbles[index] = self.blow(false);
                continue;
            } else if this.rupture.is_some() {
                continue;
            }
            // Of two that touch, the one with the thinner film gives way.
            let bursts_it = |other: &&Bubble| {
                let touches = other.position.distance_squared(this.position) < (other.radius + this.radius).powi(2);
                touches && other.rupture.is_none() && (other.thickness, other.number) > (this.thickness, this.number)
            };
            let contact = self
                .bubbles
                .iter()
                .find(bursts_it)
                .map(|other| (other.position - this.position).normalize_or(DVec3::Y));
            let age = (time > this.birth + this.life).then(|| (DVec3::Y + 0.4 * this.axis).normalize());
            let (air, number, this) = (self.air_at(this.position), this.number as i32, &mut self.bubbles[index]);
            this.drift(air, warmth);
            this.wobble(surface_tension, gusts, |mode| {
                2.0 * chance(IVec3::new(number, mode, steps as i32), seed) - 1.0
            });
            this.rupture = contact.or(age).map(|towards| Rupture { time, towards });
        }
        true
    }
}
