//! Fast grid pathfinding for Bevy, right on maps that change.
//!
//! Add [`GbfsPlugin`], insert a [`GridMap`], and put a [`PathRequest`] on an entity. With a
//! [`FollowPath`] beside it, the entity walks there.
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
//! A [`GridMap`] is also a [`Grid`], so any system can edit it or ask it for a path at once.
//!
//! | To | Use |
//! |---|---|
//! | learn the outcome | [`PathState`] and [`Route`], or the events [`PathFound`], [`PathFailed`] and [`Arrived`] |
//! | move a physics body, or move turn by turn | [`FollowPath::steering`], [`FollowPath::step_by_step`] |
//! | block cells with an entity | [`Obstacle`] |
//! | send many agents to one goal | [`SharedField`] |
//! | keep agents out of each other's cells | [`Avoidance`] |
//! | send a selection in formation | [`GroupOrder`] |
//! | give an entity a size or a mask | [`PathUnit`] |
//! | have boats, fliers or a faction's own doors | [`UnitClass`] |
//! | have fences, ledges or hexes | [`Barrier`], [`GridMap::with_hexes`] |
//! | have several maps | [`LocalMap`] and [`OnMap`] |
//! | send an agent upstairs | [`Portal`] and [`PathRequest::on_floor`] |
//!
//! # Features
//!
//! None is on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `tiled`, `ldtk`, `png`, `text`, `movingai`, `all_formats` | `MapSource`, which loads such files as assets |
//! | `debug` | `GbfsDebugPlugin`, which draws with gizmos |
//! | `serde` | nothing: saving by serde or by reflection needs no feature |
//!
//! # Troubleshooting
//!
//! - **The state stays `Pending`.** There is no map, and the log has a warning. Or the budget is far too
//!   small: see [`GbfsPlugin::QUEUE_LENGTH`].
//! - **It fails as `OutOfBounds` or `StartBlocked`.** The start is the entity's own position. Draw the
//!   map with the feature `debug` to see where its cells lie, and move them with [`GridMap::with_layout`].
//! - **The path is found, but nothing moves.** Add a [`FollowPath`].
//! - **The path takes a needless detour.** The default search may be up to a quarter too long. Ask for
//!   [`Search::Optimal`].
//! - **An agent is [`Blocked`] by one that stands.** Give the other [`Avoidance::yielding`], and a [`FollowPath`] with a
//!   speed.

#[cfg(feature = "asset")]
mod asset;
#[cfg(feature = "debug")]
mod debug;
mod follow;
mod order;
mod plan;
mod plugin;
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
        request::{Destination, PathRequest, PathUnit, Priority},
        route::Route,
    },
    plugin::{GbfsPlugin, GbfsSystems},
    world::{
        budget::GbfsSettings,
        field::SharedField,
        map::{GridMap, LocalMap, OnMap},
        obstacle::Obstacle,
    },
};

/// All that a game usually needs.
pub mod prelude {
    pub use crate::{
        Arrived, Avoidance, Blocked, CellRect, Cost, Diagonals, DistanceField, Failure, FollowPath, GbfsPlugin,
        GbfsSettings, GbfsSystems, Goal, Grid, GridLayout, GridMap, GroupOrder, LegFinished, Link, LocalMap, Mask,
        MoveRange, Obstacle, OnMap, Path, PathFailed, PathFound, PathQuery, PathRequest, PathState, PathUnit, Priority,
        Radius, RequestError, Route, Search, SharedField, Stepped, Tile, Travel, Unit,
    };
    #[cfg(feature = "debug")]
    pub use crate::{GbfsDebugPlugin, GbfsGizmos};
    #[cfg(feature = "asset")]
    pub use crate::{
        MapLoaded, MapSource,
        formats::{Legend, MapOptions},
    };
}
