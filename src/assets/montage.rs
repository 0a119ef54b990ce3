//! Several pictures in one: contact sheets and flipbooks.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use glam::{UVec2, Vec2};

use super::output::Picture;
use crate::usage::UsageError;

const LONGEST_SIDE: u64 = 16_384;

/// Equal cells, filled row by row from the top left.
pub struct Grid {
    cell: UVec2,
    columns: u32,
    gap: u32,
    size: UVec2,
    picture: Option<Picture>,
}

impl Grid {
    pub fn new(cell: UVec2, count: u32, columns: u32, gap: u32) -> Result<Self, UsageError> {
        let cells = UVec2::new(columns, count.div_ceil(columns));
        let size = cells.as_u64vec2() * (cell + gap).as_u64vec2() - u64::from(gap);
        if size.max_element() > LONGEST_SIDE {
            let problem = format!("the whole would be {}x{}, and the limit is {LONGEST_SIDE} a side", size.x, size.y);
            return Err(UsageError(format!("{problem}: choose a smaller --size for each frame, or fewer frames")));
        }
        Ok(Self { cell, columns, gap, size: size.as_uvec2(), picture: None })
    }

    pub fn place(&mut self, index: u32, frame: &Picture) {
        fn copy<T: Copy>(whole: &mut [T], width: u32, corner: UVec2, cell: &[T], cell_width: u32) {
            for (y, row) in (corner.y..).zip(cell.chunks(cell_width as usize)) {
                whole[(y * width + corner.x) as usize..][..row.len()].copy_from_slice(row);
            }
        }
        let (size, corner) =
            (self.size, UVec2::new(index % self.columns, index / self.columns) * (self.cell + self.gap));
        let area = size.element_product() as usize;
        let blank = || match frame {
            Picture::Display(..) => Picture::Display(size, vec![[0; 4]; area]),
            Picture::Linear(..) => Picture::Linear(size, vec![[0.0; 4]; area]),
        };
        match (self.picture.get_or_insert_with(blank), frame) {
            (Picture::Display(_, whole), Picture::Display(_, cell)) => copy(whole, size.x, corner, cell, self.cell.x),
            (Picture::Linear(_, whole), Picture::Linear(_, cell)) => copy(whole, size.x, corner, cell, self.cell.x),
            _ => unreachable!("a grid holds one kind of picture"),
        }
    }

    pub fn finish(self) -> Picture {
        self.picture.expect("a grid has at least one cell")
    }
}

/// Writes `text` in the top left corner of a displayed picture, on a dark plate.
pub fn label(picture: &mut Picture, text: &str) {
    let Picture::Display(size, pixels) = picture else { return };
    let font = FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("the built-in font is whole");
    let height = (size.y as f32 / 16.0).clamp(11.0, 32.0).round();
    let (font, margin) = (font.as_scaled(height), (height / 4.0).round());
    let advance = font.h_advance(font.glyph_id(' '));
    let mut tint = |at: UVec2, level: f32, share: f32| {
        if at.cmplt(*size).all() {
            let channels = &mut pixels[(at.y * size.x + at.x) as usize][..3];
            channels
                .iter_mut()
                .for_each(|channel| *channel = (f32::from(*channel) * (1.0 - share) + level * share) as u8);
        }
    };

    let plate = (Vec2::new(advance * text.chars().count() as f32 + margin, height) + margin).as_uvec2();
    (0..plate.y).for_each(|y| (0..plate.x).for_each(|x| tint(UVec2::new(x, y), 0.0, 0.6)));
    for (index, letter) in text.chars().enumerate() {
        let mut glyph = font.scaled_glyph(letter);
        glyph.position = point(margin + advance * index as f32, margin / 2.0 + font.ascent());
        let Some(outline) = font.outline_glyph(glyph) else { continue };
        let corner = Vec2::new(outline.px_bounds().min.x, outline.px_bounds().min.y).as_uvec2();
        outline.draw(|x, y, coverage| tint(corner + UVec2::new(x, y), 235.0, coverage.min(1.0)));
    }
}
