//! Which shader runs in the place of each built-in one.

use std::collections::BTreeMap;
use std::ptr;
use std::rc::Rc;

use anyhow::{Context, Error, Result};

use super::interface::{check_pass_provides, check_same_interface, check_stages};
use super::{ShaderSources, compile_for};
use crate::gpu::{Adapter, Device, Shader, shaders};

/// A device's sources, and what has been compiled from them.
#[derive(Default)]
pub(in crate::gpu) struct Replacements {
    compiled: Compiled,
    /// The shaders that passes have asked for so far, by the pipeline. Other sources are tried on these.
    pipelines: BTreeMap<Vec<&'static str>, Vec<&'static Shader>>,
    /// Whether a pipeline whose replacement fails is made from the built-in shaders.
    falls_back: bool,
    /// Why the last pipeline to fall back did.
    fallback_error: Option<Error>,
}

#[derive(Default)]
struct Compiled {
    sources: Rc<ShaderSources>,
    /// The replacements so far, by their names.
    shaders: BTreeMap<&'static str, &'static Shader>,
}

impl Compiled {
    /// Starts on other sources, and keeps each shader whose files are the same in both.
    fn carried_over(&self, sources: Rc<ShaderSources>) -> Self {
        let mut shaders = self.shaders.clone();
        shaders.retain(|_, shader| shader.files.iter().all(|file| sources.text(file) == self.sources.text(file)));
        Self { sources, shaders }
    }

    /// The shaders that a pipeline gets in the place of `wanted`.
    fn for_pipeline(&mut self, adapter: &Adapter, wanted: &[&'static Shader]) -> Result<Vec<&'static Shader>> {
        let mut in_force = Vec::new();
        for shader in wanted {
            in_force.push(self.in_force(adapter, shader)?);
        }
        if !are_same(wanted, &in_force) {
            let checked = check_pass_provides(wanted, &in_force).and_then(|()| check_stages(&in_force));
            checked.with_context(|| self.refusal(&in_force))?;
        }
        Ok(in_force)
    }

    fn in_force(&mut self, adapter: &Adapter, wanted: &'static Shader) -> Result<&'static Shader> {
        // A new include can come in only through a changed file, so the built-in shader's list of files is enough.
        if !is_built_in(wanted) || !wanted.files.iter().any(|file| self.sources.is_changed(file)) {
            return Ok(wanted);
        }
        if let Some(replacement) = self.shaders.get(wanted.name) {
            return Ok(replacement);
        }
        let mut shader = compile_for(adapter, self.sources.file(wanted.name)?, &|name| self.sources.file(name))?;
        check_same_interface(wanted, &shader).with_context(|| self.refusal(&[&shader]))?;
        // The pass goes on giving its push constants to a shader that no longer reads them.
        shader.push_bytes = shader.push_bytes.max(wanted.push_bytes);
        let replacement = Box::leak(Box::new(shader));
        self.shaders.insert(wanted.name, replacement);
        Ok(replacement)
    }

    /// The start of an error about an interface. It names the changed files, one of which is the cause.
    fn refusal(&self, shaders: &[&Shader]) -> String {
        let mut paths = Vec::new();
        for file in shaders.iter().flat_map(|shader| shader.files) {
            let path = self.sources.path(file);
            if self.sources.is_changed(file) && !paths.contains(&path) {
                paths.push(path);
            }
        }
        format!("cannot use {}", paths.join(" with "))
    }
}

fn is_built_in(shader: &Shader) -> bool {
    shaders::ALL.iter().any(|&built_in| ptr::eq(built_in, shader))
}

fn are_same(first: &[&Shader], second: &[&Shader]) -> bool {
    first.iter().zip(second).all(|(&a, &b)| ptr::eq(a, b))
}

impl Device {
    /// The GLSL that is in force.
    pub fn shader_sources(&self) -> Rc<ShaderSources> {
        self.replacements.borrow().compiled.sources.clone()
    }

    /// Makes later pipelines from other GLSL. The shaders of the pipelines so far are compiled from it at once, and if
    /// one of them fails, nothing changes. Returns whether any is now another, so that a renderer must be made anew.
    pub fn set_shader_sources(&self, sources: Rc<ShaderSources>) -> Result<bool> {
        let replacements = &mut *self.replacements.borrow_mut();
        let mut next = replacements.compiled.carried_over(sources);
        let mut has_changed = false;
        for wanted in replacements.pipelines.values() {
            let after = next.for_pipeline(&self.adapter, wanted)?;
            let before = replacements.compiled.for_pipeline(&self.adapter, wanted);
            has_changed |= !before.is_ok_and(|before| are_same(&before, &after));
        }
        replacements.compiled = next;
        Ok(has_changed)
    }

    /// From now on, a pipeline whose replaced shader has an error is made from the built-in one. This is for a program
    /// that must run on, and that shows what [`Self::take_shader_error`] returns.
    pub fn fall_back_to_built_in_shaders(&self) {
        self.replacements.borrow_mut().falls_back = true;
    }

    /// Why a pipeline was made from the built-in shaders, if one was since the last call.
    pub fn take_shader_error(&self) -> Option<Error> {
        self.replacements.borrow_mut().fallback_error.take()
    }

    /// The shaders to make a pipeline from, when a pass asks for `wanted`.
    pub(in crate::gpu) fn shaders_in_force(&self, wanted: &[&'static Shader]) -> Result<Vec<&'static Shader>> {
        let replacements = &mut *self.replacements.borrow_mut();
        replacements.pipelines.insert(wanted.iter().map(|shader| shader.name).collect(), wanted.to_vec());
        match replacements.compiled.for_pipeline(&self.adapter, wanted) {
            Err(error) if replacements.falls_back => {
                replacements.fallback_error = Some(error);
                Ok(wanted.to_vec())
            }
            outcome => outcome,
        }
    }
}
