//! The 0/1 matrix and ASCII art, as people save them.

mod code;
mod rows;

use std::collections::HashSet;

use gbfs_core::{Grid, Tile};

use self::{code::Code, rows::Splitter};
use crate::{FormatError, Legend, Map, MapOptions, sheet::grid_of};

pub(crate) fn read(text: &str, options: &MapOptions) -> Result<Map, FormatError> {
    options.allow_only(&[], "a text map")?;
    let legend = &options.legend;
    let unfenced = inside_fence(text).unwrap_or(text);
    let code = Code::find(text, legend);
    let (text, lines) = match &code {
        Some(code) => (code.text.as_str(), code.rows()?),
        None => (text, unfenced.lines().collect()),
    };
    let splitter = Splitter::for_rows(&lines, legend);
    let mut rows: Vec<_> = lines.into_iter().filter(|row| splitter.cells(row).next().is_some()).collect();
    let width_of = |row: &str| splitter.cells(row).count();
    if let (Some((last, above)), None) = (rows.split_last(), &code) {
        rows.drain(..above.iter().take_while(|row| is_title(row, width_of(last), &splitter)).count());
    }

    let width =
        rows.first().map(|row| width_of(row)).ok_or_else(|| FormatError::Damaged("the file holds no map".into()))?;
    let [columns, height] = [width, rows.len()].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    Grid::check_size(columns, height)?;

    let symbols = Symbols::of(rows.iter().flat_map(|row| splitter.cells(row)), legend);
    let mut tiles = Vec::new();
    for row in &rows {
        let row_start = tiles.len();
        for cell in splitter.cells(row) {
            let tile = legend
                .get(cell)
                .or_else(|| legend.get(plain_number(cell)))
                .or_else(|| symbols.tile(cell).map(|tile| Some(tile).into()));
            tiles.push(tile.ok_or_else(|| FormatError::at(text, cell, symbols.refusal(cell)))?);
        }
        let found = tiles.len() - row_start;
        if found != width {
            let place = splitter.cells(row).nth(width).unwrap_or(&row[row.trim_end().len()..]);
            return Err(FormatError::at(text, place, format!("this row has {found} cells, but the first has {width}")));
        }
    }
    if let Some(space) = rows.iter().find_map(|row| row.matches(' ').next())
        && symbols == Symbols::Art
        && code.is_none()
        && tiles.iter().all(|mark| mark.tile == Some(Tile::Wall))
    {
        return Err(FormatError::at(
            text,
            space,
            "there is no floor: if spaces are floor, give the legend \" =floor\"",
        ));
    }
    let rule = if symbols == Symbols::Art { "the symbols # and @" } else { "the number 1" };
    Ok(Map::new(grid_of(columns, height, |index| tiles[index])?, rule))
}

/// What stands between a Markdown fence and its end.
fn inside_fence(text: &str) -> Option<&str> {
    let (_language, rest) = text.trim().strip_prefix("```")?.split_once('\n')?;
    rest.strip_suffix("```")
}

/// Whether a line above the map is a title or a header, rather than a row with a mistake in it.
fn is_title(line: &str, width: usize, splitter: &Splitter) -> bool {
    let is_known = |cell: &&str| splitter.legend.get(cell).is_some() || Symbols::is_usual(cell);
    let cells: Vec<_> = splitter.cells(line).collect();
    let known = cells.iter().filter(|cell| is_known(cell)).count();
    // What could not be decoded is most likely a letter with an accent.
    let is_letter = |symbol: char| symbol.is_alphabetic() || symbol == char::REPLACEMENT_CHARACTER;
    let has_letters = line.contains(is_letter);
    let has_word = line.split(|symbol| !is_letter(symbol)).any(|word| word.chars().count() > 2);
    if cells.len() == width {
        // A spreadsheet's header names each column differently. Letters with nothing between them may be walls.
        let is_header =
            known == 0 && cells.iter().collect::<HashSet<_>>().len() == width && cells.concat() != line.trim();
        let is_prose = has_word && known <= 1 && line.trim().contains(' ') && !line.contains([',', ';', '\t']);
        return has_letters && (is_header || is_prose);
    }
    let begins_with_a_row = cells.len() > width && width > 1 && cells[..width].iter().all(is_known);
    !begins_with_a_row && (has_word || has_letters && 2 * known < cells.len())
}

