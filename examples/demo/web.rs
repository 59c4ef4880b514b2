//! The playground in a browser. `web/page.js` calls in, and is called back.

use std::sync::Mutex;

use bevy::prelude::*;
use wasm_bindgen::prelude::*;

use crate::{
    Phase,
    model::{
        checksum, files,
        generators::{Generator, Recipe},
        history::History,
        link,
        scene::Scene,
    },
    stage::Job,
};

#[wasm_bindgen(js_namespace = page)]
extern "C" {
    fn link() -> String;
    fn show();
    fn download(name: &str, text: &str);
    /// With no link, the scene is too big for one.
    fn remember(link: Option<String>, is_new_map: bool);
}

type Wish = Box<dyn FnOnce(&mut World) + Send>;

/// What the page has asked for since the last frame.
static WISHES: Mutex<Vec<Wish>> = Mutex::new(Vec::new());

fn wish(wish: impl FnOnce(&mut World) + Send + 'static) {
    WISHES.lock().expect("there is one thread").push(Box::new(wish));
}

pub fn run() -> AppExit {
    let recipe = Recipe::default();
    let (scene, notice) = match Some(link()).filter(|text| !text.is_empty()).map(|text| link::read(&text)).transpose() {
        Ok(Some(scene)) => (scene, default()),
        other => (first_scene(), other.err().inspect(|notice| info!("{}", notice.text)).unwrap_or_default()),
    };
    crate::playground(scene, notice, recipe)
        .add_systems(Startup, || show())
        .add_systems(Update, (grant_wishes.before(Phase::Input), write_address.after(Phase::Stage)))
        .run()
}

fn first_scene() -> Scene {
    Generator::Scatter.grid(Recipe::default(), None).into()
}

fn grant_wishes(world: &mut World) {
    let wishes = std::mem::take(&mut *WISHES.lock().expect("there is one thread"));
    wishes.into_iter().for_each(|wish| wish(world));
}

/// The address follows each step of the history. The first scene leaves it as it is, so that a damaged link can be mended.
fn write_address(history: Res<History>, mut written: Local<Option<Scene>>) {
    let scene = history.present();
    if let Some(old) = history.is_changed().then(|| written.replace(scene.clone())).flatten().filter(|old| old != scene)
    {
        remember(link::write(scene), !scene.has_map_of(&old));
    }
}

/// Opens the first map among the files. The others may be its tilesets, templates or levels.
#[wasm_bindgen]
pub fn open_files(names: Vec<String>, lengths: Vec<u32>, contents: Vec<u8>) {
    wish(|world| {
        world.resource_mut::<Job>().open(move || {
            let mut rest = &contents[..];
            let bodies = lengths.iter().map_while(|&length| rest.split_off(..length as usize));
            files::open_any(names.iter().map(String::as_str).zip(bodies).collect())
        });
    });
}

/// Opens the scene of the address, which the visitor has changed.
#[wasm_bindgen]
pub fn open_link(text: String) {
    wish(|world| {
        let scene = move || if text.is_empty() { Ok(first_scene()) } else { link::read(&text) };
        world.resource_mut::<Job>().start(move |_| Ok((scene()?, default())));
    });
}

#[wasm_bindgen]
pub fn ask_for_download() {
    wish(|world| {
        let (ending, text) = files::write(&world.resource::<Scene>().grid);
        download(&format!("map{ending}"), &text);
    });
}

#[wasm_bindgen]
pub fn checksum() -> u32 {
    checksum::of_seeded_paths()
}
