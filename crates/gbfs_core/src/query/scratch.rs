//! The memory that searches reuse.

use std::{
    cell::RefCell,
    ops::{Deref, DerefMut},
};

use crate::{
    engine::{
        dense::Dense, estimate::Estimator, frontier::Frontier, nearest::Nearest, shorten::Shortener, target::Target,
    },
    guide::trail::Trail,
    model::path::Waypoint,
};

/// How many idle scratches a thread keeps.
const KEPT: usize = 4;
/// One that a rare huge search has grown past this many bytes is freed.
const MOST_KEPT_BYTES: usize = 16 << 20;

thread_local! {
    static IDLE: RefCell<[Option<Box<Scratch>>; KEPT]> = RefCell::default();
}

/// Nothing that one search leaves in it can change the result of the next.
#[derive(Default)]
pub(crate) struct Scratch {
    pub frontier: Frontier,
    pub target: Target,
    pub(crate) estimator: Estimator,
    pub nearest: Nearest,
    pub dense: Dense,
    pub trail: Trail,
    pub waypoints: Vec<Waypoint>,
    pub(crate) shortener: Shortener,
}

/// A scratch that goes back to its thread's pool when dropped.
pub(crate) struct Lease(Option<Box<Scratch>>);

impl Lease {
    pub fn new() -> Self {
        let idle = IDLE.try_with(|idle| idle.borrow_mut().iter_mut().find_map(Option::take));
        Self(Some(idle.ok().flatten().unwrap_or_default()))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.estimator.drop_landmarks();
        if self.frontier.bytes() + self.dense.bytes() > MOST_KEPT_BYTES {
            return;
        }
        // With the pool full, or gone because the thread is ending, the scratch is freed.
        let _ = IDLE.try_with(|idle| {
            if let Some(free) = idle.borrow_mut().iter_mut().find(|slot| slot.is_none()) {
                *free = self.0.take();
            }
        });
    }
}

impl Deref for Lease {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        self.0.as_ref().expect("a lease holds its scratch until it is dropped")
    }
}

impl DerefMut for Lease {
    fn deref_mut(&mut self) -> &mut Scratch {
        self.0.as_mut().expect("a lease holds its scratch until it is dropped")
    }
}
