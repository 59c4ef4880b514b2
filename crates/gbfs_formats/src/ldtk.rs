//! LDtk projects.

mod labels;
mod levels;
mod model;
mod paint;

use serde::de::DeserializeOwned;

pub(crate) use self::model::Project;
use self::paint::Levels;
use crate::{FormatError, MapOptions, companions::Companions, draft::Draft, format::from_json, guess, options::Anchor};

/// If the first level has no walls, a refusal tries this many others.
const MOST_OTHER_LEVELS: usize = 20;

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, FormatError> {
    from_json(text, "the LDtk file")
}

impl Project {
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        parse(text)
    }

    pub fn companion_names(&self) -> Vec<String> {
        self.list_levels().iter().filter_map(|listed| listed.level.external_rel_path.clone()).collect()
    }

    pub fn read(&self, options: &MapOptions, companions: &Companions) -> Result<Draft, FormatError> {
        let outcome = self.read_level(options, companions);
        let (cause, own) = match &outcome {
            Err(FormatError::Doubt { cause, readings }) if options.level.is_none() => (cause, &readings[..]),
            Err(FormatError::Options(cause)) if options.level.is_none() => (cause, &[][..]),
            _ => return outcome,
        };
        // The first level may be a menu.
        let other = |name: String| {
            let options = options.clone().with_level(name);
            Some(self.read_level(&options, companions).ok()?.reading(options))
        };
        let others =
            self.list_levels().into_iter().skip(1).take(MOST_OTHER_LEVELS).filter_map(|listed| other(listed.name));
        let readings: Vec<_> = own.iter().cloned().chain(others).collect();
        if readings.is_empty() { outcome } else { Err(FormatError::Doubt { cause: cause.clone(), readings }) }
    }

    fn read_level(&self, options: &MapOptions, companions: &Companions) -> Result<Draft, FormatError> {
        let mut warnings = Vec::new();
        let parts = self.parts(options, companions, &mut warnings)?;
        let levels = Levels {
            defs: &self.defs,
            census: self.defs.census(&parts),
            parts,
            at_world_position: options.anchor == Anchor::World,
        };
        let mut draft = guess::read(&levels, options)?;
        draft.warnings.extend(warnings);
        Ok(draft)
    }
}
