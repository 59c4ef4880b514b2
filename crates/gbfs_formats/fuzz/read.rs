//! Feeds bytes to every reader. The corpus decides which of them is reached.

#![no_main]

use gbfs_formats::{MapFile, MapOptions, read_scenarios};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = read_scenarios(bytes);
    let Ok(mut file) = MapFile::from_bytes("", bytes.to_vec()) else { return };
    for name in file.missing_companions() {
        file.supply(name, Ok::<_, &str>(bytes.to_vec()));
    }
    let plain = MapOptions::default;
    for options in [plain(), plain().with_tile_shapes(), plain().with_whole_world()] {
        _ = file.to_map(&options);
    }
});