/// Reads `1.0` and `1E+00`, which numeric tools write, as `1`.
fn plain_number(cell: &str) -> &str {
    match cell.split_once(['.', 'e', 'E']) {
        Some((whole, _)) if cell.parse().is_ok_and(|number: f64| Ok(number) == whole.parse()) => whole,
        _ => cell,
    }
}

/// The two sets of usual meanings. They disagree about `1`.
#[derive(Clone, Copy, PartialEq)]
enum Symbols {
    Matrix,
    Art,
}

impl Symbols {
    /// Art, if it has a symbol that is no digit, or costs and no 0.
    fn of<'a>(cells: impl Iterator<Item = &'a str>, legend: &Legend) -> Self {
        let (mut has_zero, mut has_cost) = (false, false);
        for cell in cells.map(plain_number) {
            match cell {
                "0" => has_zero = true,
                "1" => {}
                "." | "#" | "@" if !has_zero => return Self::Art,
                _ => has_cost |= legend.get(cell).is_none() && Self::Art.tile(cell).is_some(),
            }
        }
        if has_cost && !has_zero { Self::Art } else { Self::Matrix }
    }

    fn is_usual(cell: &str) -> bool {
        Self::Matrix.tile(cell).or(Self::Art.tile(cell)).is_some()
    }

    fn tile(self, cell: &str) -> Option<Tile> {
        match (self, plain_number(cell)) {
            (Self::Matrix, "0") => Some(Tile::FLOOR),
            (Self::Matrix, "1") => Some(Tile::Wall),
            (Self::Matrix, _) => None,
            (Self::Art, symbol) => Tile::from_symbol(symbol.parse().ok()?),
        }
    }

    fn refusal(self, cell: &str) -> String {
        let usual = match self {
            Self::Matrix => "a matrix has 0 for floor and 1 for a wall",
            Self::Art => "ASCII art has . for floor, # or @ for a wall and 1 to 9 for a cost",
        };
        let shown: String = cell.chars().take(24).collect();
        let problem = if cell.is_empty() { "an empty cell".to_owned() } else { format!("unknown symbol {shown:?}") };
        format!("{problem} ({usual}; a legend can add others)")
    }
}

/// Writes a grid's tiles as ASCII art. It refuses what art cannot hold: links, portals, barriers, kinds, hexes and
/// costs above 9.
///
/// ```
/// let grid = gbfs_core::Grid::from_ascii(".@\n5.")?;
/// assert_eq!(gbfs_formats::write_ascii(&grid)?, ".#\n5.\n");
/// # Ok::<(), gbfs_formats::FormatError>(())
/// ```
pub fn write_ascii(grid: &Grid) -> Result<String, FormatError> {
    let extras = [
        ("links", grid.links().next().is_some()),
        ("portals", grid.portals().next().is_some()),
        ("barriers", grid.barriers().next().is_some()),
        ("terrain kinds", grid.bounds().cells().any(|cell| grid.kind(cell) != Some(Default::default()))),
        ("hexes", grid.hexes().is_some()),
    ];
    if let Some((name, _)) = extras.iter().find(|(_, is_there)| *is_there) {
        return Err(FormatError::Unsupported(format!("{name} in ASCII art")));
    }
    let mut art = String::new();
    for cell in grid.bounds().cells() {
        art.push(match grid.tile(cell) {
            Some(Tile::FLOOR) => '.',
            Some(Tile::Floor(cost @ ..=9)) => char::from(b'0' + cost),
            Some(Tile::Floor(_)) => return Err(FormatError::Unsupported("costs above 9 in ASCII art".into())),
            Some(Tile::Wall) | None => '#',
        });
        if cell.x == grid.bounds().max().x {
            art.push('\n');
        }
    }
    Ok(art)
}
