//! The panel at the side.

mod captions;
mod choices;

use bevy::{
    diagnostic::{DiagnosticsStore, FrameTimeDiagnosticsPlugin},
    ecs::system::SystemParam,
    prelude::*,
};
use bevy_egui::{
    EguiContexts, EguiPlugin, EguiPrimaryContextPass,
    egui::{self, CollapsingHeader, Color32, RichText, Slider, Ui},
};
use bevy_gbfs::{prelude::*, reference::Reference};

use crate::{
    agent::Trip,
    crowd::CrowdSize,
    files, ground,
    input::{Brush, HELP},
    lane::{Contest, Playback},
    scenes::{Generator, Preset, Recipe},
};

pub const WIDTH: f32 = 284.0;

pub fn plugin(app: &mut App) {
    app.add_plugins((EguiPlugin::default(), FrameTimeDiagnosticsPlugin::default()))
        .init_resource::<Pointer>()
        .add_systems(EguiPrimaryContextPass, (show, captions::show).chain());
}

/// Whose the mouse is.
#[derive(Resource, Default, PartialEq)]
pub enum Pointer {
    #[default]
    OnMap,
    OnPanel,
}

/// A line under the map: a lesson's moral, or what became of a file.
#[derive(Resource)]
pub struct Notice(pub String);

#[derive(SystemParam)]
struct Controls<'w, 's> {
    commands: Commands<'w, 's>,
    map: ResMut<'w, GridMap>,
    settings: ResMut<'w, GbfsSettings>,
    contest: ResMut<'w, Contest>,
    playback: ResMut<'w, Playback>,
    trip: ResMut<'w, Trip>,
    brush: ResMut<'w, Brush>,
    recipe: ResMut<'w, Recipe>,
    crowd: ResMut<'w, CrowdSize>,
    notice: ResMut<'w, Notice>,
    diagnostics: Res<'w, DiagnosticsStore>,
}

fn show(
    mut contexts: EguiContexts,
    mut controls: Controls,
    mut pointer: ResMut<Pointer>,
    window: Single<&Window>,
) -> Result {
    let context = contexts.ctx_mut()?;
    context.global_style_mut(|style| {
        style.visuals.override_text_color = Some(Color32::from_gray(215));
        style.visuals.selection.bg_fill = Color32::from_rgb(0, 94, 148);
        style.spacing.item_spacing.y = 4.0;
    });
    let whole = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(context.viewport_rect());
    let frame = egui::Frame::new().fill(Color32::from_rgb(29, 33, 44)).inner_margin(12);
    let panel = egui::Panel::left("panel").exact_size(WIDTH).resizable(false).frame(frame);
    panel.show_inside(&mut Ui::new(context.clone(), "window".into(), whole), |ui| {
        egui::ScrollArea::vertical().show(ui, |ui| controls.sections(ui));
    });
    let is_over_panel = window.cursor_position().is_none_or(|cursor| cursor.x < WIDTH);
    *pointer = if is_over_panel || context.any_popup_open() { Pointer::OnPanel } else { Pointer::OnMap };
    Ok(())
}

impl Controls<'_, '_> {
    fn sections(&mut self, ui: &mut Ui) {
        ui.label(RichText::new("bevy_gbfs").size(22.0).color(Color32::from_rgb(230, 159, 0)));
        let sections: [(&str, fn(&mut Self, &mut Ui)); 6] = [
            ("Search", Self::search),
            ("Watch it work", Self::playback),
            ("Lessons", Self::lessons),
            ("Map", Self::map),
            ("Crowd", Self::crowd),
            ("Mouse and keys", |_, ui| help(ui)),
        ];
        for (title, section) in sections {
            let header = CollapsingHeader::new(RichText::new(title).size(15.0).color(Color32::WHITE));
            header.default_open(true).show_unindented(ui, |ui| section(self, ui));
            ui.add_space(3.0);
        }
    }

    fn search(&mut self, ui: &mut Ui) {
        let (mut contest, mut rule) = (self.contest.clone(), self.map.diagonals());
        choices::search(ui, "first", &mut contest.first);
        let mut compares = contest.second.is_some();
        ui.checkbox(&mut compares, "Compare side by side");
        contest.second = compares.then(|| contest.second.take().unwrap_or(Reference::BreadthFirst.into()));
        contest.second.iter_mut().for_each(|search| choices::search(ui, "second", search));
        choices::diagonals(ui, &mut rule);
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
            for (name, tile, colour) in [
                ("Wall", Tile::Wall, ground::STONE),
                ("Mud, 3", Tile::Floor(3), ground::MUD),
                ("Swamp, 9", Tile::Floor(9), ground::SWAMP),
            ] {
                let [red, green, blue] = colour.as_u8vec3().to_array();
                egui::color_picker::show_color(ui, Color32::from_rgb(red, green, blue), egui::vec2(12.0, 12.0));
                ui.selectable_value(&mut self.brush.tile, tile, name);
            }
        });
        ui.add(Slider::new(&mut self.brush.size, 1..=15).text("brush size"));
        ui.horizontal(|ui| {
            if ui.button("Clear").clicked() {
                let whole = self.map.bounds();
                self.map.fill(whole, Tile::FLOOR).expect("the bounds are on the map");
            }
            if ui.button("Save").clicked() {
                self.notice.0 = files::save(&self.map)
                    .map_or_else(|error| format!("Not saved: {error}"), |name| format!("Saved as {name}."));
            }
            ui.weak("or drop a map file here");
        });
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
