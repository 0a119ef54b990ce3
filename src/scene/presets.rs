//! Looks up the named entries of a catalogue, such as the gems or the metals.

/// Finds the entry of a catalogue that has this name, in any letter case. The error lists all the names.
pub(super) fn find_preset<T>(
    name: &str,
    catalogue: impl IntoIterator<Item = T>,
    name_of: fn(&T) -> &'static str,
) -> Result<T, String> {
    let mut names = Vec::new();
    for entry in catalogue {
        if name_of(&entry).eq_ignore_ascii_case(name) {
            return Ok(entry);
        }
        names.push(name_of(&entry));
    }
    Err(format!("there is no preset {name:?}; the presets are {}", names.join(", ")))
}
