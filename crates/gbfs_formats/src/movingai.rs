//! The `.map` files of the Moving AI benchmarks.

use gbfs_core::{Grid, Tile};

use crate::{FormatError, MapOptions, draft::Draft, sheet::Sheet, symbols::SymbolRule};

pub(crate) fn read(text: &str, options: &MapOptions) -> Result<Draft, FormatError> {
    let rule = SymbolRule::new(options, "a Moving AI map")?;
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let [width, height] = read_header(text, &mut lines)?;
    Grid::check_size(width, height)?;

    let mut tiles = Vec::new();
    for row in 0..height {
        let missing =
            || FormatError::at(text, &text[text.len()..], format!("the map ends after {row} of its {height} rows"));
        let line = lines.next().ok_or_else(missing)?;
        for (offset, symbol) in line.char_indices() {
            let tile = rule.mark_of(&[&line[offset..offset + symbol.len_utf8()]]).or(match symbol {
                '.' | 'G' | 'S' => Some(Tile::FLOOR.into()),
                '@' | 'O' | 'T' | 'W' => Some(Tile::Wall.into()),
                _ => None,
            });
            let unknown = || format!("unknown symbol {symbol:?} (floor is . G S, and walls are @ O T W)");
            tiles.push(tile.ok_or_else(|| FormatError::at(text, &line[offset..], unknown()))?);
        }
        let found = tiles.len() - (row * width) as usize;
        if found != width as usize {
            let end = line.char_indices().nth(width as usize).map_or(line.len(), |(offset, _)| offset);
            return Err(FormatError::at(
                text,
                &line[end..],
                format!("this row has {found} cells, but the header says {width}"),
            ));
        }
    }
    if let Some(extra) = lines.next() {
        return Err(FormatError::at(text, extra, format!("the header says {height} rows, but there are more")));
    }
    Ok(rule.finish(Sheet::of_marks(width, height, tiles.into_iter())?, "the symbols @, O, T and W"))
}

/// Reads up to the line `map`, and returns width and height. It passes over a title and the `type` line.
fn read_header<'a>(text: &'a str, lines: &mut impl Iterator<Item = &'a str>) -> Result<[u32; 2], FormatError> {
    let mut size = [None; 2];
    for line in lines {
        let (key, value) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
        let value = value.trim();
        if let Some(side) = ["width", "height"].iter().position(|name| key.eq_ignore_ascii_case(name)) {
            let wrong = |_| FormatError::at(text, value, format!("the {key} {value:?} is not a number of cells"));
            size[side] = Some(value.parse().map_err(wrong)?);
        } else if line.eq_ignore_ascii_case("map") {
            let missing = || FormatError::at(text, line, "the header must give both height and width");
            return Ok([size[0].ok_or_else(missing)?, size[1].ok_or_else(missing)?]);
        }
    }
    Err(FormatError::at(text, &text[text.len()..], "the header has no line \"map\" to end it"))
}
