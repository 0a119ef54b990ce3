//! The graphics pipelines of sprites. Each variant of their looks has one for each pass that draws it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use anyhow::Result;

use super::ranges::EmitterRange;
use super::smoke_sums::SumLayout;
use super::style::SpriteVariant;
use super::textures::SmokeVolume;
use crate::gpu::{BlendDepthState, Device, Format, Pipeline, Raster, VertexLayout, shaders};
use crate::passes::{RefractionSource, Targets, scene_constants};
use crate::scene::{Blend, Scene};

/// The distortion takes differences of the thickness, which in half floats would be mostly rounding.
pub(super) const THICKNESS_FORMAT: Format = Format::R32G32_SFLOAT;

/// What a render pass makes of sprites.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SpriteOutput {
    Color,
    Depth,
    RefractionSource,
    SmokeSums,
    SmokeDepths,
    Thickness,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    output: SpriteOutput,
    variant: SpriteVariant,
}

pub(super) struct SpritePipelines {
    pipelines: BTreeMap<Key, Pipeline>,
    has_refraction_source: bool,
}

impl SpritePipelines {
    pub fn new(device: &Rc<Device>, scene: &Scene, ranges: &[Rc<EmitterRange>], targets: &Targets) -> Result<Self> {
        let mut built = Self { pipelines: BTreeMap::new(), has_refraction_source: targets.refraction_source.is_some() };
        let sum_layout = SumLayout::of(ranges);
        for range in ranges {
            for key in built.keys_of(range) {
                if let Entry::Vacant(entry) = built.pipelines.entry(key) {
                    let pipeline = build(device, scene, entry.key(), sum_layout, targets)?;
                    entry.insert(pipeline);
                }
            }
        }
        Ok(built)
    }

    fn keys_of(&self, range: &EmitterRange) -> Vec<Key> {
        // The diagnostic views draw every kind of sprite straight into the colour.
        let mut outputs = vec![SpriteOutput::Color];
        match range.layer.blend {
            Blend::Solid => outputs.push(SpriteOutput::Depth),
            Blend::Alpha => outputs.extend([SpriteOutput::SmokeSums, SpriteOutput::SmokeDepths]),
            Blend::Distort => outputs.push(SpriteOutput::Thickness),
            Blend::Additive => {}
        }
        if self.has_refraction_source && range.layer.blend != Blend::Distort {
            outputs.push(SpriteOutput::RefractionSource);
        }
        outputs.into_iter().map(|output| Key { output, variant: SpriteVariant::of(range) }).collect()
    }

    pub fn can_draw(&self, range: &EmitterRange) -> bool {
        self.keys_of(range).iter().all(|key| self.pipelines.contains_key(key))
    }

    pub fn get(&self, output: SpriteOutput, variant: SpriteVariant) -> &Pipeline {
        &self.pipelines[&Key { output, variant }]
    }
}

fn build(device: &Rc<Device>, scene: &Scene, key: &Key, sum_layout: SumLayout, targets: &Targets) -> Result<Pipeline> {
    let shared = scene_constants(scene)
        .with("HAS_SMOKE", SmokeVolume::is_in(scene))
        .with("IS_PREPASS", key.output == SpriteOutput::SmokeDepths);
    let color = Raster {
        vertex: &shaders::PARTICLES_DRAW_VERT,
        fragment: Some(&shaders::PARTICLES_DRAW_FRAG),
        targets: &[Targets::COLOR_FORMAT],
        state: BlendDepthState::PremultipliedOver,
        vertices: VertexLayout::NONE,
        constants: &key.variant.constants(shared),
    };
    let summing =
        |fragment, targets| Raster { fragment: Some(fragment), targets, state: BlendDepthState::Add, ..color };
    let depth_format = [targets.depth.format];
    let raster = match key.output {
        SpriteOutput::Color => color,
        SpriteOutput::Depth => Raster {
            fragment: Some(&shaders::PARTICLES_DEPTH_FRAG),
            targets: &depth_format,
            state: BlendDepthState::Max,
            ..color
        },
        SpriteOutput::RefractionSource => {
            summing(&shaders::PARTICLES_REFRACTION_SOURCE_FRAG, &RefractionSource::FORMATS)
        }
        SpriteOutput::SmokeSums => summing(&shaders::PARTICLES_SMOKE_FRAG, sum_layout.formats()),
        SpriteOutput::SmokeDepths => summing(&shaders::PARTICLES_SMOKE_DEPTHS_FRAG, &[SmokeVolume::FORMAT]),
        SpriteOutput::Thickness => summing(&shaders::PARTICLES_THICKNESS_FRAG, &[THICKNESS_FORMAT]),
    };
    Pipeline::raster(device, &raster)
}
