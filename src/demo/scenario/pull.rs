//! Actions on a pull request's branch and state.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::repo::action_time;
use super::{AUTHOR, Repo, edits, sweep};
use crate::demo::fake_github::git::Edits;
use crate::demo::fake_github::model::{PullRequest, Status};
use crate::demo::fake_github::{World, render};

#[derive(Clone)]
pub struct Pull {
    pub repo: Repo,
    pub number: u64,
}

impl Pull {
    /// Reads or changes the pull request, with no webhook.
    pub fn with<T>(&self, work: impl FnOnce(&mut PullRequest) -> T) -> T {
        work(self.state_in(&mut self.repo.github.world()))
    }

    /// `owner/name#number`.
    pub fn name(&self) -> String {
        format!("{}#{}", self.repo.name(), self.number)
    }

    pub fn head(&self) -> String {
        self.with(|pull| pull.head.clone())
    }

    /// A file at the head.
    pub fn file(&self, path: &str) -> String {
        self.repo.file_at(&self.head(), path)
    }

    /// The newest status of the head.
    pub fn status(&self) -> Option<Status> {
        self.repo.statuses(&self.head()).pop()
    }

    /// Every state that the head has been given, oldest first.
    pub fn states(&self) -> Vec<String> {
        self.repo.statuses(&self.head()).into_iter().map(|status| status.state).collect()
    }

    /// Pushes one commit, and returns it.
    pub fn push(&self, edits: Edits) -> String {
        self.move_head(&self.commit(&[&self.head()], edits, "Update the benchmark"))
    }

    /// Pushes a commit that replaces the first `old` in a file.
    pub fn push_replacing(&self, path: &str, old: &str, new: &str) -> String {
        let text = self.file(path);
        assert!(text.contains(old), "{path} has no {old:?}");
        self.push(edits([(path, text.replacen(old, new, 1))]))
    }

    /// Merges the base into the branch.
    pub fn merge_main(&self) -> String {
        let (head, base) = (self.head(), self.base_tip());
        let merged = self.repo.with(|repository| repository.git.merge_edits(&head, &base));
        self.move_head(&self.commit(&[&head, &base], merged, "Merge main"))
    }

    /// Replaces the branch by one commit on the base's tip, with the same change and `more`.
    pub fn force_push(&self, more: Edits) -> String {
        let mut squashed = self.squashed();
        squashed.extend(more);
        self.move_head(&self.commit(&[&self.base_tip()], squashed, "Rebase"))
    }

    /// Points the branch at any commit. That is a force-push unless it descends from the head.
    pub fn move_head(&self, commit: &str) -> String {
        self.act(|world, now| {
            let before = std::mem::replace(&mut self.state_in(world).head, commit.to_owned());
            if !world.repositories[self.repo.index].git.between(commit, &before).is_empty() {
                self.state_in(world).force_pushes.push((now, commit.to_owned()));
            }
            self.announce_head(world, json!({"action": "synchronize", "before": before, "after": commit}));
        });
        commit.to_owned()
    }

    /// Changes the pull request and announces it as `action`: `closed`, `reopened`, `edited` and so on.
    pub fn update(&self, action: &str, change: impl FnOnce(&mut PullRequest)) {
        self.act(|world, _| {
            let pull = self.state_in(world);
            let base = pull.base.clone();
            change(pull);
            let changes = if pull.base == base { json!({}) } else { json!({"base": {"ref": {"from": base}}}) };
            self.announce(world, json!({"action": action, "changes": changes}));
        });
    }

    pub fn close(&self) {
        self.update("closed", |pull| pull.is_closed = true);
    }

    pub fn reopen(&self) {
        self.update("reopened", |pull| pull.is_closed = false);
    }

    /// Squashes it onto its base.
    pub fn merge(&self) {
        let squashed = self.squashed();
        self.act(|world, _| {
            let PullRequest { title, base, .. } = self.state_in(world).clone();
            let commit = self.repo.land_in(world, &base, &format!("{title} (#{})", self.number), squashed);
            let pull = self.state_in(world);
            (pull.is_closed, pull.merge_commit) = (true, Some(commit));
            self.announce(world, json!({"action": "closed"}));
        });
    }

    fn base_tip(&self) -> String {
        self.repo.with(|repository| repository.branches[&repository.pulls[&self.number].base].clone())
    }

    fn squashed(&self) -> Edits {
        let (head, base) = (self.head(), self.base_tip());
        self.repo.with(|repository| repository.git.merge_edits(&base, &head))
    }

    fn commit(&self, parents: &[&str], edits: Edits, message: &str) -> String {
        let now = action_time(&self.repo.github.world());
        self.repo.with(|repository| repository.git.commit(parents, edits, message, now))
    }

    pub(super) fn state_in<'w>(&self, world: &'w mut World) -> &'w mut PullRequest {
        world.repositories[self.repo.index].pulls.get_mut(&self.number).expect("pull requests are never removed")
    }

    /// Acts in a later second than anything before on this pull request, because GitHub's times have a resolution of one second.
    pub(super) fn act<T>(&self, action: impl FnOnce(&mut World, Timestamp) -> T) -> T {
        let next_second = self.with(|pull| pull.updated.as_second() + 1);
        let earliest = Timestamp::from_second(next_second).expect("the next second is a valid time");
        std::thread::sleep(Duration::try_from(earliest.duration_since(Timestamp::now())).unwrap_or_default());
        self.repo.github.act(|world| {
            let now = action_time(world).max(earliest);
            self.state_in(world).updated = now;
            action(world, now)
        })
    }

    /// A new head starts the sweep workflow, which skips every lane.
    pub(super) fn announce_head(&self, world: &mut World, fields: Value) {
        let pull = self.state_in(world);
        let run = sweep::idle_run(pull, pull.updated);
        world.repositories[self.repo.index].runs.push(run);
        self.announce(world, fields);
    }

    fn announce(&self, world: &mut World, fields: Value) {
        let repository = &world.repositories[self.repo.index];
        let pull = render::pull(repository, &repository.pulls[&self.number]);
        let fields = render::merged(fields, json!({"number": self.number, "pull_request": pull}));
        world.emit(self.repo.index, "pull_request", AUTHOR, fields);
    }
}
