//! Finding the walls of a Tiled or LDtk level where the options don't name them, and refusing where that is in doubt.
//!
//! Each label with a usual name for walls gives one reading. The first is taken if no other would add a wall to it.

use std::collections::BTreeSet;

use gbfs_core::Tile;

use crate::{
    FormatError, Legend, MapOptions, Reading,
    census::{Census, LayerCensus, LayerKind},
    draft::Draft,
    label::{Label, is_false, is_same, is_text, listed},
    rule::Rule,
};

/// The names that mean nothing but what blocks.
const COLLISION_WORDS: &[&str] = &["collision", "collisions", "collide", "collides", "ge_collide", "solid", "blocked"];

/// Those that games also give to art, or to a part of what blocks.
const WALL_WORDS: &[&str] = &["wall", "walls", "obstacle", "obstacles", "collider", "colliders"];

const FLOOR_WORDS: &[&str] = &["floor", "path", "walkable", "passable"];

/// A refusal tries at most this many readings, on this many cells in all.
const MOST_READINGS: usize = 40;
const MOST_TRIED_CELLS: usize = 1 << 25;

fn is_among(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| is_same(name, word))
}

fn says_wall(name: &str) -> bool {
    is_among(name, COLLISION_WORDS) || is_among(name, WALL_WORDS)
}

/// How much a reading counts.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// It raises doubt if it would add a wall.
    Usual,
    /// It raises doubt if its walls differ at all, and is never taken.
    Rival,
    /// It is taken only if there is no other, and raises no doubt then.
    Weak,
}

struct Guess(Legend, Standing);

fn walls(terms: impl IntoIterator<Item = Label>) -> Legend {
    terms.into_iter().fold(Legend::default(), |legend, term| legend.with_key([term], Tile::Wall))
}

/// A level, which can be read by any rule.
pub(crate) trait Source {
    fn census(&self) -> &Census;

    fn paint(&self, rule: &Rule) -> Result<Draft, FormatError>;

    fn read(&self, options: &MapOptions) -> Result<Draft, FormatError> {
        let rule = Rule::new(options, self.census())?;
        let mut draft = self.paint(&rule)?;
        draft.sheet.mark_the_rest(rule.of_other_cells());
        draft.causes = rule.causes();
        draft.warnings.splice(0..0, rule.warnings);
        Ok(draft)
    }
}

/// Whether the options leave nothing to guess.
fn names_walls(options: &MapOptions) -> bool {
    options.entries().iter().any(|entry| entry.is_wall() && entry.word().is_none() || entry.key == [Label::Other])
}

/// Reads a level by the options, and by a guess if those don't say where the walls are.
pub(crate) fn read(source: &impl Source, options: &MapOptions) -> Result<Draft, FormatError> {
    if names_walls(options) {
        return source.read(options);
    }
    let mut guesses = guesses(source.census(), options);
    if options.legend.0.iter().any(|entry| entry.is_wall()) {
        guesses.retain(|Guess(_, standing)| *standing == Standing::Usual);
        guesses.push(Guess(Legend::default(), Standing::Weak));
    }
    let (mut chosen, mut doubts, mut problem) = (None::<(Draft, &Guess)>, Vec::new(), None);
    for guess @ Guess(legend, standing) in guesses.iter().take(MOST_READINGS) {
        let draft = match source.read(&options.and(legend)) {
            Err(FormatError::Unreadable { .. }) if chosen.is_some() => continue,
            outcome => outcome?,
        };
        match (&mut chosen, draft.sheet.flaw()) {
            (None, Some(flaw)) => _ = problem.get_or_insert(format!("going by {} gives {flaw}", described(legend))),
            (None, None) if *standing == Standing::Rival => {}
            (None, None) => chosen = Some((draft, guess)),
            (Some(_), Some(_)) => {}
            (Some((best, Guess(_, own))), None) => match (standing, draft.sheet.walls_beyond(&best.sheet)) {
                (Standing::Rival, 0) if best.sheet.walls_beyond(&draft.sheet) > 0 => doubts.push(legend),
                (_, 0) => {}
                (Standing::Weak, more) if *own == Standing::Usual || legend.0.is_empty() => {
                    best.warnings.push(format!(
                        "going by {} too would make walls of {more} more of the cells",
                        described(legend)
                    ));
                }
                _ => doubts.push(legend),
            },
        }
    }
    match chosen {
        Some((mut draft, Guess(legend, _))) if doubts.is_empty() => {
            draft.warnings.extend(values_taken_together(source.census(), legend, options));
            Ok(draft)
        }
        Some((_, Guess(first, _))) => {
            let each: Vec<_> = [first].into_iter().chain(doubts).cloned().collect();
            let all = Legend(each.iter().flat_map(|legend| legend.0.clone()).collect());
            Err(refusal(
                source,
                options,
                "the walls can be read in several ways",
                each.into_iter().chain([all]).collect(),
            ))
        }
        None => {
            let guessed = guesses.into_iter().map(|Guess(legend, _)| legend).filter(|legend| !legend.0.is_empty());
            let problem = problem.unwrap_or("nothing has a usual name for walls".into());
            Err(refusal(source, options, &problem, guessed.chain(all_readings(source.census())).collect()))
        }
    }
}

