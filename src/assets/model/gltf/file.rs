//! An open glTF file: its JSON, the bytes of its buffer views, and what it holds that is not drawn.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use gltf::Glb;
use gltf::json::buffer::View;
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{Buffer, Index, Root};

use super::meshopt;
use crate::assets::inputs::PartOf;
use crate::assets::{Inputs, MAX_ASSET_BYTES, decode_text};

const MAX_JSON_BYTES: usize = 256 << 20;
/// A small file can name one large buffer or image again and again.
const MAX_UNPACKED_BYTES: u64 = 4 << 30;

/// Those that are drawn, and those that change nothing in a picture.
const EXTENSIONS: &[&str] = &[
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

pub struct File<'a> {
    pub root: Root,
    path: &'a Path,
    inputs: &'a Inputs,
    /// Each is read when it is first wanted, since the stand-ins for compressed ones hold nothing.
    buffers: Vec<OnceCell<Vec<u8>>>,
    unpacked_views: Vec<OnceCell<Vec<u8>>>,
    unpacked_bytes: Cell<u64>,
    left_out: RefCell<BTreeSet<String>>,
}

impl<'a> File<'a> {
    pub fn open(path: &'a Path, inputs: &'a Inputs) -> Result<Self> {
        let bytes = inputs.read(path, MAX_ASSET_BYTES)?;
        let (json, blob) = if bytes.starts_with(b"glTF") {
            let length = bytes.get(8..12).map_or(0, bytemuck::pod_read_unaligned::<u32>) as usize;
            ensure!((12..=bytes.len()).contains(&length), "it is cut short");
            Glb::from_slice(&bytes[..length]).map(|glb| (glb.json, glb.bin))?
        } else {
            (bytes[..].into(), None)
        };
        ensure!(json.len() <= MAX_JSON_BYTES, "its JSON is larger than the limit of {} MB", MAX_JSON_BYTES >> 20);
        let root = Root::from_str(decode_text(&json).trim_end_matches('\0')).context("it is not glTF 2.0")?;
        ensure!(root.asset.version.starts_with('2'), "it is glTF {}, and only 2.0 is read", root.asset.version);

        // A run may skip some of these files, as `--material` skips the images, but they are still the model's.
        let buffer_uris = root.buffers.iter().flat_map(|buffer| &buffer.uri);
        let image_uris = root.images.iter().flat_map(|image| &image.uri);
        for uri in buffer_uris.chain(image_uris).filter(|uri| !uri.starts_with("data:")) {
            if let Ok(external) = external_path(path, uri) {
                inputs.add(&external);
            }
        }

        let unread = |count| vec![OnceCell::new(); count];
        let (mut buffers, unpacked_views) = (unread(root.buffers.len()), unread(root.buffer_views.len()));
        if let Some(blob) = blob.filter(|_| root.buffers.first().is_some_and(|first| first.uri.is_none())) {
            buffers[0] = blob.into_owned().into();
        }
        let unknown = root.extensions_used.iter().filter(|name| !EXTENSIONS.contains(&name.as_str()));
        let mut left_out: BTreeSet<_> = unknown.map(|name| name.escape_debug().to_string()).collect();
        left_out.extend((!root.skins.is_empty()).then(|| "skins".into()));
        left_out.extend((!root.animations.is_empty()).then(|| "animation".into()));
        Ok(Self {
            root,
            path,
            inputs,
            buffers,
            unpacked_views,
            unpacked_bytes: Cell::new(0),
            left_out: left_out.into(),
        })
    }

    pub fn get<T>(&self, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        let kind = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        self.root.get(index).with_context(|| format!("it names {} {index}, which is not there", kind.to_lowercase()))
    }

    /// Call it before making room for `count` things of `size` bytes.
    pub fn reserve(&self, count: u64, size: usize) -> Result<()> {
        let total = self.unpacked_bytes.get().saturating_add(count.saturating_mul(size as u64));
        ensure!(total <= MAX_UNPACKED_BYTES, "it unpacks to more than the limit of {} GB", MAX_UNPACKED_BYTES >> 30);
        self.unpacked_bytes.set(total);
        Ok(())
    }

    /// The bytes of a view, unpacked if they are compressed.
    pub fn view(&self, index: Index<View>) -> Result<&[u8]> {
        let view = self.get(index)?;
        let mut extensions = view.extensions.iter().flat_map(|extensions| &extensions.others);
        match extensions.find(|(name, _)| name.ends_with("_meshopt_compression")) {
            Some((_, packing)) => cached(&self.unpacked_views[index.value()], || meshopt::unpack(self, packing)),
            None => self.bytes(view.buffer, view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0),
        }
    }

    pub fn bytes(&self, index: Index<Buffer>, offset: u64, length: u64) -> Result<&[u8]> {
        let uri = self.get(index)?.uri.as_deref();
        let read = || self.fetch(uri.context("it has no URI")?);
        let buffer =
            cached(&self.buffers[index.value()], read).with_context(|| format!("cannot read buffer {index}"))?;
        let bytes = buffer.get(offset as usize..offset.saturating_add(length) as usize);
        bytes.with_context(|| format!("buffer {index} is shorter than a view of it"))
    }

    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        let bytes = if let Some(data) = uri.strip_prefix("data:") {
            let (_, encoded) = data.split_once(";base64,").context("its data URI is not in base64")?;
            base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded.trim_end_matches('='))?
        } else {
            let external = external_path(self.path, uri)?;
            let part = PartOf { asset: self.path, role: uri };
            self.inputs.read_part(&external, part, MAX_ASSET_BYTES).with_context(|| format!("{external:?}"))?
        };
        self.reserve(1, bytes.len()).map(|()| bytes)
    }

    pub fn leave_out(&self, what: impl Into<String>) {
        self.left_out.borrow_mut().insert(what.into());
    }

    /// One line that names all that was left out.
    pub fn omissions(&self) -> Option<String> {
        const MAX_NAMED: usize = 12;
        let mut names: Vec<_> = self.left_out.take().into_iter().collect();
        if names.len() > MAX_NAMED {
            let rest = names.drain(MAX_NAMED..).count();
            names.push(format!("{rest} more"));
        }
        (!names.is_empty()).then(|| format!("{} is drawn without {}", self.path.display(), names.join(", ")))
    }
}

/// The file that a URI in the glTF file at `model` names.
fn external_path(model: &Path, uri: &str) -> Result<PathBuf> {
    ensure!(!uri.contains("://"), "{uri:?} is not a path, and nothing is downloaded");
    Ok(model.with_file_name(urlencoding::decode(uri)?.replace('\\', "/")))
}

fn cached(cell: &OnceCell<Vec<u8>>, read: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
    match cell.get() {
        Some(bytes) => Ok(bytes),
        None => read().map(|bytes| &cell.get_or_init(|| bytes)[..]),
    }
}

pub fn valid<T: Copy>(checked: &Checked<T>, what: &str) -> Result<T> {
    let Checked::Valid(value) = checked else { bail!("its {what} is none that glTF has") };
    Ok(*value)
}
