//! Agents in a simulation, watched from outside.

mod chaos;
mod cramped;
mod crowds;
mod game;
mod orders;
mod seams;
pub mod stage;
mod walking;
