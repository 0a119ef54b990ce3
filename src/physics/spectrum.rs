//! Splits white light into bands, each with a wavelength and a colour.

use std::sync::LazyLock;

use glam::{DMat3, DVec3, Vec3};

use super::optics::D_LINE_NM;

const VISIBLE_NM: [f64; 2] = [380.0, 780.0];
/// Bands are spaced over this range, which holds nearly all the colour. The outer two take the tails.
const SPACED_NM: [f64; 2] = [415.0, 665.0];

/// A range of wavelengths that is traced as one.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    /// The band's mean wavelength, weighted by the strength of its colour.
    pub wavelength_nm: f64,
    /// The band's share of white, in linear sRGB. Pure colours lie outside that gamut, so a part may be negative.
    pub weight: Vec3,
}

/// Returns `count` bands whose weights add up to exactly white. `shift`, from −0.5 to 0.5, slides the edges
/// between them by that share of a band, so that many samples blend into a continuous spectrum.
pub fn bands(count: u32, shift: f64) -> Vec<Band> {
    if count == 1 {
        return vec![Band { wavelength_nm: D_LINE_NM, weight: Vec3::ONE }];
    }
    let edge = |index: u32| match index {
        0 => VISIBLE_NM[0],
        _ if index == count => VISIBLE_NM[1],
        _ => SPACED_NM[0] + (SPACED_NM[1] - SPACED_NM[0]) * (f64::from(index) + shift) / f64::from(count),
    };
    let white = integral_to(VISIBLE_NM[1]).color;
    let band = |index| {
        let from = integral_to(edge(index));
        let to = integral_to(edge(index + 1));
        let wavelength_nm = (to.moment - from.moment) / (to.strength - from.strength);
        Band { wavelength_nm, weight: ((to.color - from.color) / white).as_vec3() }
    };
    (0..count).map(band).collect()
}

/// Integrals over wavelength, from the violet end of the spectrum.
#[derive(Clone, Copy, Default)]
struct Integral {
    color: DVec3,
    /// The integral of the colour's magnitude.
    strength: f64,
    /// The integral of the wavelength times that magnitude.
    moment: f64,
}

fn integral_to(wavelength_nm: f64) -> Integral {
    static BY_NANOMETRE: LazyLock<Vec<Integral>> = LazyLock::new(|| {
        let mut sums = vec![Integral::default()];
        for step in 0..(VISIBLE_NM[1] - VISIBLE_NM[0]) as usize {
            let sum = sums[step];
            let nm = VISIBLE_NM[0] + step as f64 + 0.5;
            let color = linear_srgb(nm);
            let strength = color.abs().element_sum();
            sums.push(Integral {
                color: sum.color + color,
                strength: sum.strength + strength,
                moment: sum.moment + nm * strength,
            });
        }
        sums
    });
    BY_NANOMETRE[(wavelength_nm - VISIBLE_NM[0]).round() as usize]
}

/// The CIE 1931 observer as fitted by Wyman, Sloan and Shirley 2013, "Simple Analytic Approximations to
/// the CIE XYZ Color Matching Functions", taken to sRGB by the matrix of IEC 61966-2-1.
pub fn linear_srgb(nm: f64) -> DVec3 {
    let lobe = |peak: f64, width_below: f64, width_above: f64| {
        let width = if nm < peak { width_below } else { width_above };
        (-0.5 * ((nm - peak) / width).powi(2)).exp()
    };
    let xyz = DVec3::new(
        1.056 * lobe(599.8, 37.9, 31.0) + 0.362 * lobe(442.0, 16.0, 26.7) - 0.065 * lobe(501.1, 20.4, 26.2),
        0.821 * lobe(568.8, 46.9, 40.5) + 0.286 * lobe(530.9, 16.3, 31.1),
        1.217 * lobe(437.0, 11.8, 36.0) + 0.681 * lobe(459.0, 26.0, 13.8),
    );
    DMat3::from_cols_array(&[3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570]) * xyz
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_bands_adds_up_to_white() {
        for (count, shift) in (1..=32).flat_map(|count| [-0.5, 0.0, 0.5].map(|shift| (count, shift))) {
            let bands = bands(count, shift);
            assert!(bands.iter().map(|band| band.weight).sum::<Vec3>().abs_diff_eq(Vec3::ONE, 1e-5));
            assert!(bands.is_sorted_by(|a, b| a.wavelength_nm < b.wavelength_nm));
        }
    }

    #[test]
    fn three_bands_are_blue_green_and_red() {
        assert_eq!(bands(3, 0.0).iter().map(|band| band.weight.max_position()).collect::<Vec<_>>(), [2, 1, 0]);
    }
}
