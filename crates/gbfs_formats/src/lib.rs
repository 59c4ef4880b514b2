//! Reads Tiled, LDtk, PNG, Moving AI and text maps into pathfinding grids.
