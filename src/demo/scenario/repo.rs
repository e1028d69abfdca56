//! Actions on a repository.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{ADMIN, AUTHOR, OTHER_OWNER, OWNER, Pull, edits};
use crate::demo::fake_github::git::Edits;
use crate::demo::fake_github::model::{DEFAULT_BRANCH, PullRequest, Repository, Status, new_id};
use crate::demo::fake_github::{FakeGitHub, World, render};
use crate::demo::fixtures;

/// How far back actions are dated before a server is running. Each action uses one second of it.
const BACKDATING: Duration = Duration::from_secs(3600);

/// Which of the two bundled benchmark repositories to use.
#[derive(Clone, Copy)]
pub enum Layout {
    Flat,
    E2e,
}

impl Layout {
    /// Where a file that both layouts have is in this one, given its path in the flat layout.
    pub fn path(self, flat_path: &str) -> String {
        match self {
            Self::Flat => flat_path.to_owned(),
            Self::E2e => format!("{}{flat_path}", fixtures::E2E_ROOT),
        }
    }
}

#[derive(Clone)]
pub struct Repo {
    pub(super) github: FakeGitHub,
    pub(super) index: usize,
    pub(super) layout: Layout,
}

impl Repo {
    pub fn create(github: &FakeGitHub, name: &str, installation: Option<u64>, files: Edits) -> Self {
        let mut world = github.world();
        let mut repository = Repository { id: new_id(), name: name.to_owned(), installation, ..Repository::default() };
        let first = repository.git.commit(&[], files, &format!("Start {name}"), action_time(&world));
        repository.branches.insert(DEFAULT_BRANCH.to_owned(), first);
        world.repositories.push(repository);
        Self { github: github.clone(), index: world.repositories.len() - 1, layout: Layout::Flat }
    }

    /// The bundled benchmark repository, with its collaborators.
    pub fn benchmarks(github: &FakeGitHub, name: &str, installation: u64) -> Self {
        Self::benchmarks_in_layout(github, name, installation, Layout::Flat)
    }

    pub(super) fn benchmarks_in_layout(github: &FakeGitHub, name: &str, installation: u64, layout: Layout) -> Self {
        let files = match layout {
            Layout::Flat => edits(fixtures::BENCHMARKS),
            Layout::E2e => edits(fixtures::E2E),
        };
        let repo = Self { layout, ..Self::create(github, name, Some(installation), files) };
        for (login, role) in [(AUTHOR, "write"), (OWNER, "write"), (OTHER_OWNER, "write"), (ADMIN, "admin")] {
            repo.with(|repository| repository.roles.insert(login.to_owned(), role.to_owned()));
        }
        github.world().teams.insert("example-org/core".to_owned(), [(ADMIN.to_owned(), "active".to_owned())].into());
        repo
    }

    /// Reads or changes the repository, with no webhook.
    pub fn with<T>(&self, work: impl FnOnce(&mut Repository) -> T) -> T {
        work(&mut self.github.world().repositories[self.index])
    }

    /// Sends any event, to which the repository, installation and sender are added.
    pub fn emit(&self, event: &str, sender: &str, fields: Value) {
        self.github.act(|world| world.emit(self.index, event, sender, fields));
    }

    pub fn name(&self) -> String {
        self.with(|repository| repository.name.clone())
    }

    pub fn tip(&self) -> String {
        self.with(|repository| repository.branches[DEFAULT_BRANCH].clone())
    }

    /// A file on the default branch.
    pub fn file(&self, path: &str) -> String {
        self.file_at(&self.tip(), path)
    }

    pub(super) fn file_at(&self, commit: &str, path: &str) -> String {
        self.with(|repository| repository.git.text(commit, path).map(str::to_owned))
            .unwrap_or_else(|| panic!("{commit} has no {path}"))
    }

    /// Every status of a commit, oldest first.
    pub fn statuses(&self, commit: &str) -> Vec<Status> {
        self.with(|repository| repository.statuses.get(commit).cloned().unwrap_or_default())
    }

    /// Gives someone a role, or with `None` takes it away.
    pub fn set_role(&self, login: &str, role: Option<&str>) {
        self.with(|repository| match role {
            Some(role) => repository.roles.insert(login.to_lowercase(), role.to_owned()),
            None => repository.roles.remove(&login.to_lowercase()),
        });
        let action = if role.is_some() { "edited" } else { "removed" };
        self.emit("member", ADMIN, json!({"action": action, "member": render::user(login)}));
    }

    /// Pushes a commit to the default branch.
    pub fn land(&self, message: &str, edits: Edits) -> String {
        self.github.act(|world| self.land_in(world, DEFAULT_BRANCH, message, edits))
    }

