//! Choosing the rule by which a Tiled map's walls are found.

use super::{
    level::Part,
    paint::{Painting, SOLID, Scope, paint},
};
use crate::{
    FormatError, Legend, Map, MapOptions,
    offers::{LIKELY_NAMES, LIKELY_PROPERTIES, Offer, Offers, SURE_NAMES},
    options::WallRule,
};

/// The most warnings about single objects that a map keeps.
const MOST_WARNINGS: usize = 10;

pub(super) fn choose_walls(parts: &[Part], options: &MapOptions) -> Result<Map, FormatError> {
    let mut offers = Offers::default();
    parts.iter().for_each(|part| part.level.list(&mut offers));
    let mut unread: Vec<_> = parts.iter().flat_map(|part| part.level.unread()).map(ToString::to_string).collect();
    unread.sort();
    unread.dedup();
    let with_unread = |error: FormatError| error.noting(unread.first());

    let (rule, legend) = (&options.walls, &options.legend);
    let mut warnings = Vec::new();
    let mut painting = if rule.is_empty() {
        guess(parts, &offers, legend, &mut warnings).map_err(with_unread)?
    } else {
        offers.require(Offer::Layer, &rule.layers)?;
        paint(parts, rule.clone(), Scope::Everything, legend)?
    };
    check_choices(options, &offers, &painting).map_err(with_unread)?;

    warnings.extend(painting.canvas.sheet.flaw().map(|flaw| format!("the map has {flaw}")));
    warnings.extend(unread.iter().map(|cause| format!("{cause}, so its costs and kinds are left out")));
    let more = painting.warnings.len().saturating_sub(MOST_WARNINGS);
    warnings.extend(std::mem::take(&mut painting.warnings).into_iter().take(MOST_WARNINGS));
    warnings.extend((more > 0).then(|| format!("there are {more} more warnings like these")));
    Ok(Map { warnings, ..painting.canvas.into_map(painting.rule, options.world_position)? })
}

/// Refuses an option that picks nothing.
fn check_choices(options: &MapOptions, offers: &Offers, painting: &Painting) -> Result<(), FormatError> {
    let rule = &options.walls;
    offers.require(Offer::Class, &rule.classes)?;
    offers.require(Offer::Name, &rule.names)?;
    if rule.layers.is_empty() && !rule.tile_shapes {
        offers.require(Offer::Property, &rule.properties)?;
    }
    if rule.tile_shapes && painting.shaped_tiles.is_empty() && painting.canvas.sheet.walls() == 0 {
        return Err(offers.refusal("no tile on the map has a collision shape"));
    }
    let known = [offers.names(Offer::Class), offers.names(Offer::Name)].concat();
    let unknown = options.legend.entries().find(|(key, _)| key.parse::<u32>().is_err() && !known.contains(key));
    unknown.map_or(Ok(()), |(key, _)| Err(offers.refusal(format!("there is no class or object name {key:?}"))))
}

/// The conventions that the file may follow, the surest first.
fn conventions(parts: &[Part], offers: &Offers) -> Vec<(WallRule, Scope)> {
    let none = WallRule::default;
    let solid = WallRule { properties: offers.matching(Offer::Property, &[SOLID]), ..none() };
    let has_solid_layer = parts.iter().flat_map(Part::layers).any(|lineage| lineage.is_wall_layer(&solid));
    let sure_layers = WallRule {
        layers: offers.matching(Offer::Layer, SURE_NAMES),
        ..if has_solid_layer { solid.clone() } else { none() }
    };
    let inside = [
        WallRule { tile_shapes: !offers.names(Offer::TileShapes).is_empty(), ..solid },
        WallRule { properties: offers.matching(Offer::Property, LIKELY_PROPERTIES), ..none() },
        WallRule { classes: offers.matching(Offer::Class, &["collision", "collider"]), ..none() },
        WallRule { layers: offers.matching(Offer::Layer, LIKELY_NAMES), ..none() },
    ];
    let all = [(sure_layers, Scope::Layers)].into_iter().chain(inside.map(|rule| (rule, Scope::Everything)));
    all.filter(|(rule, _)| !rule.is_empty()).collect()
}

/// Takes the first convention that gives both walls and floor, and warns of each other that would add walls.
fn guess(
    parts: &[Part],
    offers: &Offers,
    legend: &Legend,
    warnings: &mut Vec<String>,
) -> Result<Painting, FormatError> {
    let mut rules = conventions(parts, offers);
    rules.extend((rules.is_empty() && legend.names_walls()).then(|| (WallRule::default(), Scope::Everything)));
    let (mut sound, mut problem) = (Vec::new(), None);
    for (rule, scope) in rules {
        let painting = match paint(parts, rule, scope, legend) {
            Err(FormatError::Unreadable { .. }) if !sound.is_empty() => continue,
            outcome => outcome?,
        };
        // With a legend, the user has seen the wall layer and said what is in it.
        let is_confirmed = scope == Scope::Layers && *legend != Legend::default();
        match painting.canvas.sheet.flaw().filter(|_| !is_confirmed) {
            Some(flaw) => _ = problem.get_or_insert(format!("going by {} gives {flaw}, so ", painting.rule)),
            None => sound.push(painting),
        }
    }
    if let [first, second, ..] = &sound[..]
        && is_stray(first, second)
    {
        sound.swap(0, 1);
    }

    let mut sound = sound.into_iter();
    let Some(chosen) = sound.next() else {
        // A damaged layer is the first thing to mend.
        paint(parts, WallRule::default(), Scope::Layers, &Legend::default()).map(drop).or_else(
            |error| match error {
                FormatError::Unreadable { .. } => Ok(()),
                _ => Err(error),
            },
        )?;
        return Err(offers.refusal(format!("{}name what marks the walls", problem.unwrap_or_default())));
    };
    for (more, rule) in sound.map(|other| (chosen.canvas.sheet.lacks_from(&other.canvas.sheet), other.rule)) {
        warnings.extend((more > 0).then(|| format!("going by {rule} would make walls of {more} more cells")));
    }
    Ok(chosen)
}

/// Whether `first` rests on a few collision shapes that are not what the game goes by, given that `second` fits too.
fn is_stray(first: &Painting, second: &Painting) -> bool {
    let is_shapes_alone = first.rule == WallRule { tile_shapes: true, ..WallRule::default() };
    let is_one_against_property = first.shaped_tiles.len() == 1 && !second.rule.properties.is_empty();
    is_shapes_alone && (is_one_against_property || 2 * first.canvas.sheet.walls() <= second.canvas.sheet.walls())
}
