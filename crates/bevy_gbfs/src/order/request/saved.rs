//! The saved form of a request. docs/formats.md describes it.

use std::sync::Arc;

use bevy::prelude::*;
use gbfs_core::{FloorId, Group, Order, OrderOptions, Path, PathQuery, Priority, Smoothing};
use serde::{Deserialize, Serialize};

use super::{Destination, PathRequest};

#[derive(Serialize, Deserialize)]
#[serde(rename = "PathRequest")]
pub(super) struct Saved {
    destination: Destination,
    /// Its two ends mean nothing.
    options: PathQuery,
    has_unit: bool,
    start: Option<IVec2>,
    floor: Option<FloorId>,
    ready_path: Option<Arc<Path>>,
    priority: Priority,
    takes_shortcuts: bool,
    is_exact: bool,
    #[serde(default)]
    skips_unreachable: bool,
    #[serde(default)]
    until_gone: bool,
    #[serde(default)]
    with_group: Option<Group>,
    #[serde(default)]
    smooths_for_body: bool,
    #[serde(default)]
    queue: Vec<PathRequest>,
}

impl From<PathRequest> for Saved {
    fn from(request: PathRequest) -> Self {
        let (queue, options) = (request.queue().to_vec(), request.options);
        Self {
            destination: request.destination,
            options: options.query(IVec2::ZERO, IVec2::ZERO.into(), options.unit.clone().unwrap_or_default()),
            has_unit: options.unit.is_some(),
            start: options.start,
            floor: options.floor,
            ready_path: options.path.clone(),
            priority: options.priority,
            takes_shortcuts: options.shortcuts,
            is_exact: options.exactly,
            skips_unreachable: options.skip_unreachable,
            until_gone: options.until_gone,
            with_group: options.group,
            smooths_for_body: options.smoothing == Some(Smoothing::Body),
            queue,
        }
    }
}

impl From<Saved> for PathRequest {
    fn from(saved: Saved) -> Self {
        let options = OrderOptions {
            unit: saved.has_unit.then(|| saved.options.unit().clone()),
            start: saved.start,
            floor: saved.floor,
            path: saved.ready_path,
            priority: saved.priority,
            shortcuts: saved.takes_shortcuts,
            exactly: saved.is_exact,
            skip_unreachable: saved.skips_unreachable,
            until_gone: saved.until_gone,
            group: saved.with_group,
            smoothing: if saved.smooths_for_body {
                Some(Smoothing::Body)
            } else {
                saved.options.smoothing().map(Smoothing::Radius)
            },
            ..Arc::unwrap_or_clone(Order::from(saved.options).options)
        };
        saved.queue.into_iter().fold(Self::toward(saved.destination).with(|own| *own = options), Self::then)
    }
}
