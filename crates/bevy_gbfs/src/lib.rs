//! Fast grid pathfinding for Bevy, with paths that stay valid when the map changes.
//!
//! Add [`GbfsPlugin`], insert a [`GridMap`] resource, and put a [`PathRequest`] on an entity. The plugin finds a path,
//! and replans if an edit to the map blocks it. Add [`FollowPath`] as well, and the entity walks to its goal.
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_gbfs::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, GbfsPlugin::default()))
//!     .insert_resource(GridMap::from_ascii("..#.\n....")?.with_cell_size(32.0));
//!
//! let position = app.world().resource::<GridMap>().cell_to_world(ivec2(0, 0));
//! let agent = app.world_mut()
//!     .spawn((Transform::from_translation(position), PathRequest::to(ivec2(3, 0)), FollowPath::at_speed(6.0)))
//!     .observe(|arrived: On<Arrived>| info!("{} is there", arrived.entity))
//!     .id();
//!
//! app.update();
//! assert_eq!(app.world().get::<PathState>(agent), Some(&PathState::Found));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`GridMap`] dereferences to a [`Grid`], so any system can edit the map, or call [`Grid::find_path`] to get a path
//! immediately. Requests, in contrast, share a [budget](GbfsSettings::frame_budget) of work per frame, so an answer may
//! take several frames.
//!
//! In these docs, an *agent* is an entity that uses pathfinding, and a *follower* is an agent with [`FollowPath`]. A
//! cell is *open* if it is walkable, and a [`Unit`] describes an agent's size and where it may walk. Events such as
//! [`Arrived`] can be observed with `On`, or read as messages with a `MessageReader`.
//!
//! # Common tasks
//!
//! | To | Use |
//! |---|---|
//! | learn the outcome | [`PathState`] and [`Route`], or the events [`PathFound`], [`PathFailed`] and [`Arrived`] |
//! | move a physics body, or move turn by turn | [`FollowPath::steering`], [`FollowPath::step_by_step`] |
//! | block cells with an entity | [`Obstacle`] |
//! | send many agents to one goal | [`SharedField`] |
//! | keep agents out of each other's cells | [`Avoidance`] |
//! | add an order to those that an agent has | [`Enqueue`] |
//! | move a group of agents in formation | [`GroupOrder`] |
//! | give an agent a size, or its own view of the map | [`PathUnit`] |
//! | give boats, fliers or factions their own terrain rules | [`UnitClass`] |
//! | add fences or one-way ledges, or use hexagonal cells | [`Barrier`], [`GridMap::with_hexes`] |
//! | save a game exactly, or compare peers | [`GbfsSimulation`] |
//! | have several maps | [`LocalMap`] and [`OnMap`] |
//! | send an agent to another floor | [`Portal`] and [`PathRequest::on_floor`] |
//!
//! # Features
//!
//! No feature is enabled by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `tiled`, `ldtk`, `png`, `text`, `movingai`, `all_formats` | `MapSource`, which loads map files as assets |
//! | `debug` | `GbfsDebugPlugin`, which draws maps and paths with gizmos |
//! | `ggrs` | `GbfsPlugin::with_rollback`, for rollback netcode with `bevy_ggrs` |
//!
//! # Troubleshooting
//!
//! - **The state stays `Pending`.** Either there is no map, in which case the log has a warning, or the frame budget is
//!   far too small. The diagnostic [`GbfsPlugin::QUEUE_LENGTH`] shows how many requests are waiting.
//! - **The request fails with `OutOfBounds` or `StartBlocked`.** The path starts at the entity's own position, which
//!   may be outside the map or in a wall. Draw the map with the `debug` feature to see where its cells are, and move
//!   them with [`GridMap::with_layout`].
//! - **The path is found, but nothing moves.** Add a [`FollowPath`] to the entity.
//! - **The path takes a needless detour.** The default search may return a path that costs up to 25% more than the
//!   cheapest one. Pass [`Search::Optimal`] to [`PathRequest::with_search`].

#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "asset")]
mod asset;
#[cfg(feature = "debug")]
mod debug;
mod order;
mod plugin;
#[cfg(feature = "ggrs")]
mod rollback;
mod sync;
mod world;

pub use gbfs_core::*;
#[cfg(feature = "asset")]
pub use gbfs_formats as formats;

#[cfg(feature = "asset")]
pub use self::asset::{MapAsset, MapLoadFailed, MapLoaded, MapSource};
#[cfg(feature = "debug")]
pub use self::debug::{GbfsDebugPlugin, GbfsGizmos};
pub use self::{
    order::{
        avoidance::Avoidance,
        events::{
            Arrived, Blocked, FloorChanged, LegFinished, PathFailed, PathFound, PathState, RequestError, Stepped,
        },
        follow_path::FollowPath,
        group::GroupOrder,
        request::{Destination, Enqueue, PathRequest, PathUnit},
        route::Route,
    },
    plugin::{GbfsPlugin, GbfsSystems},
    world::{
        field::SharedField,
        map::{GridMap, LocalMap, OnMap},
        obstacle::Obstacle,
        settings::GbfsSettings,
        simulation::GbfsSimulation,
    },
};

/// The types that most games need. Import them with `use bevy_gbfs::prelude::*`.
pub mod prelude {
    pub use crate::{
        Arrived, Avoidance, Blocked, CellRect, Cost, Diagonals, DistanceField, Enqueue, Failure, FloorChanged,
        FollowPath, GbfsPlugin, GbfsSettings, GbfsSimulation, GbfsSystems, Goal, Grid, GridLayout, GridMap, GroupOrder,
        LegFinished, Link, LocalMap, Mask, MoveRange, Obstacle, OnMap, Path, PathFailed, PathFound, PathQuery,
        PathRequest, PathState, PathUnit, Priority, Radius, RequestError, Route, Search, SharedField, Stepped, Tile,
        Travel, Unit,
    };
    #[cfg(feature = "debug")]
    pub use crate::{GbfsDebugPlugin, GbfsGizmos};
    #[cfg(feature = "asset")]
    pub use crate::{
        MapLoadFailed, MapLoaded, MapSource,
        formats::{Legend, MapOptions},
    };
}
