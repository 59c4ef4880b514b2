//! The `gbfs` command, run as a script would run it.

use std::{path::PathBuf, process::Command};

use serde_json::{Value, json};

fn file(name: &str, content: &str) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, content).unwrap();
    path
}

/// The exit status, and the JSON or else the error text.
fn gbfs(command: &str, files: &[&PathBuf], flags: &str) -> (i32, Value) {
    let output = Command::new(env!("CARGO_BIN_EXE_gbfs"))
        .arg(command)
        .args(files)
        .args(flags.split_whitespace())
        .arg("--json")
        .output()
        .unwrap();
    let answer =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| String::from_utf8_lossy(&output.stderr).into());
    (output.status.code().unwrap(), answer)
}

#[test]
fn a_path_lists_every_cell() {
    let (status, path) = gbfs("path", &[&file("corner.txt", "..\n#3")], "--from 0,0 --to 1,1");
    assert_eq!((status, &path["status"], &path["cost"]), (0, &json!("found"), &json!(4.0)));
    assert_eq!(path["cells"], json!([[0, 0], [1, 0], [1, 1]]));
}

#[test]
fn each_outcome_has_its_status() {
    let map = file("trap.txt", ".....#.\n.###.#.\n...#.#.\n.###.#.\n.....#.");
    let cases = [
        ("--from 0,2 --to 4,2 --search bounded:1.1 --guide --diagonals one", 0, "found"),
        ("--from 1,1 --to 3,2 --snap", 0, "found"),
        ("--from 0,2 --to 6,2 --within 2", 0, "found"),
        ("--from 0,2 --to 6,2 --to 4,4", 0, "found"),
        ("--from 0,2 --to 6,2 --partial", 1, "partial"),
        ("--from 0,2 --to 6,2", 1, "unreachable"),
        ("--from 0,0 --to 4,2 --size 2", 1, "start_blocked"),
        ("--from 0,2 --to 3,2", 1, "goal_blocked"),
        ("--from -1,2 --to 99999999999,2", 1, "out_of_bounds"),
        ("--from 0,2 --to 4,2 --search walk", 1, "dead_end"),
        ("--from 0,2 --to 4,2 --budget 1", 1, "over_budget"),
    ];
    for (flags, code, status) in cases {
        let (exit, answer) = gbfs("path", &[&map], flags);
        assert_eq!((exit, &answer["status"]), (code, &json!(status)), "{flags}");
    }
}

#[test]
fn a_bad_file_or_flag_names_its_cause() {
    let (map, ragged) = (file("two.txt", ".."), file("ragged.csv", "0,0\n0"));
    let cases = [
        (&ragged, "--to 1,0", "ragged.csv: line 2"),
        (&map.with_extension("absent"), "--to 1,0", "cannot read"),
        (&map, "--to 1", "two whole numbers"),
        (&map, "--to 1,0 --search fast", "greedy"),
        (&map, "--to 1,0 --size 0", "size 0"),
        (&map, "--to 1,0 --layer Walls", "has only cells"),
        (&map, "--to 1,0 --search walk --partial", "partial paths"),
    ];
    for (map, flags, cause) in cases {
        let (exit, error) = gbfs("path", &[map], &format!("--from 0,0 {flags}"));
        assert!(exit == 2 && error.as_str().unwrap().contains(cause), "{flags}: {error}");
    }
}

#[test]
fn scen_compares_with_the_published_lengths() {
    let map = file("scen.map", "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n");
    let scen = file("scen.scen", "version 1\n0 a 3 2 0 0 2 0 4.00\n0 a 3 2 0 1 2 1 1\n");
    let (exit, report) = gbfs("scen", &[&map, &scen], "--search optimal");
    assert_eq!(
        (exit, &report["solved"], &report["mean_ratio"], &report["worst_ratio"]),
        (0, &json!(2), &json!(1.5), &json!(2.0))
    );
    assert_eq!(gbfs("scen", &[&file("other.txt", ".."), &scen], "").0, 2);
}

#[test]
fn info_counts_walls_by_the_legend() {
    let (exit, info) = gbfs("info", &[&file("trees.txt", "T.T\n..#")], "--legend T=wall");
    assert_eq!((exit, &info["width"], &info["height"], &info["walls"]), (0, &json!(3), &json!(2), &json!(3)));
}

#[test]
fn the_picture_shows_the_path_around_the_wall() {
    let (map, picture) = (file("drawn.txt", ".#.\n..."), file("drawn.png", ""));
    let status = Command::new(env!("CARGO_BIN_EXE_gbfs"))
        .arg("path")
        .arg(map)
        .args(["--from", "0,0", "--to", "2,0", "--png"])
        .arg(&picture)
        .output();
    assert!(status.unwrap().status.success());
    // Read back as a map, with the path's colour as a cost: three cells of 32x32 pixels.
    let (_, info) = gbfs("info", &[&picture], "--legend #e69f00=2,cell:other=wall");
    assert_eq!((&info["width"], &info["dear"]), (&json!(96), &json!(3 * 32 * 32)));
}

#[test]
fn hexes_are_named_by_column_and_row() {
    let map = file("hexes.txt", ".#\n#3");
    let cost = |layout| gbfs("path", &[&map], &format!("--from 0,0 --to 1,1 --hex {layout}")).1["cost"].as_f64();
    assert_eq!(["odd-r", "even-r", "odd-q", "even-q"].map(cost), [None, Some(3.0), None, Some(3.0)]);
    assert_eq!(
        ["odd-r", "even-r"].map(|layout| gbfs("info", &[&map], &format!("--hex {layout}")).1["regions"].clone()),
        [2, 1]
    );
    for flags in ["--hex odd", "--hex odd-r --diagonals never", "--hex odd-r --size 2"] {
        assert_eq!(gbfs("path", &[&map], &format!("--from 0,0 --to 1,1 {flags}")).0, 2, "{flags}");
    }
}

const SMALL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../gbfs_formats/tests/fixtures/small");

#[test]
fn info_shows_what_was_taken_for_walls_and_why() {
    let (_, info) = gbfs("info", &[&file("shown.txt", "T.T\n.3#")], "--legend T=wall --show");
    assert_eq!((&info["rows"], &info["causes"]["\"T\""]), (&json!(["#.#", ".3A"]), &json!(2)));
    let (_, info) = gbfs("info", &[&PathBuf::from(SMALL).join("polyline_outline.tmx")], "--show");
    assert_eq!(info["rows"].as_array().unwrap()[1..4], ["  -    ", ".|.|. .", "  -    "]);
}

#[test]
#[cfg(unix)]
fn each_reading_that_a_refusal_offers_can_be_pasted_into_a_shell() {
    let mut tried = 0;
    for map in std::fs::read_dir(SMALL).unwrap().map(|entry| entry.unwrap().path()) {
        let (_, refusal) = gbfs("info", &[&map], "");
        for (flags, claim) in
            refusal.as_str().unwrap_or_default().lines().filter_map(|line| line.split_once("  gives "))
        {
            let script = format!(r#""$0" info "$1" --json {flags}"#);
            let output =
                Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_gbfs")]).arg(&map).output().unwrap();
            let info: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{map:?} {flags}"));
            assert!(claim.starts_with(&format!("{} wall", info["walls"])), "{map:?} {flags}");
            tried += 1;
        }
    }
    assert!(tried > 20, "{tried}");
}
