//! Descriptor set layouts, pools and sets.
//!
//! Sets go by update rate: 0 for the frame, 1 for the pass and 2 for the object. Each is written
//! once, when it is made, and remembers what it points at so that the frame log can tell.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use ash::vk::{self, DescriptorType};

use super::barrier::Subject;
use super::handle::Owned;
use super::shader::{Binding, Shader};
use super::{Device, ImageView, Layout, Sampler, Slice, TexelBuffer};
use crate::analysis::log::Region;

/// Every binding is open to every stage, so that a set fits any pipeline that declares the same bindings.
const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::COMPUTE.as_raw()
        | vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw(),
);

pub enum Descriptor<'a> {
    /// A uniform or storage buffer, whichever the shader declares.
    Buffer(Slice),
    Texels(&'a TexelBuffer),
    /// In the layout `GENERAL`.
    Storage(&'a ImageView),
    /// In the layout `SHADER_READ_ONLY_OPTIMAL`.
    Sampled(&'a ImageView, Sampler),
}

pub(super) struct SetLayout {
    pub raw: Owned<vk::DescriptorSetLayout>,
    bindings: Vec<&'static Binding>,
}

impl SetLayout {
    /// The bindings that `shaders` declare in set number `set`.
    pub fn new(device: &Rc<Device>, shaders: &[&'static Shader], set: usize) -> Result<Self> {
        let mut bindings: Vec<_> =
            shaders.iter().flat_map(|shader| shader.bindings).filter(|at| at.set == set).collect();
        bindings.sort_by_key(|binding| binding.index);
        bindings.dedup_by_key(|binding| binding.index);
        let describe = |binding: &&Binding| {
            let entry = vk::DescriptorSetLayoutBinding::default().binding(binding.index).descriptor_count(1);
            entry.descriptor_type(binding.kind).stage_flags(STAGES)
        };
        let entries: Vec<_> = bindings.iter().map(describe).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
        Ok(Self { raw: Owned::new(device, &format!("{} set {set}", shaders[0].name), &info)?, bindings })
    }

    /// Whether a set of one of these layouts may be bound where the other is expected.
    pub fn matches(&self, other: &Self) -> bool {
        let shape = |binding: &&Binding| (binding.index, binding.kind);
        self.bindings.iter().map(shape).eq(other.bindings.iter().map(shape))
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.bindings.iter().map(|binding| binding.name).collect()
    }
}

/// What one binding of a set points at.
pub(super) struct WrittenDescriptor {
    index: u32,
    pub subject: Subject,
    pub region: Region,
    /// The layout that an image must be in when it is used.
    pub layout: Layout,
}

pub struct DescriptorSet {
    pub(super) raw: vk::DescriptorSet,
    pub(super) number: usize,
    contents: Vec<WrittenDescriptor>,
    pool: vk::DescriptorPool,
    pub(super) layout: Rc<SetLayout>,
}

impl DescriptorSet {
    /// A set for shaders that declare the same bindings in set `number` as `shader` does.
    pub fn new(
        device: &Rc<Device>,
        shader: &'static Shader,
        number: usize,
        descriptors: &[(&str, Descriptor)],
    ) -> Result<Self> {
        Self::with_layout(Rc::new(SetLayout::new(device, &[shader], number)?), number, descriptors)
    }

    /// `descriptors` fills every binding of the layout, by its name in GLSL.
    pub(super) fn with_layout(
        layout: Rc<SetLayout>,
        number: usize,
        descriptors: &[(&str, Descriptor)],
    ) -> Result<Self> {
        let names = layout.names();
        assert!(descriptors.iter().map(|(name, _)| name).eq(&names), "the shader's set {number} holds {names:?}");
        let device = &layout.raw.device;
        let (pool, raw) = device.descriptor_pools.allocate(device, *layout.raw)?;
        device.name(raw, &names.join(", "));
        let pairs = layout.bindings.iter().zip(descriptors);
        let contents = pairs.map(|(binding, (_, descriptor))| write(device, raw, binding, descriptor)).collect();
        Ok(Self { raw, number, contents, pool, layout })
    }

    pub(super) fn descriptor_at(&self, binding: &Binding) -> &WrittenDescriptor {
        self.contents.iter().find(|written| written.index == binding.index).expect("the set fits the shader")
    }
}

fn write(device: &Device, set: vk::DescriptorSet, binding: &Binding, descriptor: &Descriptor) -> WrittenDescriptor {
    let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding.index).descriptor_type(binding.kind);
    let image = |view: &ImageView, image_layout, sampler| {
        [vk::DescriptorImageInfo { sampler, image_view: view.raw, image_layout }]
    };
    let (buffers, texels, images);
    let (write, region, layout) = match (descriptor, binding.kind) {
        (
            Descriptor::Buffer(Slice { raw, region }),
            DescriptorType::UNIFORM_BUFFER | DescriptorType::STORAGE_BUFFER,
        ) => {
            let (offset, range) = (region.range.start, region.range.end - region.range.start);
            buffers = [vk::DescriptorBufferInfo { buffer: *raw, offset, range }];
            (write.buffer_info(&buffers), region, Layout::UNDEFINED)
        }
        (Descriptor::Texels(source), DescriptorType::UNIFORM_TEXEL_BUFFER) => {
            texels = [*source.view];
            (write.texel_buffer_view(&texels), &source.buffer.region, Layout::UNDEFINED)
        }
        (Descriptor::Storage(view), DescriptorType::STORAGE_IMAGE) => {
            images = image(view, Layout::GENERAL, vk::Sampler::null());
            (write.image_info(&images), &view.region, Layout::GENERAL)
        }
        (Descriptor::Sampled(view, sampler), DescriptorType::COMBINED_IMAGE_SAMPLER) => {
            images = image(view, Layout::SHADER_READ_ONLY_OPTIMAL, device.samplers[*sampler as usize]);
            (write.image_info(&images), &view.region, Layout::SHADER_READ_ONLY_OPTIMAL)
        }
        (_, kind) => panic!("the shader declares {} as {kind:?}", binding.name),
    };
    // SAFETY: the set is new, so no command uses it, and the descriptor has the binding's type.
    unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
    let subject = match descriptor {
        Descriptor::Buffer(slice) => Subject::Buffer(slice.raw),
        Descriptor::Texels(texels) => Subject::Buffer(*texels.buffer.raw),
        Descriptor::Storage(view) | Descriptor::Sampled(view, _) => Subject::Image(view.image, view.aspect),
    };
    WrittenDescriptor { index: binding.index, subject, region: region.clone(), layout }
}

impl Drop for DescriptorSet {
    fn drop(&mut self) {
        let (pool, raw) = (self.pool, self.raw);
        self.layout.raw.device.retire(move |device| device.descriptor_pools.free(device, pool, raw));
    }
}

/// Pools, each with its count of live sets. A pool has room for its sets at their largest, so counting is enough.
#[derive(Default)]
pub(super) struct Pools(RefCell<Vec<(vk::DescriptorPool, u32)>>);

impl Pools {
    const SETS: u32 = 128;
    const MAX_BINDINGS_OF_A_TYPE: u32 = 9;

    fn allocate(
        &self,
        device: &Device,
        layout: vk::DescriptorSetLayout,
    ) -> Result<(vk::DescriptorPool, vk::DescriptorSet)> {
        let (mut pools, layouts) = (self.0.borrow_mut(), [layout]);
        let take_from = |(pool, live): &mut (vk::DescriptorPool, u32)| {
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&layouts);
            // SAFETY: the pool and the layout are alive.
            let set = unsafe { device.raw.allocate_descriptor_sets(&info) }?[0];
            *live += 1;
            Ok((*pool, set))
        };
        // A pool with room may still refuse, if it is fragmented.
        if let Some(found) =
            pools.iter_mut().filter(|(_, live)| *live < Self::SETS).find_map(|pool| take_from(pool).ok())
        {
            return Ok(found);
        }
        pools.push((Self::create(device)?, 0));
        take_from(pools.last_mut().expect("one was just added"))
    }

    fn create(device: &Device) -> Result<vk::DescriptorPool> {
        let sizes = [
            DescriptorType::UNIFORM_BUFFER,
            DescriptorType::STORAGE_BUFFER,
            DescriptorType::UNIFORM_TEXEL_BUFFER,
            DescriptorType::STORAGE_IMAGE,
            DescriptorType::COMBINED_IMAGE_SAMPLER,
        ]
        .map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: Self::SETS * Self::MAX_BINDINGS_OF_A_TYPE });
        let flags = vk::DescriptorPoolCreateFlags::FREE_DESCRIPTOR_SET;
        let info = vk::DescriptorPoolCreateInfo::default().flags(flags).max_sets(Self::SETS).pool_sizes(&sizes);
        // SAFETY: `info` holds only counts.
        let pool = unsafe { device.raw.create_descriptor_pool(&info, None) }?;
        device.name(pool, "descriptor pool");
        Ok(pool)
    }

    fn free(&self, device: &Device, pool: vk::DescriptorPool, set: vk::DescriptorSet) {
        // SAFETY: the set is retired, and came from this pool. The command cannot fail.
        let _ = unsafe { device.raw.free_descriptor_sets(pool, &[set]) };
        self.0.borrow_mut().iter_mut().filter(|(at, _)| *at == pool).for_each(|(_, live)| *live -= 1);
    }

    /// # Safety
    /// No set may be in use.
    pub unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: passed on to the caller.
        self.0.take().into_iter().for_each(|(pool, _)| unsafe { device.destroy_descriptor_pool(pool, None) });
    }
}
