//! Which links count, and what to say about those that do not.

use itertools::Itertools;

use super::{comparison, wanted};
use crate::checks::{CheckContext, Finding, Level, code, code_list};
use crate::facts::upstream::{Link, State, Upstream};
use crate::launch::Engine;
use crate::recipe::{Deployment, Library, Recipe, RecipeRepo, Subject};

const MAX_HINTS: usize = 3;
const HOW_TO_LINK: &str = "Put a link in the sign-off: a merged pull request, the file on main or the published page.";

pub(super) struct Links<'a> {
    pub context: &'a CheckContext,
    pub upstream: &'a Upstream,
    pub library: &'a Library,
}

impl<'a> Links<'a> {
    pub fn published(&self, engine: Engine) -> Vec<&'a Recipe> {
        let recipes =
            self.for_engine(engine).filter(|link| !self.is_retired(link)).flat_map(|link| match &link.state {
                State::Published { commit, paths } => self.library.at(commit, paths),
                _ => Vec::new(),
            });
        recipes.unique_by(|recipe| (&recipe.repository, &recipe.path)).collect()
    }

    /// The linked recipes that are for this model.
    pub fn recipes_for(&self, deployment: &Deployment) -> Vec<&'a Recipe> {
        about(self.published(deployment.engine), deployment)
    }

    /// The recipes for this model that were read on main, linked or not.
    pub fn on_main(&self, deployment: &Deployment) -> Vec<&'a Recipe> {
        let home = RecipeRepo::current(deployment.engine).map(|repository| &repository.name);
        let sources = self.upstream.sources.iter().filter(|it| it.published && Some(&it.repository) == home);
        let recipes = sources.flat_map(|source| self.library.at(&source.commit, std::slice::from_ref(&source.path)));
        about(recipes.collect(), deployment)
    }

    /// Why no link leads to a recipe for the subject.
    pub fn failures(&self, subject: &Subject) -> Vec<Finding> {
        let deployment = &subject.deployment;
        let problems = self.for_engine(deployment.engine).filter_map(|link| {
            let problem = self.problem(link).or_else(|| self.other_model(link, deployment))?;
            Some(Finding::fail(problem).link(&link.address.label, &link.address.url))
        });
        let mut findings = self.unmerged(subject);
        findings.extend(problems.map(|finding| finding.fix(HOW_TO_LINK)));
        if findings.is_empty() {
            findings.push(self.missing(deployment).fix(HOW_TO_LINK));
        }
        let first = findings.remove(0).at(subject.at);
        findings.insert(0, self.with_hints(first, deployment));
        findings
    }

    /// Each open pull request, and what would still be missing once it is merged.
    pub fn unmerged(&self, subject: &Subject) -> Vec<Finding> {
        let mut findings = Vec::new();
        for link in self.for_engine(subject.deployment.engine) {
            let State::Open { commit, paths } = &link.state else { continue };
            let recipes = about(self.library.at(commit, paths), &subject.deployment);
            let mut lacking = comparison::findings(self.context, subject, &recipes);
            lacking.retain(|finding| finding.level == Level::Fail && !recipes.is_empty());
            let (label, url) = (&link.address.label, &link.address.url);
            let advice = match (recipes.is_empty(), lacking.is_empty()) {
                (true, _) => "It changes no recipe for this model, so its merge will not be enough.",
                (false, true) => "Wait: its merge will be enough, and the verdict will follow by itself.",
                (false, false) => "Add what it still lacks, then wait for its merge.",
            };
            findings.push(Finding::fail(format!("{} is not merged yet", code(label))).link(label, url).fix(advice));
            findings.extend(lacking.into_iter().map(|finding| Finding {
                level: Level::Note,
                message: format!("even with {}, {}", code(label), finding.message),
                ..finding
            }));
        }
        findings
    }

    /// Invalid links next to a valid one.
    pub fn remarks(&self, engine: Engine) -> Vec<Finding> {
        self.for_engine(engine).filter_map(|link| self.problem(link)).map(Finding::note).collect()
    }

    /// Points to the model's recipe if it is not linked, and to what other comments link.
    pub fn with_hints(&self, mut finding: Finding, deployment: &Deployment) -> Finding {
        let linked = self.recipes_for(deployment);
        let is_unlinked = |recipe: &&Recipe| linked.iter().all(|other| other.path != recipe.path);
        let mut advice = Vec::from_iter(finding.fix.take());
        if let Some(recipe) = self.on_main(deployment).into_iter().find(is_unlinked) {
            advice.push(format!("The recipe for this model is {}.", code(&recipe.path)));
            finding.links.push(super::table::recipe_link(recipe));
        }
        let elsewhere = self.upstream.elsewhere.iter().take(MAX_HINTS).collect_vec();
        if !elsewhere.is_empty() {
            let labels = code_list(elsewhere.iter().map(|address| &address.label));
            advice.push(format!("The thread also links {labels}, which counts only in the sign-off itself."));
        }
        finding.fix = (!advice.is_empty()).then(|| advice.join(" "));
        elsewhere.iter().fold(finding, |finding, address| finding.link(&address.label, &address.url))
    }

    fn for_engine(&self, engine: Engine) -> impl Iterator<Item = &'a Link> {
        self.upstream
            .links
            .iter()
            .filter(move |link| RecipeRepo::named(&link.repository).is_some_and(|it| it.engine == engine))
    }

    fn is_retired(&self, link: &Link) -> bool {
        !self.context.policy.signoff.accept_retired_recipe_links
            && RecipeRepo::named(&link.repository).is_some_and(|it| it.retired)
    }

    fn problem(&self, link: &Link) -> Option<String> {
        let repository = &link.repository;
        let problem = match link.state {
            State::Published { .. } if self.is_retired(link) => {
                format!("is in {repository}, which is no longer maintained; link the new cookbook")
            }
            State::Published { .. } | State::Open { .. } | State::Foreign => return None,
            State::Closed => "was closed without being merged".to_owned(),
            State::ChangesNoRecipe => "is merged, but changes no recipe".to_owned(),
            State::NotARecipe => "does not lead to a model's recipe".to_owned(),
            State::Removed => format!("leads to a recipe that is no longer on main of {repository}"),
            State::Dead => format!("is a dead link: GitHub finds no such thing in {repository}"),
            State::Unmerged => format!("is at a branch or commit that is not merged into main of {repository}"),
            State::Fork => format!("is in a fork, not in {repository}"),
        };
        Some(format!("{} {problem}", code(&link.address.label)))
    }

    fn other_model(&self, link: &Link, deployment: &Deployment) -> Option<String> {
        let State::Published { commit, paths } = &link.state else { return None };
        let recipes = self.library.at(commit, paths);
        let models = recipes.iter().map(|recipe| recipe.checkpoints().first().copied().unwrap_or(&recipe.path));
        let (label, served) = (code(&link.address.label), code(deployment.model()));
        Some(format!(
            "{label} is the recipe of another model, {}; this pull request serves {served}",
            code_list(models)
        ))
    }

    fn missing(&self, deployment: &Deployment) -> Finding {
        let others = self
            .upstream
            .links
            .iter()
            .filter(|link| !link.repository.eq_ignore_ascii_case(&self.context.facts.repository));
        let labels = others.map(|link| &link.address.label).collect_vec();
        let aside = match RecipeRepo::current(deployment.engine) {
            Some(home) if !labels.is_empty() => format!(": it would be in {}, unlike {}", home.name, code_list(labels)),
            _ => String::new(),
        };
        Finding::fail(format!("no link leads to {}{aside}", wanted(deployment)))
    }
}

/// Those that serve the checkpoint; failing that, those of its model.
fn about<'r>(recipes: Vec<&'r Recipe>, deployment: &Deployment) -> Vec<&'r Recipe> {
    let checkpoint = deployment.model();
    let is_served = recipes.iter().any(|recipe| recipe.serves(checkpoint));
    recipes.into_iter().filter(|it| if is_served { it.serves(checkpoint) } else { it.is_about(checkpoint) }).collect()
}
