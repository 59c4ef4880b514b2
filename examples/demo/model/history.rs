//! Undo and redo.

use bevy::prelude::*;

use super::scene::Scene;

/// The oldest steps are dropped once the maps of all steps have more cells than this.
const MOST_CELLS: u64 = 1 << 27;

#[derive(Resource)]
pub struct History {
    steps: Vec<Scene>,
    present: usize,
}

impl History {
    pub fn new(first: &Scene) -> Self {
        Self { steps: vec![first.clone()], present: 0 }
    }

    pub fn present(&self) -> &Scene {
        &self.steps[self.present]
    }

    /// Makes a scene the latest step, unless it is the present one. Steps that were undone stay behind it, so none is lost.
    pub fn record(&mut self, scene: &Scene) {
        if scene == self.present() {
            return;
        }
        if self.can_redo() {
            self.steps.push(self.present().clone());
        }
        let mut step = scene.clone();
        step.grid.drop_guide();
        self.steps.push(step);
        // Steps with the same map share its memory.
        let cells = |same: &[Scene]| same[0].grid.size().as_u64vec2().element_product();
        let has_same_map = |one: &Scene, next: &Scene| one.grid.version() == next.grid.version();
        while self.steps.len() > 2 && self.steps.chunk_by(has_same_map).map(cells).sum::<u64>() > MOST_CELLS {
            self.steps.remove(0);
        }
        self.present = self.steps.len() - 1;
    }

    pub fn can_undo(&self) -> bool {
        self.present > 0
    }

    pub fn can_redo(&self) -> bool {
        self.present + 1 < self.steps.len()
    }

    pub fn undo(&mut self) -> Scene {
        self.present -= usize::from(self.can_undo());
        self.present().clone()
    }

    pub fn redo(&mut self) -> Scene {
        self.present += usize::from(self.can_redo());
        self.present().clone()
    }
}
