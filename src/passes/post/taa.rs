//! Temporal anti-aliasing (TAA): each frame's jittered sample is blended with those before it. At rest that is a
//! running mean. In motion it is a history that is reprojected.

use std::rc::Rc;

use anyhow::Result;

use super::reactive_mask::ReactiveMask;
use super::source::source_set;
use crate::gpu::blocks::{AccumulatePush, TaaPush};
use crate::gpu::{
    Access, Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout,
    STORAGE_READ_WRITE, Sampler, Stage, Target, Variants, shaders,
};
use crate::passes::{RenderView, Targets};
use crate::world::Camera;

const READ_ONLY: Layout = Layout::SHADER_READ_ONLY_OPTIMAL;

/// How a frame is blended with those before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Accumulation {
    /// The frame is one more sample of an unchanged scene, which has this many already. Zero starts afresh.
    Still(u32),
    /// The frame has this weight, over a history that is reprojected.
    Moving(f32),
}

impl Accumulation {
    /// The blend for a frame that comes this long after the last. On a slow device the picture changes much between
    /// frames, so the history counts for less.
    pub fn moving(elapsed_seconds: f64) -> Self {
        const TIME_CONSTANT_SECONDS: f64 = 0.15;
        let weight = 1.0 - (-elapsed_seconds / TIME_CONSTANT_SECONDS).exp();
        Self::Moving(weight.clamp(0.06, 0.5) as f32)
    }
}

/// Its images are made when they are first used, so a still needs no history and a film of single samples no mean.
pub(super) struct Taa {
    accumulate: Variants,
    resolve: Variants,
    mean: Option<Blended>,
    /// The two sides of the ping-pong. The newest comes first.
    histories: Option<[Blended; 2]>,
    /// `None` until a frame has been blended.
    last_frame: Option<LastFrame>,
}

#[derive(Clone, Copy)]
struct LastFrame {
    camera: Camera,
    pre_exposure: f32,
    /// Whether its result is in the newest history, and not in the mean.
    was_moving: bool,
}

/// An image that samples are blended into.
pub(super) struct Blended {
    /// The image remembers its last use, which may be a blend's store, the tone map's read or a readback's copy.
    pub image: Target,
    /// Binds the image to be sampled: by the bloom, the tone map, or a mean that starts from it.
    pub source_set: DescriptorSet,
    /// Set 1 of the shader that stores to it.
    output_set: DescriptorSet,
    /// Set 2 of the next frame's resolve.
    old_set: DescriptorSet,
    /// Set 3 of that resolve in a frame with no reactive mask, whose place this image fills.
    no_mask_set: DescriptorSet,
}

impl Taa {
    pub fn new(device: &Rc<Device>) -> Self {
        Self {
            accumulate: Variants::new(device, &shaders::POST_ACCUMULATE_COMP),
            resolve: Variants::new(device, &shaders::POST_TAA_COMP),
            mean: None,
            histories: None,
            last_frame: None,
        }
    }

    /// Drops the images, which no longer suit the targets.
    pub fn forget_images(&mut self) {
        self.mean = None;
        self.histories = None;
        self.last_frame = None;
    }

    /// The result of the last blend.
    pub fn newest(&self) -> Option<&Blended> {
        if self.last_frame?.was_moving { self.histories.as_ref().map(|it| &it[0]) } else { self.mean.as_ref() }
    }

