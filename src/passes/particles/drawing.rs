//! Takes each stroke of a frame's plan by its route.

use std::rc::Rc;

use anyhow::Result;

use super::bands::Band;
use super::coarse::{Coarse, Haze};
use super::painter::Painter;
use super::plan::{Route, Stroke, coarse_from, may_splat};
use super::splat::Splatter;
use crate::gpu::{Commands, DescriptorSet, Device};
use crate::passes::{RefractionSource, RenderView, Targets};
use crate::scene::Quality;
use crate::scene::{Blend, Scene};

/// What every route needs.
pub struct Brush<'a> {
    pub shot: &'a RenderView<'a>,
    /// For each band, its share of this frame's sprites.
    pub sprites: &'a [DescriptorSet],
}

/// Only the routes that the scene's layers can take are built.
pub struct Drawing {
    painter: Painter,
    splatter: Option<Splatter>,
    coarse: Option<Coarse>,
    haze: Option<Haze>,
}

impl Drawing {
    pub fn new(
        commands: &mut Commands,
        scene: &Scene,
        bands: &[Band],
        quality: Quality,
        targets: &Targets,
    ) -> Result<Self> {
        let (device, painter) = (commands.gpu(), Painter::new(commands, scene, bands, targets)?);
        let has_soft = bands.iter().any(|band| coarse_from(band, quality).is_some());
        let has_haze = bands.iter().any(|band| band.layer.blend == Blend::Distort);
        let splatter = bands.iter().any(may_splat).then(|| Splatter::new(commands, scene, &painter.textures, targets));
        Ok(Self {
            splatter: splatter.transpose()?,
            coarse: has_soft.then(|| Coarse::new(&device, targets)).transpose()?,
            haze: has_haze.then(|| Haze::new(&device, targets)).transpose()?,
            painter,
        })
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.painter.resize(device, targets)?;
        self.splatter.iter_mut().try_for_each(|splatter| splatter.resize(device, &self.painter.textures, targets))?;
        self.coarse = self.coarse.take().map(|_| Coarse::new(device, targets)).transpose()?;
        self.haze = self.haze.take().map(|_| Haze::new(device, targets)).transpose()?;
        Ok(())
    }

    pub fn glimpse(&self, commands: &mut Commands, brush: &Brush, images: &RefractionSource, strokes: &[Stroke]) {
        self.look_round(commands, brush, strokes.first());
        self.painter.glimpse(commands, brush, images, strokes);
    }

    /// Takes the light for the sprites that are rasterised, if there is a `first`.
    fn look_round(&self, commands: &mut Commands, brush: &Brush, first: Option<&Stroke>) {
        if let Some(Stroke { band, .. }) = first {
            self.painter.textures.look_round(commands, brush.shot, band.flight.cast + band.flight.to_target);
        }
    }

    pub fn draw(&mut self, commands: &mut Commands, brush: &Brush, strokes: &[Stroke]) -> Result<()> {
        const BUILT: &str = "every route that a band can take was built";
        let painter = &self.painter;
        self.look_round(commands, brush, strokes.iter().find(|stroke| stroke.route != Route::Splat));
        painter.draw_depth(commands, brush, strokes);
        for run in strokes.chunk_by(|a, b| a.route == b.route) {
            match run[0].route {
                Route::Direct => painter.draw(commands, brush, run),
                Route::Coarse => self.coarse.as_ref().expect(BUILT).draw(commands, painter, brush, run),
                Route::Haze => self.haze.as_ref().expect(BUILT).draw(commands, painter, brush, run),
                Route::Splat => {
                    let splatter = self.splatter.as_mut().expect(BUILT);
                    run.iter().try_for_each(|stroke| splatter.draw(commands, brush, stroke))?;
                }
            }
        }
        Ok(())
    }
}
