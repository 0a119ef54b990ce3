//! Narrows a frame to one pass or to one resource, for `explain`.

use std::collections::BTreeSet;

use super::explain::Explanation;
use super::log::{Barrier, Batch, Command, Event, FrameLog, Pass, Region, names_resource};
use crate::usage::UsageError;

/// What is to be shown of a frame. With neither name, all is.
#[derive(Clone, Copy)]
pub(crate) struct Focus<'a> {
    pub pass: Option<&'a str>,
    pub resource: Option<&'a str>,
}

impl Focus<'_> {
    /// Refuses a name that the frame does not have.
    pub fn apply(self, whole: Explanation) -> Result<Explanation, UsageError> {
        if self.pass.is_none() && self.resource.is_none() {
            return Ok(whole);
        }
        self.check_names(&whole.frame)?;
        let commands: Vec<&Command> = whole.frame.commands().collect();
        let mut narrowed = (0..commands.len()).map(|index| self.narrow(&commands, index)).collect::<Vec<_>>();

        // A hazard goes by the index of its command, which falls as earlier commands are left out.
        let mut hazards = whole.hazards.clone();
        hazards.retain(|hazard| self.shows(&hazard.region));
        hazards.retain(|hazard| narrowed.get(hazard.position.command).map_or(self.pass.is_none(), Option::is_some));
        for hazard in &mut hazards {
            hazard.position.command = narrowed[..hazard.position.command].iter().flatten().count();
        }

        let mut events = Vec::new();
        for event in &whole.frame.events {
            match event {
                Event::Submit(batch) => {
                    let commands: Vec<_> = narrowed.drain(..batch.commands.len()).flatten().collect();
                    if !commands.is_empty() {
                        events.push(Event::Submit(Batch { commands, ..batch.clone() }));
                    }
                }
                Event::HostRead(region) | Event::HostWrite(region) if self.pass.is_none() && self.shows(region) => {
                    events.push(event.clone());
                }
                _ => {}
            }
        }
        if let (true, Some(pass), Some(resource)) = (events.is_empty(), self.pass, self.resource) {
            return Err(UsageError(format!("{pass} does not use {resource}")));
        }
        Ok(Explanation { frame: FrameLog { number: whole.frame.number, events }, hazards })
    }

    fn check_names(self, frame: &FrameLog) -> Result<(), UsageError> {
        let passes: BTreeSet<_> = frame.passes().map(|pass| pass.name).collect();
        if let Some(name) = self.pass.filter(|name| !passes.contains(name)) {
            return Err(UsageError::unknown("pass in this frame named", name, passes));
        }
        let accessed = frame.passes().flat_map(Pass::accesses).map(|access| access.region.name());
        let ordered = frame.barriers().flat_map(|barrier| &barrier.scopes).map(|scope| scope.region.name());
        let resources: BTreeSet<_> = accessed.chain(ordered).collect();
        if let Some(name) = self.resource.filter(|name| !resources.iter().any(|known| names_resource(name, known))) {
            return Err(UsageError::unknown("resource in this frame named", name, resources));
        }
        Ok(())
    }

    fn shows(self, region: &Region) -> bool {
        self.resource.is_none_or(|name| names_resource(name, region.name()))
    }

    /// What is left of one command, if anything is.
    fn narrow(self, commands: &[&Command], index: usize) -> Option<Command> {
        match commands[index] {
            Command::Pass(pass) => {
                let mut pass = pass.clone();
                for call in &mut pass.calls {
                    call.retain(|access| self.shows(&access.region));
                }
                let has_resource = self.resource.is_none() || pass.accesses().next().is_some();
                (has_resource && self.pass.is_none_or(|name| name == pass.name)).then_some(Command::Pass(pass))
            }
            Command::Barrier(barrier) => {
                let is_shown = |region: &Region| {
                    let before = nearest_user(commands[..index].iter().rev(), region);
                    let after = nearest_user(commands[index..].iter(), region);
                    self.shows(region) && (self.pass.is_none() || self.pass == before || self.pass == after)
                };
                let mut barrier: Barrier = barrier.clone();
                barrier.scopes.retain(|scope| is_shown(&scope.region));
                if let Some(unedited) = &mut barrier.unedited {
                    unedited.retain(|scope| is_shown(&scope.region));
                }
                (!barrier.scopes.is_empty()).then_some(Command::Barrier(barrier))
            }
        }
    }
}

/// The name of the first of these passes that accesses `region`.
fn nearest_user<'a>(mut commands: impl Iterator<Item = &'a &'a Command>, region: &Region) -> Option<&'static str> {
    commands.find_map(|command| match command {
        Command::Pass(pass) if pass.accesses().any(|access| access.region.overlaps(region)) => Some(pass.name),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixtures::*;

    /// The barrier on `b` is missing.
    fn focused(pass_name: Option<&str>, resource: Option<&str>) -> Result<Explanation, UsageError> {
        let a = buffer("a[0]");
        let b = buffer("b");
        let commands = [
            pass("write a", &a, WRITE),
            pass("write b", &b, WRITE),
            barrier("a.ready", &a, WRITE, READ),
            pass("read a", &a, READ),
            pass("read b", &b, READ),
        ];
        Focus { pass: pass_name, resource }.apply(Explanation::of_last(&frame([graphics(1, commands)])))
    }

    fn names(explanation: &Explanation) -> Vec<&str> {
        explanation.frame.commands().map(Command::name).collect()
    }

    #[test]
    fn a_pass_comes_with_the_barriers_beside_it() {
        let explanation = focused(Some("read a"), None).unwrap();
        assert_eq!(names(&explanation), ["a.ready", "read a"]);
        assert!(explanation.hazards.is_empty());
    }

    #[test]
    fn a_hazard_stays_with_its_pass() {
        let explanation = focused(None, Some("b")).unwrap();
        assert_eq!(names(&explanation), ["write b", "read b"]);
        assert_eq!(explanation.hazards_at(1, "read b")[0].finding.earlier, "write b");
    }

    #[test]
    fn an_index_may_be_left_out_and_a_wrong_name_is_refused() {
        assert_eq!(names(&focused(None, Some("a")).unwrap()), ["write a", "a.ready", "read a"]);
        assert!(focused(Some("red a"), None).unwrap_err().0.contains("nearest are read a"));
        assert_eq!(focused(Some("read a"), Some("b")).unwrap_err().0, "read a does not use b");
    }
}
