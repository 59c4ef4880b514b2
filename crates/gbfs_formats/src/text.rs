//! The 0/1 matrix and ASCII art, as people save them.

mod code;
mod rows;

use std::collections::HashSet;

use gbfs_core::{Grid, Tile};

use self::{code::Code, rows::Splitter};
use crate::{
    FormatError, Legend, MapOptions,
    draft::Draft,
    label::Label,
    sheet::Sheet,
    symbols::{SymbolRule, doubt},
};

pub(crate) fn read(text: &str, options: &MapOptions) -> Result<Draft, FormatError> {
    let (whole, legend, rule) = (text, &options.legend, SymbolRule::new(options, "a text map")?);
    let unfenced = inside_fence(text).unwrap_or(text);
    let code = Code::find(text, legend);
    let (text, lines) = match &code {
        Some(code) => (code.text.as_str(), code.rows()?),
        None => (text, unfenced.lines().collect()),
    };
    let splitter = Splitter::for_rows(&lines, legend);
    let mut rows: Vec<_> = lines.into_iter().filter(|row| splitter.cells(row).next().is_some()).collect();
    let (width_of, mut titles) = (|row: &str| splitter.cells(row).count(), Vec::new());
    if let (Some((last, above)), None) = (rows.split_last(), &code) {
        titles.extend(rows.drain(..above.iter().take_while(|row| is_title(row, last, &splitter)).count()));
    }
    let width =
        rows.first().map(|row| width_of(row)).ok_or_else(|| FormatError::Damaged("the file holds no map".into()))?;
    let [columns, height] = [width, rows.len()].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    Grid::check_size(columns, height)?;

    let symbols =
        Symbols::of(rows.iter().flat_map(|row| splitter.cells(row)), legend).map_err(|(cause, legends)| {
            let legends = legends.map(|legend| legend.parse().unwrap_or_default());
            doubt(cause, options, &legends, |options| read(whole, options))
        })?;
    let mut tiles = Vec::new();
    for row in &rows {
        let row_start = tiles.len();
        for cell in splitter.cells(row) {
            let tile = rule.mark_of(&[cell, plain_number(cell)]).or_else(|| symbols.tile(cell).map(Into::into));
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
    let mut draft = rule.finish(Sheet::of_marks(columns, height, tiles.into_iter())?, symbols.walls());
    draft.warnings.extend(titles.iter().map(|title| format!("the line {:?} is taken for a title", shortened(title))));
    Ok(draft)
}

fn shortened(text: &str) -> String {
    text.trim().chars().take(40).collect()
}

/// What stands between a Markdown fence and its end.
fn inside_fence(text: &str) -> Option<&str> {
    let (_language, rest) = text.trim().strip_prefix("```")?.split_once('\n')?;
    rest.strip_suffix("```")
}

/// Whether a line above the map is a title or a header, rather than a row with a mistake in it.
fn is_title(line: &str, last_row: &str, splitter: &Splitter) -> bool {
    let is_known = |cell: &&str| splitter.legend.get(cell).is_some() || Symbols::is_usual(cell);
    let cells: Vec<_> = splitter.cells(line).collect();
    let known = cells.iter().filter(|cell| is_known(cell)).count();
    let symbols: Vec<_> = splitter.cells(last_row).collect();
    let width = symbols.len();
    // However long it is, a line of nothing but the map's own symbols is a row.
    if cells.iter().all(|cell| is_known(cell) || symbols.iter().take(1024).any(|symbol| symbol == cell)) {
        return false;
    }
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

/// The sets of usual meanings. They disagree about `0` and `1`.
#[derive(Clone, Copy, PartialEq)]
enum Symbols {
    Matrix,
    Art,
    /// Art whose only digit is `1`, which would cost what `.` does, and that has no other wall.
    DottedMatrix,
    /// Tiled's export, in which -1 is no tile and each other number is one.
    TileIds,
}

impl Symbols {
    /// If the cells leave doubt, the error has the cause and a legend for each reading.
    fn of<'a>(
        cells: impl Iterator<Item = &'a str>,
        legend: &Legend,
    ) -> Result<Self, (&'static str, [&'static str; 2])> {
        let mut present = HashSet::new();
        for cell in cells.map(plain_number).filter(|&cell| Self::is_usual(cell) || cell.parse::<i64>().is_ok()) {
            present.insert(if cell.len() > 1 && cell != "-1" { "10" } else { cell });
        }
        let has_rest = legend.0.iter().any(|entry| entry.key == [Label::Other]);
        let has_unlisted = |symbols: &str| {
            symbols.split(' ').any(|symbol| present.contains(symbol) && legend.get(symbol).is_none() && !has_rest)
        };
        let (has_zero, has_cost) = (present.contains("0"), has_unlisted("2 3 4 5 6 7 8 9"));
        let has_wall = has_unlisted("# @") || legend.0.iter().any(|entry| entry.is_wall());
        let is_void = legend.get("-1").is_some_and(|entry| !entry.is_wall()) && present.contains("-1");
        Ok(match () {
            () if has_unlisted("-1") => {
                return Err((
                    "-1 may be a wall, or a cell with no tile",
                    ["-1=floor,cell:other=wall", "-1=wall,cell:other=floor"],
                ));
            }
            () if is_void && has_unlisted("0") && has_unlisted("1") && !has_cost && !present.contains("10") => {
                return Err(("0 may be floor, or the first tile", ["0=floor,1=wall", "0=wall,1=wall"]));
            }
            () if is_void && !has_wall && legend.get("0").is_none() => Self::TileIds,
            () if has_zero && !present.contains(".") || !has_cost && !has_unlisted(". # @") => Self::Matrix,
            () if has_wall || !has_unlisted("1") => Self::Art,
            () if has_cost => return Err(("1 may be a wall, or a cost", ["1=wall,cell:other=floor", "1=floor"])),
            () => Self::DottedMatrix,
        })
    }

    fn walls(self) -> &'static str {
        match self {
            Self::Art => "the symbols # and @",
            Self::Matrix | Self::DottedMatrix => "the number 1",
            Self::TileIds => "every tile id",
        }
    }

    fn is_usual(cell: &str) -> bool {
        Self::Matrix.tile(cell).or(Self::Art.tile(cell)).is_some()
    }

    fn tile(self, cell: &str) -> Option<Tile> {
        match (self, plain_number(cell)) {
            (Self::Matrix, "0") | (Self::DottedMatrix, ".") => Some(Tile::FLOOR),
            (Self::Matrix | Self::DottedMatrix, "1") => Some(Tile::Wall),
            (Self::Matrix | Self::DottedMatrix, _) => None,
            (Self::TileIds, id) => id.parse::<i64>().ok().map(|_| Tile::Wall),
            (Self::Art, symbol) => Tile::from_symbol(symbol.parse().ok()?),
        }
    }

    fn refusal(self, cell: &str) -> String {
        let usual = match self {
            Self::Matrix => "a matrix has 0 for floor and 1 for a wall",
            Self::TileIds => "Tiled's export has a number in each cell",
            Self::Art | Self::DottedMatrix => "ASCII art has . for floor, # or @ for a wall and 1 to 9 for a cost",
        };
        let shown: String = cell.chars().take(24).collect();
        let problem = if cell.is_empty() { "an empty cell".to_owned() } else { format!("unknown symbol {shown:?}") };
        format!("{problem} ({usual}; a legend can add others, or all of them as cell:other)")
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
