//! The matrix, ASCII art and Moving AI files.

use gbfs_core::{Tile, ivec2};
use gbfs_formats::{Legend, MapOptions, read_scenarios};

use crate::{assert_has, legend, plain, read, shown};

const CLEAN: &str = ".#./..#";
pub const MOVING_AI: &str = "type octile\nheight 2\nwidth 3\nmap\n.@G\nS.T\n";
pub const SCEN: &str = "version 1\n0\tmy map.map\t3\t2\t0\t0\t1\t1\t2.0\n";

pub const SPELLINGS: &[&str] = &[
    "0,1,0\n0,0,1",
    "010\n001\n\n",
    "0;1;0;\n\n0;0;1;\n;;;\n",
    "0\t1\t0\n0\t0\t1",
    "  0  1 0\n  0 0  1",
    "\"0\", \"1\", \"0\"\n'0','0','1'",
    "\"0,1,0\"\n\"0,0,1\"",
    "0.0 1.0 0E+00\n0.000e+00 0 1.",
    "Level 1 [draft]\n010\n001",
    "sep=;\nA;B;C\n0;1;0\n0;0;1",
    "```csv\n0,1,0\n0,0,1\n```",
    "[[0,1,0],[0,0,1]]",
    "{0,1,0},\n{0,0,1}",
    "int map[2][3] = {\n  {0, 1, /* door */ 0}, // row 0\n  {0, 0, 1},\n};",
    "var map = new int[2,3] { {0,1,0}, {0,0,1} };",
    "// 0 = floor, 1 = wall\nconst MAP: [[u8; 3]; 2] = [[0,1,0],[0,0,1]];",
    "vec![vec![0, 1, 0], vec![0, 0, 1]]",
    "np.array([[0. 1. 0.]\n [0. 0. 1.]], dtype=int8)",
    "grid = [\n [0,1,0],\n # [1,1,1],\n [0,0,1],\n]",
    "local m = {\n 0,1,0, -- row 1\n 0,0,1,\n}",
    "const m = [[0,1,0],[0,0,1]];\nexport default m;",
    "grid = [\n \".#.\",  # top\n \"..#\",\n]",
    "[\".@.\", \"..@\"]",
    "My map\n.#.\n..@",
    ". # .\n. . #",
    MOVING_AI,
    "A title\n\nWIDTH 3\nHeight  2\nmap\n.@. \n\n..@",
];

#[test]
fn every_spelling_and_encoding_gives_the_clean_map() {
    for text in SPELLINGS {
        let utf16 =
            |bom: &str, bytes: fn(u16) -> [u8; 2]| format!("{bom}{text}").encode_utf16().flat_map(bytes).collect();
        let encodings: [Vec<u8>; 6] = [
            text.as_bytes().into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            format!("\u{feff}{text}").into(),
            utf16("\u{feff}", u16::to_le_bytes),
            utf16("\u{feff}", u16::to_be_bytes),
        ];
        encodings.iter().for_each(|bytes| assert_eq!(plain(bytes), CLEAN, "{text}"));
    }
    assert_has(plain(b"0\x001\x00"), "cannot be decoded");
    assert_has(plain(b"010\n0\xb71"), "cannot be decoded");
    assert_eq!(plain(b"Caf\xe9 map\n010\n001"), CLEAN);
}

#[test]
fn digits_are_costs_only_in_art() {
    assert_eq!([plain("11\n11"), plain("1#\n91"), plain("2.\n.2")], ["##/##", ".#/9.", "2./.2"]);
    assert_has(plain("12\n21"), "1 may be a wall, or a cost");
}

