//! Values that depend on conditions which static analysis cannot decide.
//!
//! Each such condition is a `Decision`. After an undecided `if`, a variable holds a small tree that names the
//! decision, so two variables set in one branch stay paired, and the script goes on along one path, not two.

use std::collections::HashMap;
use std::rc::Rc;

use foldhash::fast::RandomState;

use super::state::Item;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision(usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assumption {
    pub decision: Decision,
    pub holds: bool,
}

impl Assumption {
    pub fn negated(self) -> Self {
        Self { holds: !self.holds, ..self }
    }

    fn under(self, path: &[Assumption]) -> Option<bool> {
        path.iter().find(|made| made.decision == self.decision).map(|made| made.holds == self.holds)
    }
}

#[derive(Clone)]
pub enum Choice {
    Is(Item),
    When(Rc<Fork>),
}

pub struct Fork {
    all_of: Rc<[Assumption]>,
    then: Choice,
    otherwise: Choice,
}

impl Choice {
    pub fn when(all_of: &Rc<[Assumption]>, then: &Choice, otherwise: &Choice) -> Self {
        if all_of.is_empty() || then.same(otherwise) {
            return then.clone();
        }
        Self::When(Rc::new(Fork { all_of: all_of.clone(), then: then.clone(), otherwise: otherwise.clone() }))
    }

    /// The exit status of a test of `assumption`.
    pub fn status_of(assumption: Assumption) -> Self {
        Self::when(&Rc::from([assumption]), &Self::Is(Item::SUCCESS), &Self::Is(Item::Status(None)))
    }

    pub fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Is(left), Self::Is(right)) => left == right,
            (Self::When(left), Self::When(right)) => Rc::ptr_eq(left, right),
            _ => false,
        }
    }

    /// One of the values that `path` allows, preferring one that is set.
    pub fn any(&self, path: &[Assumption]) -> &Item {
        let mut choice = self;
        loop {
            match choice {
                Self::Is(item) => return item,
                Self::When(fork) => {
                    let unset = matches!(fork.then, Self::Is(Item::Absent | Item::Unset));
                    choice = if fork.applies(path).unwrap_or(!unset) { &fork.then } else { &fork.otherwise };
                }
            }
        }
    }

    fn can_succeed_as(&self, success: bool, path: &[Assumption]) -> bool {
        match self {
            Self::Is(item) => (*item == Item::SUCCESS) == success,
            Self::When(fork) => {
                let applies = fork.applies(path);
                (applies != Some(false) && fork.then.can_succeed_as(success, path))
                    || (applies != Some(true) && fork.otherwise.can_succeed_as(success, path))
            }
        }
    }
}

impl Fork {
    fn applies(&self, path: &[Assumption]) -> Option<bool> {
        let answers = || self.all_of.iter().map(|assumption| assumption.under(path));
        if answers().any(|answer| answer == Some(false)) {
            return Some(false);
        }
        answers().all(|answer| answer.is_some()).then_some(true)
    }
}

#[derive(Default)]
pub struct Decisions {
    /// For a decision that combines others, the exit status that it stands for.
    meanings: Vec<Option<Choice>>,
    questions: HashMap<String, Assumption, RandomState>,
}

impl Decisions {
    pub fn count(&self) -> usize {
        self.meanings.len()
    }

    pub fn fresh(&mut self) -> Assumption {
        self.add(None)
    }

    /// Asking the same of the same unknown text gives the same answer.
    pub fn about(&mut self, question: String) -> Assumption {
        let asked = self.questions.get(&question).copied();
        let assumption = asked.unwrap_or_else(|| self.fresh());
        self.questions.insert(question, assumption);
        assumption
    }

    fn add(&mut self, meaning: Option<Choice>) -> Assumption {
        self.meanings.push(meaning);
        Assumption { decision: Decision(self.meanings.len() - 1), holds: true }
    }

    /// Whether `status` is a success, or else what must be assumed to make it one.
    pub fn success(&mut self, status: &Choice, path: &[Assumption]) -> Result<bool, Assumption> {
        let open = match self.resolve(status, path) {
            Ok(item) => return Ok(*item == Item::SUCCESS),
            Err(open) => open,
        };
        if let Some(only) = [true, false].into_iter().find(|success| !status.can_succeed_as(!success, path)) {
            return Ok(only);
        }
        let settles = |success: bool, made: Assumption| !status.can_succeed_as(!success, &[path, &[made]].concat());
        let plain =
            [open, open.negated()].into_iter().find(|made| settles(true, *made) && settles(false, made.negated()));
        Err(plain.unwrap_or_else(|| self.add(Some(status.clone()))))
    }

    /// The value on `path`, or the first thing that must be assumed to learn it.
    pub fn resolve<'c>(&self, mut choice: &'c Choice, path: &[Assumption]) -> Result<&'c Item, Assumption> {
        loop {
            let fork = match choice {
                Choice::Is(item) => return Ok(item),
                Choice::When(fork) => fork,
            };
            let mut applies = fork.applies(path) != Some(false);
            for assumption in fork.all_of.iter() {
                applies = applies && self.answer(*assumption, path).ok_or(*assumption)?;
            }
            choice = if applies { &fork.then } else { &fork.otherwise };
        }
    }

    pub fn answer(&self, assumption: Assumption, path: &[Assumption]) -> Option<bool> {
        let possible = |made: Assumption| self.is_possible(&[path, &[made]].concat());
        assumption.under(path).or_else(|| match (possible(assumption), possible(assumption.negated())) {
            (true, true) => None,
            (holds, _) => Some(holds),
        })
    }

    fn is_possible(&self, path: &[Assumption]) -> bool {
        path.iter().all(|made| match self.meanings.get(made.decision.0) {
            Some(Some(status)) => status.can_succeed_as(made.holds, path),
            _ => true,
        })
    }
}
