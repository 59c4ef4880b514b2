//! Each pair of features together, to find a mix that is slow.

use crate::{
    Error,
    maps::{BenchMap, game_maps},
    searches::Suite,
    table::{heading, row, times},
    terrain::{Feature, with_features},
};

const FEATURES: [Feature; 10] = [
    Feature::Biomes,
    Feature::Hexes,
    Feature::FourWay,
    Feature::Size2,
    Feature::Links,
    Feature::Fences,
    Feature::Class,
    Feature::Threat,
    Feature::ThreatMask,
    Feature::Key,
];

/// The pairs that a grid refuses, or that are two forms of one thing.
const LEFT_OUT: [[Feature; 2]; 3] =
    [[Feature::Hexes, Feature::FourWay], [Feature::Hexes, Feature::Size2], [Feature::Threat, Feature::ThreatMask]];

/// It takes the game map of the median size. A cell has the speed before the warm-up and after it.
pub fn run(maps: &[BenchMap]) -> Result<(), Error> {
    let mut maps: Vec<_> = game_maps(maps).collect();
    maps.sort_by_key(|map| map.grid.size().element_product());
    let (map, names) = (maps[maps.len() / 2], FEATURES.map(|feature| format!("{feature:?}")));
    let map = &BenchMap { queries: map.queries.iter().copied().step_by(4).collect(), ..map.clone() };
    let columns: Vec<_> = [""].into_iter().chain(names.iter().map(String::as_str)).collect();
    heading(&format!("Pairs of features on {}", map.name), &columns);
    for (index, &one) in FEATURES.iter().enumerate() {
        let cell = |(column, &other): (usize, &Feature)| {
            if column < index || LEFT_OUT.contains(&[one, other]) {
                return Ok(String::new());
            }
            let speeds = Suite::pairs().speed_ups(&with_features(map, "pair", &[one, other]))?;
            Ok(speeds.into_iter().map(times).collect::<Vec<_>>().join(", "))
        };
        row(&names[index], &FEATURES.iter().enumerate().map(cell).collect::<Result<Vec<_>, Error>>()?);
    }
    Ok(())
}
