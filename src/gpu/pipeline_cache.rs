//! Keeps compiled pipelines on disk between runs. The cache only saves time, so failing to use it is no error.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use ash::vk;
use atomic_write_file::AtomicWriteFile;

use super::{Adapter, Device};

/// A driver changes its identifier whenever its cache format changes.
fn path(adapter: &Adapter) -> Option<PathBuf> {
    let vk::PhysicalDeviceProperties { vendor_id, device_id, pipeline_cache_uuid, .. } = adapter.properties;
    let file = format!("pipelines-{vendor_id:x}-{device_id:x}-{:032x}", u128::from_be_bytes(pipeline_cache_uuid));
    Some(dirs::cache_dir()?.join("spellglass").join(file))
}

/// A driver may refuse the saved data. The cache then starts empty, and replaces the file when it is saved.
pub(super) fn load(device: &ash::Device, adapter: &Adapter) -> Result<vk::PipelineCache> {
    let create = |data: &[u8]| {
        // SAFETY: the file is replaced whole by `save`, so it holds what this driver wrote.
        unsafe { device.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default().initial_data(data), None) }
    };
    let saved = path(adapter).and_then(|path| fs::read(path).ok()).unwrap_or_default();
    Ok(create(&saved).or_else(|_| create(&[]))?)
}

pub(super) fn save(device: &Device) -> Option<()> {
    // SAFETY: the cache is alive until the device drops it, after this call.
    let data = unsafe { device.raw.get_pipeline_cache_data(device.pipeline_cache) }.ok()?;
    let path = path(&device.adapter)?;
    fs::create_dir_all(path.parent()?).ok()?;
    let mut file = AtomicWriteFile::open(path).ok()?;
    file.write_all(&data).ok()?;
    file.commit().ok()
}
