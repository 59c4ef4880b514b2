//! PNG images of every kind.

use png::{BitDepth, ColorType, Encoder};

use crate::{assert_has, legend, plain, read, shown};

/// One row. An indexed image gets black, white, and a black that is see-through.
pub fn image(width: u32, colour: ColorType, depth: BitDepth, row: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(&[0, 0, 0, 255, 255, 255, 0, 0, 0][..]);
        encoder.set_trns(&[255, 255, 0][..]);
    }
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    bytes
}

#[test]
fn dark_is_wall_and_see_through_is_floor() {
    let rows: [(ColorType, BitDepth, &[u8]); 8] = [
        (ColorType::Grayscale, BitDepth::One, &[0b0110_0000]),
        (ColorType::Grayscale, BitDepth::Eight, &[127, 128, 255]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[0, 255, 255, 0, 200, 0]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[0, 255, 255, 255, 0, 0]),
        (ColorType::Indexed, BitDepth::Two, &[0b0001_1000]),
        (ColorType::Rgb, BitDepth::Eight, &[0, 0, 255, 0, 255, 0, 255, 255, 0]),
        (ColorType::Rgba, BitDepth::Eight, &[9, 9, 9, 255, 255, 255, 255, 255, 0, 0, 0, 9]),
        (ColorType::Rgb, BitDepth::Sixteen, &[0, 9, 0, 9, 0, 9, 255, 0, 255, 0, 255, 0, 200, 0, 200, 0, 200, 0]),
    ];
    for (colour, depth, row) in rows {
        assert_eq!(plain(image(3, colour, depth, row)), "#..", "{colour:?} {depth:?}");
    }
}

#[test]
fn a_palette_gives_costs() {
    let pond = image(2, ColorType::Rgb, BitDepth::Eight, &[0x20, 0x40, 0xc0, 0, 0, 0]);
    assert_eq!(shown(read(&pond, &legend("#2040C0=3"))), "3#");
    assert_has(shown(read(&pond, &legend("blue=3"))), "#rrggbb");
}
