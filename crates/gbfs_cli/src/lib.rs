//! The gbfs command: find paths on map files.
