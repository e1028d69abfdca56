//! The one exception: a filled-out waiver in the same pull request, linked from the sign-off.

use crate::checks::{CheckContext, Finding, code};

pub struct Waiver {
    path: String,
    state: State,
}

enum State {
    Missing,
    Lacks(Vec<String>),
    NotLinked,
    /// There is no sign-off yet that could link it.
    Unsigned,
    Granted,
}

impl Waiver {
    pub fn of(context: &CheckContext) -> Self {
        let folder = &context.policy.paths.waivers;
        let name = context.facts.number.map_or("<PR>".to_owned(), |number| number.to_string());
        let expected = format!("{folder}{name}.md");
        // `lint` may not know the number yet.
        let is_waiver = |path: &str| path == expected || context.facts.number.is_none() && path.starts_with(folder);
        let filed = context.analysis.documents.waivers.iter().find(|(path, _)| is_waiver(path));
        let Some((path, lacking)) = filed.map(|(path, lacking)| (path.clone(), lacking.clone())) else {
            return Self { path: expected, state: State::Missing };
        };
        let state = match context.signoff_detail() {
            _ if !lacking.is_empty() => State::Lacks(lacking),
            None => State::Unsigned,
            Some(detail) if detail.contains(&format!("waiver/{name}.md")) || detail.contains(&path) => State::Granted,
            Some(_) => State::NotLinked,
        };
        Self { path, state }
    }

    /// The finding for a patch that the pull request adds.
    pub fn rule_on(&self, patch: &str) -> Finding {
        let path = code(&self.path);
        match &self.state {
            State::Missing => Finding::fail(format!("{patch}, but the pinned image must run as shipped")).fix(format!(
                "Use an image that has the change, or add {path} with what is patched, why, the upstream link and \
                 the removal plan, and link it in the sign-off."
            )),
            State::Lacks(parts) => Finding::fail(format!("{patch}, and {path} does not give {}", parts.join(" or ")))
                .fix("Give each its own heading in the waiver, and fill it out."),
            State::NotLinked => Finding::fail(format!("{patch}, and the sign-off does not link {path}"))
                .fix("Link the waiver in the sign-off's detail section."),
            State::Unsigned => Finding::warn(format!("{patch}; the sign-off will have to link {path}")),
            State::Granted => Finding::warn(format!("{patch}, under the waiver {path}")),
        }
    }
}
