//! The panel's controls, grouped by what a visitor has come for.

use bevy::{
    diagnostic::{DiagnosticsStore, FrameTimeDiagnosticsPlugin},
    ecs::system::SystemParam,
    prelude::*,
};
use bevy_egui::egui::{self, Color32, RichText, Slider, Ui};
use bevy_gbfs::{prelude::*, reference::Reference};

use super::choices;
use crate::{
    agent::Trip,
    crowd::CrowdSize,
    generators::{Generator, Recipe},
    ground,
    input::{Brush, HELP, Paint},
    lane::{Contest, Playback},
    lessons::{Course, Preset},
    marches::March,
    scenes::Scene,
    terrain::{FOREST, LAND, Traveller, WATER, add_classes},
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
    commands: Commands<'w, 's>,
    map: ResMut<'w, GridMap>,
    settings: ResMut<'w, GbfsSettings>,
    contest: ResMut<'w, Contest>,
    playback: ResMut<'w, Playback>,
    trip: ResMut<'w, Trip>,
    brush: ResMut<'w, Brush>,
    recipe: ResMut<'w, Recipe>,
    crowd: ResMut<'w, CrowdSize>,
    traveller: ResMut<'w, Traveller>,
    course: Option<Res<'w, Course>>,
    tab: Local<'s, Tab>,
    diagnostics: Res<'w, DiagnosticsStore>,
}

