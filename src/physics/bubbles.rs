//! The mechanics of soap bubbles: drift, wobble and rupture. Units are SI.

use std::f64::consts::{PI, TAU};
use std::rc::Rc;

use glam::{DMat3, DVec2, DVec3, IVec3};

use super::replay::{Ray, Simulation};
use crate::geometry::Sphere;
use crate::geometry::noise::chance;
use crate::scene::{Bubbles, Span};

const STEP: f64 = 1.0 / 240.0;
const GRAVITY: f64 = 9.81;
const AIR_DENSITY: f64 = 1.204;
const AIR_VISCOSITY: f64 = 1.81e-5;
const AIR_KELVINS: f64 = 293.0;
const WATER_DENSITY: f64 = 1000.0;
/// How long the drops of a burst bubble last.
pub const DROP_SECONDS: f64 = 0.7;
/// The five modes of order 2, and one of order 3.
const ORDERS: [f64; 6] = [2.0, 2.0, 2.0, 2.0, 2.0, 3.0];

/// In radians a second, for a film with two faces and air on both sides (Lamb 1932, "Hydrodynamics", article 275).
fn mode_frequency(n: f64, radius: f64, tension: f64) -> f64 {
    (n * (n - 1.0) * (n + 1.0) * (n + 2.0) * 2.0 * tension / (radius.powi(3) * (2.0 * n + 1.0) * AIR_DENSITY)).sqrt()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rupture {
    pub time: f64,
    /// From the centre to where the hole opened.
    pub towards: DVec3,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bubble {
    /// Counts all that have been blown.
    pub number: u32,
    pub position: DVec3,
    pub velocity: DVec3,
    pub radius: f64,
    /// The mean.
    pub thickness: f64,
    pub birth: f64,
    pub rupture: Option<Rupture>,
    /// Of the mode of order 3.
    pub axis: DVec3,
    life: f64,
    /// Each mode's amplitude, and its rate over its frequency.
    modes: [DVec2; 6],
}

impl Bubble {
    /// Takes the unit sphere to the shape that the modes of order 2 give it. It keeps the volume.
    pub fn stretch(&self) -> DMat3 {
        let [a, b, xy, yz, zx, _] = self.modes.map(|mode| mode.x);
        let stretch = DMat3::from_cols_array(&[1.0 + a, xy, zx, xy, 1.0 + b, yz, zx, yz, 1.0 - a - b]);
        stretch * stretch.determinant().cbrt().recip()
    }

    /// Before that stretch, the radius is `mean + swing * P₃(cosine to the axis)`. The mean keeps the volume.
    pub fn lobes(&self) -> [f64; 2] {
        let mean = self.radius / (1.0 + 3.0 / 7.0 * self.modes[5].x.powi(2)).cbrt();
        [mean, mean * self.modes[5].x]
    }

    /// Of a hole's rim (Culick 1960, "Comments on a Ruptured Soap Film").
    pub fn rim_speed(&self, tension: f64) -> f64 {
        (2.0 * tension / (WATER_DENSITY * self.thickness)).sqrt()
    }

    fn drift(&mut self, air: DVec3, warmth: f64) {
        let (area, volume) = (PI * self.radius.powi(2), 4.0 / 3.0 * PI * self.radius.powi(3));
        let film = 4.0 * area * self.thickness * WATER_DENSITY;
        let lift = AIR_DENSITY * volume * warmth / (AIR_KELVINS + warmth);
        // It also has to move half its volume of the air round it.
        let inertia = film + 1.5 * AIR_DENSITY * volume - lift;
        let slip = self.velocity.distance(air).max(1e-9);
        let reynolds = 2.0 * self.radius * slip * AIR_DENSITY / AIR_VISCOSITY;
        // White 1974, "Viscous Fluid Flow". Drag is taken at the end of the step, so it never overshoots.
        let drag = 0.5 * AIR_DENSITY * area * slip * (24.0 / reynolds + 6.0 / (1.0 + reynolds.sqrt()) + 0.4);
        let impulse = inertia * self.velocity + STEP * (drag * air + (lift - film) * GRAVITY * DVec3::Y);
        self.velocity = impulse / (inertia + STEP * drag);
        self.position += STEP * self.velocity;
    }

    /// Each mode turns by its exact phase, and eddies kick it by their pressure over the film's.
    fn wobble(&mut self, tension: f64, gusts: f64, kick: impl Fn(i32) -> f64) {
        const DECAY: f64 = 0.9;
        let weber = (AIR_DENSITY * gusts * gusts * self.radius / tension).sqrt().min(0.2);
        let turns = [2.0, 3.0].map(|order| DVec2::from_angle(-STEP * mode_frequency(order, self.radius, tension)));
        for (index, (mode, order)) in (0..).zip(self.modes.iter_mut().zip(ORDERS)) {
            let kicked = *mode + DVec2::Y * 1.6 / order * weber * STEP.sqrt() * kick(index);
            *mode = (turns[order as usize - 2].rotate(kicked) * (1.0 - DECAY * STEP)).clamp_length_max(0.15);
        }
    }
}

/// Whether the scene's camera can see a sphere at a time.
pub type Sight = Rc<dyn Fn(Sphere, f64) -> bool>;

#[derive(Clone)]
pub struct Swarm {
    pub bubbles: Vec<Bubble>,
    pub time: f64,
    controls: Bubbles,
    /// The centre and the half-extent of the box that they are blown through.
    region: (DVec3, DVec3),
    is_seen: Sight,
    steps: u32,
    blown: u32,
}

impl Swarm {
    /// The first bubbles are already in the box, at all ages.
    pub fn new(controls: &Bubbles, region: (DVec3, DVec3), is_seen: Sight) -> Self {
        let mut swarm =
            Self { bubbles: Vec::new(), time: 0.0, controls: controls.clone(), region, is_seen, steps: 0, blown: 0 };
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
        let (Bubbles { seed, radius, thickness, life, wind, .. }, (centre, half)) = (&self.controls, self.region);
        let draw = |stream: i32| chance(IVec3::new(self.blown as i32, stream, -1), *seed);
        let point = |stream: i32| DVec3::from_array([0, 1, 2].map(|axis| 2.0 * draw(stream + axis) - 1.0));
        let within = |span: &Span, share: f64| span.0 + share * span.length();
        let (radius, life) = (within(radius, draw(0).powi(2)), within(life, draw(1)));
        let mut bubble = Bubble {
            number: self.blown,
            position: centre,
            velocity: wind.0,
            radius,
            thickness: 1e-9 * within(thickness, draw(2)),
            birth: self.time - if is_first { 0.7 * life * draw(3) } else { 0.0 },
            rupture: None,
            axis: point(4).normalize_or(DVec3::Y),
            life,
            modes: [DVec2::ZERO; 6],
        };
        // It has had time to reach the speed at which it rises or sinks.
        (0..480).for_each(|_| bubble.drift(wind.0, self.controls.warmth));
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
        self.controls.wind.0 + 0.5 * self.controls.gusts * eddies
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
        let Bubbles { seed, warmth, surface_tension, gusts, .. } = self.controls;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::physics::replay::Replay;
    use crate::scene::Vector;

    fn swarm(controls: Bubbles, sight: f64) -> Swarm {
        Swarm::new(
            &controls,
            (DVec3::ZERO, DVec3::splat(0.3)),
            Rc::new(move |it, _| it.centre.length() < sight + it.radius),
        )
    }

    fn lone() -> Swarm {
        let (radius, thickness, life) = (Span(0.04, 0.04), Span(1000.0, 1000.0), Span(60.0, 60.0));
        swarm(
            Bubbles { count: 1, radius, thickness, life, gusts: 0.0, wind: Vector::default(), ..Bubbles::default() },
            1e3,
        )
    }

    #[test]
    fn modes_ring_at_lambs_frequency_and_rims_run_at_culicks_speed() {
        let mut swarm = lone();
        assert!((swarm.bubbles[0].rim_speed(0.03) - 7.746).abs() < 1e-3);
        swarm.bubbles[0].modes = [DVec2::X * 0.1; 6];
        let states: Vec<_> = (0..2400).map(|_| (swarm.step(), swarm.bubbles[0].modes).1).collect();
        for (mode, theory) in [(0, 61.14), (5, 115.54)] {
            let crossings = states.windows(2).filter(|pair| pair[0][mode].x * pair[1][mode].x < 0.0).count();
            assert!((crossings as f64 * PI / 10.0 / theory - 1.0).abs() < 0.02, "{crossings}");
        }
    }

    #[test]
    fn a_wobble_keeps_the_volume() {
        let bubble = Bubble { modes: [DVec2::X * 0.15; 6], ..lone().bubbles[0].clone() };
        let [mean, swing] = bubble.lobes();
        let cosines = (0..1000).map(|step| (f64::from(step) + 0.5) / 500.0 - 1.0);
        let cubes: f64 = cosines.map(|c| (mean + swing * (2.5 * c * c - 1.5) * c).powi(3)).sum();
        assert!((bubble.stretch().determinant() * cubes / 1000.0 / 0.04f64.powi(3) - 1.0).abs() < 1e-4);
    }

    #[test]
    fn a_cold_bubble_sinks_and_a_warm_one_rises() {
        let speeds = [0.0, 40.0].map(|warmth| {
            let mut swarm = lone();
            swarm.controls.warmth = warmth;
            (0..1200).for_each(|_| _ = swarm.step());
            swarm.bubbles[0].velocity.y
        });
        // Its film weighs 0.197 mN, which the drag at 0.33 m/s bears.
        assert!((speeds[0] + 0.33).abs() < 0.02 && speeds[1] > 0.1, "{speeds:?}");
    }

    #[test]
    fn they_burst_by_age_contact_and_touch_and_are_replaced_out_of_sight() {
        let (mut crowd, mut early) = (swarm(Bubbles::default(), 0.6), 0);
        for _ in 0..240 * 30 {
            crowd.step();
            let now = crowd.time;
            assert!(crowd.bubbles.iter().all(|it| it.birth < now || it.position.length() > 0.6));
            assert!(crowd.bubbles.iter().all(|it| it.rupture.is_some() || now <= it.birth + it.life));
            early += crowd
                .bubbles
                .iter()
                .filter(|it| it.rupture.is_some_and(|at| at.time == now && now < it.birth + it.life))
                .count();
        }
        assert!(crowd.blown > 60 && early > 0);
        let mut one = lone();
        let origin = one.bubbles[0].position + DVec3::Z;
        assert!(!one.prick(Ray { origin, direction: DVec3::X }) && one.prick(Ray { origin, direction: DVec3::NEG_Z }));
        assert!(one.bubbles[0].rupture.unwrap().towards.abs_diff_eq(DVec3::Z, 1e-9));
    }

    #[test]
    fn a_seek_gives_what_playing_gives() {
        let [mut played, mut sought] = [(); 2].map(|()| Replay::new(swarm(Bubbles::default(), 0.6)));
        (0..=50).for_each(|frame| played.seek(f64::from(frame) / 10.0));
        [9.0, 5.0].into_iter().for_each(|time| sought.seek(time));
        assert_eq!(played.state().bubbles, sought.state().bubbles);
    }
}
