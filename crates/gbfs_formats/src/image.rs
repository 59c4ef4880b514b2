//! PNG images: a pixel is a cell, and dark is wall.

use std::{collections::BTreeMap, io::Cursor};

use gbfs_core::{Grid, Tile};
use png::{Decoder, Transformations};

use crate::{
    FormatError, Legend, Map, MapOptions,
    sheet::{Mark, grid_of},
};

/// The most that deflate can shrink data by.
const BEST_COMPRESSION: usize = 1032;

pub(crate) fn read(bytes: &[u8], options: &MapOptions) -> Result<Map, FormatError> {
    options.allow_only(&[], "an image")?;
    let palette = palette(&options.legend)?;
    let damaged = |error| FormatError::damaged("the image", error);
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    let header = decoder.read_header_info().map_err(damaged)?;
    let (width, height) = header.size();
    Grid::check_size(width, height)?;
    if header.raw_bytes() / BEST_COMPRESSION > bytes.len() {
        return Err(FormatError::damaged("the image", format!("it is too short for {width}x{height} pixels")));
    }

    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut pixels).map_err(damaged)?;
    if (frame.width, frame.height) != (width, height) {
        return Err(FormatError::damaged("the image", "its first frame does not fill it"));
    }
    let samples = frame.color_type.samples();
    let grid = grid_of(width, height, |index| {
        let (colour, alpha) = match pixels[index * samples..][..samples] {
            [red, green, blue, alpha] => ([red, green, blue], alpha),
            [red, green, blue] => ([red, green, blue], u8::MAX),
            [grey, alpha] => ([grey; 3], alpha),
            ref grey => ([grey[0]; 3], u8::MAX),
        };
        // What is see-through is floor, whatever colour it hides.
        if alpha < 128 {
            Mark::default()
        } else {
            palette.get(&colour).copied().unwrap_or_else(|| Some(by_brightness(colour)).into())
        }
    })?;
    Ok(Map::new(grid, "the pixels that are darker than mid-grey"))
}

fn by_brightness(colour: [u8; 3]) -> Tile {
    let [red, green, blue] = colour.map(u32::from);
    if 299 * red + 587 * green + 114 * blue < 128_000 { Tile::Wall } else { Tile::FLOOR }
}

fn palette(legend: &Legend) -> Result<BTreeMap<[u8; 3], Mark>, FormatError> {
    let entry = |(key, mark): (&str, Mark)| {
        let digits = key.strip_prefix('#').unwrap_or(key);
        let colour = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6);
        let refusal = || FormatError::Options(format!("an image's legend takes colours as #rrggbb, not {key:?}"));
        let [_, red, green, blue] = colour.ok_or_else(refusal)?.to_be_bytes();
        Ok(([red, green, blue], mark))
    };
    legend.entries().map(entry).collect()
}