impl Controls<'_, '_> {
    pub fn show(&mut self, ui: &mut Ui) {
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
                ("Two searches side by side", Self::lessons),
                ("Watch it work", Self::playback),
            ],
            Tab::Build => &[("New map", Self::map), ("Brush", Self::brush), ("The robot travels", Self::traveller)],
            Tab::Crowds => &[("Crowds that avoid each other", Self::marches), ("Wanderers", Self::crowd)],
        };
        for (title, section) in sections {
            ui.add_space(10.0);
            ui.label(RichText::new(*title).size(15.0).color(Color32::WHITE));
            section(self, ui);
        }
    }

    fn search(&mut self, ui: &mut Ui) {
        let (mut contest, mut rule) = (self.contest.clone(), self.map.diagonals());
        choices::search(ui, "first", &mut contest.first);
        let mut compares = contest.second.is_some();
        ui.checkbox(&mut compares, "Compare side by side");
        contest.second = compares.then(|| contest.second.take().unwrap_or(Reference::BreadthFirst.into()));
        contest.second.iter_mut().for_each(|search| choices::search(ui, "second", search));
        if self.map.hexes().is_none() {
            choices::diagonals(ui, &mut rule);
        }
        if ui.checkbox(&mut self.settings.guide, "Precompute a guide").changed() {
            self.trip.rewinds = true;
            if self.settings.guide { _ = self.map.build_guide() } else { self.map.drop_guide() }
        }
        self.contest.set_if_neq(contest);
        if rule != self.map.diagonals() {
            self.map.set_diagonals(rule);
            self.trip.rewinds = true;
        }
    }

    fn playback(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let is_toggled = ui.checkbox(&mut self.playback.is_animated, "Animate").changed();
            if ui.button(if self.playback.is_paused { "Play" } else { "Pause" }).clicked() {
                self.playback.toggle_pause();
            }
            if ui.button("Step").clicked() {
                self.playback.step();
            }
            if ui.button("Again").clicked() || is_toggled {
                self.trip.rewinds = true;
            }
        });
        ui.add(
            Slider::new(&mut self.playback.steps_a_second, 1.0..=20_000.0)
                .logarithmic(true)
                .integer()
                .text("steps a second"),
        );
    }

    fn course(&mut self, ui: &mut Ui) {
        let done = self.course.as_ref().map_or(&[][..], |course| &course.0);
        egui::Grid::new("course").show(ui, |ui| {
            ["Step", "Expanded", "Cost"].into_iter().for_each(|title| _ = ui.weak(title));
            ui.end_row();
            for (step, name) in Course::STEPS.into_iter().enumerate() {
                if ui.add(egui::Button::new(format!("{}. {name}", step + 1)).selected(step + 1 == done.len())).clicked()
                {
                    self.commands.queue(move |world: &mut World| Course::go_to(step, world));
                }
                if let Some(figures) = done.get(step) {
                    ui.label(figures.expanded.to_string());
                    ui.label(figures.cost.map_or("stuck".into(), |cost| format!("{cost:.1}")));
                }
                ui.end_row();
            }
        });
    }

    fn lessons(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (_, preset) in Preset::NAMED.into_iter().filter(|(name, _)| ui.button(*name).clicked()) {
                self.commands.queue(preset.scene());
            }
        });
    }

    fn map(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for generator in
                Generator::ALL.into_iter().filter(|generator| ui.button(format!("{generator:?}")).clicked())
            {
                self.commands.queue(generator.scene(*self.recipe));
            }
        });
        ui.horizontal(|ui| {
            ui.add(Slider::new(&mut self.recipe.width, 15..=1024).logarithmic(true).text("wide"));
            ui.add(egui::DragValue::new(&mut self.recipe.seed).prefix("seed "));
        });
        ui.horizontal(|ui| {
            if ui.checkbox(&mut self.recipe.hexes, "Hexes").changed() {
                self.commands.queue(Generator::Wilds.scene(*self.recipe));
            }
            if ui.button("Clear").clicked() {
                let mut grid = Grid::new(self.map.size().x, self.map.size().y).expect("a map has this size");
                self.map.hexes().into_iter().for_each(|hexes| grid.set_hexes(hexes));
                self.commands.queue(Scene { trip: *self.trip, ..grid.into() });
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
        ];
        for row in paints.chunks(3) {
            ui.horizontal(|ui| {
                for &(name, paint, colour) in row {
                    let [red, green, blue] = colour.as_u8vec3().to_array();
                    egui::color_picker::show_color(ui, Color32::from_rgb(red, green, blue), egui::vec2(12.0, 12.0));
                    ui.selectable_value(&mut self.brush.paint, paint, name);
                }
            });
        }
        ui.add(Slider::new(&mut self.brush.size, 1..=15).text("size"));
        ui.checkbox(&mut self.brush.takes_main_press, "Draw with the left button or a finger");
    }

    fn traveller(&mut self, ui: &mut Ui) {
        for (traveller, name, rules) in Traveller::ALL {
            if ui.radio_value(&mut *self.traveller, traveller, name).changed() {
                add_classes(&mut self.map);
                self.trip.rewinds = true;
            }
            ui.weak(rules);
        }
    }

    fn marches(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for march in March::ALL.into_iter().filter(|march| ui.button(format!("{march:?}")).clicked()) {
                self.commands.queue(march.scene());
            }
        });
        ui.weak("Draw walls in their way with the right button.");
    }

    fn crowd(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.add(Slider::new(&mut self.crowd.0, 0..=10_000).step_by(100.0));
            if ui.button("Big cave, 3000").clicked() {
                self.commands.queue(Generator::Caves.scene(Recipe { width: 200, ..*self.recipe }));
                (self.crowd.0, self.contest.second, self.brush.size) = (3000, None, 3);
            }
        });
        let figure = |path| self.diagnostics.get(&path).and_then(|diagnostic| diagnostic.average()).unwrap_or(0.0);
        ui.label(format!(
            "{:.0} frames a second, {:.2} ms of planning",
            figure(FrameTimeDiagnosticsPlugin::FPS),
            figure(GbfsPlugin::TIME)
        ));
        ui.label(format!(
            "{:.0} units of work, {:.0} waiting",
            figure(GbfsPlugin::WORK),
            figure(GbfsPlugin::QUEUE_LENGTH)
        ));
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
