//! Drawing a search into a PNG file.

use std::{fs::File, io::BufWriter, io::Write, path::Path};

use gbfs_core::{CellRect, Grid, IVec2, Tile, Visit};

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
    inks: Vec<Ink>,
}

impl Picture {
    pub fn of(grid: &Grid) -> Self {
        let ink = |cell| match grid.tile(cell) {
            Some(Tile::FLOOR) => Ink::Floor,
            Some(Tile::Floor(_)) => Ink::Dear,
            _ => Ink::Wall,
        };
        Self { bounds: grid.bounds(), inks: grid.bounds().cells().map(ink).collect() }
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

    fn mark(&mut self, cell: IVec2, ink: Ink) {
        if self.bounds.contains(cell) {
            let old = &mut self.inks[(cell.y * (self.bounds.max().x + 1) + cell.x) as usize];
            *old = ink.max(*old);
        }
    }

    pub fn save(&self, file: &Path) -> Result<(), png::EncodingError> {
        let size = (self.bounds.max() + 1).as_uvec2();
        let scale = (LONG_SIDE / size.max_element()).clamp(1, 32);
        let mut encoder = png::Encoder::new(BufWriter::new(File::create(file)?), size.x * scale, size.y * scale);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(PALETTE.as_flattened());
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer()?;
        for row in self.inks.chunks(size.x as usize) {
            let pixels: Vec<_> = row.iter().flat_map(|&ink| std::iter::repeat_n(ink as u8, scale as usize)).collect();
            (0..scale).try_for_each(|_| stream.write_all(&pixels))?;
        }
        stream.finish()?;
        writer.finish()
    }
}
