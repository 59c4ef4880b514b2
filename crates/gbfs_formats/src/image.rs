//! PNG images: a pixel is a cell, and dark is wall.

use std::{collections::BTreeSet, io::Cursor};

use gbfs_core::{Grid, Tile};
use png::{Decoder, Transformations};

use crate::{
    FormatError, Legend, MapOptions,
    draft::Draft,
    label::{Label, listed},
    sheet::Sheet,
    symbols::{SymbolRule, doubt},
};

/// A colour's channels differ by more than this. Any other is a grey.
const COLOURFUL: u8 = 48;

/// An image with more colours than this is a picture, and no plan with a colour for each thing.
const MOST_COLOURS: usize = 32;

type Colour = [u8; 3];

/// Row by row. A see-through pixel has no colour, whatever it hides.
struct Image {
    width: u32,
    height: u32,
    pixels: Vec<Option<Colour>>,
}

/// The most that deflate can shrink data by.
const BEST_COMPRESSION: usize = 1032;

pub(crate) fn read(bytes: &[u8], options: &MapOptions) -> Result<Draft, FormatError> {
    let image = decode(bytes)?;
    let (mut draft, unlisted) = paint(&image, options)?;
    let refusal =
        |cause: &str, legends: &[Legend]| doubt(cause, options, legends, |options| Ok(paint(&image, options)?.0));
    let dark: Vec<_> = unlisted.iter().filter(|&&colour| by_brightness(colour) == Tile::Wall).map(spelled).collect();
    let all = |names: &[String], tile| names.iter().fold(Legend::default(), |legend, name| legend.with(name, tile));
    if !dark.is_empty() && unlisted.len() <= MOST_COLOURS {
        // They may mark where something starts. Only if nothing else is a wall must they be the walls.
        let as_floor = all(&dark, Tile::FLOOR);
        if paint(&image, &options.and(&as_floor))?.0.sheet.flaw().is_none() {
            return Err(refusal(
                &format!("the colours {} are dark but not black", listed(&dark)),
                &[as_floor, all(&dark, Tile::Wall)],
            ));
        }
    }
    let shown: BTreeSet<_> = if draft.sheet.walls() == 0 {
        image.pixels.chunk_by(PartialEq::eq).map(|run| &run[0]).collect()
    } else {
        BTreeSet::new()
    };
    if options.legend.0.is_empty() && (2..=MOST_COLOURS).contains(&shown.len()) {
        let key = |pixel: &Option<Colour>| pixel.as_ref().map_or(Label::Empty, |colour| Label::Word(spelled(colour)));
        let legends: Vec<_> =
            shown.into_iter().map(|pixel| Legend::default().with_key([key(pixel)], Tile::Wall)).collect();
        return Err(refusal("no pixel is dark", &legends));
    }
    if !unlisted.is_empty() {
        let walls = if dark.is_empty() { "none of them is".into() } else { format!("{} are", listed(dark)) };
        draft.warnings.push(format!(
            "the legend leaves out the colours {}, and {walls} dark enough for a wall",
            listed(unlisted.iter().map(spelled))
        ));
    }
    Ok(draft)
}

/// Also returns the colours that it has judged by their brightness, or some more than [`MOST_COLOURS`] of them.
fn paint(image: &Image, options: &MapOptions) -> Result<(Draft, BTreeSet<Colour>), FormatError> {
    let rule = SymbolRule::new(options, "an image")?;
    if let Some(word) = rule.entries().iter().filter_map(|entry| entry.word()).find(|word| colour_of(word).is_none()) {
        return Err(FormatError::Options(format!("an image's legend takes colours as #rrggbb, not {word:?}")));
    }
    let mut unlisted = BTreeSet::new();
    let mut mark = |pixel: Option<Colour>| {
        let is_meant = |term: &Label| {
            if let Label::Word(word) = term {
                colour_of(word) == pixel
            } else {
                *term == Label::Empty && pixel.is_none()
            }
        };
        rule.mark(is_meant).unwrap_or_else(|| {
            let is_colourful =
                |[red, green, blue]: &Colour| red.max(green).max(blue) - red.min(green).min(blue) > COLOURFUL;
            unlisted.extend(pixel.filter(|colour| is_colourful(colour) && unlisted.len() <= MOST_COLOURS));
            pixel.map_or(Tile::FLOOR, by_brightness).into()
        })
    };
    let marks = image.pixels.chunk_by(PartialEq::eq).flat_map(|run| std::iter::repeat_n(mark(run[0]), run.len()));
    let sheet = Sheet::of_marks(image.width, image.height, marks)?;
    Ok((rule.finish(sheet, "the pixels that are darker than mid-grey"), unlisted))
}

fn decode(bytes: &[u8]) -> Result<Image, FormatError> {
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
    let pixel = |samples: &[u8]| {
        let (colour, alpha) = match *samples {
            [red, green, blue, alpha] => ([red, green, blue], alpha),
            [red, green, blue] => ([red, green, blue], u8::MAX),
            [grey, alpha] => ([grey; 3], alpha),
            ref grey => ([grey[0]; 3], u8::MAX),
        };
        (alpha >= 128).then_some(colour)
    };
    Ok(Image { width, height, pixels: pixels.chunks_exact(samples).map(pixel).collect() })
}

fn by_brightness(colour: [u8; 3]) -> Tile {
    let [red, green, blue] = colour.map(u32::from);
    if 299 * red + 587 * green + 114 * blue < 128_000 { Tile::Wall } else { Tile::FLOOR }
}

fn colour_of(word: &str) -> Option<Colour> {
    let digits = Some(word.strip_prefix('#').unwrap_or(word)).filter(|digits| digits.len() == 6)?;
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([red, green, blue])
}

fn spelled([red, green, blue]: &Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
