//! A captured image: one plane of it as a picture, and the raw values of the texel under the pointer.

use egui::{Color32, ColorImage, Context, Label, Rect, RichText, Sense, TextureHandle, TextureOptions, Ui, vec2};
use glam::{UVec2, Vec2};

use super::buffer::format_number;
use super::show_stepper;
use crate::analysis::contents::{ImageContents, Level};
use crate::analysis::texels::Component;
use crate::viewer::panels::style;

const CHANNEL_NAMES: [&str; 4] = ["R", "G", "B", "A"];
/// The longer side of a texture is at most this many texels, since scaling every texel of a large image takes long.
const MAX_THUMBNAIL_SIDE: u32 = 120;
const MAX_SMALL_SIDE: u32 = 720;
const MAX_ENLARGED_SIDE: u32 = 2048;
/// In the dock, a picture is at most this high, in points.
const MAX_SMALL_HEIGHT: f32 = 220.0;

#[derive(Default)]
pub struct ImageView {
    /// Whether the image is shown in place of the scene's picture.
    pub is_enlarged: bool,
    mip: u32,
    /// The first level that the pass accesses. `mip` goes there when it changes, as it does from run to run of a bloom.
    accessed_mip: u32,
    layer: u32,
    /// With `None`, the first three channels are shown as a colour.
    channel: Option<usize>,
    picture: Option<Picture>,
}

/// All that a picture is made from, but for the texels.
#[derive(Clone, Copy, PartialEq)]
struct PictureKey {
    frame: u64,
    mip: u32,
    layer: u32,
    channel: Option<usize>,
    max_side: u32,
    /// Whether a texel takes more than a pixel, and is then drawn as a sharp square.
    is_magnified: bool,
}

struct Picture {
    key: PictureKey,
    texture: TextureHandle,
    /// Which values black and white stand for.
    scale: String,
}

impl ImageView {
    /// Only the size that it is shown at carries over.
    pub fn for_another_image(&self) -> Self {
        Self { is_enlarged: self.is_enlarged, ..Self::default() }
    }

    /// Shows the choices, and the picture unless it is enlarged. `frame` is the frame that `contents` is from.
    pub fn show(&mut self, ui: &mut Ui, contents: &ImageContents, first_mip: u32, frame: u64) {
        if self.accessed_mip != first_mip {
            self.accessed_mip = first_mip;
            self.mip = first_mip;
        }
        let mip = self.mip;
        self.show_choices(ui, contents, level_near(contents, mip));
        if !self.is_enlarged {
            let level = level_near(contents, mip);
            let height = (ui.available_width() * level.size.y as f32 / level.size.x as f32).min(MAX_SMALL_HEIGHT);
            self.show_plane(ui, contents, frame, height, MAX_SMALL_SIDE);
        }
    }

    pub fn show_enlarged(&mut self, ui: &mut Ui, title: &str, contents: &ImageContents, frame: u64) {
        ui.horizontal(|ui| {
            self.is_enlarged = !ui.button("back to the picture").clicked();
            ui.add(Label::new(RichText::new(title).strong()).truncate());
        });
        let lines_height = 2.0 * (ui.spacing().interact_size.y + ui.spacing().item_spacing.y);
        self.show_plane(ui, contents, frame, ui.available_height() - lines_height, MAX_ENLARGED_SIDE);
    }

    fn show_choices(&mut self, ui: &mut Ui, contents: &ImageContents, level: &Level) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let channel_count = level.layout.channels;
            if channel_count > 1 {
                ui.selectable_value(&mut self.channel, None, CHANNEL_NAMES[..channel_count.min(3)].concat());
                for (channel, name) in CHANNEL_NAMES[..channel_count].iter().enumerate() {
                    ui.selectable_value(&mut self.channel, Some(channel), *name);
                }
                ui.separator();
            }
            ui.toggle_value(&mut self.is_enlarged, "enlarge");
        });
        if contents.mips == 1 && level.size.z == 1 {
            return;
        }
        ui.horizontal(|ui| {
            show_index(ui, "mip", &mut self.mip, contents.mips);
            show_index(ui, "layer", &mut self.layer, level.size.z);
        });
    }

    /// Shows the chosen plane in the full width and `height`, with two lines under it.
    fn show_plane(&mut self, ui: &mut Ui, contents: &ImageContents, frame: u64, height: f32, max_side: u32) {
        let mip = self.mip;
        let Some(level) = contents.level(mip) else {
            ui.weak(format!("Mip {mip} holds nothing at this point."));
            return;
        };
        // The smaller levels of a volume have fewer slices, and another run of the pass may bind another format.
        let layer = self.layer.min(level.size.z - 1);
        let channel = self.channel.filter(|channel| *channel < level.layout.channels);
        let (room, response) = ui.allocate_exact_size(vec2(ui.available_width(), height.max(1.0)), Sense::hover());
        let rect = style::fit(vec2(level.size.x as f32, level.size.y as f32), room);

        let is_magnified = rect.width() * ui.pixels_per_point() > level.size.x as f32;
        let key = PictureKey { frame, mip, layer, channel, max_side, is_magnified };
        self.picture.take_if(|picture| picture.key != key);
        let picture = self.picture.get_or_insert_with(|| Picture::new(ui.ctx(), level, key));
        ui.painter().rect_filled(rect.expand(1.0), 0, style::GRID_LINE);
        ui.painter().image(picture.texture.id(), rect, style::WHOLE_TEXTURE, Color32::WHITE);

        let values = match response.hover_pos().filter(|pointer| rect.contains(*pointer)) {
            Some(pointer) => RichText::new(describe_texel(level, layer, texel_at(pointer, rect, level))).strong(),
            None => RichText::new("point at a texel for its values").weak(),
        };
        ui.add(Label::new(values.monospace()).truncate());
        ui.add(Label::new(RichText::new(format!("black to white: {}", picture.scale)).size(11.5).weak()).truncate());
    }
}

