//! Whether and how a server speculates.

use std::sync::LazyLock;

use serde::Deserialize;

use super::{Engine, Launch, Role, Server, Setting, Settings};
use crate::policy::rule_data;

static RULES: LazyLock<Rules> = LazyLock::new(|| rule_data(include_str!("../../checks/speculation.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Rules {
    engines: std::collections::BTreeMap<Engine, Spellings>,
    method_aliases: std::collections::BTreeMap<String, String>,
    off: Vec<String>,
}

/// The names under which one engine takes each setting, best first. `$NAME` is a variable.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Spellings {
    method: Vec<String>,
    draft: Vec<String>,
    length: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Speculation<'a> {
    /// `mtp`, `eagle3`, `dspark` and so on. `None` where reading cannot tell.
    pub method: Option<String>,
    /// The draft checkpoint, where it is not part of the model.
    pub draft: Option<&'a Setting>,
    /// How many tokens a step drafts.
    pub length: Option<&'a Setting>,
    /// The setting that switches speculation on.
    pub switch: &'a Setting,
}

impl Server {
    /// The first of `names` that is set. `$NAME` is a variable, and `-` and `_` are alike in a flag.
    pub fn first_of<S: AsRef<str>>(&self, names: &[S]) -> Option<&Setting> {
        names.iter().find_map(|name| match name.as_ref().strip_prefix('$') {
            Some(variable) => self.env.get(variable),
            None => flag(&self.args, name.as_ref()),
        })
    }
}

fn flag<'a>(args: &'a Settings, name: &str) -> Option<&'a Setting> {
    let plain = |letter: u8| if letter == b'_' { b'-' } else { letter };
    args.iter().find(|setting| setting.name.bytes().map(plain).eq(name.bytes().map(plain)))
}

impl<'a> Speculation<'a> {
    pub fn of(server: &'a Server) -> Option<Self> {
        let spellings = RULES.engines.get(&server.engine)?;
        let is_off = |setting: &Setting| RULES.off.iter().any(|off| setting.value.text().eq_ignore_ascii_case(off));
        let named = server.first_of(&spellings.method);
        let draft = server.first_of(&spellings.draft).filter(|draft| !is_off(draft));
        let mut length = server.first_of(&spellings.length);
        let switch = named.or(draft).or(length).filter(|switch| !is_off(switch))?;
        let method = match named {
            Some(named) => named.value.known().map(|name| method(name, draft)),
            None => draft
                .map_or(Some("mtp"), |draft| draft.value.known().map(|_| "draft_model"))
                .map(|name| method(name, draft)),
        };
        if method.as_deref() == Some("dspark") {
            length = server.first_of(&["speculative-dspark-block-size"]).or(length);
        }
        (!length.is_some_and(is_off)).then_some(Self { method, draft, length, switch })
    }

    pub fn tokens(&self) -> Option<u64> {
        self.length?.value.known()?.trim().parse().ok()
    }
}

/// Engines have several names for the model's own MTP head, and `eagle` means it unless a draft says otherwise.
fn method(name: &str, draft: Option<&Setting>) -> String {
    let name = name.to_ascii_lowercase();
    let draft = draft.map(|draft| draft.value.text().to_ascii_lowercase()).unwrap_or_default();
    let by_draft = ["eagle3", "dspark"].into_iter().find(|method| draft.contains(method));
    match (name.as_str(), by_draft) {
        ("eagle" | "draft_model", Some(method)) => method.to_owned(),
        _ if name.ends_with("_mtp") => "mtp".to_owned(),
        _ => RULES.method_aliases.get(&name).cloned().unwrap_or(name),
    }
}

impl Launch {
    /// The servers that generate tokens, and so decide what speculation gains.
    pub fn generators(&self) -> impl Iterator<Item = &Server> {
        self.servers.iter().filter(|server| server.role != Role::Prefill)
    }

    pub fn speculates(&self) -> bool {
        self.servers.iter().any(|server| Speculation::of(server).is_some())
    }
}
