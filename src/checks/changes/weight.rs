//! How much a difference matters to a reviewer.

use std::collections::{HashMap, HashSet};

use crate::analysis::Analysis;
use crate::facts::changes::ChangeKind;
use crate::launch::diff::{Difference, Part};
use crate::launch::flags::{self, Class};
use crate::launch::{Engine, Setting};
use crate::policy::{FlagClass, Policy};
use crate::syntax::Word;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Weight {
    pub is_important: bool,
    pub is_new: bool,
}

pub struct Scale<'a> {
    policy: &'a Policy,
    engines: HashMap<&'a str, Engine>,
    new_names: HashSet<(Engine, &'a str)>,
}

impl<'a> Scale<'a> {
    pub fn new(analysis: &'a Analysis, policy: &'a Policy) -> Self {
        let engines =
            analysis.launches.iter().filter_map(|launch| Some((launch.name(), launch.servers.first()?.engine)));
        let new = analysis.added_settings.iter().filter(|added| !added.used_on_main);
        let new = new.filter(|added| !flags::is_known_harmless(added.engine, &added.setting));
        Self {
            policy,
            engines: engines.collect(),
            new_names: new.map(|own| (own.engine, &*own.setting.name)).collect(),
        }
    }

    pub fn weigh(&self, config: &str, difference: &Difference) -> Weight {
        let (engine, name) = (self.engine(config), difference.name.as_str());
        let is_setting = matches!(difference.part, Part::Argument | Part::Variable);
        let is_new = is_setting && difference.after.is_some() && self.new_names.contains(&(engine, name));
        let is_doubtful = |word: &Word| {
            let class = flags::classify(engine, &Setting::new(name, word.value.clone(), word.at.clone()));
            class.is_some_and(|class| !matches!(class, Class::Tuning | Class::Unclear))
        };
        let is_important = match difference.part {
            Part::Argument | Part::Variable => {
                is_new
                    || ["engine", "unread word"].contains(&name)
                    || flags::class(engine, name, self.policy) == FlagClass::Major
                    || difference.before.iter().chain(&difference.after).any(is_doubtful)
            }
            Part::Wrapper | Part::Warmup | Part::Orchestration | Part::Submission | Part::Command => false,
            _ => true,
        };
        Weight { is_important, is_new }
    }

    /// Whether the entry or the name of a row already tells this.
    pub fn is_label(&self, config: &str, difference: &Difference) -> bool {
        difference.name == "model" || flags::is_parallel_kind(self.engine(config), &difference.name)
    }

    pub fn is_default(&self, config: &str, Difference { name, after, .. }: &Difference) -> bool {
        after.as_ref().is_some_and(|word| flags::is_default(self.engine(config), name, word.text()))
    }

    fn engine(&self, config: &str) -> Engine {
        self.engines.get(config).copied().unwrap_or(Engine::Other)
    }
}

/// A flag gets its dashes back.
pub fn kind_and_name(part: Part, name: &str) -> (ChangeKind, String) {
    let kind = match part {
        Part::Argument => ChangeKind::Argument,
        Part::Variable => ChangeKind::Variable,
        Part::Wrapper => ChangeKind::Wrapper,
        Part::Client => ChangeKind::Client,
        Part::Warmup => ChangeKind::Warmup,
        Part::Eval => ChangeKind::Eval,
        Part::Orchestration => ChangeKind::Orchestration,
        Part::Image | Part::Checkpoint | Part::Script | Part::Submission => ChangeKind::Launcher,
        Part::Command => ChangeKind::Command,
        Part::Install => ChangeKind::Install,
        Part::Mount => ChangeKind::Mount,
        Part::Write => ChangeKind::Write,
        Part::Program => ChangeKind::Program,
        Part::Problem => ChangeKind::Unreadable,
    };
    let is_flag = matches!(part, Part::Argument | Part::Client | Part::Warmup | Part::Eval)
        && !flags::is_variable(name)
        && !["engine", "unread word", "starts", "address", "runs"].contains(&name);
    (kind, if is_flag { format!("--{name}") } else { name.to_owned() })
}