#[test]
fn what_is_ambiguous_is_refused_with_its_place() {
    let cases = [
        ("0,1,0\n0,0\n", "line 2, column 4: this row has 2 cells, but the first has 3"),
        ("010\n0010", "line 2, column 4: this row has 4"),
        ("0,1,0\n0,2,1", "line 2, column 3: unknown symbol \"2\""),
        ("0,,0\n0,0,1", "line 1, column 3: an empty cell"),
        ("\t1\t0\n0\t0\t1", "line 1, column 1: an empty cell"),
        ("S,0,G\n0,0,0", "line 1, column 1: unknown symbol \"S\""),
        ("S.T.E\n.....", "line 1, column 1"),
        ("TTWWT\n.....", "line 1, column 1"),
        ("###  top\n#.#", "line 1"),
        ("0,1\n1,0\nTotal", "line 3"),
        ("#   #\n# #  ", "if spaces are floor"),
        ("a = [[0,1],[0,0]]\nb = [[1,1],[0,0]]", "line 2, column 7: this is not a row"),
        ("[[[0,1],[0,0]],[[1,1],[0,0]]]", "line 1, column 4: this is not a row"),
        ("[[0,1],1,[0,0]]", "outside any row"),
        ("[[0,1],[0,0]", "brackets do not match"),
        ("int map[2][2] = {0,1,0,0};", "each row on a line"),
        ("[[1;3],[1;3]]", "write out each cell"),
        (" \n", "holds no map"),
        ("PK\x03\x04\0\0", "save a spreadsheet as CSV"),
        ("{\"map\": [[0,1]]}", "no whole Tiled map"),
        ("height 2\nwidth 3\nmap\n...\n", "ends after 1 of its 2 rows"),
        ("height 1\nwidth 3\nmap\n...\n...", "line 5, column 1: the header says 1 rows"),
        ("height 1\nwidth 3\nmap\n....", "line 4, column 4: this row has 4 cells"),
        ("height 1\nwidth 3\nmap\n.x.", "line 4, column 2: unknown symbol 'x'"),
        ("height two\nwidth 3\nmap\n...", "line 1, column 8"),
    ];
    cases.into_iter().for_each(|(text, error)| assert_has(plain(text), error));
}

#[test]
fn a_legend_gives_meanings() {
    assert_eq!(shown(read("T~.\n..T", &legend("T=wall,~=5"))), "#5./..#");
    assert_eq!(shown(read("-1,12\n0,1", &legend("-1=wall,12=3"))), "#3/.#");
    assert_eq!(shown(read("01\n10", &legend("0=wall,1=floor"))), "#./.#");
    assert_eq!(shown(read(" # \n#  ", &legend(" =floor"))), ".#./#..");
    assert_eq!(shown(read(MOVING_AI, &legend("S=4,T=floor"))), ".#./4..");
    assert_eq!(read("9", &legend("9=200")).unwrap().grid.tile(ivec2(0, 0)), Some(Tile::Floor(200)));
    for bad in ["T", "T=0", "T=256", "T=rock"] {
        assert!(bad.parse::<Legend>().is_err());
    }
}

#[test]
fn an_option_that_means_nothing_is_refused() {
    assert_has(shown(read("01", &MapOptions::default().with_layer("Walls"))), "has only cells");
    assert_has(shown(read(MOVING_AI, &MapOptions::default().with_level("One"))), "has no levels");
}

#[test]
fn scenarios_are_read_or_refused_by_line() {
    for text in [SCEN.to_owned(), SCEN.replace('\t', " ").replace('\n', "\r\n\r\n"), format!("Queries\n{SCEN}")] {
        let [scenario] = read_scenarios(text.as_bytes()).unwrap()[..] else { panic!("{text}") };
        assert_eq!((scenario.start, scenario.goal, scenario.length), (ivec2(0, 0), ivec2(1, 1), 2.0));
    }
    for (from, to) in [("\t2.0", "\tNaN"), ("\t1\t1", "\t3\t1"), ("\t0\t0\t1\t1", ""), ("\t0\t0", "\t-1\t0")] {
        assert_has(read_scenarios(SCEN.replace(from, to).as_bytes()).unwrap_err().to_string(), "line 2");
    }
}
