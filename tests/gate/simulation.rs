//! Random actions and faults against the real server. The seed fixes the walkthrough; the timing is left to the machine.
//!
//! A longer run: `SIMULATION_SEEDS=20 cargo test --test gate simulation`.

use std::collections::BTreeMap;
use std::sync::Mutex;

use fastrand::Rng;
use jiff::Timestamp;
use signoff_gate::checks::{Decision, Verdict};
use signoff_gate::demo::fake_github::{Delivery, Reply};
use signoff_gate::demo::fixtures::{SCRIPT, SUBMITTED_SCRIPT};
use signoff_gate::demo::scenario::{ADMIN, OWNER, Pull, RIGHT_RECIPE, WRONG_RECIPE, edits};
use signoff_gate::policy::Mode;
use signoff_gate::report::CommentOptions;
use signoff_gate::{demo, report};

use crate::faults::{EVERY_SECOND, silently};
use crate::support::Gate;

const PULLS: usize = 4;
const STEPS: usize = 40;

/// What has been done to a pull request, kept apart from the gate's own reasoning.
struct Model {
    pull: Pull,
    /// Raised by each change to the script.
    version: u32,
    swept: u32,
    /// For each sign-off that is still there, the version that it vouches for, if it is sound.
    signoffs: Vec<(u64, Option<u32>)>,
    /// When each commit first earned green.
    earned: BTreeMap<String, Timestamp>,
}

impl Model {
    fn new(pull: Pull) -> Self {
        pull.prepare();
        Self { pull, version: 0, swept: 0, signoffs: Vec::new(), earned: BTreeMap::new() }
    }

    fn act(&mut self, dice: &mut Rng) {
        let (pull, started) = (&self.pull, Timestamp::now());
        let is_right = dice.u8(..4) > 0;
        let checklist = pull.checklist(if is_right { RIGHT_RECIPE } else { WRONG_RECIPE });
        let vouches = is_right.then_some(self.version);
        match (dice.u8(..10), self.signoffs.last_mut()) {
            (0, _) => {
                self.version += 1;
                pull.push(edits([(SCRIPT, SUBMITTED_SCRIPT.replace("512", &(512 + self.version).to_string()))]));
            }
            (1, _) => drop(pull.merge_main()),
            (2..=5, _) if self.swept != self.version => {
                self.swept = self.version;
                pull.sweep();
            }
            (2, _) => drop(pull.repo.land("Tidy", edits([("README.md", dice.u32(..).to_string())]))),
            (3 | 4, Some((id, sound))) => {
                *sound = vouches;
                pull.edit(*id, OWNER, &checklist);
            }
            (5, Some((id, sound))) => {
                *sound = None;
                pull.edit(*id, ADMIN, &checklist);
            }
            (6, Some(_)) => pull.delete(self.signoffs.pop().unwrap().0),
            _ => self.signoffs.push((pull.say(OWNER, &checklist), vouches)),
        }
        if self.swept == self.version && self.signoffs.iter().any(|(_, sound)| *sound == Some(self.version)) {
            self.earned.entry(pull.head()).or_insert(started);
        }
    }
}

/// Whether the status and the comments say what `verdict` says.
fn shows(pull: &Pull, verdict: &Verdict) -> bool {
    let open: Vec<_> = pull.verdicts().into_iter().filter(|comment| !comment.is_minimized).collect();
    let options = CommentOptions { public_url: None, mode: Mode::Enforce, status_name: "codeowner-signoff-verify" };
    let says_it = |body: &str| report::comment(verdict, None, options).lines().all(|line| body.contains(line));
    let (state, is_commented) = match (verdict.decision, open.as_slice()) {
        (Decision::Pass, [comment]) => ("success", says_it(&comment.body)),
        (Decision::Rejected, [comment]) => ("failure", says_it(&comment.body)),
        (Decision::Pending, []) => ("pending", true),
        (Decision::Pending, [comment]) => ("pending", comment.body.contains("no longer current")),
        _ => return false,
    };
    let status = pull.status().map(|status| (status.state, status.description));
    is_commented && status == Some((state.to_owned(), report::status_description(verdict)))
}

/// One request in ten fails, half of them after they were applied.
fn inject_errors(gate: &Gate, seed: u64) {
    let dice = Mutex::new(Rng::with_seed(seed));
    gate.github.intercept(move |_, answer| {
        let roll = dice.lock().unwrap().u8(..20);
        match roll {
            0 => Reply::bad_gateway(),
            1 => (answer(), Reply::bad_gateway()).1,
            _ => answer(),
        }
    });
}

fn simulate(seed: u64) {
    let (gate, mut dice) = (Gate::new(), Rng::with_seed(seed));
    let mut models: Vec<_> = (0..PULLS).map(|_| Model::new(gate.home.open_submission())).collect();
    gate.github.world().deliveries.clear();
    let start =
        || gate.serve_with(&[EVERY_SECOND, ("SIGNOFF_GATE_LEASE_SECONDS", "2"), ("SIGNOFF_GATE_PUBLIC_URL", "")]);
    let (mut server, mut delayed) = (start(), Vec::<Delivery>::new());
    inject_errors(&gate, seed);

    for step in 0..STEPS {
        let model = &mut models[step % PULLS];
        match dice.u8(..10) {
            0 => silently(&gate, || model.act(&mut dice)),
            1 | 2 => {
                let receivers = std::mem::take(&mut gate.github.world().receivers);
                model.act(&mut dice);
                let mut world = gate.github.world();
                delayed.extend(world.deliveries.pop());
                world.receivers = receivers;
            }
            3 => {
                model.act(&mut dice);
                drop(server);
                server = start();
            }
            _ => model.act(&mut dice),
        }
        if dice.u8(..4) == 0 {
            delayed.pop().map(|delivery| gate.github.deliver(delivery));
        }
    }
    gate.github.stop_intercepting();

    for Model { pull, .. } in &models {
        let verdict: Verdict = serde_json::from_value(gate.check(pull)).unwrap();
        let converged =
            demo::wait_for("the truth", std::time::Duration::from_secs(60), || shows(pull, &verdict).then_some(()));
        assert!(converged.is_ok(), "seed {seed}: {verdict:#?}\n{:#?}\n{:#?}", pull.status(), pull.verdicts());
    }
    let statuses = gate.home.with(|repository| repository.statuses.clone());
    let mut greens = 0;
    for (commit, statuses) in statuses {
        let earned = models.iter().find_map(|model| model.earned.get(&commit));
        for green in statuses.iter().filter(|status| status.state == "success") {
            assert!(earned.is_some_and(|at| *at <= green.created), "seed {seed}: {commit} had not earned {green:?}");
            greens += 1;
        }
    }
    assert!(greens > 0, "seed {seed} tested nothing");
}

#[test]
fn green_is_never_wrong_and_statuses_converge() {
    let seeds = std::env::var("SIMULATION_SEEDS").map_or(1, |count| count.parse().unwrap());
    (1..=seeds).for_each(simulate);
}
