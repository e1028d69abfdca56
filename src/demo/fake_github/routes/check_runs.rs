//! The App's own check runs, with GitHub's validation.

use serde_json::json;

use super::{Call, Handled, Route, found, invalid};
use crate::demo::fake_github::Reply;
use crate::demo::fake_github::model::{CheckRun, new_id};

const MAX_ANNOTATIONS: usize = 50;
const MAX_SUMMARY_LEN: usize = 65_535;

pub const ROUTES: &[Route] = &[("POST ~/check-runs", write), ("PATCH ~/check-runs/{id}", write)];

/// As on GitHub, an update adds its annotations to those that are there.
fn write(call: &mut Call<'_>) -> Handled {
    let asked = call.request.json();
    let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    let (summary, annotations) = (text(&asked["output"]["summary"]), asked["output"]["annotations"].as_array());
    if annotations.is_some_and(|all| all.len() > MAX_ANNOTATIONS) || !(1..=MAX_SUMMARY_LEN).contains(&summary.len()) {
        return Err(invalid("the output has too many annotations, or no summary that fits"));
    }
    let existing = call.parameter("id").parse().ok();
    let id = existing.unwrap_or_else(new_id);
    if existing.is_none() {
        let head = call.commit(&text(&asked["head_sha"])).map_err(|_| invalid("no commit found for SHA"))?.id.clone();
        call.repository_mut().check_runs.push(CheckRun { id, name: text(&asked["name"]), head, ..CheckRun::default() });
    }
    let run = found(call.repository_mut().check_runs.iter_mut().find(|run| run.id == id))?;
    (run.conclusion, run.title, run.summary) = (text(&asked["conclusion"]), text(&asked["output"]["title"]), summary);
    run.annotations.extend(annotations.into_iter().flatten().cloned());
    Ok(Reply::json(if existing.is_some() { 200 } else { 201 }, &json!({ "id": id })))
}
