//! The people on one pull request, and the status that their actions should lead to.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use signoff_gate::demo::fixtures::SCRIPT;
use signoff_gate::demo::scenario::{AUTHOR, OWNER, Pull, RIGHT_RECIPE, WRONG_RECIPE};

pub struct Actor {
    pub pull: Pull,
    /// Every state that was right for each commit at some moment while it was the head.
    pub valid_states: BTreeMap<String, BTreeSet<&'static str>>,
    signoff: Option<Signoff>,
    sweep: Sweep,
    batch_limit: u32,
}

struct Signoff {
    id: u64,
    has_right_link: bool,
    covers_head: bool,
}

#[derive(Clone, Copy)]
enum Sweep {
    Green,
    Running(u64),
    /// The script has changed since.
    Stale,
}

impl Actor {
    pub fn new(pull: Pull) -> Self {
        pull.prepare();
        let mut actor =
            Self { pull, valid_states: BTreeMap::new(), signoff: None, sweep: Sweep::Green, batch_limit: 512 };
        actor.record_valid_state();
        actor
    }

    /// The status that the head should have now.
    pub fn expected(&self) -> &'static str {
        match (self.signoff.as_ref().filter(|signoff| signoff.covers_head), self.sweep) {
            (None, _) => "pending",
            (Some(Signoff { has_right_link: false, .. }), _) | (_, Sweep::Stale) => "failure",
            (_, Sweep::Running(_)) => "pending",
            (_, Sweep::Green) => "success",
        }
    }

    /// Does one thing, which sends one event.
    pub fn act(&mut self, rng: &mut Rng) {
        match (rng.u32(..100), self.sweep) {
            (..50, Sweep::Stale) => {
                self.sweep = Sweep::Running(self.pull.sweep_with(|run| run.jobs[0].conclusion = None));
            }
            (..50, Sweep::Running(run)) => {
                self.pull.update_run(run, |run| run.jobs[0].conclusion = Some("success"));
                self.sweep = Sweep::Green;
            }
            (..8, _) => self.change_script(),
            (..18, _) => drop(self.pull.merge_main()),
            (..65, _) => drop(self.pull.say(AUTHOR, "Could someone take a look?")),
            (..73, _) if self.signoff.is_some() => self.withdraw(),
            _ => self.sign(rng.u32(..3) > 0),
        }
        self.record_valid_state();
    }

    fn change_script(&mut self) {
        let [old, new] = [self.batch_limit, self.batch_limit + 1].map(|limit| format!("--max-num-seqs {limit}"));
        self.pull.push_replacing(SCRIPT, &old, &new);
        self.batch_limit += 1;
        self.sweep = Sweep::Stale;
        if let Some(signoff) = &mut self.signoff {
            signoff.covers_head = false;
        }
    }

    fn withdraw(&mut self) {
        if let Some(signoff) = self.signoff.take() {
            self.pull.delete(signoff.id);
        }
    }

    /// Signs, or edits the existing sign-off, which makes it cover the head again.
    fn sign(&mut self, has_right_link: bool) {
        let text = self.pull.checklist(if has_right_link { RIGHT_RECIPE } else { WRONG_RECIPE });
        let id = match &self.signoff {
            Some(signoff) => {
                self.pull.edit(signoff.id, OWNER, &text);
                signoff.id
            }
            None => self.pull.say(OWNER, &text),
        };
        self.signoff = Some(Signoff { id, has_right_link, covers_head: true });
    }

    fn record_valid_state(&mut self) {
        let expected = self.expected();
        self.valid_states.entry(self.pull.head()).or_default().insert(expected);
    }
}
