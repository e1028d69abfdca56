//! What must be pinned, so that a published result can be run again.

use super::RULES;
use crate::checks::{Finding, code};
use crate::launch::config::Entry;
use crate::launch::{Launch, Scenario};

pub fn findings(launch: &Launch, entry: &Entry) -> impl Iterator<Item = Finding> {
    orchestration(launch).into_iter().chain(video_image(launch, entry))
}

fn orchestration(launch: &Launch) -> Option<Finding> {
    let recipe = Some(&launch.orchestration).filter(|recipe| recipe.switch("dynamo.install") != Some(false))?;
    let revision = RULES.revisions.iter().filter_map(|key| recipe.get(key)).find(|own| own.switch() != Some(false))?;
    let message =
        format!("{} installs Dynamo with {}, which is no commit or release", code(launch.name()), code(revision));
    let finding = Finding::fail(message).at(&revision.at).fix("Pin it to a commit or a release: a branch moves.");
    (!RULES.pinned.is_match(revision.value.text())).then_some(finding)
}

fn video_image(launch: &Launch, entry: &Entry) -> Option<Finding> {
    (launch.target.scenario == Scenario::Video && !entry.image.contains("@sha256:")).then(|| {
        Finding::fail(format!(
            "{} generates video with {}, which has no digest",
            code(launch.name()),
            code(&entry.image)
        ))
        .at(entry.line_of("image"))
        .fix("Add `@sha256:` and the digest: the video sweep refuses any other image.")
    })
}
