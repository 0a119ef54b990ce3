//! When the sky's lighting is renewed, and for which instant. It is plain data, and needs no device.
//!
//! The clouds' shadow map, the sky's LUTs and the environment map change slowly, so many frames share one renewal of
//! them. Which one follows from the frame's time alone. A frame is then the same whatever was drawn before it.

use glam::DVec3;

use super::request::{FrameKind, Request};
use crate::physics::planet::local_vertical;
use crate::scene::Time;

/// A hurried viewer renews at most once in this many frames. On a slow device every frame would be due, and a renewal
/// costs the same at any size of picture.
const HURRIED_INTERVAL_FRAMES: u32 = 30;
/// This splits even the longest period, of 10 s, into parts that are shorter than any frame.
const MAX_HALVINGS: i32 = 12;

/// All that a renewal depends on. The sun and the wind follow from the time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Renewal {
    pub time: Time,
    pub eye: DVec3,
}

impl Renewal {
    /// Whether it can light a frame that is seen from `eye`. The LUTs are for one altitude, and the finest shadow
    /// cascade is for one place.
    fn serves(&self, eye: DVec3) -> bool {
        let altitude = local_vertical(self.eye).altitude;
        let new_altitude = local_vertical(eye).altitude;
        let climb = new_altitude - altitude;
        climb.abs() <= 50.0 + 0.05 * altitude && eye.distance(self.eye) <= 500.0 + altitude
    }
}

/// Whether the scene's sun is animated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SunMotion {
    Still,
    Moving,
}

pub(super) struct SkySchedule {
    renewals_per_second: f64,
    sun: SunMotion,
    /// The renewal that the images hold now.
    current: Option<Renewal>,
    frames_since_renewal: u32,
}

impl SkySchedule {
    pub fn new(renewals_per_second: f64, sun: SunMotion) -> Self {
        Self { renewals_per_second, sun, current: None, frames_since_renewal: 0 }
    }

    /// Makes the next frame renew.
    pub fn forget(&mut self) {
        self.current = None;
    }

    /// Moves on to a frame, and returns the renewal that it must make first, if any. `scene_eye` gives the position
    /// of the scene's own camera at any time.
    pub fn advance(
        &mut self,
        request: &Request,
        kind: FrameKind,
        scene_eye: impl Fn(Time) -> DVec3,
    ) -> Option<Renewal> {
        let eye = request.pose.map_or_else(|| scene_eye(request.time), |pose| pose.position);
        let wanted = match request.pose {
            Some(_) => self.for_free_camera(request.time, eye),
            None => self.for_scene_camera(request.time, scene_eye),
        };
        // Under a sun that stands still, the wind carries one shadow map through a whole warm-up.
        let warm_up_can_wait = kind == FrameKind::WarmUp && self.sun == SunMotion::Still;
        let viewer_can_wait = request.is_hurried && self.frames_since_renewal < HURRIED_INTERVAL_FRAMES;
        let can_wait = warm_up_can_wait || viewer_can_wait;
        if self.current.is_some_and(|current| current == wanted || (can_wait && current.serves(eye))) {
            self.frames_since_renewal = self.frames_since_renewal.saturating_add(1);
            return None;
        }
        self.frames_since_renewal = 0;
        self.current = Some(wanted);
        self.current
    }

    /// The renewal is for the start of the period that holds `time`. If the camera has flown or cut too far since
    /// then, it is for the start of the half period, or else of the quarter, and so on.
    fn for_scene_camera(&self, time: Time, scene_eye: impl Fn(Time) -> DVec3) -> Renewal {
        let eye = scene_eye(time);
        for halvings in 0..=MAX_HALVINGS {
            let start = period_start(time, self.renewals_per_second * 2f64.powi(halvings));
            let renewal = Renewal { time: start, eye: scene_eye(start) };
            if renewal.serves(eye) {
                return renewal;
            }
        }
        Renewal { time, eye }
    }

    /// The time does not say where a free camera was, so its renewal is from where the period first found it.
    fn for_free_camera(&self, time: Time, eye: DVec3) -> Renewal {
        let start = period_start(time, self.renewals_per_second);
        let kept = self.current.filter(|current| current.time == start && current.serves(eye));
        kept.unwrap_or(Renewal { time: start, eye })
    }
}

fn period_start(time: Time, periods_per_second: f64) -> Time {
    // A time that is exactly on a boundary must not fall short of it by rounding.
    const SLACK: f64 = 1e-6;
    let period = (time.seconds() * periods_per_second + SLACK).floor();
    Time::from_seconds(period / periods_per_second)
}

#[cfg(test)]
mod tests {
    use super::SunMotion::{Moving, Still};
    use super::*;
    use crate::scene::Pose;

    type Path = fn(Time) -> DVec3;

