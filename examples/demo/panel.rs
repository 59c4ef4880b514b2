//! The panels around the map.

mod bars;
mod choices;
mod tabs;

use bevy::{diagnostic::FrameTimeDiagnosticsPlugin, prelude::*};
use bevy_egui::{
    EguiContexts, EguiPlugin, EguiPrimaryContextPass,
    egui::{self, Color32, Frame, Panel, RichText, ScrollArea, Ui},
};

use self::{bars::Bars, tabs::Controls};
use crate::hand::Room;

const WIDTH: f32 = 284.0;
/// In a narrower window, such as a phone's, the menu lies under the map and starts folded away.
const ROOMY_WINDOW: f32 = 760.0;
const SHARE_OF_NARROW_WINDOW: f32 = 0.45;

pub fn plugin(app: &mut App) {
    app.add_plugins((EguiPlugin::default(), FrameTimeDiagnosticsPlugin::default()))
        .add_systems(EguiPrimaryContextPass, show);
}

fn show(
    mut contexts: EguiContexts,
    mut parts: ParamSet<(Controls, Bars)>,
    mut room: ResMut<Room>,
    mut choice_of_menu: Local<Option<bool>>,
) -> Result {
    let context = contexts.ctx_mut()?;
    context.global_style_mut(|style| {
        style.visuals.override_text_color = Some(Color32::from_gray(215));
        style.visuals.selection.bg_fill = Color32::from_rgb(0, 94, 148);
        style.spacing.item_spacing.y = 6.0;
        style.spacing.interact_size.y = 22.0;
        style.interaction.selectable_labels = false;
    });
    let whole = context.viewport_rect();
    let (is_narrow, builder) =
        (whole.width() < ROOMY_WINDOW, egui::UiBuilder::new().layer_id(egui::LayerId::background()));
    let ui = &mut Ui::new(context.clone(), "window".into(), builder.max_rect(whole));
    let mut has_menu = choice_of_menu.unwrap_or(!is_narrow);
    if has_menu {
        let menu = match is_narrow {
            true => Panel::bottom("sheet").exact_size(whole.height() * SHARE_OF_NARROW_WINDOW),
            false => Panel::left("menu").exact_size(WIDTH),
        };
        let frame = Frame::new().fill(Color32::from_rgb(29, 33, 44)).inner_margin(12);
        menu.resizable(false).frame(frame).show_inside(ui, |ui| {
            if !is_narrow {
                ui.label(RichText::new("bevy_gbfs").size(22.0).color(Color32::from_rgb(230, 159, 0)));
            }
            // On a phone, what has been started needs the room to be watched.
            has_menu =
                !(ScrollArea::vertical().auto_shrink(false).show(ui, |ui| parts.p0().show(ui)).inner && is_narrow);
        });
    }
    let frame = Frame::new().fill(Color32::from_rgb(20, 23, 31)).inner_margin(8);
    Panel::top("captions")
        .frame(frame)
        .show_separator_line(false)
        .show_inside(ui, |ui| parts.p1().top(ui, &mut has_menu));
    Panel::bottom("notes").frame(frame).show_separator_line(false).show_inside(ui, |ui| parts.p1().bottom(ui));
    if has_menu != choice_of_menu.unwrap_or(!is_narrow) {
        *choice_of_menu = Some(has_menu);
    }
    let left = ui.available_rect_before_wrap();
    room.rect = Rect::new(left.min.x, left.min.y, left.max.x, left.max.y);
    room.is_covered = context.any_popup_open() || context.egui_wants_keyboard_input();
    Ok(())
}
