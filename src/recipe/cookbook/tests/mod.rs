//! Pages and snippets of our own, in the shapes of the real cookbook.

mod agentx;
mod cells;
mod generators;
mod pages;

use itertools::Itertools;

use crate::facts::testing::snapshot;
use crate::launch::{Engine, Role};
use crate::recipe::{self, Deployment, Recipe};

const PAGE: &str = "docs/cookbook/autoregressive/Lab/Owl-2.mdx";

fn read(page: &str, snippet: &str) -> Recipe {
    read_from(page, snippet, true)
}

fn read_from(page: &str, snippet: &str, is_published: bool) -> Recipe {
    let page =
        format!("---\ntitle: Owl\n---\n{page}\n\nimport {{ config }}\n  from \"/src/snippets/configs/owl.jsx\";\n");
    let files = snapshot(&[(PAGE, &page), ("docs/src/snippets/configs/owl.jsx", snippet)], &[]);
    recipe::read(files.sides().main, &[PAGE.to_owned()], is_published).recipes.remove(0)
}

/// What is only mentioned ends in a question mark. If code may give more, `…` and its line come last.
fn offered(recipe: &Recipe, checkpoint: &str, hardware: &str, multinode: bool) -> String {
    offered_to(recipe, Role::Aggregated, checkpoint, hardware, multinode)
}

fn offered_to(recipe: &Recipe, role: Role, checkpoint: &str, hardware: &str, multinode: bool) -> String {
    let (engine, model_prefix, precision) = (Engine::Sglang, "owl2", "fp8");
    let deployment = Deployment { engine, checkpoint, model_prefix, precision, hardware, role, multinode };
    let evidence = recipe.evidence(&deployment).into_iter();
    evidence
        .map(|it| format!("{}={}{}", it.setting.name, it.setting.value, if it.tentative { "?" } else { "" }))
        .chain(recipe.unread_for(&deployment).map(|at| format!("…{}", at.line)))
        .join(" ")
}

#[test]
fn a_broken_snippet_is_a_problem_with_its_line() {
    let recipe = read("", "export const config = {\n  cells: [,,(\n");
    assert_eq!(&*recipe.problems[0].at.path, "docs/src/snippets/configs/owl.jsx");
    assert!(offered(&recipe, "lab/Owl-2", "h200", false).starts_with('…'));
}
