//! A dispersive medium's wavelengths, in the groups that `glsl/lib/beam.glsl` traces together.

use bytemuck::Zeroable;

use crate::gpu::blocks::Bands;
use crate::physics::optics::Cauchy;
use crate::physics::spectrum::{Band, bands};

pub struct Spectrum {
    law: Cauchy,
    wavelengths: u32,
    per_group: usize,
}

impl Spectrum {
    /// Without an Abbe number every wavelength goes the same way, so one is enough.
    pub fn new(ior: f64, abbe: Option<f64>, wavelengths: u32, per_group: u32) -> Self {
        let wavelengths = if abbe.is_some() { wavelengths } else { 1 };
        Self { law: Cauchy::fit(ior, abbe), wavelengths, per_group: per_group as usize }
    }

    /// Each group, with the number of its bands that are in use.
    pub fn groups(&self, shift: f64) -> Vec<(Bands, usize)> {
        let group = |members: &[Band]| {
            let mut group = Bands { ior: [1.0; 4], ..Bands::zeroed() };
            for (lane, band) in members.iter().enumerate() {
                (group.ior[lane], group.weights[lane]) = (self.law.index(band.wavelength_nm) as f32, band.weight);
            }
            (group, members.len())
        };
        bands(self.wavelengths, shift).chunks(self.per_group).map(group).collect()
    }
}
