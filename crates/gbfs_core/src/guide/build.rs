//! Building a guide in counted slices.

use std::sync::Arc;

use super::{
    Guide,
    graph::{Graph, MAX_CORNERS},
    landmarks::Survey,
};
use crate::{
    map::{board::Board, plane::Plane},
    model::work::Meter,
};

/// With more edges than this for each cell, a guide is too big to pay.
const EDGES_PER_CELL: usize = 8;

/// Finds the corners, then their edges, then their distances, all on its own copy of the walls.
#[derive(Clone)]
pub(super) struct Builder {
    graph: Graph,
    rows_done: i32,
    edges_trimmed: usize,
    survey: Option<Survey>,
}

pub(super) enum BuildProgress {
    Paused(Box<Builder>),
    Done(Arc<Guide>),
    TooBig,
}

impl Builder {
    pub fn new(live: &Board, meter: &mut Meter) -> Self {
        let mut graph = Graph::new(live);
        meter.charge(live.stops.words.len() as u64 / 2);
        if live.marks.is_some() {
            // The stops still hold the marks for costs.
            graph.board.refresh_all_stops();
            meter.charge(2 * live.stops.words.len() as u64);
        }
        Self { graph, rows_done: 0, edges_trimmed: 0, survey: None }
    }

    pub fn walls(&self) -> &Plane {
        &self.graph.board.walls
    }

    pub fn advance(mut self: Box<Self>, meter: &mut Meter) -> BuildProgress {
        while meter.has_work_left() {
            let graph = &mut self.graph;
            if graph.corners.len() > MAX_CORNERS || graph.edges.len() > EDGES_PER_CELL * graph.board.cell_count() {
                return BuildProgress::TooBig;
            } else if self.rows_done < graph.board.bounds().size().y {
                graph.add_corners(graph.board.bounds().min.y + self.rows_done, meter);
                self.rows_done += 1;
            } else if graph.first_edges.len() < graph.corners.len() {
                graph.add_edges(meter);
            } else if self.edges_trimmed < graph.edges.len() {
                self.edges_trimmed = graph.trim_onward(self.edges_trimmed, meter);
            } else if self.survey.get_or_insert_with(|| Survey::new(graph)).advance(graph, meter) {
                graph.edges.shrink_to_fit();
                graph.first_edges.shrink_to_fit();
                let distances = self.survey.unwrap_or_default().distances;
                return BuildProgress::Done(Arc::new(Guide { graph: self.graph, distances }));
            }
        }
        BuildProgress::Paused(self)
    }
}
