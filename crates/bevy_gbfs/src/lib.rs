//! Fast grid pathfinding for Bevy, right on maps that change.
