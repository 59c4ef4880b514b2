//! Cut, mutated and oversized files give an error or a map, and never a panic, a hang or a huge allocation.

use allocation_counter::measure;
use gbfs_formats::{MapOptions, read_scenarios};
use png::{BitDepth, ColorType};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::{
    assert_has, images, ldtk, plain, read, text,
    tiled::{self, TILESET, layer, packed, tmx},
};

fn packed_layer(bytes: &[u8], compression: &str) -> String {
    tmx(&format!(r#"<layer name="Walls" width="3" height="2">{}</layer>"#, packed(bytes, compression)))
}

fn samples() -> Vec<Vec<u8>> {
    let shapes = r#"<objectgroup name="Props" offsetx="3"><object gid="4" x="1" y="30" width="9" height="9" rotation="5"/></objectgroup>
        <objectgroup name="Walls"><object x="1" y="2"><polyline points="0,0 9,32"/></object><object x="1" y="2"><polygon points="0,0 9,32 40,1"/></object></objectgroup>"#;
    let chunk = layer("Walls", r#"<chunk x="-2" y="-1" width="2" height="1">1,0</chunk>"#);
    let maps = [
        tmx(&format!("{TILESET}{}{shapes}", layer("Ground", "1,2,3,4,0,0"))),
        tmx(&chunk).replace("<map ", "<map infinite=\"1\" "),
    ];
    let texts = text::SPELLINGS.iter().chain(&[text::SCEN, ldtk::PROJECT, tiled::JSON]).map(|text| text.to_string());
    let compressed = ["zlib", "gzip", "zstd"].map(|compression| packed_layer(&[1; 24], compression));
    let image = images::image(3, ColorType::Indexed, BitDepth::Two, &[0b0001_1000]);
    texts.chain(maps).chain(compressed).map(String::into_bytes).chain([image]).collect()
}

#[test]
fn cut_and_mutated_files_never_panic() {
    let splices = [
        "0",
        "9",
        "-",
        "4294967295",
        "2147483647",
        "-2147483648",
        "1e308",
        "é",
        "\n",
        "\"",
        "[",
        "}",
        "<",
        ",",
        "#",
        "/*",
        " ",
    ];
    let options = [MapOptions::default(), MapOptions::default().with_tile_shapes()];
    let (mut rng, mut maps, mut errors) = (StdRng::seed_from_u64(0), 0, 0);
    for sample in samples() {
        for _ in 0..sample.len().clamp(200, 1500) {
            let mut bytes = sample.clone();
            for _ in 0..rng.random_range(1..3) {
                let at = rng.random_range(0..=bytes.len());
                let end = (at + rng.random_range(0..3)).min(bytes.len());
                match rng.random_range(0..6) {
                    0 => bytes.truncate(at),
                    1 => drop(bytes.splice(at..end, [rng.random()])),
                    _ => drop(bytes.splice(at..end, splices.choose(&mut rng).unwrap().bytes())),
                }
            }
            let outcome = std::panic::catch_unwind(|| {
                (read_scenarios(&bytes).is_ok(), options.each_ref().map(|options| read(&bytes, options).is_ok()))
            });
            let (_, [is_map, _]) = outcome.unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&bytes)));
            *(if is_map { &mut maps } else { &mut errors }) += 1;
        }
    }
    assert!(maps > 500 && errors > 5000, "{maps} maps and {errors} errors");
}

#[test]
fn a_huge_claim_is_refused_before_the_memory_is_taken() {
    let image_of = |side| {
        let mut bytes = Vec::new();
        drop(png::Encoder::new(&mut bytes, side, side).write_header());
        bytes
    };
    let zeros = vec![0; 32 << 20];
    let cases = [
        ("height 100000\nwidth 100000\nmap\n.".into(), "not possible"),
        ("height 8192\nwidth 8192\nmap\n.".into(), "this row has 1 cells"),
        (image_of(100_000), "not possible"),
        (image_of(8192), "too short"),
        (tmx(&layer("Walls", "1")).replace("\"3\"", "\"100000\"").into(), "not possible"),
        (ldtk::PROJECT.replace("\"__cWid\": 3", "\"__cWid\": 100000").into(), "not possible"),
        (packed_layer(&zeros, "zlib").into(), "more than its 6 tiles"),
        (packed_layer(&zeros, "zstd").into(), "more than its 6 tiles"),
        (tmx(&"<group>".repeat(50_000)).into(), "nested"),
        (tmx(&"<group><!-- </x> -->".repeat(10_000)).into(), "nested"),
        (
            tmx(&"&e;".repeat(30_000))
                .replace("<map", &format!(r#"<!DOCTYPE map [<!ENTITY e "{}">]><map"#, "x".repeat(100_000)))
                .into(),
            "XML entities",
        ),
    ];
    for (bytes, error) in cases {
        let used = measure(|| assert_has(plain(&bytes), error));
        assert!(used.bytes_max < 4 << 20, "{error}: {} bytes", used.bytes_max);
    }
}

#[test]
fn slow_and_odd_files_end_with_a_map_or_their_cause() {
    assert_eq!(plain(format!("[[0,1],[1,0]]{}", "/* ".repeat(300_000))), ".#/#.");
    let covers = r#"<object x="0" y="0" width="131072" height="131072"/>"#.repeat(100);
    let covered = tmx(&tiled::objects("Walls", &covers)).replace("\"3\"", "\"8192\"").replace("\"2\"", "\"8192\"");
    assert_has(plain(covered), "may cover 268435456 cells");
    for text in [tiled::JSON, ldtk::PROJECT] {
        assert_has(plain(format!("// Level 1\n{text}")), "remove any comment");
    }
    let (text, mark) = (tmx(&(layer("Walls", "1,0,0,0,0,0") + "<!-- @ -->")), b"\xef\xbb\xbf");
    let bytes: Vec<_> =
        mark.iter().copied().chain(text.bytes().map(|byte| if byte == b'@' { 0xe9 } else { byte })).collect();
    assert_eq!(plain(&bytes), "#../...");
    assert_has(read(&bytes, &MapOptions::default()).unwrap().warnings.concat(), "cannot be decoded");
}
