//! The playground in a browser. `web/page.js` calls in, and is called back.

use std::sync::Mutex;

use bevy::prelude::*;
use bevy_gbfs::{formats::MapFile, prelude::*};
use wasm_bindgen::prelude::*;

use crate::{
    Phase, checksum,
    files::{self, Outcome},
    generators::{Generator, Recipe},
    link,
    panel::Notice,
    scenes::Scene,
};

#[wasm_bindgen(js_namespace = page)]
extern "C" {
    fn show();
    fn download(name: &str, text: &str);
    fn share(link: &str);
}

type Wish = Box<dyn FnOnce(&mut World) -> Outcome<()> + Send>;

/// What the page has asked for since the last frame.
static WISHES: Mutex<Vec<Wish>> = Mutex::new(Vec::new());

fn wish(wish: impl FnOnce(&mut World) -> Outcome<()> + Send + 'static) {
    WISHES.lock().expect("there is one thread").push(Box::new(wish));
}

pub fn run() -> AppExit {
    let recipe = Recipe::default();
    crate::playground(Generator::Scatter.scene(recipe), recipe)
        .add_systems(Startup, || show())
        .add_systems(Update, grant_wishes.before(Phase::Input))
        .run()
}

fn grant_wishes(world: &mut World) {
    let wishes = std::mem::take(&mut *WISHES.lock().expect("there is one thread"));
    for wish in wishes {
        if let Err(error) = wish(world) {
            info!("{error}");
            world.insert_resource(Notice(error.to_string()));
        }
    }
}

/// Opens the first map among the files. The others may be its tilesets, templates or levels.
#[wasm_bindgen]
pub fn open_files(names: Vec<String>, lengths: Vec<u32>, contents: Vec<u8>) {
    wish(move |world| {
        let mut rest = &contents[..];
        let bodies = lengths.iter().map_while(|&length| rest.split_off(..length as usize));
        let mut all: Vec<_> = names.iter().map(String::as_str).zip(bodies).collect();
        all.sort_by_key(|(name, _)| !name.ends_with(".world"));
        let mut outcomes =
            all.iter().map(|&(name, bytes)| open(name, bytes, &all).map_err(|error| format!("{name}: {error}")));
        let first = outcomes.next().ok_or("No file was chosen.")?;
        first.or_else(|error| outcomes.flatten().next().ok_or(error))?.apply(world);
        info!("opened a map of {}", world.resource::<GridMap>().size());
        Ok(())
    });
}

fn open(name: &str, bytes: &[u8], all: &[(&str, &[u8])]) -> Outcome<Scene> {
    // A browser numbers a second download before the last dot.
    if name.ends_with(".json") && name.contains(".grid") {
        return files::open_saved(bytes);
    }
    let mut file = MapFile::from_bytes(name, bytes.to_vec())?;
    while let Some(path) = file.missing_companions().pop() {
        let found = match path.as_str() {
            MapFile::FOLDER => Some(all.iter().flat_map(|(name, _)| name.bytes().chain([b'\n'])).collect()),
            path => all.iter().find(|(name, _)| path.rsplit('/').next() == Some(name)).map(|(_, bytes)| bytes.to_vec()),
        };
        file.supply(path, found.ok_or("choose it together with the map"));
    }
    Ok(file.to_map(&MapOptions::default())?.into())
}

#[wasm_bindgen]
pub fn open_link(text: String) {
    wish(move |world| {
        link::read(&text)?.apply(world);
        Ok(())
    });
}

#[wasm_bindgen]
pub fn ask_for_link() {
    wish(|world| link::write(world).map(|link| share(&link)));
}

#[wasm_bindgen]
pub fn ask_for_download() {
    wish(|world| {
        files::write(world.resource::<GridMap>()).map(|(ending, text)| download(&format!("map{ending}"), &text))
    });
}

#[wasm_bindgen]
pub fn checksum() -> u32 {
    checksum::of_seeded_paths()
}