    pub(super) fn land_in(&self, world: &mut World, branch: &str, message: &str, edits: Edits) -> String {
        let now = action_time(world);
        let repository = &mut world.repositories[self.index];
        let before = repository.branches[branch].clone();
        let after = repository.git.commit(&[&before], edits.clone(), message, now);
        repository.branches.insert(branch.to_owned(), after.clone());

        let paths = |existed: bool, exists: bool| -> Vec<&String> {
            let has = |commit, path| repository.git.text(commit, path).is_some();
            edits.keys().filter(|path| (has(&before, path), has(&after, path)) == (existed, exists)).collect()
        };
        let commit = json!({
            "id": after,
            "message": message,
            "added": paths(false, true),
            "modified": paths(true, true),
            "removed": paths(true, false),
        });
        let fields = json!({
            "ref": format!("refs/heads/{branch}"),
            "before": before,
            "after": after,
            "forced": false,
            "deleted": false,
            "commits": [commit],
            "head_commit": commit,
        });
        world.emit(self.index, "push", ADMIN, fields);
        after
    }

    /// Opens a pull request of one commit on top of the default branch.
    pub fn open(&self, title: &str, edits: Edits) -> Pull {
        self.open_with(title, edits, |_| ())
    }

    /// As [`Self::open`], with the pull request changed first: to be a draft, say, or to have another's head.
    pub fn open_with(&self, title: &str, edits: Edits, adjust: impl FnOnce(&mut PullRequest)) -> Pull {
        let (tip, now) = (self.tip(), action_time(&self.github.world()));
        let number = self.with(|repository| {
            let number = next_number(repository);
            let mut pull = PullRequest {
                number,
                title: title.to_owned(),
                author: AUTHOR.to_owned(),
                head: repository.git.commit(&[&tip], edits, title, now),
                branch: format!("topic-{number}"),
                base: DEFAULT_BRANCH.to_owned(),
                opened_against: tip,
                labels: vec!["full-sweep-fail-fast".to_owned()],
                created: now,
                updated: now,
                ..PullRequest::default()
            };
            adjust(&mut pull);
            repository.pulls.insert(number, pull);
            number
        });
        let pull = Pull { repo: self.clone(), number };
        self.github.act(|world| pull.announce_head(world, json!({"action": "opened"})));
        pull
    }

    /// Opens the bundled submission: a new entry, its launch script or recipe, and its changelog entry.
    pub fn open_submission(&self) -> Pull {
        self.open("Add Kestrel FP8 on MI355X with vLLM", self.submission())
    }

    /// Opens a change to the bundled submission, which must have been merged. Only for the flat layout.
    pub fn open_retuning(&self) -> Pull {
        let title = "Raise the batch size of Kestrel on MI355X";
        let script = self.file(fixtures::SCRIPT).replace("--max-num-seqs ", "--max-num-seqs 1");
        let added = self.submission().remove(fixtures::CHANGELOG).flatten().unwrap_or_default();
        let (old, new) = added.split_at(self.file(fixtures::CHANGELOG).len());
        let changelog = old.to_owned() + &new.replace("Add Kestrel FP8 on MI355X with vLLM", title);
        self.open(title, edits([(fixtures::SCRIPT, script), (fixtures::CHANGELOG, changelog)]))
    }

    /// The edits of the bundled submission, as the next pull request.
    pub fn submission(&self) -> Edits {
        let link = self.with(|repository| render::web_url(repository, &format!("/pull/{}", next_number(repository))));
        let changelog_entry = fixtures::SUBMITTED_CHANGELOG_ENTRY.replace("XXX", &link);
        let (entry, (path, text)) = match self.layout {
            Layout::Flat => (fixtures::SUBMITTED_ENTRY, (fixtures::SCRIPT, fixtures::SUBMITTED_SCRIPT)),
            Layout::E2e => (fixtures::E2E_SUBMITTED_ENTRY, fixtures::E2E_SUBMITTED_RECIPE),
        };
        let [master, changelog] = [fixtures::MASTER, fixtures::CHANGELOG].map(|path| self.layout.path(path));
        edits([
            (&*master, self.file(&master) + entry),
            (&*changelog, self.file(&changelog) + &changelog_entry),
            (path, text.to_owned()),
        ])
    }
}

fn next_number(repository: &Repository) -> u64 {
    repository.pulls.keys().last().map_or(1, |last| last + 1)
}

/// The time to give an action.
pub(super) fn action_time(world: &World) -> Timestamp {
    if world.is_live { Timestamp::now() } else { Timestamp::now() - BACKDATING }
}