    const STANDING: Path = |_| DVec3::Y;
    const WALKING: Path = |time| DVec3::new(time.seconds(), 2.0, 0.0);
    const CLIMBING: Path = |time| DVec3::new(0.0, 900.0 * time.seconds().abs(), 0.0);
    const CUTTING: Path = |time| if time.seconds() < 0.537 { DVec3::Y } else { DVec3::splat(5000.0) };

    fn at(seconds: f64) -> Request {
        Request::at(Time::from_seconds(seconds))
    }

    fn free(seconds: f64, position: DVec3) -> Request {
        Request { pose: Some(Pose { position, target: DVec3::ZERO, fov_y: 40.0 }), ..at(seconds) }
    }

    fn count_renewals(mut schedule: SkySchedule, path: Path, requests: impl Iterator<Item = Request>) -> usize {
        requests.filter_map(|request| schedule.advance(&request, FrameKind::Picture, path)).count()
    }

    #[test]
    fn a_frame_of_any_range_is_lit_as_its_still_is() {
        for path in [STANDING, WALKING, CLIMBING, CUTTING] {
            for rate in [0.1, 8.0, 30.0] {
                for fps in [7.0, 24.0, 29.97, 144.0] {
                    let mut range = SkySchedule::new(rate, Still);
                    for frame in 3..150 {
                        let request = at(f64::from(frame) / fps);
                        let earlier = request.time + Time::from_ticks(-1);
                        range.advance(&Request::at(earlier), FrameKind::WarmUp, path);
                        range.advance(&request, FrameKind::Picture, path);
                        let still = SkySchedule::new(rate, Still).advance(&request, FrameKind::Picture, path).unwrap();
                        assert_eq!(range.current, Some(still), "frame {frame} at {fps} fps and the rate {rate}");
                        assert!(still.serves(path(request.time)) && still.time <= request.time);
                    }
                }
            }
        }
    }

    #[test]
    fn a_renewal_is_for_the_start_of_its_period() {
        let renewal =
            |seconds| SkySchedule::new(10.0, Moving).advance(&at(seconds), FrameKind::Picture, WALKING).unwrap();
        assert_eq!(renewal(0.39), Renewal { time: Time::from_seconds(0.3), eye: DVec3::new(0.3, 2.0, 0.0) });
        assert_eq!(renewal(0.3), renewal(0.39));
        assert_eq!(renewal(-0.01).time, Time::from_seconds(-0.1));
    }

    #[test]
    fn a_cut_adds_a_few_renewals_and_not_one_for_each_frame() {
        let ten_seconds = || (0..600).map(|tick| Request::at(Time::from_ticks(tick)));
        assert_eq!(count_renewals(SkySchedule::new(10.0, Moving), WALKING, ten_seconds()), 100);
        assert_eq!(count_renewals(SkySchedule::new(0.1, Moving), STANDING, ten_seconds()), 1);
        // The start, the cut, and then 0.625, 1.25, 2.5 and 5 s.
        assert_eq!(count_renewals(SkySchedule::new(0.1, Moving), CUTTING, ten_seconds()), 6);
    }

    #[test]
    fn a_warm_up_renews_once_unless_the_sun() {
        let renewals = |sun: SunMotion| {
            let mut schedule = SkySchedule::new(10.0, sun);
            let requests = (28..60).map(|tick| Request::at(Time::from_ticks(tick)));
            requests.filter_map(|request| schedule.advance(&request, FrameKind::WarmUp, WALKING)).count()
        };
        assert_eq!(renewals(Still), 1);
        assert_eq!(renewals(Moving), 6);
    }

    #[test]
    fn a_free_camera_renews_with_the_period_or_when_it_has_gone_far() {
        let mut schedule = SkySchedule::new(10.0, Moving);
        let mut renews = |seconds, height| {
            schedule.advance(&free(seconds, DVec3::Y * height), FrameKind::Picture, STANDING).is_some()
        };
        assert!(renews(0.0, 1.0));
        assert!(!renews(0.05, 30.0));
        assert!(renews(0.05, 300.0));
        assert!(renews(0.1, 300.0));
    }

    #[test]
    fn a_hurried_viewer_renews_seldom_but_at_once_after_a_jump() {
        let hurried = |frame: i32, height| Request { is_hurried: true, ..free(frame.into(), DVec3::Y * height) };
        let standing = (0..62).map(|frame| hurried(frame, 1.0));
        assert_eq!(count_renewals(SkySchedule::new(10.0, Moving), STANDING, standing), 2);
        let jumping = [hurried(0, 1.0), hurried(1, 900.0)];
        assert_eq!(count_renewals(SkySchedule::new(10.0, Moving), STANDING, jumping.into_iter()), 2);
    }
}
