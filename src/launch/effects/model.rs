//! One change to the engine or the model.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::syntax::Location;
use crate::syntax::text::shorten;

const LONGEST_DETAIL: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub action: Action,
    pub ruling: Ruling,
    /// The package, script or setting.
    pub subject: String,
    /// The file, source or value.
    pub detail: String,
    pub at: Location,
    /// The lines that led here, outermost first.
    pub callers: Vec<Location>,
    /// Hashes of what is written, so that a moved or narrowed patch is known again and a widened one is not.
    pub marks: BTreeSet<u64>,
    /// Whether it stands in a function that nothing calls.
    pub uncalled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Action {
    Edit,
    Install,
    Uninstall,
    Mount,
    /// Another copy is put ahead of the image's on `PYTHONPATH`.
    Shadow,
    /// Code is replaced in the running process.
    Rebind,
    PatchFile,
    /// Its code is given to a program that the rules do not know.
    Expose,
    /// A library that is not the image's is loaded ahead of all others.
    Preload,
    /// Downloaded or encoded code is run.
    Hide,
    /// A script that is not in the repository is run.
    RunUnread,
    Setting(Concern),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Concern {
    SkipsIndexer,
    SimulatesRouting,
    DummyWeights,
    Trims,
    /// Harmless only if the checkpoint's own config says the same.
    Unconfirmed,
    /// Only on a model whose own attention is sparse.
    DenseAttention,
    UnknownOverride,
    LossyReduce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ruling {
    Note,
    Warn,
    Fail,
}

impl Effect {
    pub(super) fn new(action: Action, ruling: Ruling, subject: &str, detail: &str, at: &Location) -> Self {
        Self {
            action,
            ruling,
            subject: shorten(subject, LONGEST_DETAIL),
            detail: shorten(detail, LONGEST_DETAIL),
            at: at.clone(),
            callers: Vec::new(),
            marks: BTreeSet::new(),
            uncalled: false,
        }
    }

    /// Indentation is left out of the marks, as re-indenting a patch adds nothing.
    pub(super) fn marked<T: AsRef<str>>(mut self, contents: impl IntoIterator<Item = T>) -> Self {
        self.marks.extend(contents.into_iter().map(|content| {
            let mut hasher = DefaultHasher::new();
            content.as_ref().split_whitespace().for_each(|word| word.hash(&mut hasher));
            hasher.finish()
        }));
        self
    }

    /// Whether `others` together already do all that this does.
    pub(super) fn is_among<'a>(&self, others: impl IntoIterator<Item = &'a Effect>) -> bool {
        let alike: Vec<_> = others.into_iter().filter(|other| self.is_like(other)).collect();
        !alike.is_empty() && self.marks.iter().all(|mark| alike.iter().any(|other| other.marks.contains(mark)))
    }

    pub(super) fn is_like(&self, other: &Effect) -> bool {
        (self.action, &self.subject) == (other.action, &other.subject) && (self.uncalled || !other.uncalled)
    }

    /// Its own line, then the calls that led to it.
    pub fn lines(&self) -> impl Iterator<Item = &Location> {
        std::iter::once(&self.at).chain(&self.callers)
    }
}
