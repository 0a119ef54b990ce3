//! Vulkan, wrapped thinly. Every `unsafe` block of the project is in this folder.
//!
//! A [`Device`] makes resources, [`Frames`] paces them two at a time, and [`Commands`] records both
//! the Vulkan commands and the frame log.
#![allow(unsafe_code)]

mod adapter;
mod advice;
pub mod bake;
mod barrier;
mod binding;
mod budget;
mod buffer;
mod commands;
mod compilation;
mod compute;
mod constants;
mod descriptors;
mod device;
mod executables;
mod features;
mod frames;
mod handle;
mod host_heap;
mod image;
mod instance;
mod lab;
mod messages;
mod pipeline;
mod pipeline_cache;
mod queries;
mod raster;
mod recipe;
mod rehearsal;
mod render_pass;
mod requirements;
mod run_time;
mod shader;
mod split_barrier;
mod submission;
mod surface;
mod swapchain;
mod target;
mod transfer;
mod validation;

pub use adapter::{Adapter, AdapterKind, QueueFamily};
pub use ash::vk::{
    BufferUsageFlags as BufferUsage, CompareOp as Compare, CullModeFlags as Cull, Format, FrontFace,
    ImageUsageFlags as ImageUsage,
};
pub use barrier::{BarrierMode, BarrierPolicy, ScopeBuilder};
pub use budget::Workload;
pub use buffer::{Buffer, Memory, Slice, TexelView};
pub use commands::Commands;
pub use compute::ComputePass;
pub use constants::{ConstantValue, Constants};
pub use descriptors::{Descriptor, DescriptorSet};
pub use device::Device;
pub(crate) use executables::DriverCompiler;
pub use frames::{FRAMES_IN_FLIGHT, Frames, PerFrame, QueueMode, per_frame};
pub use image::{DEPTH_FORMAT, Image, ImageView, Sampler};
pub use instance::Instance;
pub use lab::{Capture, CaptureRequest, Moment, Selection};
pub use messages::{LayerMessage, Messages};
pub(crate) use pipeline::KeptPipelines;
pub use pipeline::{Pipeline, Variants};
pub use queries::Timing;
pub use raster::{BlendDepthState, Raster, VertexAttribute, VertexLayout};
pub(crate) use recipe::Recipe;
pub use render_pass::{Attachments, DepthAttachment, Load, RenderPass, Sprites, Store};
pub use run_time::ShaderSources;
pub use shader::{blocks, shaders};
pub use split_barrier::SplitBarrier;
pub use surface::Surface;
pub use swapchain::{PresentMode, Swapchain};
pub use target::Target;
pub use validation::Validation;

pub use crate::analysis::log::{Queue, Signal};
pub use crate::analysis::masks::{Access, FRAGMENT_TESTS, Layout, STORAGE_READ_WRITE, Stage};
pub use crate::compiler::{ConstantType, Shader};
