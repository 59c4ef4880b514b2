//! The menu's controls, grouped by what a visitor has come for.

use bevy::{
    diagnostic::{DiagnosticsStore, FrameTimeDiagnosticsPlugin},
    ecs::system::SystemParam,
    prelude::*,
};
use bevy_egui::egui::{self, Button, Color32, RichText, Slider, Ui};
use bevy_gbfs::{Hexes, Wrap, prelude::*};

use super::{bars::colour_of, choices};
use crate::{
    ground,
    input::{Brush, HELP},
    model::{
        brush::Paint,
        crowd::{Crowd, MOST_WANDERERS, TICKS_A_SECOND},
        generators::{Generator, Recipe},
        lessons::{CONTESTS, COURSE, Lesson},
        marches::March,
        notice::Notice,
        scene::Scene,
        searches::BREADTH_FIRST,
        terrain::{FOREST, LAND, Traveller, WATER},
    },
    playback::Playback,
    stage::Job,
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    #[default]
    Search,
    Learn,
    Build,
    Crowds,
}

#[derive(SystemParam)]
pub struct Controls<'w, 's> {
    #[cfg(not(target_family = "wasm"))]
    commands: Commands<'w, 's>,
    scene: ResMut<'w, Scene>,
    job: ResMut<'w, Job>,
    playback: ResMut<'w, Playback>,
    brush: ResMut<'w, Brush>,
    recipe: ResMut<'w, Recipe>,
    crowd: ResMut<'w, Crowd>,
    diagnostics: Res<'w, DiagnosticsStore>,
    tab: Local<'s, Tab>,
    has_started_lesson: Local<'s, bool>,
}

