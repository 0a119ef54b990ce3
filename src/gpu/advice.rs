//! What to install when a part of Vulkan is missing, in the terms of the user's operating system.

/// How to install each part of Vulkan on one operating system.
pub(super) struct InstallAdvice {
    pub loader: &'static str,
    pub driver: &'static str,
    pub validation_layer: &'static str,
}

impl InstallAdvice {
    /// The advice for the system that the program runs on.
    pub fn here() -> Self {
        Self::for_system(std::env::consts::OS)
    }

    fn for_system(system: &str) -> Self {
        match system {
            "windows" => Self {
                loader: "It comes with the GPU's driver, so install the current one from the GPU's maker",
                driver: "Install the current driver from the GPU's maker",
                validation_layer: "Install the Vulkan SDK",
            },
            "macos" => Self {
                loader: "Install the Vulkan SDK, and source its setup-env.sh",
                driver: "Install a Vulkan SDK with MoltenVK 1.3 or later, and source its setup-env.sh",
                validation_layer: "Install the Vulkan SDK, and source its setup-env.sh",
            },
            _ => Self {
                loader: "Install its package (Debian and Ubuntu: apt install libvulkan1)",
                driver: "Install your GPU's driver, or Mesa's lavapipe to draw on the CPU \
                    (Debian and Ubuntu: apt install mesa-vulkan-drivers)",
                validation_layer: "Install its package \
                    (Debian and Ubuntu: apt install vulkan-validationlayers)",
            },
        }
    }
}

pub(super) fn no_driver() -> String {
    format!("no Vulkan 1.3 driver was found. {}", InstallAdvice::here().driver)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_linux_is_told_of_packages() {
        for system in ["linux", "windows", "macos"] {
            let InstallAdvice { loader, driver, validation_layer } = InstallAdvice::for_system(system);
            for advice in [loader, driver, validation_layer] {
                assert_eq!(advice.contains("Debian"), system == "linux", "{system}: {advice}");
            }
        }
        assert!(InstallAdvice::for_system("macos").driver.contains("MoltenVK"));
    }
}
