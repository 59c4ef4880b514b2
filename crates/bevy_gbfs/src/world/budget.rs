//! One frame's budget: opening it, spending the rest on guides, and reporting.

use bevy::{diagnostic::Diagnostics, platform::time::Instant, prelude::*};

use super::Planner;
use crate::{GbfsPlugin, GbfsSettings, map::MapsMut};

#[derive(Resource, Default)]
pub(crate) struct Spending {
    budget: u64,
    spent: u64,
    began: Option<Instant>,
}

impl Spending {
    pub fn left(&self) -> u64 {
        self.budget.saturating_sub(self.spent)
    }

    pub fn spend(&mut self, units: u64) {
        self.spent += units;
    }
}

pub(crate) fn open_budget(settings: Res<GbfsSettings>, mut spending: ResMut<Spending>) {
    *spending = Spending { budget: settings.frame_budget, spent: 0, began: Some(Instant::now()) };
}

pub(crate) fn advance_guides(settings: Res<GbfsSettings>, mut maps: MapsMut, mut spending: ResMut<Spending>) {
    if settings.guide {
        let share = spending.left().div_ceil(maps.iter().count().max(1) as u64);
        for (_, mut map) in maps.iter() {
            // A guide changes nothing that a game could draw.
            spending.spend(map.bypass_change_detection().advance_guide(share).units);
        }
    }
}

pub(crate) fn report(planner: Res<Planner>, spending: Res<Spending>, mut diagnostics: Diagnostics) {
    diagnostics.add_measurement(&GbfsPlugin::QUEUE_LENGTH, || planner.waiting() as f64);
    diagnostics.add_measurement(&GbfsPlugin::WORK, || spending.spent as f64);
    diagnostics
        .add_measurement(&GbfsPlugin::TIME, || spending.began.map_or(0.0, |began| began.elapsed().as_secs_f64() * 1e3));
}