    /// Adds the frame to the running mean. `color_set` is the colour target's source set.
    pub fn accumulate(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        color_set: &DescriptorSet,
        weight: f32,
    ) -> Result<()> {
        if self.mean.is_none() {
            self.mean = Some(Blended::mean(&commands.gpu(), view.targets)?);
        }
        let mean = self.mean.as_ref().expect("it has just been made");
        let last_frame = self.last_frame.replace(LastFrame {
            camera: view.camera,
            pre_exposure: view.pre_exposure,
            was_moving: false,
        });
        let push = AccumulatePush {
            weight: if last_frame.is_some() { weight } else { 1.0 },
            old_gain: last_frame.map_or(1.0, |last| view.pre_exposure / last.pre_exposure),
        };
        let was_moving = last_frame.is_some_and(|last| last.was_moving);
        let history = self.histories.as_ref().filter(|_| was_moving).map(|histories| &histories[0]);

        let mut scopes = vec![
            view.targets.color.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, READ_ONLY),
            mean.image.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
        ];
        if let Some(history) = history {
            scopes.push(history.image.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, READ_ONLY));
        }
        commands.barrier(
            "post.before-taa",
            "The blend samples this frame, and updates the mean that the frame before has stored or shown.",
            scopes,
        );
        let pipeline = self.accumulate.get(&Constants::default().with("STARTS_FROM_HISTORY", history.is_some()))?;
        // Without a history, the colour target fills its place in the layout.
        let history_set = history.map_or(color_set, |history| &history.source_set);
        commands.dispatch("post.taa", pipeline, &[history_set, &mean.output_set], &push, view.camera.size);
        Ok(())
    }

    /// Blends the frame with the last result, reprojected, into a new history. A `mask` has been marked in this frame.
    pub fn resolve(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        mask: Option<&ReactiveMask>,
        weight: f32,
    ) -> Result<()> {
        let histories = match &mut self.histories {
            Some(histories) => histories,
            None => self.histories.insert(Blended::histories(&commands.gpu(), view.targets)?),
        };
        histories.swap(0, 1);
        let [new, older] = &*histories;
        let this_frame = LastFrame { camera: view.camera, pre_exposure: view.pre_exposure, was_moving: true };
        let last_frame = self.last_frame.replace(this_frame);
        let was_at_rest = last_frame.is_some_and(|last| !last.was_moving);
        let old = self.mean.as_ref().filter(|_| was_at_rest).unwrap_or(older);

        let LastFrame { camera: old_camera, pre_exposure: old_pre_exposure, .. } = last_frame.unwrap_or(this_frame);
        let push = TaaPush {
            old_axes: old_camera.axes.as_mat3(),
            old_eye: (old_camera.lens_centre() - view.camera.eye).as_vec3(),
            old_tan_half_fov: old_camera.tan_half_fov.as_vec2(),
            old_pre_exposure,
            weight: if last_frame.is_some() { weight } else { 1.0 },
        };

        let Targets { color, depth, .. } = view.targets;
        let mut scopes = vec![
            color.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, READ_ONLY),
            depth.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, READ_ONLY),
            old.image.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, READ_ONLY),
            new.image.discard_for(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
        ];
        if let Some(mask) = mask {
            scopes.push(mask.image.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, READ_ONLY));
        }
        commands.barrier(
            "post.before-taa",
            "The resolve samples this frame and the last result, and overwrites the history before that.",
            scopes,
        );
        let pipeline = self.resolve.get(&Constants::default().with("HAS_REACTIVE_MASK", mask.is_some()))?;
        let mask_set = mask.map_or(&old.no_mask_set, |mask| &mask.resolve_set);
        let sets = [view.frame_set, &new.output_set, &old.old_set, mask_set];
        commands.dispatch("post.taa", pipeline, &sets, &push, view.camera.size);
        Ok(())
    }
}

impl Blended {
    fn new(device: &Rc<Device>, image: Image, output_set: DescriptorSet) -> Result<Self> {
        let as_old = [("old_history", Descriptor::Sampled(image.whole(), Sampler::Linear))];
        let old_set = DescriptorSet::new(device, &shaders::POST_TAA_COMP, 2, &as_old)?;
        let no_mask = [("reactive_mask", Descriptor::Placeholder(image.whole()))];
        let no_mask_set = DescriptorSet::new(device, &shaders::POST_TAA_COMP, 3, &no_mask)?;
        let source_set = source_set(device, image.whole())?;
        Ok(Self { image: Target::new(image), source_set, output_set, old_set, no_mask_set })
    }

    fn mean(device: &Rc<Device>, targets: &Targets) -> Result<Self> {
        let image = blended_image(device, "post.mean", targets, Format::R32G32B32A32_SFLOAT)?;
        let descriptors = [
            ("color", Descriptor::Sampled(targets.color.whole(), Sampler::Nearest)),
            ("mean", Descriptor::Storage(image.whole())),
        ];
        let output_set = DescriptorSet::new(device, &shaders::POST_ACCUMULATE_COMP, 1, &descriptors)?;
        Self::new(device, image, output_set)
    }

    fn histories(device: &Rc<Device>, targets: &Targets) -> Result<[Self; 2]> {
        let history = |name| -> Result<Self> {
            let image = blended_image(device, name, targets, Targets::COLOR_FORMAT)?;
            let descriptors = [
                ("color", Descriptor::Sampled(targets.color.whole(), Sampler::Nearest)),
                ("depth", Descriptor::Sampled(targets.depth.whole(), Sampler::Nearest)),
                ("new_history", Descriptor::Storage(image.whole())),
            ];
            let output_set = DescriptorSet::new(device, &shaders::POST_TAA_COMP, 1, &descriptors)?;
            Self::new(device, image, output_set)
        };
        Ok([history("post.history[0]")?, history("post.history[1]")?])
    }
}

fn blended_image(device: &Rc<Device>, name: &str, targets: &Targets, format: Format) -> Result<Image> {
    let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC;
    Image::new(device, name, targets.color.extent(), format, usage)
}
