//! What the recipes of the right model lack.

use itertools::Itertools;

use super::table::{line_link, recipe_link, spelled, table};
use super::{placement, suggestion};
use crate::checks::{CheckContext, Finding, Level, code, code_list, exceptions};
use crate::policy::{CheckId, FlagClass};
use crate::recipe::{self, Difference, Recipe, Subject, UpstreamMatch};

/// A message lists every setting, since an override is tied to its text; but a comment must stay short.
const MAX_LISTED: usize = 16;

pub(super) fn findings(context: &CheckContext, subject: &Subject, recipes: &[&Recipe]) -> Vec<Finding> {
    let (given, subject) = (subject.deployment, &recipe::with_checkpoint(subject, recipes, &context.policy));
    let deployment = &subject.deployment;
    let (paths, checkpoint) = (code_list(recipes.iter().map(|recipe| &recipe.path)), code(deployment.model()));
    let place = placement(deployment);
    if let Some((recipe, line)) = recipes.iter().find_map(|recipe| Some((recipe, recipe.rules_out(deployment)?))) {
        let hardware = code(deployment.hardware);
        let message = format!("{paths} is for other hardware: it does not support {checkpoint} on {hardware}");
        let finding = Finding::fail(message).at(subject.at).fix("List this GPU as supported upstream.");
        return vec![Finding { links: vec![line_link(recipe, line)], ..finding }];
    }

    let differences = recipe::differences(subject, recipes, &context.policy);
    let (major, tuning): (Vec<_>, Vec<_>) = differences.into_iter().partition(|it| it.class == FlagClass::Major);
    let (certain, uncertain): (Vec<_>, Vec<_>) = major.into_iter().partition(Difference::is_certain);
    let tabled = |level, message: String, differences: &[Difference]| Finding {
        evidence: differences.iter().map(|difference| difference.ours.at.clone()).unique().collect(),
        links: recipes.iter().map(|recipe| recipe_link(recipe)).collect(),
        settings: differences.iter().map(|difference| exceptions::typed(&difference.ours)).unique().collect(),
        table: Some(table(context, differences)),
        ..Finding::new(level, message)
    };

    let mut findings = Vec::new();
    for certain in exceptions::apart(certain, |it| &it.ours, CheckId::Recipe, context) {
        let lack = describe_missing(&certain, &checkpoint, &place);
        findings.push(Finding {
            suggestion: Some(suggestion::guide_section(subject, &certain, &context.policy)),
            ..tabled(Level::Fail, format!("{paths} {lack}"), &certain)
                .fix("Add the suggested text to the recipe's guide upstream, or launch as the recipe does.")
        });
    }
    for uncertain in exceptions::apart(uncertain, |it| &it.ours, CheckId::Recipe, context) {
        let settings = list(uncertain.iter());
        let message = format!("could not tell whether {paths} documents {settings} for {checkpoint} on {place}");
        findings.push(tabled(Level::Warn, message, &uncertain).fix("Compare these with the published page by hand."));
    }
    findings.extend(unread(subject, recipes));
    if given != *deployment {
        findings
            .push(Finding::note(format!("no entry names a checkpoint for this script, so {checkpoint} was assumed")));
    }
    if !tuning.is_empty() {
        let names = code_list(tuning.iter().map(|difference| &difference.ours.name));
        findings.push(Finding::note(format!("tuning differs from {paths}, which blocks nothing: {names}")));
    }
    // Here, since an open pull request upstream blocks only while a failure is left.
    findings.into_iter().map(|finding| exceptions::excuse(finding, CheckId::Recipe, context)).collect()
}

/// The checkpoint, if it is among the differences, comes first.
fn describe_missing(differences: &[Difference], checkpoint: &str, place: &str) -> String {
    let settings = list(differences.iter().filter(|difference| difference.ours.name != "model"));
    let besides = if settings.is_empty() { String::new() } else { format!(", and lacks {settings}") };
    match differences.first().filter(|first| first.ours.name == "model").map(|first| &first.upstream) {
        None => format!("does not document {settings} for {checkpoint} on {place}"),
        Some(UpstreamMatch::OtherHardware(_, gpus)) => {
            format!("is for other hardware: it serves {checkpoint} on {}, not on {place}{besides}", code_list(gpus))
        }
        Some(_) => format!("does not document the checkpoint {checkpoint} on {place}{besides}"),
    }
}

fn list<'d>(differences: impl Iterator<Item = &'d Difference<'d>>) -> String {
    let settings = differences.map(|difference| code(spelled(&difference.ours))).unique().collect_vec();
    let more = if settings.len() > MAX_LISTED { " and more" } else { "" };
    format!("{}{more}", settings.iter().take(MAX_LISTED).join(", "))
}

/// What static analysis could not read, on our side and upstream.
fn unread(subject: &Subject, recipes: &[&Recipe]) -> Vec<Finding> {
    let words = subject.servers.iter().flat_map(|server| &server.unread).map(|word| {
        let message =
            format!("could not tell which flags {} adds, so compare them with the recipe by hand", code(word.text()));
        Finding::warn(message).at(&word.at)
    });
    let launches = subject.unresolved.iter().map(|launch| {
        let why = launch.unresolved.iter().chain(&launch.problems).next();
        let why = why.map(|problem| format!(" ({})", code(&problem.message))).unwrap_or_default();
        let message =
            format!("could not tell what {} runs{why}, so only its checkpoint was compared", code(launch.name()));
        Finding::warn(message).at(&launch.target.at)
    });
    let upstream = recipes.iter().flat_map(|recipe| {
        recipe.problems.iter().map(|problem| Finding {
            evidence: Vec::new(),
            links: vec![line_link(recipe, &problem.at)],
            ..Finding::unreadable(Level::Warn, problem)
        })
    });
    words.chain(launches).chain(upstream).collect()
}
