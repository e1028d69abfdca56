//! Measures the real binary against its targets, on the fake GitHub. The method is in `docs/performance.md`.

mod clone;
#[path = "../common/mod.rs"]
mod common;
mod figure;
mod fixture;
mod idle;
mod intake;
mod plot;
mod probot;
mod scaling;
mod trace;
mod verdict;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::{Parser, ValueEnum};

use crate::figure::Report;

/// Measure signoff-gate against its targets, all on loopback. Prints a Markdown table.
#[derive(Parser)]
struct Args {
    /// The parts to run [default: all]
    parts: Vec<Part>,
    /// How long each of GitHub's replies takes
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..=5000))]
    delay_ms: u64,
    /// How many times a timing is taken; the median is reported
    #[arg(long, default_value = "7")]
    samples: NonZeroUsize,
    /// Open pull requests, for `idle` and `intake`
    #[arg(long, default_value = "200")]
    pulls: NonZeroUsize,
    /// How long the idle hour really lasts; 3600 leaves every setting at its default
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u64).range(36..=3600))]
    idle_seconds: u64,
    /// Events in each run of `intake`
    #[arg(long, default_value = "4000")]
    events: NonZeroUsize,
    /// A clone of InferenceX, for `lint` and `replay`; it is only read
    #[arg(long, value_name = "FOLDER")]
    clone: Option<PathBuf>,
    /// Write a plot here, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    binary: common::Binary,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Part {
    /// From sign-off to status, and re-evaluation
    Warm,
    /// `check` with nothing cached
    Cold,
    /// Calls and memory over an idle hour
    Idle,
    /// Webhooks into Postgres, beside Probot (needs Postgres, Node and npm)
    Intake,
    /// `lint` and `launch` on the clone (needs Python with PyYAML)
    Lint,
    Replay,
    /// Ten times the files, jobs, comments and stored verdicts
    Scaling,
}

struct Bench {
    args: Args,
    binary: PathBuf,
}

impl Bench {
    fn delay(&self) -> Duration {
        Duration::from_millis(self.args.delay_ms)
    }

    /// One result of `measure` for each sample.
    fn sample<T>(&self, measure: impl FnMut() -> anyhow::Result<T>) -> anyhow::Result<Vec<T>> {
        std::iter::repeat_with(measure).take(self.args.samples.get()).collect()
    }
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let bench = Bench { binary: args.binary.locate()?, args };
    let parts = if bench.args.parts.is_empty() { Part::value_variants() } else { &bench.args.parts };

    let mut report = Report::default();
    let mut failures = 0;
    for part in parts {
        eprintln!("measuring: {part:?}");
        let measure = match part {
            Part::Warm => verdict::warm,
            Part::Cold => verdict::cold,
            Part::Idle => idle::measure,
            Part::Intake => intake::measure,
            Part::Lint => clone::lint,
            Part::Replay => clone::replay,
            Part::Scaling => scaling::measure,
        };
        if let Err(error) = measure(&bench, &mut report) {
            eprintln!("error: {part:?} could not be measured: {error:#}");
            failures += 1;
        }
    }
    print!("{report}");
    if let Some(path) = &bench.args.plot {
        std::fs::write(path, plot::draw(&report)).with_context(|| format!("cannot write {}", path.display()))?;
    }
    anyhow::ensure!(failures == 0, "{failures} of {} parts could not be measured", parts.len());
    Ok(())
}