fn described(legend: &Legend) -> String {
    let walls: Vec<_> = legend.0.iter().filter(|entry| entry.is_wall()).map(|entry| entry.described()).collect();
    if walls.is_empty() { "the legend".into() } else { walls.join(" and ") }
}

/// Tries each legend, and offers those that give a map. A damaged layer is the first thing to mend, so that is the error.
fn refusal(source: &impl Source, options: &MapOptions, problem: &str, legends: Vec<Legend>) -> FormatError {
    let (mut readings, mut cells, mut legends) = (Vec::<Reading>::new(), 0, legends.into_iter());
    let mut cause = problem.to_owned();
    while readings.len() < MOST_READINGS
        && cells < MOST_TRIED_CELLS
        && let Some(legend) = legends.next()
    {
        let options = options.and(&legend);
        cells += MOST_TRIED_CELLS / (4 * MOST_READINGS);
        match source.read(&options) {
            Ok(draft) if readings.iter().all(|reading| reading.options != options) && names_walls(&options) => {
                cells += draft.sheet.size.element_product() as usize;
                // Only a guess is worth naming with no wall, so that an empty level can be opened.
                if draft.sheet.flaw().is_none() || readings.is_empty() && problem.starts_with("going") {
                    readings.push(draft.reading(options));
                }
            }
            Ok(_) | Err(FormatError::Unreadable { .. }) => {}
            Err(error) => return error,
        }
    }
    let untried: Vec<_> = legends.collect();
    if !untried.is_empty() {
        cause += &format!(" (the legends {} were not tried)", listed(untried));
    }
    if readings.is_empty() { source.census().refusal(&cause) } else { FormatError::Doubt { cause, readings } }
}

/// Each label as walls, and each layer, and each label with a usual name for floor, as the only floor.
fn all_readings(census: &Census) -> Vec<Legend> {
    let only_floor =
        |term: &Label| Legend::default().with_key([term.clone()], Tile::FLOOR).with_key([Label::Other], Tile::Wall);
    let says_floor =
        |term: &Label| !matches!(term, Label::Property(_, Some(_))) && is_among(&term.parts().1, FLOOR_WORDS);
    let terms = census.terms();
    let first = terms.iter().map(|term| if says_floor(term) { only_floor(term) } else { walls([term.clone()]) });
    first.chain(terms.iter().filter(|term| matches!(term, Label::Layer(_))).map(only_floor)).collect()
}

