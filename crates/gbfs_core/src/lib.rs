//! Fast grid pathfinding on maps that change. This crate needs no game engine; `bevy_gbfs` is its Bevy plugin.
//!
//! A [`Grid`] of squares or [`Hexes`] holds walls, movement costs, [`TerrainKind`]s, [`Barrier`]s between cells and
//! [`Link`]s such as teleporters. You can edit it at any time, and each query is an ordinary method call:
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
//! | whether one cell is visible from another | [`Grid::line_of_sight`] |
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

pub use glam::{IVec2, UVec2, ivec2};

pub use self::{
    geometry::{cost::Cost, hex::Hexes, layout::GridLayout, parse::ParseError, rect::CellRect, rule::Diagonals},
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
        portal::{FloorId, Portal},
        setting::Setting,
        tile::Tile,
        unit::Unit,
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
        order::{Formation, Group, Objective, Order, OrderOptions, Priority},
        position::Position,
        report::{AgentRoute, Bookmark, Moved},
        settings::{AgentSettings, Movement, MovementError, SimulationSettings},
        threads::{OneThread, Threads},
        turns::{Traffic, TrafficId},
    },
};
