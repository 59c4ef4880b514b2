//! The panel at the side.

mod captions;
mod choices;
mod tabs;

use bevy::{diagnostic::FrameTimeDiagnosticsPlugin, prelude::*};
use bevy_egui::{
    EguiContexts, EguiPlugin, EguiPrimaryContextPass,
    egui::{self, Color32, RichText, Ui},
};

use self::tabs::Controls;

const WIDTH: f32 = 284.0;
/// In a narrower window, such as a phone's, the panel starts folded away.
const ROOMY_WINDOW: f32 = 760.0;

pub fn plugin(app: &mut App) {
    app.add_plugins((EguiPlugin::default(), FrameTimeDiagnosticsPlugin::default()))
        .init_resource::<Panel>()
        .add_systems(EguiPrimaryContextPass, (show, captions::show).chain());
}

/// What the controls take of the window.
#[derive(Resource, Default)]
pub struct Panel {
    pub width: f32,
    /// The one that unfolds the panel.
    button: Rect,
    has_open_list: bool,
    /// `None` until the visitor has chosen.
    is_unfolded: Option<bool>,
}

impl Panel {
    pub fn covers(&self, position: Vec2) -> bool {
        self.has_open_list || position.x < self.width || self.button.contains(position)
    }
}

/// A line under the map: a lesson's moral, or what became of a file.
#[derive(Resource)]
pub struct Notice(pub String);

fn show(
    mut contexts: EguiContexts,
    mut controls: Controls,
    mut panel: ResMut<Panel>,
    window: Single<&Window>,
) -> Result {
    let context = contexts.ctx_mut()?;
    context.global_style_mut(|style| {
        style.visuals.override_text_color = Some(Color32::from_gray(215));
        style.visuals.selection.bg_fill = Color32::from_rgb(0, 94, 148);
        style.spacing.item_spacing.y = 6.0;
    });
    if panel.is_unfolded.unwrap_or(window.width() >= ROOMY_WINDOW) {
        let whole = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(context.viewport_rect());
        let frame = egui::Frame::new().fill(Color32::from_rgb(29, 33, 44)).inner_margin(12);
        let side = egui::Panel::left("panel").exact_size(WIDTH).resizable(false).frame(frame);
        side.show_inside(&mut Ui::new(context.clone(), "window".into(), whole), |ui| {
            ui.horizontal(|ui| {
                ui.label(RichText::new("bevy_gbfs").size(22.0).color(Color32::from_rgb(230, 159, 0)));
                if ui
                    .with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| ui.button("Hide"))
                    .inner
                    .clicked()
                {
                    panel.is_unfolded = Some(false);
                }
            });
            egui::ScrollArea::vertical().show(ui, |ui| controls.show(ui));
        });
        (panel.width, panel.button) = (WIDTH, Rect::default());
    } else {
        let area = egui::Area::new("menu".into()).fixed_pos([8.0, 8.0]);
        let button = area.show(context, |ui| ui.button(RichText::new("Menu").size(18.0))).inner;
        if button.clicked() {
            panel.is_unfolded = Some(true);
        }
        (panel.width, panel.button) = (0.0, Rect::new(0.0, 0.0, button.rect.right() + 6.0, button.rect.bottom() + 6.0));
    }
    panel.has_open_list = context.any_popup_open();
    Ok(())
}