/// The readings that the usual names give, the surest first.
fn guesses(census: &Census, options: &MapOptions) -> Vec<Guess> {
    let mut guesses = Vec::new();
    let mut layers: Vec<_> = census.layers.iter().filter(|layer| says_wall(own_name(layer))).collect();
    layers.sort_by_key(|layer| !is_among(own_name(layer), COLLISION_WORDS));
    let is_flagged = |layer: &&LayerCensus| {
        layer
            .facts
            .iter()
            .any(|fact| matches!(fact, Label::Property(..) | Label::Class(_)) && wall_term(fact).is_some())
    };
    // Tile layers of one name in several groups may be storeys, and an IntGrid may name its values.
    let is_sure = |layer: &&LayerCensus| {
        let namesakes = || layers.iter().filter(|other| is_same(own_name(other), own_name(layer))).count();
        is_among(own_name(layer), COLLISION_WORDS)
            && (layer.kind == LayerKind::Things || layer.kind == LayerKind::Tiles && namesakes() == 1)
    };
    let sure = census.layers.iter().filter(|layer| is_flagged(layer) || is_sure(layer));
    let sure = walls(sure.map(|layer| Label::Layer(layer.path.clone())));
    let has_collision_layer =
        !sure.0.is_empty() || layers.first().is_some_and(|layer| is_among(own_name(layer), COLLISION_WORDS));
    guesses.push(Guess(sure, Standing::Usual));
    for layer in layers.iter().filter(|layer| layer.kind != LayerKind::Art) {
        match layer.kind {
            LayerKind::IntGrid => guesses.extend(of_named_grid(layer)),
            LayerKind::Tiles => guesses.push(Guess(walls([Label::Layer(layer.path.clone())]), Standing::Usual)),
            _ => guesses.push(Guess(walls([Label::Layer(own_name(layer).into())]), Standing::Usual)),
        }
    }
    let unnamed =
        || census.layers.iter().filter(|layer| layer.kind != LayerKind::IntGrid || !says_wall(own_name(layer)));
    let terms: BTreeSet<_> = unnamed().flat_map(|layer| layer.things.iter().flatten()).filter_map(wall_term).collect();
    for kind in ["value", "property", "class", "tag", "name"] {
        guesses.push(Guess(walls(terms.iter().filter(|term| term.parts().0 == kind).cloned()), Standing::Usual));
    }
    let grids: BTreeSet<_> =
        census.layers.iter().filter(|layer| layer.kind == LayerKind::IntGrid).map(|layer| &layer.path).collect();
    if grids.len() == 1 && !terms.iter().any(|term| matches!(term, Label::Value(_))) {
        guesses.extend(
            unnamed()
                .find(|layer| layer.kind == LayerKind::IntGrid)
                .into_iter()
                .flat_map(|grid| of_only_grid(grid, options)),
        );
    }
    guesses.extend(of_shapes(census, has_collision_layer));
    let art = layers.iter().filter(|layer| layer.kind == LayerKind::Art);
    guesses.extend(art.map(|layer| Guess(walls([Label::Layer(layer.path.clone())]), Standing::Weak)));
    let mut seen = BTreeSet::new();
    guesses.retain(|Guess(legend, _)| !legend.0.is_empty() && seen.insert(legend.to_string()));
    guesses.sort_by_key(|Guess(_, standing)| *standing == Standing::Weak);
    guesses
}

fn own_name(layer: &LayerCensus) -> &str {
    layer.path.rsplit('/').next().unwrap_or_default()
}

/// The term for a fact that says that its thing blocks.
fn wall_term(fact: &Label) -> Option<Label> {
    match fact {
        Label::Property(name, Some(value)) if says_wall(name) && !is_false(value) && !is_text(value) => {
            Some(Label::Property(name.clone(), None))
        }
        Label::Property(name, Some(value)) if is_among(name, FLOOR_WORDS) && is_false(value) && name != "floor" => {
            Some(Label::Property(name.clone(), Some("false".into())))
        }
        Label::Class(name) | Label::Name(name) | Label::Tag(name) | Label::Value(name) if says_wall(name) => {
            Some(fact.clone())
        }
        _ => None,
    }
}

/// The values that are placed in an IntGrid, each with its name first.
fn values_of(grid: &LayerCensus) -> impl Iterator<Item = &[Label]> {
    grid.things.iter().map(Vec::as_slice).filter(|facts| matches!(facts.first(), Some(Label::Value(_))))
}

