//! Pages and snippets of our own, in the shapes of the real cookbook.

mod agentx;
mod cells;
mod pages;

use itertools::Itertools;

use crate::facts::testing::snapshot;
use crate::launch::{Engine, Role};
use crate::recipe::{self, Deployment, Recipe};

const PAGE: &str = "docs/cookbook/autoregressive/Lab/Owl-2.mdx";

fn read(page: &str, snippet: &str) -> Recipe {
    let page =
        format!("---\ntitle: Owl\n---\n{page}\n\nimport {{ config }}\n  from \"/src/snippets/configs/owl.jsx\";\n");
    let files = snapshot(&[(PAGE, &page), ("docs/src/snippets/configs/owl.jsx", snippet)], &[]);
    recipe::read(files.sides().main, &[PAGE.to_owned()]).recipes.remove(0)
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
fn lookup_tables_are_renamed_as_the_site_renames_them() {
    let listed = r#"export const Owl = () => {
      const lookupData = { "configs": [{ "hardware": "b200", "parameters": {
        "env_vars": "A=1 B=2", "model_path": "lab/Owl-2", "ep_size": 8, "moe_runner_backend": "unlisted" } }] };
      const fieldToFlag = { model_path: 'model-path', ep_size: 'ep-size' };
      return <pre>{`--${flag}`}</pre>;
    };"#;
    let recipe = read("", listed);
    assert_eq!(offered(&recipe, "lab/Owl-2", "b200", false), "A=1 B=2 model=lab/Owl-2 expert-parallel-size=8");
    assert_eq!(offered(&recipe, "lab/Owl-2", "h200", false), "");

    let keyed = "const table = { 'h200-fp8-fast': { modelPath: 'lab/Owl-2', kvCacheDtype: 'fp8_e5m2' } }, \
        print = (row) => `--model-path ${row.modelPath} --kv-cache-dtype ${row.kvCacheDtype}`;";
    assert_eq!(offered(&read("", keyed), "lab/Owl-2", "h200", false), "model=lab/Owl-2 kv-cache-dtype=fp8_e5m2");
    let amended = read("", &format!("{keyed}\nconst more = (mtp) => mtp && ' --speculative-algorithm EAGLE';"));
    assert!(offered(&amended, "lab/Owl-2", "h200", false).ends_with("speculative-algorithm=EAGLE? …2"));
}

#[test]
fn a_generator_only_mentions() {
    let generator = r#"export const Owl = () => {
      const name = fp4 ? 'lab/Owl-2-FP4' : `lab/Owl-2${suffix}`;
      let command = `sglang serve --tp ${tp}`;
      if (amd) command = 'SGLANG_USE_AITER=1 ' + command + ' \\\n  --attention-backend aiter';
    };"#;
    let recipe = read("", generator);
    assert_eq!(
        offered(&recipe, "lab/Owl-2", "b200", false),
        "model=lab/Owl-2-FP4? tensor-parallel-size=${computed}? SGLANG_USE_AITER=1? attention-backend=aiter? …3"
    );
}

#[test]
fn a_broken_snippet_is_a_problem_with_its_line() {
    let recipe = read("", "export const config = {\n  cells: [,,(\n");
    assert_eq!(&*recipe.problems[0].at.path, "docs/src/snippets/configs/owl.jsx");
    assert!(offered(&recipe, "lab/Owl-2", "h200", false).starts_with('…'));
}