impl Picture {
    fn new(context: &Context, level: &Level, key: PictureKey) -> Self {
        let thinned = thin_out(level, key.layer, key.max_side);
        let preview = thinned.plane(0).expect("a level has a layer").preview(key.channel);
        let size = [preview.size.x as usize, preview.size.y as usize];
        let image = ColorImage::from_rgba_premultiplied(size, preview.pixels.as_flattened());
        let options = if key.is_magnified { TextureOptions::NEAREST } else { TextureOptions::LINEAR };
        Self { key, texture: context.load_texture("capture", image, options), scale: preview.scale }
    }
}

pub fn thumbnail(context: &Context, contents: &ImageContents, mip: u32) -> TextureHandle {
    let level = level_near(contents, mip);
    let max_side = MAX_THUMBNAIL_SIDE;
    let key = PictureKey { frame: 0, mip: level.mip, layer: 0, channel: None, max_side, is_magnified: false };
    Picture::new(context, level, key).texture
}

/// The size and the format, such as `640x360 R16G16B16A16_SFLOAT`.
pub fn describe(contents: &ImageContents, mip: u32) -> String {
    let size = level_near(contents, mip).size;
    let layers = if size.z > 1 { format!("x{}", size.z) } else { String::new() };
    format!("{}x{}{layers} {:?}", size.x, size.y, contents.format)
}

/// The level `mip`, or the largest if that one holds nothing.
fn level_near(contents: &ImageContents, mip: u32) -> &Level {
    contents.level(mip).unwrap_or(&contents.levels[0])
}

fn show_index(ui: &mut Ui, name: &str, index: &mut u32, count: u32) {
    if count > 1 {
        ui.weak(name);
        let mut chosen = (*index).min(count - 1) as usize;
        show_stepper(ui, &mut chosen, 0..=count as usize - 1);
        *index = chosen as u32;
    }
}

/// Takes every nth texel of every nth row of one layer, so that neither side is longer than `max_side`.
fn thin_out(level: &Level, layer: u32, max_side: u32) -> Level {
    let size = level.size.truncate();
    let step = size.max_element().div_ceil(max_side);
    let texel_bytes = level.layout.bytes();
    let rows = level.bytes.chunks(size.x as usize * texel_bytes).skip((layer * size.y) as usize).take(size.y as usize);
    let mut bytes = Vec::new();
    for row in rows.step_by(step as usize) {
        for texel in row.chunks(texel_bytes).step_by(step as usize) {
            bytes.extend_from_slice(texel);
        }
    }
    Level { mip: level.mip, size: size.map(|side| side.div_ceil(step)).extend(1), layout: level.layout, bytes }
}

fn texel_at(pointer: egui::Pos2, picture: Rect, level: &Level) -> UVec2 {
    let share = (pointer - picture.min) / picture.size();
    let size = level.size.truncate();
    (Vec2::new(share.x, share.y) * size.as_vec2()).as_uvec2().min(size - 1)
}

fn describe_texel(level: &Level, layer: u32, position: UVec2) -> String {
    let values = level.plane(layer).map(|plane| plane.texel(position)).unwrap_or_default();
    let format = |value: &f64| match level.layout.component {
        Component::Integer => value.to_string(),
        Component::Byte | Component::Half | Component::Float => format_number(*value),
    };
    format!("{},{}: {}", position.x, position.y, Vec::from_iter(values.iter().map(format)).join(" "))
}
