//! The drop-down lists.

use bevy_egui::egui::{ComboBox, Slider, Ui};
use bevy_gbfs::{
    prelude::*,
    reference::{Heuristic, Reference},
};

use crate::model::searches::{self, offer_of};

fn pick<T>(
    ui: &mut Ui,
    id: impl std::hash::Hash,
    shown: &str,
    value: &mut T,
    options: impl IntoIterator<Item = (impl AsRef<str>, T)>,
) {
    ComboBox::from_id_salt(id).width(112.0).height(400.0).selected_text(shown).show_ui(ui, |ui| {
        for (name, option) in options {
            if ui.selectable_label(name.as_ref() == shown, name.as_ref()).clicked() {
                *value = option;
            }
        }
    });
}

pub fn search(ui: &mut Ui, id: &str, search: &mut Search) {
    ui.horizontal(|ui| {
        pick(ui, id, offer_of(search).name, search, searches::all().map(|offer| (offer.name, offer.search)));
        match search {
            Search::Bounded(bound) => {
                ui.spacing_mut().slider_width = 80.0;
                ui.add(Slider::new(bound, 1.0..=3.0));
            }
            Search::Reference(
                Reference::Walk(heuristic) | Reference::PlainGreedy(heuristic) | Reference::AStar(heuristic),
            ) => {
                let all = [Heuristic::Manhattan, Heuristic::Octile, Heuristic::Chebyshev, Heuristic::Euclidean];
                pick(
                    ui,
                    (id, "heuristic"),
                    &format!("{heuristic:?}"),
                    heuristic,
                    all.map(|one| (format!("{one:?}"), one)),
                );
            }
            _ => {}
        }
    });
    ui.weak(offer_of(search).about);
}

pub fn diagonals(ui: &mut Ui, rule: &mut Diagonals) {
    let rules = ["Never", "Cut no corner", "One side free", "Always"].into_iter().zip(Diagonals::ALL.iter().copied());
    ui.horizontal(|ui| {
        pick(ui, "rule", rules.clone().find(|(_, listed)| listed == rule).map_or("", |(name, _)| name), rule, rules);
        ui.label("diagonals");
    });
}
