//! The `serrate` command: layout benchmarks, and row operations on files.

mod apply;
mod bench;
mod columns;
mod contents;
mod device;
mod guard;
mod info;
mod input;
#[cfg(unix)]
mod interrupt;
mod output;

use std::env;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use serrate_files::{ErrorKind, printable};

/// Ragged and pitched arrays on the GPU. With no command, runs a small benchmark.
#[derive(Parser)]
#[command(name = "serrate", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Time each layout and access pattern, and say which wins
    Bench(bench::Arguments),
    /// Apply an operation to each row of a file, and print one JSON value per row
    Apply(apply::Arguments),
    /// List a file's columns or describe its rows, and say whether to pad them
    Info(info::Arguments),
}

fn main() -> ExitCode {
    let mut out = io::BufWriter::new(io::stdout().lock());
    let outcome = match parse_arguments().command {
        Some(Command::Bench(arguments)) => bench::run(&arguments, &mut out),
        Some(Command::Apply(arguments)) => apply::run(&arguments, &mut out),
        Some(Command::Info(arguments)) => info::run(&arguments, &mut out),
        None => bench::run_small(&mut out),
    };
    match outcome.and_then(|()| Ok(out.flush()?)) {
        Err(error) if !is_closed_pipe(&error) => {
            let _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// An error repeats the argument at fault, which may be a file's name with escape codes in it.
fn parse_arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        let shown = env::args_os().map(|argument| printable(&argument.to_string_lossy()));
        Cli::try_parse_from(shown).err().unwrap_or(error).exit()
    })
}

/// A reader such as `head` has seen all that it wants.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let of_output = error.downcast_ref::<io::Error>().map(|error| ErrorKind::Io(error.kind()));
    let of_file = error.downcast_ref().map(serrate_files::Error::kind);
    of_output.or(of_file) == Some(ErrorKind::Io(io::ErrorKind::BrokenPipe))
}
