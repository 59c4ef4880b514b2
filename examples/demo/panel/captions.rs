//! The text on and around the map: each search's figures, and the legend.

use bevy::prelude::*;
use bevy_egui::{
    EguiContexts,
    egui::{self, Align2, Color32, FontId, Painter, Stroke, pos2},
};
use bevy_gbfs::prelude::*;

use super::{Notice, Panel, choices::name_of};
use crate::{
    lane::Lane,
    shared::{BLUE, SKY, YELLOW},
};

const INK: Color32 = Color32::from_gray(225);

pub fn show(
    mut contexts: EguiContexts,
    lanes: Query<(&Lane, &Transform)>,
    camera: Single<(&Camera, &GlobalTransform)>,
    notice: Res<Notice>,
    panel: Res<Panel>,
) -> Result {
    let context = contexts.ctx_mut()?;
    let area = context.viewport_rect().with_min_x(panel.width);
    let painter = context.layer_painter(egui::LayerId::background()).with_clip_rect(area);
    for (lane, place) in &lanes {
        let Ok(corner) = camera.0.world_to_viewport(camera.1, place.translation) else { continue };
        // Above the lane, and still in the window when the lane's corner is not.
        let corner = pos2(
            corner.x.max(panel.button.max.x.max(panel.width) + 8.0),
            (corner.y - 6.0).max(30.0 + 28.0 * lane.index as f32),
        );
        label(
            &painter,
            corner,
            Align2::LEFT_BOTTOM,
            format!("{}:  {}", name_of(&lane.search), figures(lane)),
            area.right() - corner.x,
        );
    }
    painter.rect_filled(area.with_min_y(area.bottom() - 28.0), 0, Color32::from_rgb(20, 23, 31));
    legend(&painter, area.left_bottom() + egui::vec2(30.0, -14.0));
    if area.width() > 700.0 {
        let (at, hint) = (area.right_bottom() - egui::vec2(20.0, 14.0), "Click: goal    Right drag: draw");
        painter.text(at, Align2::RIGHT_CENTER, hint, font(13.0), INK);
    }
    if !notice.0.is_empty() {
        label(
            &painter,
            area.center_bottom() - egui::vec2(0.0, 33.0),
            Align2::CENTER_BOTTOM,
            notice.0.clone(),
            area.width() - 40.0,
        );
    }
    Ok(())
}

fn figures(lane: &Lane) -> String {
    let mut work = format!("{} expanded", lane.expanded);
    // A browser's clock is too coarse to time one search.
    if !cfg!(target_family = "wasm") {
        work += &format!(",  {:.0} µs", lane.time.as_secs_f64() * 1e6);
    }
    match &lane.outcome {
        Some(Ok(path)) => format!("cost {:.1},  {} steps,  {work}", path.cost(), path.cells().len() - 1),
        Some(Err(error)) if matches!(error.reason(), Failure::DeadEnd(_)) => format!("{error},  {work}"),
        Some(Err(error)) => format!("no path, since {error}"),
        None if lane.is_searching() => format!("{} expanded…", lane.expanded),
        None => "click where the robot should go".into(),
    }
}

fn font(size: f32) -> FontId {
    FontId::proportional(size)
}

fn label(painter: &Painter, at: egui::Pos2, anchor: Align2, text: String, width: f32) {
    let text = painter.layout(text, font(15.0), INK, width);
    let rect = anchor.anchor_size(at, text.size());
    painter.rect_filled(rect.expand(3.0), 3, Color32::from_rgb(20, 23, 31));
    painter.galley(rect.min, text, INK);
}

fn legend(painter: &Painter, mut at: egui::Pos2) {
    let colour = |colour: Color| {
        let [red, green, blue, _] = colour.to_srgba().to_u8_array();
        Color32::from_rgb(red, green, blue)
    };
    let symbols: [(&str, &dyn Fn(egui::Pos2) -> egui::Shape); 4] = [
        ("path", &|at| egui::Shape::hline(at.x - 8.0..=at.x + 8.0, at.y, Stroke::new(4.0, colour(YELLOW)))),
        ("explored", &|at| {
            egui::Shape::rect_filled(egui::Rect::from_center_size(at, egui::Vec2::splat(14.0)), 0, colour(BLUE))
        }),
        ("frontier", &|at| egui::Shape::circle_stroke(at, 4.5, Stroke::new(3.0, colour(SKY)))),
        ("jumped over", &|at| egui::Shape::circle_filled(at, 2.5, Color32::from_gray(170))),
    ];
    for (name, symbol) in symbols {
        painter.add(symbol(at));
        at.x = painter.text(at + egui::vec2(14.0, 0.0), Align2::LEFT_CENTER, name, font(13.0), INK).right() + 26.0;
    }
}
