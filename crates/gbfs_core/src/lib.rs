//! Fast grid pathfinding on maps that change. This crate needs no game engine; `bevy_gbfs` is its Bevy plugin.
//!
//! A [`Grid`] of squares or [`Hexes`] holds walls, movement costs, [`TerrainKind`]s, [`Barrier`]s between cells and
//! [`Link`]s such as teleporters. It may have [levels](Grid::from_levels), consist of [voxels](Grid::from_voxels) or
//! [wrap](Grid::with_wrap). You can edit it at any time, and each query is an ordinary method call:
//!
//! | To find | Use |
//! |---|---|
//! | a path | [`Grid::find_path`], or [`Grid::search`] with a [`PathQuery`] |
//! | a path across several grids | [`Floors::search`] |
//! | a path, with the search spread over several frames | [`Grid::start_search`] |
//! | whether a goal is reachable, or would be after building a wall | [`Grid::connected`], [`Grid::would_disconnect`] |
//! | where a unit can move this turn | [`Grid::move_range`] |
//! | paths from every cell to one goal (a flow field) | [`Grid::distance_field`] |
//! | where a group can stand | [`Grid::cells_near`], [`Grid::form_up`] |
//! | where agents go, frame by frame, as in the plugin | [`Simulation`] |
//! | how many units can move this turn without colliding | [`Traffic`] |
//! | the path that takes the fewest turns | [`PathQuery::with_movement_points`] |
//! | what can be seen from a cell | [`Grid::line_of_sight`], [`Grid::field_of_view`] |
//!
//! ```
//! use gbfs_core::{Goal, Grid, PathQuery, Search, ivec2};
//!
//! let grid = Grid::from_ascii("
//!     ......
//!     .###..
//!     ...#..
//! ")?;
//! let query = PathQuery::new(ivec2(0, 2), Goal::NextTo(ivec2(5, 2))).with_search(Search::Optimal);
//! let path = grid.search(&query)?;
//! assert_eq!(path.end(), ivec2(4, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Searches are deterministic. Costs are integers and ties are broken in a fixed order, so the same map and query give
//! the same path on every machine, regardless of earlier searches. The [guide](Grid::build_guide) that speeds up
//! searches is part of the map in this, and a clone or a save keeps it.
//!
//! The `serde` feature lets you save and load a [`Grid`], a [`Simulation`], a [`PathQuery`], a [`Path`] and their
//! parts. The `reflect` feature also implements Bevy's reflection for grids, queries and paths.

#![cfg_attr(docsrs, feature(doc_cfg))]

mod engine;
mod geometry;
mod grid;
mod guide;
mod map;
mod model;
mod query;
mod sim;

pub use glam::{IVec2, IVec3, UVec2, UVec3, ivec2, ivec3, uvec2, uvec3};

pub use self::{
    geometry::{
        cost::Cost, hex::Hexes, layout::GridLayout, parse::ParseError, rect::CellRect, rule::Diagonals, topology::Wrap,
    },
    grid::Grid,
    guide::GuideState,
    map::{
        history::{Change, ChangeKind, Version},
        regions::Region,
    },
    model::{
        barrier::{Barrier, BarrierKind},
        class::{ClassRules, Overlay, TerrainKind, UnitClass},
        cursor::{PathCursor, Step},
        error::{Failure, GridError, PathError, Refusal},
        goal::{CellTest, Goal, Radius, Reach},
        link::Link,
        mask::Mask,
        path::{Path, Travel, Waypoint},
        points::{MovementPoints, Overspend, TurnEnd},
        portal::{FloorId, Portal},
        setting::Setting,
        tile::{Opacity, Tile},
        unit::Unit,
        voxel::{Block, Locomotion},
        work::{Visit, Work},
    },
    query::{
        field::DistanceField,
        floors::Floors,
        journey::Journey,
        path_query::{PathQuery, Search},
        range::MoveRange,
        reference,
        search::{PathSearch, Progress},
    },
    sim::{
        Simulation,
        avoidance::{AtRest, TrafficLayers, TrafficRules},
        event::{AgentEvent, AgentState, OrderError},
        ids::{AgentId, FieldId, MapId},
        motion::steer::Steering,
        order::{Formation, Group, Objective, Order, OrderOptions, Priority, Smoothing},
        position::Position,
        settings::{AgentSettings, Movement, MovementError, SimulationSettings},
        turns::{Traffic, TrafficId},
    },
};

/// What it takes to drive a [`Simulation`] from an engine, phase by phase, as `bevy_gbfs` does. A game needs none of it.
pub mod integration {
    pub use crate::sim::{
        report::{AgentRoute, Bookmark, Moved},
        threads::{OneThread, Threads},
    };
}
