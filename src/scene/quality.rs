//! The quality tiers.

/// A quality tier. It sets each budget of an effect that the scene leaves out.
// The variants' docs are kept out of `--help`, which lists the tiers on one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Quality {
    /// The smallest budgets, for slow devices.
    #[value(help = None)]
    Low,
    /// Budgets between those of low and high.
    #[value(help = None)]
    Medium,
    /// The default budgets.
    #[value(help = None)]
    #[default]
    High,
    /// The largest budgets, for stills.
    #[value(help = None)]
    Ultra,
}

impl Quality {
    /// Every tier, from the lowest.
    pub const ALL: [Self; 4] = [Self::Low, Self::Medium, Self::High, Self::Ultra];

    /// The tier's name on the command line.
    pub fn name(self) -> &'static str {
        self.pick(["low", "medium", "high", "ultra"])
    }

    /// Chooses this tier's value from four, which are listed from low to ultra.
    pub fn pick<T: Copy>(self, tiers: [T; 4]) -> T {
        tiers[self as usize]
    }
}
