//! Workflow runs, their jobs and their artifacts.

use serde_json::{Value, json};

use super::{Call, Handled, Route, found, ok};
use crate::demo::fake_github::access::Caller;
use crate::demo::fake_github::model::{Artifact, Run};
use crate::demo::fake_github::{Reply, render};

const MAX_RUNS: usize = 1000;

pub const ROUTES: &[Route] = &[
    ("GET ~/actions/runs", runs),
    ("GET ~/actions/workflows/{*workflow}/runs", runs),
    ("GET ~/actions/runs/{id}", |call| ok(render::run(call.repository(), run(call)?))),
    ("GET ~/actions/runs/{id}/jobs", jobs),
    ("GET ~/actions/runs/{id}/artifacts", artifacts),
    ("GET ~/actions/artifacts/{id}/zip", redirect_to_storage),
    ("GET /storage/{id}", download),
];

fn runs(call: &mut Call<'_>) -> Handled {
    let is_wanted = |run: &&Run| {
        run.path.ends_with(call.parameter("workflow"))
            && call.allows("head_sha", &run.head)
            && call.allows("branch", &run.branch)
            && call.allows("event", &run.event)
    };
    let stale = &call.world.quirks.stale_runs;
    let indexed = call.repository().runs.iter().filter_map(|run| stale.get(&run.id).map_or(Some(run), Option::as_ref));
    let runs = indexed.rev().filter(is_wanted).take(MAX_RUNS);
    call.counted_page("workflow_runs", runs, |run| render::run(call.repository(), run))
}

fn run<'c>(call: &'c Call<'_>) -> Result<&'c Run, Reply> {
    let id = call.number("id")?;
    found(call.repository().runs.iter().find(|run| run.id == id))
}

fn jobs(call: &mut Call<'_>) -> Handled {
    let run = run(call)?;
    let jobs = if call.query("filter") == Some("all") { run.jobs.iter().collect() } else { run.latest_jobs() };
    if call.page_size().min(jobs.len()) > call.world.quirks.max_jobs_per_page {
        return Err(Reply::error(502, "Server Error"));
    }
    call.counted_page("jobs", jobs, |job| render::job(call.repository(), run, job))
}

fn artifacts(call: &mut Call<'_>) -> Handled {
    let run = run(call)?;
    let show = |artifact: &Artifact| -> Value {
        json!({
            "id": artifact.id,
            "name": artifact.name,
            "size_in_bytes": artifact.archive.len(),
            "expired": artifact.is_expired,
            "created_at": render::time(run.created),
            "updated_at": render::time(run.created),
            "workflow_run": {"id": run.id, "head_sha": run.head, "repository_id": call.repository().id},
        })
    };
    call.counted_page("artifacts", run.artifacts.iter().rev().filter(|found| call.allows("name", &found.name)), show)
}

fn artifact<'c>(call: &'c Call<'_>) -> Result<&'c Artifact, Reply> {
    let id = call.number("id")?;
    let runs = call.world.repositories.iter().flat_map(|repository| &repository.runs);
    found(runs.flat_map(|run| &run.artifacts).find(|artifact| artifact.id == id))
}

fn redirect_to_storage(call: &mut Call<'_>) -> Handled {
    call.signed_in()?;
    let artifact = artifact(call)?;
    if artifact.is_expired {
        return Err(Reply::error(410, "Artifact has expired"));
    }
    let location = format!("{}/storage/{}?signature=fake", call.github.storage_url, artifact.id);
    Ok(Reply::bytes(302, "").with_header("location", location))
}

fn download(call: &mut Call<'_>) -> Handled {
    if call.request.caller != Some(Caller::Anonymous) {
        return Err(Reply::error(401, "The storage host takes no GitHub credentials"));
    }
    Ok(Reply::bytes(200, artifact(call)?.archive.clone()))
}
