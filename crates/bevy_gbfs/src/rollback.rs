//! Rolling the plugin's state back with `bevy_ggrs`.

use bevy::{
    ecs::{
        component::{Immutable, Mutable},
        entity::MapEntities,
        entity_disabling::Disabled,
    },
    prelude::*,
};
use bevy_ggrs::{
    CloneStrategy, ComponentSnapshotPlugin, GgrsResourceSnapshots, ImmutableComponentSnapshotPlugin, LoadWorld,
    LoadWorldSystems, ResourceChecksumPlugin, ResourceSnapshotPlugin, Rollback, RollbackDespawned, RollbackEntityMap,
};

use crate::{
    order::{
        avoidance::Avoidance,
        events::PathState,
        follow_path::FollowPath,
        group::GroupOrder,
        request::{PathRequest, PathUnit},
        route::Route,
    },
    sync::observers::{Restoring, watch},
    world::{
        field::SharedField,
        map::{GridMap, LocalMap, OnMap},
        obstacle::{Obstacle, Placements},
        settings::GbfsSettings,
        simulation::GbfsSimulation,
    },
};

/// The plugins of `bevy_ggrs` are built and not added, so that a game may add the same ones.
pub(crate) fn register(app: &mut App) {
    app.register_required_components::<Route, Rollback>()
        .register_required_components::<Obstacle, Rollback>()
        .register_required_components::<SharedField, Rollback>()
        .register_required_components::<GroupOrder, Rollback>()
        .register_required_components::<LocalMap, Rollback>();
    watch::<RollbackDespawned>(app);

    let components = [
        mutable::<Transform>,
        mutable::<Route>,
        mutable::<PathState>,
        mutable::<FollowPath>,
        mutable::<Avoidance>,
        mutable::<Obstacle>,
        mutable::<SharedField>,
        mutable::<GroupOrder>,
        mutable::<LocalMap>,
        immutable::<PathRequest>,
        immutable::<PathUnit>,
        immutable::<OnMap>,
    ];
    components.iter().for_each(|register| register(app));
    ResourceSnapshotPlugin::<CloneStrategy<GridMap>>::default().build(app);
    ResourceSnapshotPlugin::<CloneStrategy<GbfsSettings>>::default().build(app);
    ResourceSnapshotPlugin::<CloneStrategy<GbfsSimulation>>::default().build(app);
    ResourceChecksumPlugin::<GbfsSimulation>(|simulation| simulation.checksum()).build(app);
    let begin_loading = |world: &mut World| world.insert_resource(Restoring);
    app.add_systems(LoadWorld, begin_loading.before(LoadWorldSystems::EntityResurrect))
        .add_systems(LoadWorld, finish_loading.in_set(LoadWorldSystems::Mapping));
}

fn mutable<C: Component<Mutability = Mutable> + Clone>(app: &mut App) {
    ComponentSnapshotPlugin::<CloneStrategy<C>>::default().build(app);
}

fn immutable<C: Component<Mutability = Immutable> + Clone>(app: &mut App) {
    ImmutableComponentSnapshotPlugin::<CloneStrategy<C>>::default().build(app);
}

/// The simulation comes last, since it takes the return of each component for news.
fn finish_loading(world: &mut World) {
    world.resource_scope(|world, entities: Mut<RollbackEntityMap>| {
        let mut state = world.resource::<GgrsResourceSnapshots<GbfsSimulation>>().get().clone().unwrap_or_default();
        if entities.iter().any(|(old, new)| old != new) {
            [rename::<PathRequest>, rename::<OnMap>, rename::<GroupOrder>, rename::<Route>]
                .iter()
                .for_each(|rename| rename(world, &entities));
            MapEntities::map_entities(&mut state, &mut &*entities);
        }
        *world.resource_mut() = state;
    });
    world.resource_mut::<Placements>().is_stale = true;
    world.remove_resource::<Restoring>();
}

/// An entity that comes back from its despawning is a new one.
fn rename<C: Component + Clone>(world: &mut World, mut entities: &RollbackEntityMap) {
    let mut query = world.query_filtered::<(Entity, &C), Allow<Disabled>>();
    for (entity, mut component) in Vec::from_iter(query.iter(world).map(|(entity, own)| (entity, own.clone()))) {
        C::map_entities(&mut component, &mut entities);
        world.entity_mut(entity).insert(component);
    }
}
