//! Numbers as the tables of `profile` show them.

/// What stands in the place of a time that the device cannot measure.
pub(super) const UNAVAILABLE: &str = "unavailable";

pub(super) fn milliseconds(ms: f64) -> String {
    format!("{ms:.3}")
}

pub(super) fn measured_ms(ms: Option<f64>) -> String {
    ms.map_or(UNAVAILABLE.into(), milliseconds)
}

/// A share from 0 to 1.
pub(super) fn percent(share: f64) -> String {
    format!("{:.1} %", 100.0 * share)
}

/// How much greater `after` is than `before`.
pub(super) fn growth(before: f64, after: f64) -> String {
    if before > 0.0 { format!("{:+.1} %", 100.0 * (after - before) / before) } else { String::new() }
}

/// A count, whole if it is short, and otherwise in millions or billions.
pub(super) fn count(value: f64) -> String {
    if value >= 1e9 {
        format!("{:.2} G", value / 1e9)
    } else if value >= 1e6 {
        format!("{:.2} M", value / 1e6)
    } else if value.fract() == 0.0 || value >= 1e3 {
        format!("{value:.0}")
    } else {
        format!("{value:.2}")
    }
}

/// Draws each value as a bar of one character. The bars start from zero, and `max` fills one.
pub(super) fn sparkline(values: impl IntoIterator<Item = f64>, max: f64) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let bar = |value: f64| BARS[((value / max * BARS.len() as f64).ceil() as usize).clamp(1, BARS.len()) - 1];
    values.into_iter().map(bar).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sparkline_starts_from_zero_so_that_noise_stays_flat() {
        assert_eq!(sparkline([0.0, 1.0, 4.0, 7.9, 8.0], 8.0), "▁▁▄██");
    }
}
