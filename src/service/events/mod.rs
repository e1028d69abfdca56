//! Which job each webhook requests.

mod payload;

use jiff::Timestamp;

use self::payload::{Comment, Envelope, Payload, Repository, User};
use super::lag::digest;
use crate::github::PullRef;
use crate::store::{Delivery, Hint, MergeGroup, Observation, Priority, PullObservation, Request, Subject, Visibility};

/// The events that the App subscribes to.
pub const EVENTS: [&str; 12] = [
    "issue_comment",
    "member",
    "membership",
    "merge_group",
    "organization",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "push",
    "repository",
    "team",
    "workflow_run",
];

/// GitHub sends these to every App.
const APP_EVENTS: [&str; 2] = ["installation", "installation_repositories"];

pub fn is_used(event: &str) -> bool {
    EVENTS.contains(&event) || APP_EVENTS.contains(&event)
}

/// `None` for an event that changes no verdict. An error if the body is not a webhook at all.
pub fn read(guid: &str, event: &str, json: &[u8], app_id: u64) -> serde_json::Result<Option<Delivery>> {
    let (payload, subject) = match serde_json::from_slice::<Payload>(json) {
        Ok(payload) => {
            let subject = payload.subject(event, app_id);
            (payload, subject)
        }
        Err(error) => {
            let Envelope { installation, repository } = serde_json::from_slice(json)?;
            tracing::warn!(%error, "the payload has an unexpected shape, so all pull requests that it may affect are evaluated");
            let payload = Payload { installation, repository, ..Payload::default() };
            let subject = payload.scope(true);
            (payload, Some(subject))
        }
    };
    let (Some(subject), Some(installation)) = (subject, &payload.installation) else { return Ok(None) };
    let observation = match &subject {
        Subject::Pull(pull) => {
            payload.observation(event).map(|observation| PullObservation { pull: pull.clone(), observation })
        }
        _ => None,
    };
    let request = Request {
        installation: if subject == Subject::App { 0 } else { installation.id },
        subject,
        priority: Priority::Event,
        trigger: payload.action.as_ref().map_or(event.to_owned(), |action| format!("{event}.{action}")),
        delivery: Some(guid.to_owned()),
        hint: payload.hint(event),
        revocations: payload.revocation(event).into_iter().collect(),
    };
    Ok(Some(Delivery {
        guid: guid.to_owned(),
        event: event.to_owned(),
        request,
        observation,
        visibility: payload.visibility(event),
    }))
}

impl Payload {
    fn action(&self) -> &str {
        self.action.as_deref().unwrap_or_default()
    }

