//! Our own check runs.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Client, Error, Method};

#[derive(Clone, Debug, Serialize)]
pub struct CheckRun {
    pub name: String,
    pub head_sha: String,
    pub conclusion: &'static str,
    pub output: Output,
}

#[derive(Clone, Debug, Serialize)]
pub struct Output {
    pub title: String,
    pub summary: String,
    pub annotations: Vec<Annotation>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Annotation {
    pub path: String,
    pub start_line: u32,
    pub end_line: u32,
    pub annotation_level: &'static str,
    pub title: String,
    pub message: String,
}

#[derive(Deserialize)]
struct Written {
    id: u64,
}

impl Client {
    /// GitHub shows only the newest run of one name on a commit.
    pub async fn create_check_run(&self, repository: &str, run: &CheckRun) -> Result<u64, Error> {
        Ok(self.write::<Written>(Method::POST, &format!("/repos/{repository}/check-runs"), run).await?.id)
    }

    /// Leaves the annotations as they are: an update can only add to them.
    pub async fn update_check_run(&self, repository: &str, id: u64, run: &CheckRun) -> Result<u64, Error> {
        let output = json!({ "title": run.output.title, "summary": run.output.summary });
        let body = json!({ "conclusion": run.conclusion, "output": output });
        Ok(self.write::<Written>(Method::PATCH, &format!("/repos/{repository}/check-runs/{id}"), &body).await?.id)
    }
}
