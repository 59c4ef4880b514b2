//! Drawing a search into a PNG file.

use std::{fs::File, io::BufWriter, io::Write, path::Path};

use gbfs_core::{CellRect, Grid, GridLayout, IVec2, Tile, UVec2, Visit};

/// A small map is enlarged to about this many pixels.
const LONG_SIDE: u32 = 1024;

/// What a cell shows. A later one hides an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ink {
    Floor,
    Scanned,
    Dear,
    Wall,
    Opened,
    Expanded,
    Path,
    Start,
    Goal,
}

/// In the order of [`Ink`], from Okabe and Ito's palette for colour-blind eyes.
const PALETTE: [[u8; 3]; 9] = [
    [245, 243, 238],
    [214, 233, 246],
    [196, 184, 150],
    [45, 50, 62],
    [86, 180, 233],
    [0, 114, 178],
    [230, 159, 0],
    [0, 158, 115],
    [213, 94, 0],
];

pub struct Picture {
    bounds: CellRect,
    layout: GridLayout,
    inks: Vec<Ink>,
}

impl Picture {
    pub fn of(grid: &Grid) -> Self {
        let ink = |cell| match grid.tile(cell) {
            Some(Tile::FLOOR) => Ink::Floor,
            Some(Tile::Floor(_)) => Ink::Dear,
            _ => Ink::Wall,
        };
        let layout = grid.hexes().into_iter().fold(GridLayout::default(), GridLayout::with_hexes);
        Self { bounds: grid.bounds(), layout, inks: grid.bounds().cells().map(ink).collect() }
    }

    pub fn show_visit(&mut self, visit: Visit) {
        match visit {
            Visit::Scanned(area) => area.cells().for_each(|cell| self.mark(cell, Ink::Scanned)),
            Visit::Opened(cell) => self.mark(cell, Ink::Opened),
            Visit::Expanded(cell) => self.mark(cell, Ink::Expanded),
            _ => {}
        }
    }

    pub fn show_path(&mut self, cells: &[IVec2]) {
        cells.iter().for_each(|&cell| self.mark(cell, Ink::Path));
    }

    pub fn show_ends(&mut self, start: IVec2, goals: &[IVec2]) {
        self.mark(start, Ink::Start);
        goals.iter().for_each(|&goal| self.mark(goal, Ink::Goal));
    }

    fn index(&self, cell: IVec2) -> Option<usize> {
        let (offset, width) = (cell.wrapping_sub(self.bounds.min()), self.bounds.max().x - self.bounds.min().x + 1);
        self.bounds.contains(cell).then(|| (offset.y * width + offset.x) as usize)
    }

    fn mark(&mut self, cell: IVec2, ink: Ink) {
        if let Some(index) = self.index(cell) {
            self.inks[index] = ink.max(self.inks[index]);
        }
    }

    pub fn save(&self, file: &Path) -> Result<(), png::EncodingError> {
        // Staggered hexes reach up to half a cell further than squares.
        let margin = if self.layout.hexes().is_some() { 1.1 } else { 0.5 };
        let corner = self.layout.cell_to_point(self.bounds.min()) - margin;
        let size = (self.layout.cell_to_point(self.bounds.max()) + margin - corner).round().as_uvec2();
        let scale = (LONG_SIDE / size.max_element()).clamp(1, 32);
        let mut encoder = png::Encoder::new(BufWriter::new(File::create(file)?), size.x * scale, size.y * scale);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(PALETTE.as_flattened());
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer()?;
        let ink_at = |pixel: UVec2| {
            let cell = self.layout.point_to_cell(corner + (pixel.as_vec2() + 0.5) / scale as f32);
            cell.and_then(|cell| self.index(cell)).map_or(Ink::Wall, |index| self.inks[index]) as u8
        };
        for y in 0..size.y * scale {
            stream.write_all(&(0..size.x * scale).map(|x| ink_at(UVec2::new(x, y))).collect::<Vec<_>>())?;
        }
        stream.finish()?;
        writer.finish()
    }
}
