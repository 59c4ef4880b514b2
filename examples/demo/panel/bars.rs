//! The bars above and below the map: the main buttons, each search's figures, notices and the legend.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::egui::{self, Button, Color32, Frame, RichText, Sense, Shape, Stroke, Ui};
use bevy_gbfs::{Refusal, prelude::*};

use crate::{
    camera::Framing,
    ground::{self, Ground},
    lane::{EXPANDED, Lane},
    model::{
        files,
        history::History,
        lessons::{Figures, Lesson},
        marches::March,
        notice::Notice,
        scene::Scene,
        searches::offer_of,
    },
    playback::Playback,
    shared::{SKY, YELLOW},
    stage::{Job, Shown},
};

#[derive(SystemParam)]
pub struct Bars<'w, 's> {
    scene: ResMut<'w, Scene>,
    history: ResMut<'w, History>,
    playback: ResMut<'w, Playback>,
    notice: ResMut<'w, Notice>,
    job: ResMut<'w, Job>,
    shown: Res<'w, Shown>,
    framing: Res<'w, Framing>,
    lanes: Query<'w, 's, &'static Lane>,
    grounds: Query<'w, 's, &'static Ground>,
}

impl Bars<'_, '_> {
    pub fn top(&mut self, ui: &mut Ui, has_menu: &mut bool) {
        ui.horizontal(|ui| {
            ui.toggle_value(has_menu, "Menu");
            if ui.add_enabled(self.history.can_undo(), Button::new("Undo")).clicked() {
                *self.scene = self.history.undo();
            }
            if ui.add_enabled(self.history.can_redo(), Button::new("Redo")).clicked() {
                *self.scene = self.history.redo();
            }
            ui.toggle_value(&mut self.playback.is_paused, "Pause");
            if let Some(work) = self.work() {
                ui.spinner();
                ui.label(work);
            }
        });
        let is_beside = self.framing.lanes().any(|offset| offset.x > 0.0);
        let places = match (self.lanes.count(), is_beside) {
            (2, true) => ["Left. ", "Right. "],
            (2, false) => ["Above. ", "Below. "],
            _ => [""; 2],
        };
        for lane in self.lanes.iter().sort_by_key::<&Lane, _>(|lane| lane.index) {
            let caption = format!("{}{}:  {}", places[lane.index], offer_of(&lane.search).name, self.figures(lane));
            ui.label(RichText::new(caption).size(14.0));
        }
    }

    /// What the visitor is waiting for.
    fn work(&self) -> Option<String> {
        let (rows, rows_left) = (self.scene.grid.size().y as usize, self.grounds.iter().map(Ground::rows_left).max()?);
        if self.job.is_waiting() {
            Some("Making the map…".into())
        } else if rows_left > 0 {
            Some(format!("Drawing the map: {}%", 100 - 100 * rows_left.min(rows) / rows))
        } else {
            self.shown.awaits_guide().then(|| "Building the guide…".into())
        }
    }

    fn figures(&self, lane: &Lane) -> String {
        let Some(outcome) = &lane.outcome else {
            return match (lane.is_searching(), self.playback.is_paused) {
                (true, true) => format!("paused, with {} expanded", lane.expanded),
                (true, false) => format!("{} expanded…", lane.expanded),
                (false, _) => "click or tap where the robot should go".into(),
            };
        };
        let mut work = format!("{} expanded", Figures::from(outcome).expanded);
        // A browser's clock is too coarse to time one search.
        if !cfg!(target_family = "wasm") {
            work += &format!(",  {:.0} µs", lane.time.as_secs_f64() * 1e6);
        }
        match outcome.as_ref().map_err(|error| error.reason()) {
            Ok(path) => format!("cost {:.1},  {} steps,  {work}", path.cost(), path.cells().len() - 1),
            Err(Failure::DeadEnd(_)) => format!("stuck in a dead end,  {work}"),
            Err(Failure::Refused(Refusal::NotInReference(_))) => {
                "a textbook search knows no water, forest, stairs or seams. Try Auto.".into()
            }
            Err(failure) => format!("no path, since {failure}"),
        }
    }

