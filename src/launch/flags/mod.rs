//! The many spellings of an engine's flags, brought to one.

use super::{Engine, Settings};
use crate::syntax::{Location, Word, yaml};

/// The settings of a command line, given the words after the program (`vllm serve`), and the words that may hide flags.
pub fn from_argv(_engine: Engine, _argv: &[Word]) -> (Settings, Vec<Word>) {
    Default::default()
}

/// The settings of a YAML map of flags without dashes. `file` names the file, and is added to no line.
pub fn from_yaml(_engine: Engine, _map: &yaml::Node, _file: &Location) -> Settings {
    Settings::default()
}
