//! `signoff-gate verify`.

use std::process::ExitCode;

use anyhow::Context;
use similar::TextDiff;

use super::output::print;
use crate::gather::sandbox::Sandbox;
use crate::report::plain;
use crate::service::database_url;
use crate::store::{Inputs, Store};
use crate::syntax::text::counted;
use crate::{checks, gather};

#[derive(clap::Args)]
#[command(after_help = "Exits 0 if the recomputed verdict is the same, 1 if it differs and 2 on an error.")]
pub struct Args {
    /// The verdict's id, as `history` and its page show it
    id: i64,
}

pub async fn run(Args { id }: Args) -> anyhow::Result<ExitCode> {
    let store = Store::open_existing(&database_url()?).await?;
    let stored = store.verdict(id).await?;
    let stored = stored.with_context(|| format!("there is no verdict {id}; `signoff-gate history` lists them"))?;
    let inputs = store.inputs(id).await?;
    let Inputs { facts, policy } = inputs.with_context(|| format!("verdict {id} is an error, which has no facts"))?;
    let (context, lacking) = gather::recompute(facts, policy, &Sandbox::of_current_exe()?).await?;
    let mut recomputed = checks::judge(&context);
    // Earlier releases stored no launch changes, which decide nothing.
    if stored.verdict.launches == Default::default() {
        recomputed.launches = Default::default();
    }
    if !lacking.is_empty() {
        let (count, names) = (counted(lacking.len(), "file"), plain(&checks::code_list(&lacking)));
        print(&format!("The stored facts lack {count} that this release reads: {names}.\n"))?;
    }

    let old = &stored.verdict;
    let name =
        format!("Verdict {id} ({}#{}, {})", old.repository, old.pull_request.unwrap_or(0), old.decision.as_str());
    let (before, after) =
        (serde_json::to_string_pretty(old)? + "\n", serde_json::to_string_pretty(&recomputed)? + "\n");
    if before == after {
        print(&format!("{name} is the same when recomputed from its stored facts.\n"))?;
        return Ok(ExitCode::SUCCESS);
    }
    let sides = (format!("stored by {}", stored.version), format!("recomputed by {}", env!("CARGO_PKG_VERSION")));
    let difference = TextDiff::from_lines(&before, &after).unified_diff().header(&sides.0, &sides.1).to_string();
    print(&format!("{name} differs when recomputed, and is now {}.\n\n{difference}", recomputed.decision.as_str()))?;
    Ok(ExitCode::FAILURE)
}
