//! Choosing the levels of an LDtk project, and placing them in their world.

use std::borrow::Cow;

use glam::{I64Vec2, i64vec2};

use super::{
    model::{Level, Project},
    parse,
};
use crate::{FormatError, MapOptions, companions::Companions, label::listed};

/// A level with its layers.
pub(super) struct Part<'a> {
    pub level: Cow<'a, Level>,
    /// Of its upper left corner in the world, in pixels with y down.
    pub position: I64Vec2,
}

/// A level as the project lists it.
pub(super) struct Listed<'a> {
    /// With its world's, if there are several.
    pub name: String,
    world: usize,
    pub level: &'a Level,
    position: I64Vec2,
}

impl Project {
    pub(super) fn list_levels(&self) -> Vec<Listed<'_>> {
        let worlds = self.worlds.iter().map(|world| (format!("{}/", world.identifier), &world.levels, &world.layout));
        let mut all = Vec::new();
        for (world, (prefix, levels, layout)) in
            [(String::new(), &self.levels, &self.layout)].into_iter().chain(worlds).enumerate()
        {
            // A linear layout gives no positions. Its levels follow each other.
            let mut next = I64Vec2::ZERO;
            for level in levels {
                let (position, step) = match layout.as_deref() {
                    Some("LinearHorizontal") => (next, i64vec2(level.px_wid.into(), 0)),
                    Some("LinearVertical") => (next, i64vec2(0, level.px_hei.into())),
                    _ => (i64vec2(level.world_x.into(), level.world_y.into()), I64Vec2::ZERO),
                };
                next += step;
                all.push(Listed { name: format!("{prefix}{}", level.identifier), world, level, position });
            }
        }
        all
    }

    /// The chosen level, and after it any others that the options join to it.
    pub(super) fn parts(
        &self,
        options: &MapOptions,
        companions: &Companions,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Part<'_>>, FormatError> {
        let all = self.list_levels();
        let chosen = choose(&all, options.level.as_deref())?;
        let is_joined = |other: &&Listed| {
            options.whole_world && (other.world, other.level.world_depth) == (chosen.world, chosen.level.world_depth)
        };
        let (joined, left_out): (Vec<_>, Vec<_>) =
            all.iter().filter(|other| !std::ptr::eq(*other, chosen)).partition(is_joined);
        if options.level.is_none() && !left_out.is_empty() {
            let names: Vec<_> = left_out.iter().map(|listed| format!("{:?}", listed.name)).collect();
            let hint = if options.whole_world {
                "they are of another world or depth"
            } else {
                "choose a level, or the whole world"
            };
            warnings.push(format!("the levels {} are left out: {hint}", listed(names)));
        }
        let load = |&Listed { level, position, .. }| {
            // By itself, a level of a linear world is drawn where the file says, whatever comes before it.
            let position =
                if options.whole_world { position } else { i64vec2(level.world_x.into(), level.world_y.into()) };
            match (&level.layer_instances, &level.external_rel_path) {
                (None, Some(path)) => Ok(Part { level: Cow::Owned(companions.read(path, parse)?), position }),
                _ => Ok(Part { level: Cow::Borrowed(level), position }),
            }
        };
        [chosen].into_iter().chain(joined).map(load).collect()
    }
}

fn choose<'a, 'b>(all: &'a [Listed<'b>], wanted: Option<&str>) -> Result<&'a Listed<'b>, FormatError> {
    let refusal = |problem| {
        FormatError::Options(format!(
            "{problem}; the levels are {}",
            listed(all.iter().map(|level| format!("{:?}", level.name)))
        ))
    };
    let Some(wanted) = wanted else {
        return all.first().ok_or_else(|| FormatError::damaged("the LDtk file", "it has no level"));
    };
    let mut named = all
        .iter()
        .filter(|Listed { name, level, .. }| [name, &level.identifier, &level.iid].iter().any(|name| *name == wanted));
    match (named.next(), named.next()) {
        (Some(listed), None) => Ok(listed),
        (Some(_), Some(_)) => Err(refusal(format!("several worlds have a level {wanted:?}"))),
        (None, _) => Err(refusal(format!("there is no level {wanted:?}"))),
    }
}
