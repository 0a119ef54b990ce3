//! The run that `validate` checks: a scene's whole life on a device, through every kind of frame.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::Offscreen;
use crate::analysis::log::FrameLog;
use crate::assets::LoadedScene;
use crate::assets::output::PictureKind;
use crate::gpu::LayerMessage;
use crate::renderer::{Accumulation, Renderer, Request, Sampling, Setup};
use crate::scene::{Instance, Instances, Material, Scene, Time};

pub struct Exercise {
    pub logs: Vec<FrameLog>,
    /// What the validation layer said, up to the destruction of the device.
    pub messages: Vec<LayerMessage>,
    /// The frames were recorded and not run.
    pub withheld: bool,
    pub used_compute_queue: bool,
}

/// Runs under the validation layer, whether or not `setup` asks for it.
pub fn exercise(setup: &Setup, loaded: &Rc<LoadedScene>, start: Time) -> Result<Exercise> {
    let validation = setup.validation.clone().unwrap_or_default();
    let mut frames = Setup { validation: Some(validation.clone()), ..setup.clone() }.open()?;
    frames.keep_logs = true;
    let (withheld, used_compute_queue) = (frames.barriers.withhold, frames.has_compute_queue());
    let mut offscreen = Offscreen::with_frames(frames, setup, loaded.clone())?;
    run(&mut offscreen, start)?;
    offscreen.frames.finish()?;
    let logs = offscreen.frames.take_logs();
    drop(offscreen);
    Ok(Exercise { logs, messages: validation.messages.take(), withheld, used_compute_queue })
}

fn run(offscreen: &mut Offscreen, start: Time) -> Result<()> {
    let tick = |ticks| Request::at(start + Time::from_ticks(ticks));

    // Steady frames with two in flight: first unread, as `profile` draws them, then as `render` does.
    (0..3).try_for_each(|ticks| offscreen.draw(&tick(ticks)))?;
    let mut pending = offscreen.start(tick(3), 1, PictureKind::Display, || {})?;
    for ticks in 4..6 {
        let next = offscreen.start(tick(ticks), 1, PictureKind::Display, || {})?;
        offscreen.collect(std::mem::replace(&mut pending, next))?;
    }
    offscreen.collect(pending)?;

    // A seek far ahead, the viewer's anti-aliasing, and a summed still with two frames of warm-up.
    for index in 0..3 {
        let sampling = Sampling::Running { index, accumulation: Accumulation::Moving(0.2) };
        offscreen.draw(&Request { sampling, ..tick(70 + i64::from(index)) })?;
    }
    offscreen.still(tick(75), 2, PictureKind::Linear)?;

    if offscreen.renderer.loaded().scene.layers().next().is_some() {
        offscreen.draw(&Request { is_cutout: true, ..tick(75) })?;
    }

    // A frame whose longest pass is too much work for one submission.
    offscreen.draw(&tick(75))?;
    let longest = offscreen.frames.log().passes().map(|pass| pass.steps).max().unwrap_or(0);
    let usual_budget = std::mem::replace(&mut offscreen.frames.submission_budget, longest / 2);
    offscreen.draw(&tick(76))?;
    offscreen.frames.submission_budget = usual_budget;

    // A live edit between frames in flight.
    offscreen.draw(&tick(76))?;
    let loaded = offscreen.renderer.loaded();
    let edited = loaded.edited(nudged(&loaded.written))?;
    offscreen.renderer.edit(&mut offscreen.frames, edited.into())?;

    // A resize with frames in flight, a seek back, every view, and the counters.
    offscreen.draw(&tick(76))?;
    offscreen.renderer.resize(&mut offscreen.frames, offscreen.renderer.size() * 3 / 4 + UVec2::ONE)?;
    for view in Renderer::views(&offscreen.renderer.loaded().scene) {
        offscreen.draw(&Request { view: Some(view), ..tick(6) })?;
    }
    offscreen.counters(tick(7).time)?;
    Ok(())
}

/// The scene as a user's sliders might leave it. The changes reach each barrier that only an edit records.
fn nudged(scene: &Scene) -> Scene {
    let mut scene = scene.clone();
    nudge_opaque_objects(&mut scene);
    nudge_particles(&mut scene);
    nudge_lava(&mut scene);
    scene
}

/// A new size displaces a mesh again, and a changed instance is uploaded again.
fn nudge_opaque_objects(scene: &mut Scene) {
    // The object that others are scattered on may have no instances.
    let has_instances = scene.objects.iter().any(|object| object.instances.is_some());
    for object in scene.objects.iter_mut().filter(|object| object.material.is_opaque()) {
        // A step towards 1 stays within the limits.
        object.scale.0 *= if object.scale.0.abs().max_element() > 1.0 { 0.99 } else { 1.01 };
        if !has_instances {
            object.instances = Some(Instances::List(vec![Instance::default()]));
        }
        match &mut object.instances {
            Some(Instances::List(list)) => list.iter_mut().for_each(|instance| instance.accent = !instance.accent),
            Some(Instances::Scatter(scatter)) => scatter.seed ^= 1,
            None => {}
        }
    }
}

/// A changed layer uploads the curves again, and a changed seed replays the simulation from new constants.
fn nudge_particles(scene: &mut Scene) {
    for spell in &mut scene.spells {
        spell.seed ^= 1;
        for layer in &mut spell.layers {
            for (_age, alpha) in &mut layer.alpha.0 {
                *alpha *= 0.99;
            }
        }
    }
}

/// Another seed bakes the fields of lava again.
fn nudge_lava(scene: &mut Scene) {
    for object in &mut scene.objects {
        if let Material::Lava(lava) = &mut object.material {
            lava.seed ^= 1;
        }
    }
}
