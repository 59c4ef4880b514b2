//! LDtk projects, and choosing the rule by which their walls are found.

mod levels;
mod model;
mod paint;

use gbfs_core::Tile;
use glam::{I64Vec2, i64vec2};
use serde::de::DeserializeOwned;

pub(crate) use self::model::Project;
use self::{
    levels::Part,
    model::Layer,
    paint::{Painter, Painting},
};
use crate::{
    FormatError, Legend, Map, MapOptions,
    companions::Companions,
    format::from_json,
    offers::{LIKELY_NAMES, LIKELY_PROPERTIES, Offer, Offers, SURE_NAMES, is_among, quoted},
    options::{Setting, WallRule},
};

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, FormatError> {
    from_json(text, "the LDtk file")
}

/// A way to find the walls.
#[derive(Clone, Default)]
struct Choice {
    rule: WallRule,
    /// If any, only these values of the rule's layers are walls.
    values: Vec<String>,
}

impl Project {
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        parse(text)
    }

    pub fn companion_names(&self) -> Vec<String> {
        self.list_levels().iter().filter_map(|listed| listed.level.external_rel_path.clone()).collect()
    }

    pub fn to_map(&self, options: &MapOptions, companions: &Companions) -> Result<Map, FormatError> {
        let choices = [Offer::Level, Offer::Layer, Offer::Name, Offer::Tag].map(Setting::Choice);
        options.allow_only(&[&choices[..], &[Setting::World]].concat(), "an LDtk project")?;
        let mut warnings = Vec::new();
        let parts = self.parts(options, companions, &mut warnings)?;
        let (offers, legend) = (self.offers(&parts), &options.legend);
        options.walls.lists().into_iter().try_for_each(|(kind, names)| offers.require(kind, names))?;

        let (choice, painting) = if options.walls.is_empty() {
            self.guess(&parts, &offers, legend)?
        } else {
            let choice = Choice { rule: options.walls.clone(), ..Choice::default() };
            (choice.clone(), self.paint(&parts, &choice, legend)?)
        };
        let values: Vec<_> = wall_grids(&parts, &choice.rule).flat_map(|layer| self.defs.values_of(layer)).collect();
        let is_known = |key: &str| {
            let is_value =
                key == "0" || values.iter().any(|value| key == value.name() || key.parse() == Ok(value.value));
            is_value || [Offer::Name, Offer::Tag].iter().any(|&kind| offers.names(kind).contains(&key))
        };
        if let Some((key, _)) = legend.entries().find(|(key, _)| !is_known(key)) {
            return Err(offers.refusal(format!("{key:?} is no tag, no entity and no value of a wall layer")));
        }

        let mut rule = choice.rule.to_string();
        let others: Vec<_> =
            values.iter().map(|value| value.name()).filter(|name| !choice.values.contains(name)).collect();
        if !choice.values.is_empty() {
            rule = format!("{} in {rule}", quoted(&choice.values));
            warnings.extend(
                (!others.is_empty())
                    .then(|| format!("{} are taken for floor: a legend can say otherwise", quoted(&others))),
            );
        } else if others.len() > 1 && *legend == Legend::default() {
            warnings.push(format!("{} are all taken for walls: a legend can say otherwise", quoted(&others)));
        }
        warnings.extend(painting.sheet.flaw().map(|flaw| format!("the map has {flaw}")));

        let lower_lefts = parts.iter().map(|part| part.position + i64vec2(0, part.level.px_hei.into()));
        let lower_left = lower_lefts.reduce(|one, other| i64vec2(one.x.min(other.x), one.y.max(other.y)));
        Ok(Map {
            warnings,
            ..painting.into_map(rule, lower_left.filter(|_| !options.world_position).unwrap_or(I64Vec2::ZERO))?
        })
    }

    fn offers(&self, parts: &[Part]) -> Offers {
        let mut offers = Offers::default();
        for layer in parts.iter().flat_map(|part| part.level.layers()) {
            offers.add(Offer::Layer, &layer.name);
            self.defs.values_of(layer).iter().for_each(|value| offers.add(Offer::Value, &value.name()));
            self.defs.tags_of(layer).values().flatten().for_each(|tag| offers.add(Offer::Tag, tag));
            for entity in &layer.entities {
                offers.add(Offer::Name, &entity.name);
                entity.tags.iter().for_each(|tag| offers.add(Offer::Tag, tag));
            }
        }
        offers
    }

    fn paint(
        &self,
        parts: &[Part],
        Choice { rule, values }: &Choice,
        legend: &Legend,
    ) -> Result<Painting, FormatError> {
        let legend = values.iter().fold(legend.clone(), |legend, value| legend.with(value, Tile::Wall));
        Painter { defs: &self.defs, parts, rule, legend: &legend }.paint()
    }

    /// The conventions that the project may follow, the surest first.
    fn conventions(&self, parts: &[Part], offers: &Offers, legend: &Legend) -> Vec<Choice> {
        let usual = [SURE_NAMES, LIKELY_NAMES, LIKELY_PROPERTIES].concat();
        let grids: Vec<_> = parts[0].level.layers().iter().filter(|layer| layer.is_int_grid()).collect();
        let of_grids = |is_chosen: &dyn Fn(&Layer) -> bool| {
            let layers = grids.iter().filter(|layer| is_chosen(layer)).map(|layer| layer.name.clone()).collect();
            WallRule { layers, ..WallRule::default() }
        };
        let wall_values = |layer: &Layer| -> Vec<_> {
            self.defs.values_of(layer).iter().map(|value| value.name()).filter(|name| is_among(name, &usual)).collect()
        };
        // A legend that speaks of values is for a layer whose other values are walls.
        let names_values =
            legend.entries().any(|(key, _)| key.parse::<u32>().is_ok() || offers.names(Offer::Value).contains(&key));
        let values =
            if names_values { Vec::new() } else { grids.iter().flat_map(|layer| wall_values(layer)).collect() };

        let whole = |rule| Choice { rule, values: Vec::new() };
        let (tags, names) = (offers.matching(Offer::Tag, &usual), offers.matching(Offer::Name, &usual));
        let all = [
            whole(of_grids(&|layer| is_among(&layer.name, SURE_NAMES))),
            Choice { rule: of_grids(&|layer| !wall_values(layer).is_empty()), values },
            whole(of_grids(&|layer| grids.len() == 1 || is_among(&layer.name, LIKELY_NAMES))),
            whole(WallRule { tags, names, ..WallRule::default() }),
            whole(WallRule { layers: offers.matching(Offer::Layer, &usual), ..WallRule::default() }),
        ];
        all.into_iter()
            .filter(|choice| !choice.rule.is_empty())
            .chain(legend.names_walls().then(Choice::default))
            .collect()
    }

    /// Takes the first convention that gives both walls and floor.
    fn guess(&self, parts: &[Part], offers: &Offers, legend: &Legend) -> Result<(Choice, Painting), FormatError> {
        let mut problem = None;
        for choice in self.conventions(parts, offers, legend) {
            let painting = self.paint(parts, &choice, legend)?;
            // With a legend, the user has seen the values and said what they are.
            match painting.sheet.flaw().filter(|_| *legend == Legend::default()) {
                Some(flaw) => _ = problem.get_or_insert(format!("going by {} gives {flaw}, so ", choice.rule)),
                None => return Ok((choice, painting)),
            }
        }
        Err(offers.refusal(format!("{}name what marks the walls", problem.unwrap_or_default())))
    }
}

fn wall_grids<'a>(parts: &'a [Part], rule: &'a WallRule) -> impl Iterator<Item = &'a Layer> {
    parts[0].level.layers().iter().filter(|layer| is_among(&layer.name, &rule.layers))
}
