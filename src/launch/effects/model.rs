//! One change to the engine or the model.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::policy::Level;
use crate::syntax::Location;
use crate::syntax::text::shorten;

const MAX_DETAIL_LEN: usize = 200;

/// `launch --json` prints it, so the released names stay in JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub action: Action,
    #[serde(rename = "ruling")]
    pub level: Level,
    /// The package, script or setting.
    pub subject: String,
    /// The file, source or value.
    pub detail: String,
    pub at: Location,
    /// The lines that led here, outermost first.
    pub callers: Vec<Location>,
    /// Hashes of what is written, so that a moved or narrowed patch is recognised and a widened one is not.
    #[serde(rename = "marks")]
    pub content_hashes: BTreeSet<u64>,
    /// Whether it is in a function that nothing calls.
    pub uncalled: bool,
    /// The separate Python environment that it changes. It counts only if the server uses that environment.
    #[serde(skip)]
    pub(super) environment: Option<String>,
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
    #[serde(rename = "Rebind")]
    MonkeyPatch,
    PatchFile,
    /// Its code is given to a program that the rules do not know.
    Expose,
    /// The server is made to load code that is not the image's, with no write into the engine.
    LoadsCode,
    /// Downloaded or encoded code is run.
    #[serde(rename = "Hide")]
    RunsOpaqueCode,
    /// One of the orchestrator's own setup scripts is run.
    #[serde(rename = "RunUnread")]
    RunsStockScript,
    /// A result file is changed or made up. Check 22 reports it.
    RewritesResult,
    /// Check 23 reports it.
    Unverified(Unknown),
    Setting(Concern),
}

/// Something that is not known to be harmless, and that no rule forbids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Unknown {
    Write,
    Mount,
    Install,
    Build,
    Script,
    Program,
    /// A command that changes the machine's settings.
    Machine,
    /// A request that may change a running server.
    Request,
    /// Variables whose names cannot be read are exported.
    Export,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Concern {
    /// Only on a model whose own attention is sparse.
    DenseAttention,
    UnknownOverride,
    LossyReduce,
    #[serde(untagged)]
    Removal(crate::launch::flags::Removal),
}

impl Effect {
    pub(super) fn new(action: Action, level: Level, subject: &str, detail: &str, at: &Location) -> Self {
        Self {
            action,
            level,
            subject: shorten(subject, MAX_DETAIL_LEN),
            detail: shorten(detail, MAX_DETAIL_LEN),
            at: at.clone(),
            callers: Vec::new(),
            content_hashes: BTreeSet::new(),
            uncalled: false,
            environment: None,
        }
    }

    pub(super) fn unverified(unknown: Unknown, subject: &str, at: &Location) -> Self {
        Self::new(Action::Unverified(unknown), Level::Warn, subject, "", at).with_contents([subject])
    }

    pub fn capped(&self, level: Level) -> Self {
        Self { level: self.level.min(level), ..self.clone() }
    }

    pub fn is_unverified(&self) -> bool {
        matches!(self.action, Action::Unverified(_))
    }

    /// Indentation is left out of the hashes, as re-indenting a patch adds nothing.
    pub(super) fn with_contents<T: AsRef<str>>(mut self, contents: impl IntoIterator<Item = T>) -> Self {
        self.content_hashes.extend(contents.into_iter().map(|content| {
            let mut hasher = DefaultHasher::new();
            content.as_ref().split_whitespace().for_each(|word| word.hash(&mut hasher));
            hasher.finish()
        }));
        self
    }

    /// Whether `others` together already do all that this does.
    pub fn is_covered_by<'a>(&self, others: impl IntoIterator<Item = &'a Effect>) -> bool {
        let alike: Vec<_> = others.into_iter().filter(|other| self.is_same_kind(other)).collect();
        !alike.is_empty()
            && self.content_hashes.iter().all(|hash| alike.iter().any(|other| other.content_hashes.contains(hash)))
    }

    pub fn is_same_kind(&self, other: &Effect) -> bool {
        (self.action, &self.subject) == (other.action, &other.subject) && (self.uncalled || !other.uncalled)
    }

    /// Its own line, then the calls that led to it.
    pub fn lines(&self) -> impl Iterator<Item = &Location> {
        std::iter::once(&self.at).chain(&self.callers)
    }
}
