//! Agents in a simulation, watched from outside.

mod chaos;
mod cramped;
mod crowds;
mod game;
mod orders;
pub mod stage;
mod walking;
