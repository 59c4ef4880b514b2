//! Unpacking a tile layer's numbers.

use std::io::Read;

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::read::{GzDecoder, ZlibDecoder};
use gbfs_core::Grid;
use glam::{DMat2, DVec2, I64Vec2, dvec2, i64vec2};
use ruzstd::decoding::StreamingDecoder;

use super::model::{Data, Layer};
use crate::FormatError;

/// A tile's global id, with the way it is flipped in the highest bits.
#[derive(Clone, Copy)]
pub(super) struct Gid(pub u32);

impl Gid {
    pub fn id(self) -> u32 {
        self.0 & 0x0fff_ffff
    }

    /// How its picture is flipped about its middle.
    pub fn flip(self) -> DMat2 {
        let [across, down, diagonal] = [31, 30, 29].map(|bit| self.0 >> bit & 1 == 1);
        let mirror = DMat2::from_diagonal(dvec2(if across { -1.0 } else { 1.0 }, if down { -1.0 } else { 1.0 }));
        if diagonal { mirror * DMat2::from_cols(DVec2::Y, DVec2::X) } else { mirror }
    }

    /// The same on a hex map, where two of the bits turn the picture by 60 and 120 degrees.
    pub fn flip_on_hexes(self) -> DMat2 {
        let sixths = (self.0 >> 29 & 1) + 2 * (self.0 >> 28 & 1);
        DMat2::from_angle(f64::from(60 * sixths).to_radians()) * Self(self.0 & 0xc000_0000).flip()
    }
}

impl Layer {
    /// Calls `each` for every tile that is set, with its place in the file's own coordinates.
    pub fn for_each_tile(
        &self,
        is_infinite: bool,
        mut each: impl FnMut(I64Vec2, Gid) -> Result<(), FormatError>,
    ) -> Result<(), FormatError> {
        let whole =
            self.data.iter().filter(|_| !is_infinite).map(|data| (I64Vec2::ZERO, self.width, self.height, data));
        let chunks = self
            .chunks
            .iter()
            .map(|chunk| (i64vec2(chunk.x.into(), chunk.y.into()), chunk.width, chunk.height, &chunk.data));
        for (corner, width, height, data) in whole.chain(chunks) {
            Grid::check_size(width, height)?;
            let damaged = |cause| FormatError::damaged(&format!("the layer {:?}", self.name), cause);
            let gids = self.unpack(data, (width * height) as usize).map_err(damaged)?;
            for (gid, index) in gids.into_iter().map(Gid).zip(0..).filter(|(gid, _)| gid.id() != 0) {
                each(corner + i64vec2(index % i64::from(width), index / i64::from(width)), gid)?;
            }
        }
        Ok(())
    }

    fn unpack(&self, data: &Data, count: usize) -> Result<Vec<u32>, Box<dyn std::error::Error>> {
        let gids = match (data, self.encoding.as_str()) {
            (Data::Plain(gids), _) => gids.clone(),
            (Data::Encoded(text), "csv") => {
                let numbers = text
                    .split(|symbol: char| symbol == ',' || symbol.is_whitespace())
                    .filter(|number| !number.is_empty());
                numbers
                    .map(|number| number.parse().map_err(|_| format!("{number:?} is no tile number")))
                    .collect::<Result<_, _>>()?
            }
            (Data::Encoded(text), "base64") => {
                let packed = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>())?;
                let reader: Box<dyn Read> = match self.compression.as_str() {
                    "" => Box::new(&packed[..]),
                    "zlib" => Box::new(ZlibDecoder::new(&packed[..])),
                    "gzip" => Box::new(GzDecoder::new(&packed[..])),
                    "zstd" => Box::new(StreamingDecoder::new(&packed[..])?),
                    other => return Err(format!("the compression {other:?} is unknown").into()),
                };
                // One byte more than is due shows that there is too much, however much that is.
                let mut bytes = Vec::new();
                if reader.take(4 * count as u64 + 1).read_to_end(&mut bytes)? > 4 * count {
                    return Err(format!("it unpacks to more than its {count} tiles").into());
                }
                bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
            }
            (Data::Encoded(_), other) => return Err(format!("the encoding {other:?} is unknown").into()),
        };
        if gids.len() == count { Ok(gids) } else { Err(format!("it has {} tiles, not {count}", gids.len()).into()) }
    }
}