fn only_values(grid: &LayerCensus, values: impl Iterator<Item = Label>) -> Legend {
    values
        .fold(Legend::default(), |legend, value| legend.with_key([Label::Layer(grid.path.clone()), value], Tile::Wall))
}

fn says_floor(value: &[Label]) -> bool {
    value.iter().any(|fact| is_among(&fact.parts().1, FLOOR_WORDS))
}

/// All of an IntGrid with a usual name, unless the names of its values or their groups say otherwise.
fn of_named_grid(grid: &LayerCensus) -> Vec<Guess> {
    let named = |place: usize| only_values(grid, values_of(grid).filter_map(move |value| wall_term(value.get(place)?)));
    let (by_name, by_group) = (named(0), named(2));
    if !by_group.0.is_empty() {
        return vec![Guess(Legend([by_group.0, by_name.0].concat()), Standing::Usual)];
    }
    let not_floor = only_values(grid, values_of(grid).filter(|value| !says_floor(value)).map(|value| value[0].clone()));
    let inverse = Legend::default().with_key([Label::Layer(grid.path.clone()), Label::Empty], Tile::Wall);
    let whole = Guess(walls([Label::Layer(grid.path.clone())]), Standing::Usual);
    match (values_of(grid).any(says_floor), not_floor.0.is_empty()) {
        (true, true) => vec![Guess(inverse, Standing::Usual)],
        (true, false) => vec![Guess(not_floor, Standing::Usual), Guess(inverse, Standing::Rival)],
        (false, _) => vec![whole, Guess(by_name, Standing::Rival)],
    }
}

/// A project's only IntGrid holds its walls, if no more than one of its values has yet to be explained.
fn of_only_grid(grid: &LayerCensus, options: &MapOptions) -> Vec<Guess> {
    let is_listed =
        |value: &&[Label]| options.legend.0.iter().any(|entry| value.iter().any(|fact| entry.key[0].picks(fact)));
    let mut guesses = of_named_grid(grid);
    if !values_of(grid).any(|value| is_listed(&value)) {
        let values = values_of(grid).filter(|value| !says_floor(value));
        guesses.extend(values.map(|value| Guess(only_values(grid, [value[0].clone()].into_iter()), Standing::Rival)));
    }
    guesses
}

/// Tilesets often come with collision shapes that a game does not use.
fn of_shapes(census: &Census, has_collision_layer: bool) -> Vec<Guess> {
    let things = || census.layers.iter().flat_map(|layer| &layer.things);
    let tiles: BTreeSet<_> = things()
        .filter(|facts| facts.contains(&Label::Shape))
        .flatten()
        .filter(|fact| matches!(fact, Label::Tile(_)))
        .collect();
    if !things().any(|facts| facts.contains(&Label::Shape)) {
        return Vec::new();
    }
    let standing = if has_collision_layer || tiles.len() <= 1 { Standing::Weak } else { Standing::Usual };
    // A layer with wide gaps, in which one kind of tile has a shape and most have none, may be solid as a whole.
    let is_suspect = |layer: &&LayerCensus| {
        let [shaped, plain, empty] = layer.cells;
        tiles.len() == 1 && shaped > 0 && plain > shaped && 2 * empty > shaped + plain
    };
    let layers = census
        .layers
        .iter()
        .filter(is_suspect)
        .map(|layer| Guess(walls([Label::Layer(layer.path.clone())]), Standing::Weak));
    [Guess(walls([Label::Shape]), standing)].into_iter().chain(layers).collect()
}

/// A warning, if a guess has taken several values of an IntGrid for walls by the name of their layer alone.
fn values_taken_together(census: &Census, guess: &Legend, options: &MapOptions) -> Option<String> {
    let is_whole = |layer: &&LayerCensus| guess.0.iter().any(|entry| entry.key == [Label::Layer(layer.path.clone())]);
    let names: BTreeSet<_> = census
        .layers
        .iter()
        .filter(is_whole)
        .flat_map(values_of)
        .map(|value| format!("{:?}", value[0].parts().1))
        .collect();
    (names.len() > 1 && options.legend.0.is_empty())
        .then(|| format!("{} are all taken for walls: a legend can say otherwise", listed(names)))
}
