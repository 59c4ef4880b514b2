//! What hooks leave for the systems to take up.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use gbfs_core::internal::Filing;

#[derive(Resource, Default)]
pub(crate) struct Notices {
    /// Agents that were given a request, perhaps the same again, another map or another unit.
    pub agents: Vec<Entity>,
    /// Whether a field has come, or can be worked out at last, so that requests along one may fare better.
    pub has_new_field: bool,
    /// Whether a map is on its way from a file, so that a missing one is no mistake.
    pub expects_map: bool,
    /// The places in the index of paths of the orders that have been removed.
    pub ended_filings: Vec<Filing>,
    numbers_given: u64,
}

impl Notices {
    pub fn next_number(&mut self) -> u64 {
        self.numbers_given += 1;
        self.numbers_given
    }
}

/// A hook that has the entity's order looked at in the next frame.
pub(crate) fn review_agent(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut notices) = world.get_resource_mut::<Notices>() {
        notices.agents.push(context.entity);
    }
}

/// Numbers agents and groups as they come. Unlike `Entity` values and query order, that is the same on every peer.
pub(crate) fn next_number(world: &mut DeferredWorld) -> u64 {
    world.get_resource_mut::<Notices>().map_or(0, |mut notices| notices.next_number())
}

/// Tells observers of an event, and those that read it as a message.
pub(crate) fn announce<E>(world: &mut World, event: E)
where
    E: for<'a> Event<Trigger<'a>: Default> + Message + Clone,
{
    world.write_message(event.clone());
    world.trigger(event);
}

/// The same, as a command.
pub(crate) fn announcement<E>(event: E) -> impl FnOnce(&mut World) + Send + 'static
where
    E: for<'a> Event<Trigger<'a>: Default> + Message + Clone,
{
    move |world| announce(world, event)
}
