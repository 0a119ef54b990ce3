//! Several pictures in one: contact sheets and flipbooks.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use glam::{UVec2, Vec2};

use super::output::Picture;
use crate::usage::UsageError;

const MAX_SIDE: u64 = 16_384;

/// Equal cells, filled row by row from the top left.
pub struct Grid {
    cell: UVec2,
    columns: u32,
    gap: u32,
    size: UVec2,
    picture: Option<Picture>,
}

impl Grid {
    /// Lays out `count` cells with `gap` pixels between them, and refuses a picture that would be too large.
    pub fn new(cell: UVec2, count: u32, columns: u32, gap: u32) -> Result<Self, UsageError> {
        let cells = UVec2::new(columns, count.div_ceil(columns));
        let size = cells.as_u64vec2() * (cell + gap).as_u64vec2() - u64::from(gap);
        if size.max_element() > MAX_SIDE {
            let problem = format!("the whole would be {}x{}, and the limit is {MAX_SIDE} a side", size.x, size.y);
            return Err(UsageError(format!("{problem}: choose a smaller --size for each frame, or fewer frames")));
        }
        Ok(Self { cell, columns, gap, size: size.as_uvec2(), picture: None })
    }

    /// Copies a frame into the cell at `index`. All the frames must be of one kind.
    pub fn place(&mut self, index: u32, frame: &Picture) {
        let size = self.size;
        let corner = UVec2::new(index % self.columns, index / self.columns) * (self.cell + self.gap);
        let area = size.element_product() as usize;
        let blank = || match frame {
            Picture::Display(..) => Picture::Display(size, vec![[0; 4]; area]),
            Picture::Linear(..) => Picture::Linear(size, vec![[0.0; 4]; area]),
        };
        match (self.picture.get_or_insert_with(blank), frame) {
            (Picture::Display(_, whole), Picture::Display(_, cell)) => blit(cell, self.cell.x, whole, size.x, corner),
            (Picture::Linear(_, whole), Picture::Linear(_, cell)) => blit(cell, self.cell.x, whole, size.x, corner),
            _ => unreachable!("a grid holds one kind of picture"),
        }
    }

    /// Returns the whole picture. At least one frame must have been placed.
    pub fn finish(self) -> Picture {
        self.picture.expect("a grid has at least one cell")
    }
}

/// Copies all of `source` into `target`, with its top left pixel at `corner`.
fn blit<T: Copy>(source: &[T], source_width: u32, target: &mut [T], target_width: u32, corner: UVec2) {
    for (y, row) in (corner.y..).zip(source.chunks(source_width as usize)) {
        target[(y * target_width + corner.x) as usize..][..row.len()].copy_from_slice(row);
    }
}

/// Writes `text` in the top left corner of a displayed picture, on a dark plate.
pub fn label(picture: &mut Picture, text: &str) {
    const PLATE_OPACITY: f32 = 0.6;
    const TEXT_LEVEL: f32 = 235.0;
    let Picture::Display(size, pixels) = picture else { return };
    let line_height = (size.y as f32 / 16.0).clamp(11.0, 32.0).round();
    let margin = (line_height / 4.0).round();
    let font = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the built-in font is whole");
    let font = font.as_scaled(line_height);
    // The font is monospaced, so every letter is as wide as a space.
    let advance = font.h_advance(font.glyph_id(' '));
    let mut blend_grey = |pixel: UVec2, level: f32, opacity: f32| {
        if pixel.cmplt(*size).all() {
            for channel in &mut pixels[(pixel.y * size.x + pixel.x) as usize][..3] {
                *channel = (f32::from(*channel) * (1.0 - opacity) + level * opacity) as u8;
            }
        }
    };

    let plate = (Vec2::new(advance * text.chars().count() as f32 + margin, line_height) + margin).as_uvec2();
    for y in 0..plate.y {
        for x in 0..plate.x {
            blend_grey(UVec2::new(x, y), 0.0, PLATE_OPACITY);
        }
    }
    for (index, letter) in text.chars().enumerate() {
        let mut glyph = font.scaled_glyph(letter);
        glyph.position = point(margin + advance * index as f32, margin / 2.0 + font.ascent());
        let Some(outline) = font.outline_glyph(glyph) else { continue };
        let corner = Vec2::new(outline.px_bounds().min.x, outline.px_bounds().min.y).as_uvec2();
        outline.draw(|x, y, coverage| blend_grey(corner + UVec2::new(x, y), TEXT_LEVEL, coverage.min(1.0)));
    }
}
