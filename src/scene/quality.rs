//! The quality tiers.

/// Sets each effect's budgets, where the scene does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Quality {
    Low,
    Medium,
    #[default]
    High,
    Ultra,
}

impl Quality {
    pub const ALL: [Self; 4] = [Self::Low, Self::Medium, Self::High, Self::Ultra];

    pub fn name(self) -> &'static str {
        self.pick(["low", "medium", "high", "ultra"])
    }

    /// One of four values, listed from low to ultra.
    pub fn pick<T: Copy>(self, tiers: [T; 4]) -> T {
        tiers[self as usize]
    }
}
