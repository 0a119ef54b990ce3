//! The descriptor set through which the bloom and the tone map read an image.

use std::rc::Rc;

use anyhow::Result;

use crate::gpu::{Descriptor, DescriptorSet, Device, ImageView, Sampler, shaders};

/// Makes set 0 of the bloom's downsampling and of the tone map, which have the same layout.
pub(super) fn source_set(device: &Rc<Device>, source: &ImageView) -> Result<DescriptorSet> {
    let descriptors = [("source", Descriptor::Sampled(source, Sampler::Linear))];
    DescriptorSet::new(device, &shaders::POST_BLOOM_DOWN_COMP, 0, &descriptors)
}
