//! The `gbfs` command: paths on map files.

mod check;
mod info;
mod map;
mod path;
mod picture;
mod scen;

use std::{
    io::{ErrorKind, Write},
    process::ExitCode,
};

use clap::{Parser, Subcommand};

/// Finds paths on Tiled, LDtk, PNG, Moving AI and text maps.
///
/// The exit status is 0 when done, 1 when there is no whole path, and 2 for a bad file or flag.
#[derive(Parser)]
#[command(name = "gbfs", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Find one path
    Path(path::Arguments),
    /// Run the queries of a Moving AI .scen file, and check every step
    Scen(scen::Arguments),
    /// Describe a map, and what was taken for its walls
    Info(info::Arguments),
}

/// What a command has to say, in both forms.
struct Report {
    for_people: String,
    json: serde_json::Value,
    succeeded: bool,
}

/// A bad file or flag.
type Error = Box<dyn std::error::Error>;

fn main() -> ExitCode {
    run(Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let report = match arguments.command {
        Command::Path(arguments) => path::run(arguments)?,
        Command::Scen(arguments) => scen::run(arguments)?,
        Command::Info(arguments) => info::run(&arguments)?,
    };
    let text = if arguments.json { report.json.to_string() } else { report.for_people };
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(if report.succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
    }
}