impl Controls<'_, '_> {
    /// Returns whether the visitor has started a lesson.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        ui.horizontal(|ui| {
            for tab in [Tab::Search, Tab::Learn, Tab::Build, Tab::Crowds] {
                ui.selectable_value(&mut *self.tab, tab, RichText::new(format!("{tab:?}")).size(16.0));
            }
        });
        let sections: &[(&str, fn(&mut Self, &mut Ui))] = match *self.tab {
            Tab::Search => &[
                ("Search", Self::search),
                ("Watch it work", Self::playback),
                ("Mouse, touch and keys", |_, ui| help(ui)),
            ],
            Tab::Learn => &[
                ("From a greedy walk to the guide", Self::course),
                ("Two searches side by side", Self::contests),
                ("Watch it work", Self::playback),
            ],
            Tab::Build => &[("New map", Self::map), ("Brush", Self::brush), ("The robot", Self::robot)],
            Tab::Crowds => &[
                ("Crowds that avoid each other", Self::marches),
                ("Timeline", Self::timeline),
                ("Wanderers", Self::wanderers),
            ],
        };
        for (title, section) in sections {
            ui.add_space(6.0);
            ui.label(RichText::new(*title).size(15.0).color(Color32::WHITE));
            section(self, ui);
        }
        std::mem::take(&mut self.has_started_lesson)
    }

    /// Goes on to the scene that `make` gives, and lets that play.
    fn start(&mut self, make: impl FnOnce(&Scene) -> Scene + Send + Sync + 'static) {
        self.playback.is_paused = false;
        self.job.start(|scene| Ok((make(scene), default())));
    }

    fn search(&mut self, ui: &mut Ui) {
        let (first, second) = &mut self.scene.searches;
        choices::search(ui, "first", first);
        let mut compares = second.is_some();
        ui.checkbox(&mut compares, "Compare side by side");
        *second = compares.then(|| second.take().unwrap_or(BREADTH_FIRST));
        second.iter_mut().for_each(|search| choices::search(ui, "second", search));
        if self.scene.grid.hexes().is_none() {
            let mut rule = self.scene.grid.diagonals();
            choices::diagonals(ui, &mut rule);
            self.scene.grid.set_diagonals(rule);
        }
        ui.checkbox(&mut self.scene.guide, "Precompute a guide");
    }

    fn playback(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let is_toggled = ui.checkbox(&mut self.playback.is_animated, "Animate").changed();
            if ui.button("Step").clicked() {
                self.playback.step();
            }
            self.playback.begins_again |= ui.button("Again").clicked() || is_toggled;
        });
        ui.add(
            Slider::new(&mut self.playback.steps_a_second, 1.0..=20_000.0)
                .logarithmic(true)
                .integer()
                .text("steps a second"),
        );
    }

    fn lesson(&mut self, ui: &mut Ui, name: String, lesson: &'static Lesson) {
        let is_on = Lesson::of(&self.scene).is_some_and(|own| std::ptr::eq(own, lesson));
        if ui.add(Button::new(name).selected(is_on)).clicked() {
            (*self.playback, *self.has_started_lesson) =
                (Playback { is_animated: true, begins_again: is_on, ..default() }, true);
            self.start(|_| lesson.scene.clone());
        }
    }

    fn course(&mut self, ui: &mut Ui) {
        egui::Grid::new("course").show(ui, |ui| {
            ["Step", "Expanded", "Cost"].into_iter().for_each(|title| _ = ui.weak(title));
            ui.end_row();
            for (step, lesson) in COURSE.iter().enumerate() {
                self.lesson(ui, format!("{}. {}", step + 1, lesson.name), lesson);
                ui.label(lesson.figures[0].expanded.to_string());
                ui.label(lesson.figures[0].cost.map_or("stuck".into(), |cost| format!("{cost:.1}")));
                ui.end_row();
            }
        });
    }

    fn contests(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| CONTESTS.iter().for_each(|lesson| self.lesson(ui, lesson.name.into(), lesson)));
    }

    fn generate(&mut self, generator: Generator, recipe: Recipe, wanderers: usize) {
        self.start(move |old| {
            let grid = generator.grid(recipe, old.grid.hexes());
            // Hexes of some sizes can't wrap.
            let grid = old.grid.wrap().and_then(|wrap| grid.clone().with_wrap(wrap).ok()).unwrap_or(grid);
            let mut scene = old.on_new_map(grid);
            scene.wanderers = wanderers;
            scene
        });
    }

    fn map(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            for generator in
                Generator::ALL.into_iter().filter(|generator| ui.button(format!("{generator:?}")).clicked())
            {
                self.generate(generator, *self.recipe, 0);
            }
        });
        ui.horizontal(|ui| {
            ui.add(Slider::new(&mut self.recipe.width, 15..=1024).logarithmic(true).text("wide"));
            ui.add(egui::DragValue::new(&mut self.recipe.seed).prefix("seed "));
        });
        ui.horizontal(|ui| {
            let (hexes, wrap) = (self.scene.grid.hexes(), self.scene.grid.wrap());
            let (mut has_hexes, mut wraps) = (hexes.is_some(), wrap.is_some());
            if ui.checkbox(&mut has_hexes, "Hexes").changed() | ui.checkbox(&mut wraps, "Wrap around").changed() {
                let (hexes, wrap) =
                    (has_hexes.then(|| hexes.unwrap_or(Hexes::OddR)), wraps.then(|| wrap.unwrap_or(Wrap::X)));
                let fault = |error| Notice::error("A map of this size can't wrap around with such cells.", error);
                self.job.start(move |scene| Ok((scene.reshaped(hexes, wrap).map_err(fault)?, default())));
            }
            #[cfg(not(target_family = "wasm"))]
            if ui.button("Save").on_hover_text("Drop a map file on the window to open it.").clicked() {
                self.commands.queue(crate::desktop::save);
            }
        });
    }

    fn brush(&mut self, ui: &mut Ui) {
        let paints = [
            ("Wall", Paint::WALL, ground::STONE),
            ("Mud, 3", Paint::Ground(Tile::Floor(3), LAND), ground::MUD),
            ("Swamp, 9", Paint::Ground(Tile::Floor(9), LAND), ground::SWAMP),
            ("Fence", Paint::Fence, ground::RAIL),
            ("Water", Paint::Ground(Tile::FLOOR, WATER), ground::LAKE),
            ("Forest", Paint::Ground(Tile::FLOOR, FOREST), ground::WOOD),
            ("Stairs", Paint::Stairs, ground::STAIRS),
        ];
        let on_offer = &paints[..paints.len() - usize::from(self.scene.grid.level_size().z == 1)];
        if on_offer.iter().all(|&(_, paint, _)| paint != self.brush.paint) {
            self.brush.paint = Paint::WALL;
        }
        for row in on_offer.chunks(3) {
            ui.horizontal(|ui| {
                for &(name, paint, colour) in row {
                    egui::color_picker::show_color(ui, colour_of(colour), egui::vec2(12.0, 12.0));
                    ui.selectable_value(&mut self.brush.paint, paint, name);
                }
            });
        }
        ui.add(Slider::new(&mut self.brush.size, 1..=15).text("size"));
        ui.checkbox(&mut self.brush.takes_main_press, "Draw with the left button or a finger");
    }

    fn robot(&mut self, ui: &mut Ui) {
        for (traveller, name, rules) in Traveller::ALL {
            ui.radio_value(&mut self.scene.traveller, traveller, name);
            ui.weak(rules);
        }
        ui.checkbox(&mut self.scene.sight, "Show what it sees");
    }

    fn marches(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            for march in March::ALL.into_iter().filter(|march| ui.button(format!("{march:?}")).clicked()) {
                self.start(move |_| Scene::of_march(march));
            }
        });
        ui.weak("Draw walls or water in their way.");
    }

    fn timeline(&mut self, ui: &mut Ui) {
        if self.crowd.members.is_empty() {
            ui.weak("Start a crowd, and rewind it here.");
            return;
        }
        let (mut tick, seconds) =
            (self.crowd.tick(), |ticks: f64, _| format!("{:.2} s", ticks / f64::from(TICKS_A_SECOND)));
        ui.scope(|ui| {
            ui.spacing_mut().slider_width = 180.0;
            if ui.add(Slider::new(&mut tick, self.crowd.timeline()).custom_formatter(seconds)).changed() {
                self.playback.is_paused = true;
                self.crowd.seek(tick);
            }
        });
        ui.horizontal(|ui| {
            if ui.button("Play again").clicked() {
                let first = *self.crowd.timeline().start();
                self.crowd.seek(first);
                self.playback.is_paused = false;
            }
            if self.playback.is_paused {
                ui.label(format!("Checksum {:08x}", self.crowd.simulation().checksum() as u32));
            }
        });
        ui.weak("Drag back, and it plays again exactly as it did. An edit starts a new timeline.");
    }

    fn wanderers(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.add(
                Slider::new(&mut self.scene.wanderers, 0..=MOST_WANDERERS)
                    .step_by(100.0)
                    .clamping(egui::SliderClamping::Edits),
            );
            if ui.button("Big cave, 3000").clicked() {
                self.generate(Generator::Caves, Recipe { width: 200, ..*self.recipe }, 3000);
            }
        });
        let frames = self.diagnostics.get(&FrameTimeDiagnosticsPlugin::FPS).and_then(|frames| frames.average());
        let simulation = self.crowd.simulation();
        ui.label(format!("{:.0} frames a second", frames.unwrap_or(0.0)));
        ui.label(format!("{} units of work, {} waiting", simulation.work(), simulation.waiting()));
    }
}

fn help(ui: &mut Ui) {
    egui::Grid::new("help").min_row_height(14.0).show(ui, |ui| {
        for (input, effect) in HELP {
            ui.strong(input);
            ui.label(effect);
            ui.end_row();
        }
    });
}