    fn subject(&self, event: &str, app_id: u64) -> Option<Subject> {
        let repository = self.repository.as_ref();
        let pull = |number| Some(PullRef { repository: repository?.full_name.clone(), number });
        let is_default = |branch: &str| repository.is_some_and(|it| it.default_branch.as_deref() == Some(branch));
        match event {
            "pull_request" | "pull_request_review" | "pull_request_review_comment" => {
                pull(self.pull_request.as_ref()?.number).map(Subject::Pull)
            }
            "issue_comment" => {
                let issue =
                    self.issue.as_ref().filter(|issue| issue.pull_request.is_some() && !self.is_own_comment(app_id))?;
                pull(issue.number).map(Subject::Pull)
            }
            "workflow_run" => {
                let run = self.workflow_run.as_ref()?;
                let branch = run.head_branch.clone().unwrap_or_default();
                // A fork's branch may have the name of ours.
                let is_mains = is_default(&branch) && run.event.as_deref() != Some("pull_request");
                let repository = repository?.full_name.clone();
                (!is_mains).then(|| Subject::Commit { repository, sha: run.head_sha.clone(), branch })
            }
            "merge_group" => {
                let group = self.merge_group.as_ref().filter(|_| self.action() == "checks_requested")?;
                let (number, base) = group.head_ref.rsplit_once("/pr-")?.1.split_once('-')?;
                let parent = group.base_sha.clone().unwrap_or(base.to_owned());
                Some(Subject::MergeGroup(MergeGroup {
                    pull: pull(number.parse().ok()?)?,
                    sha: group.head_sha.clone(),
                    parent,
                }))
            }
            "push" => {
                let name = repository?.full_name.clone();
                is_default(self.r#ref.as_ref()?.strip_prefix("refs/heads/")?)
                    .then_some(Subject::Repository { name, all: false })
            }
            "member" | "membership" | "organization" | "team" => Some(self.scope(false)),
            "repository" | "installation_repositories" => Some(Subject::Installation { all: false }),
            "installation" => Some(Subject::App),
            _ => None,
        }
    }

    fn scope(&self, all: bool) -> Subject {
        match &self.repository {
            Some(repository) => Subject::Repository { name: repository.full_name.clone(), all },
            None => Subject::Installation { all },
        }
    }

    /// Whether the event is about a comment that we wrote or edited ourselves.
    fn is_own_comment(&self, app_id: u64) -> bool {
        fn login(user: &Option<User>) -> Option<&str> {
            user.as_ref()?.login.as_deref().filter(|login| login.ends_with("[bot]"))
        }
        let is_own = |comment: &Comment| {
            comment.performed_via_github_app.as_ref().is_some_and(|app| app.id == app_id)
                && login(&comment.user).is_some_and(|author| login(&self.sender) == Some(author))
        };
        self.action() != "deleted" && self.comment.as_ref().is_some_and(is_own)
    }

    fn hint(&self, event: &str) -> Option<Hint> {
        match (event, self.action()) {
            ("pull_request", "synchronize") | ("push", _) => self.before.clone().map(Hint::HeadLeft),
            ("pull_request", "reopened" | "ready_for_review") => Some(Hint::Active),
            ("pull_request", "closed") => Some(Hint::Closed),
            ("pull_request", "edited") => self.changes.as_ref()?.base.map(|_| Hint::Retargeted),
            ("workflow_run", "completed") => Some(Hint::RunEnded(self.workflow_run.as_ref()?.id)),
            ("workflow_run", _) => Some(Hint::RunStarted(self.workflow_run.as_ref()?.id)),
            (_, action) => {
                let comment = self.comment.as_ref().or(self.review.as_ref())?;
                let url = comment.html_url.clone()?;
                Some(match action {
                    "deleted" | "dismissed" => Hint::Withdrawn(url),
                    _ => Hint::Written { url, digest: digest(comment.body.as_deref().unwrap_or_default()) },
                })
            }
        }
    }

    fn revocation(&self, event: &str) -> Option<Hint> {
        match (event, self.action()) {
            ("member" | "membership" | "organization" | "team", action) => {
                let person = self.member.as_ref().or_else(|| self.membership.as_ref()?.user.as_ref());
                let may_lose_access = matches!(action, "removed" | "member_removed" | "edited");
                Some(Hint::AccessChanged(person.filter(|_| may_lose_access).and_then(|person| person.login.clone())))
            }
            ("pull_request_review", "submitted") => {
                let review = self.review.as_ref().filter(|it| it.state.as_deref() == Some("changes_requested"))?;
                review.user.as_ref()?.login.clone().map(Hint::ChangesRequested)
            }
            (_, "deleted" | "dismissed" | "edited") => self.hint(event),
            _ => None,
        }
    }

    fn visibility(&self, event: &str) -> Option<Visibility> {
        let Repository { full_name, private, .. } = self.repository.as_ref()?;
        match (event, self.action()) {
            ("repository", "privatized" | "deleted") => Some(Visibility::Private(full_name.clone())),
            ("repository", "publicized") => Some(Visibility::Publicized(full_name.clone())),
            _ => (*private == Some(true)).then(|| Visibility::Private(full_name.clone())),
        }
    }

    fn observation(&self, event: &str) -> Option<Observation> {
        match (event, self.action()) {
            ("pull_request", "opened" | "synchronize") => {
                let pull = self.pull_request.as_ref()?;
                // The later of the two clocks: dating a push too early would let an older sign-off cover it.
                let at = pull.updated_at.unwrap_or_default().max(Timestamp::now());
                let before = Some(self.before.clone().unwrap_or_default());
                Some(Observation::Head { sha: pull.head.as_ref()?.sha.clone(), before, at })
            }
            ("pull_request_review", "submitted") => {
                let review = self.review.as_ref()?;
                Some(Observation::Review { id: review.id?, sha: review.commit_id.clone()? })
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The name of the job that an event asks for.
    fn job(event: &str, mut fields: Value) -> Option<String> {
        fields["installation"] = json!({"id": 5});
        fields["repository"] = json!({"full_name": "a/b", "default_branch": "main"});
        read("guid", event, fields.to_string().as_bytes(), 7).unwrap().map(|delivery| delivery.request.to_string())
    }

    #[test]
    fn only_the_default_branch_holds_rules() {
        assert_eq!(job("push", json!({"ref": "refs/heads/main"})).unwrap(), "a/b");
        assert_eq!(job("push", json!({"ref": "refs/heads/other"})), None);
        assert_eq!(job("push", json!({"ref": "refs/tags/main"})), None);
    }

    #[test]
    fn a_forks_run_counts_even_on_a_branch_called_main() {
        let run = |event| json!({"workflow_run": {"id": 1, "head_sha": "c0", "head_branch": "main", "event": event}});
        assert_eq!(job("workflow_run", run("pull_request")).unwrap(), "a/b@c0");
        assert_eq!(job("workflow_run", run("schedule")), None);
    }

    #[test]
    fn our_own_comment_is_dropped_unless_another_touches_it() {
        let event = |action, sender| {
            json!({"action": action, "sender": {"login": sender}, "issue": {"number": 3, "pull_request": {}},
                "comment": {"user": {"login": "gate[bot]"}, "performed_via_github_app": {"id": 7}}})
        };
        assert_eq!(job("issue_comment", event("created", "gate[bot]")), None);
        assert_eq!(job("issue_comment", event("edited", "maintainer")).unwrap(), "a/b#3");
        assert_eq!(job("issue_comment", json!({"issue": {"number": 3}})), None);
    }

    #[test]
    fn a_payload_of_another_shape_has_the_whole_repository_read() {
        assert_eq!(job("pull_request", json!({"pull_request": {"number": "three"}})).unwrap(), "a/b:all");
    }
}
