//! Whether and how a server uses speculative decoding. The engines' spellings are in `checks/settings/`.

mod acceptance;
mod online;

pub use acceptance::Acceptance;
pub use online::OnlineQuantization;

use super::flags::catalog::{COMMON, Catalog};
use super::{Engine, Launch, Role, Server, Setting, flags};

use crate::syntax::paths::file_name;

#[derive(Clone, Debug, PartialEq)]
pub struct Speculation<'a> {
    /// `mtp`, `eagle3`, `dspark` and so on. `None` if it is unknown.
    pub method: Option<String>,
    /// The draft checkpoint, where it is not part of the model.
    pub draft: Option<&'a Setting>,
    /// The setting that gives the draft length.
    pub length: Option<&'a Setting>,
    /// The setting that switches speculation on.
    pub switch: &'a Setting,
    counts_own_token: bool,
}

impl<'a> Speculation<'a> {
    pub fn of(server: &'a Server) -> Option<Self> {
        let spellings = &Catalog::of(server.engine).speculation;
        let named = server.first_of(&spellings.method);
        let draft = server.first_of(&spellings.draft).filter(|draft| !is_off(draft));
        let length = server.first_of(&spellings.length);
        // Only vLLM works the method out by itself; the others ignore a draft length without one.
        // A script's own variable counts only if the flags that it may have become are unknown.
        let may_be_flags = |given: &Setting| flags::is_variable(&given.name) && !server.unread.is_empty();
        let implied = draft.or(length).filter(|given| server.engine == Engine::Vllm || may_be_flags(given));
        let switch = named.or(implied).filter(|switch| !is_off(switch))?;
        let method = match named {
            Some(named) => named.value.known().map(|name| method(name, draft)),
            None => Some(method(if draft.is_some() { "draft_model" } else { "mtp" }, draft)),
        };
        let own = method.as_ref().and_then(|method| spellings.length_by_method.get(method));
        let length = own.map_or(length, |own| server.first_of(&own.settings));
        let counts_own_token = own.is_some_and(|own| own.counts_own_token);
        (!length.is_some_and(is_off)).then_some(Self { method, draft, length, switch, counts_own_token })
    }

    /// How many tokens a step drafts.
    pub fn tokens(&self) -> Option<u64> {
        self.length?.value.known()?.trim().parse::<u64>().ok()?.checked_sub(self.counts_own_token.into())
    }

    /// Whether the draft is a separate checkpoint with a name such as `Draft-FP8`.
    pub fn has_quantized_name(&self, served: Option<&str>) -> bool {
        let last_name = |path: &str| file_name(path).to_lowercase();
        let name = self.draft.map(|draft| last_name(draft.value.text()));
        name.is_some_and(|name| {
            served.map(last_name).as_ref() != Some(&name) && COMMON.drafts.quantized_name.is_match(&name)
        })
    }

    /// The method, given that some models' own head is no MTP head.
    pub fn method_for(&self, model_prefix: &str) -> Option<&str> {
        let special =
            COMMON.drafts.native_head_means.get(model_prefix).filter(|_| is_native_head(self.switch.value.text()));
        special.or(self.method.as_ref()).map(String::as_str)
    }
}

/// `auto` is a method of TRT-LLM's.
fn is_off(setting: &Setting) -> bool {
    let value = setting.value.text();
    flags::is_off(value) && !value.eq_ignore_ascii_case("auto")
}

fn is_native_head(method: &str) -> bool {
    COMMON.drafts.native_head.iter().any(|name| method.eq_ignore_ascii_case(name))
}

fn method(name: &str, draft: Option<&Setting>) -> String {
    let name = name.to_ascii_lowercase();
    let draft = draft.map(|draft| draft.value.text().to_ascii_lowercase()).unwrap_or_default();
    match COMMON.drafts.named_by_method.iter().find(|method| draft.contains(*method)) {
        Some(method) if is_native_head(&name) || name == "draft_model" => method.clone(),
        _ if is_native_head(&name) || name.ends_with("_mtp") || name == "true" => "mtp".to_owned(),
        _ => name,
    }
}

impl Server {
    /// The first of `names` that is set. Names in capitals are variables, and `-` and `_` are alike in a flag.
    pub fn first_of<S: AsRef<str>>(&self, names: &[S]) -> Option<&Setting> {
        let plain = |letter: u8| if letter == b'_' { b'-' } else { letter };
        names.iter().map(S::as_ref).find_map(|name| match flags::is_variable(name) {
            true => self.env.get(name),
            false => self.args.iter().find(|flag| flag.name.bytes().map(plain).eq(name.bytes().map(plain))),
        })
    }
}

impl Launch {
    /// The servers that generate tokens, and so decide what speculation gains.
    pub fn generators(&self) -> impl Iterator<Item = &Server> {
        self.servers.iter().filter(|server| server.role != Role::Prefill)
    }

    pub fn is_speculative(&self) -> bool {
        self.speculation().is_some()
    }

    /// The launch's speculative decoding. Servers that generate tokens come first.
    pub fn speculation(&self) -> Option<Speculation<'_>> {
        self.generators().chain(&self.servers).find_map(Speculation::of)
    }
}