    pub fn bottom(&mut self, ui: &mut Ui) {
        let moral = Lesson::of(&self.scene).map(|lesson| lesson.text).or(self.scene.march.map(March::text));
        if !self.notice.text.is_empty() {
            self.notice(ui);
        } else if let Some(moral) = moral {
            ui.label(RichText::new(moral).size(15.0));
        }
        ui.horizontal_wrapped(legend);
    }

    fn notice(&mut self, ui: &mut Ui) {
        let Notice { text, fault, choice } = self.notice.clone();
        let (fill, rim) = match fault {
            Some(_) => (Color32::from_rgb(74, 24, 24), Color32::from_rgb(255, 110, 90)),
            None => (Color32::from_rgb(29, 33, 44), Color32::from_gray(90)),
        };
        Frame::new().fill(fill).stroke(Stroke::new(1.5, rim)).corner_radius(4).inner_margin(8).show(ui, |ui| {
            ui.set_width(ui.available_width());
            let height = ui.ctx().viewport_rect().height() / 4.0;
            egui::ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, |ui| {
                ui.label(RichText::new(text).size(15.0));
                for (choice, (index, reading)) in
                    choice.iter().flat_map(|own| std::iter::repeat(own).zip(own.readings.iter().enumerate()))
                {
                    let label = format!("Walls from {}: {}", reading.wall_rule, reading.walls + reading.thin_walls);
                    if ui.radio(choice.chosen == Some(index), label).clicked() {
                        let choice = choice.clone();
                        self.job.open(move || files::choose(&choice, index));
                    }
                }
                fault.map(|fault| ui.collapsing("Details", |ui| ui.label(fault)));
            });
            if ui.button("Close").clicked() {
                *self.notice = default();
            }
        });
    }
}

pub fn colour_of(ground: Vec3) -> Color32 {
    let [red, green, blue] = ground.as_u8vec3().to_array();
    Color32::from_rgb(red, green, blue)
}

fn legend(ui: &mut Ui) {
    ui.spacing_mut().interact_size.y = 12.0;
    ui.spacing_mut().item_spacing = egui::vec2(10.0, 2.0);
    let mut entry = |name: &str, symbol: &dyn Fn(egui::Pos2) -> Shape| {
        let text = ui.painter().layout_no_wrap(name.into(), egui::FontId::proportional(12.0), Color32::from_gray(200));
        let (rect, _) = ui.allocate_exact_size(text.size() + egui::vec2(16.0, 0.0), Sense::hover());
        ui.painter().add(symbol(rect.left_center() + egui::vec2(6.0, 0.0)));
        ui.painter().galley(rect.min + egui::vec2(16.0, 0.0), text, Color32::WHITE);
    };
    let ink = |colour: Color| colour_of(colour.to_srgba().to_vec3() * 255.0);
    let corners = [(5.0, 0.0), (0.0, 5.0), (-5.0, 0.0), (0.0, -5.0)].map(egui::Vec2::from);
    entry("path", &|at| Shape::hline(at.x - 6.0..=at.x + 6.0, at.y, Stroke::new(4.0, ink(YELLOW))));
    entry("expanded", &|at| {
        Shape::convex_polygon(corners.map(|corner| at + corner).into(), ink(EXPANDED), Stroke::NONE)
    });
    entry("frontier", &|at| Shape::circle_stroke(at, 4.0, Stroke::new(2.5, ink(SKY))));
    entry("jumped over", &|at| Shape::circle_filled(at, 2.5, Color32::from_gray(170)));
    let grounds =
        [("grass 1", ground::GRASS), ("mud 3", ground::MUD), ("swamp 9", ground::SWAMP), ("forest", ground::WOOD)];
    for (name, colour) in grounds.into_iter().chain([("water", ground::LAKE), ("stairs", ground::STAIRS)]) {
        entry(name, &|at| {
            Shape::rect_filled(egui::Rect::from_center_size(at, egui::Vec2::splat(12.0)), 0, colour_of(colour))
        });
    }
}
