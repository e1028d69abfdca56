use itertools::Itertools;

use crate::facts::testing::snapshot;
use crate::launch::{Engine, Role};
use crate::recipe::{self, Deployment, Recipe};

const PAGE: &str = "docs/cookbook/autoregressive/Lab/Owl-2.mdx";

const CELLS: &str = r#"export const config = {
  modelNames: { "big|fp8": "lab/Owl-2-FP8", "h200|big|fp8": "lab/Owl-2-Hopper" },
  curl: `curl {{HOST}} --quantization none`,
  playgroundFeatures: {
    moe: { ep: { values: [null, 8] } },
    speculative: { options: [
      { id: "ngram", flags: ["--speculative-algorithm NGRAM"], disable: [{ when: { hw: ["mi355x"] } }] },
      { id: "soon", flags: ["--speculative-algorithm DFLASH"], disabled: true },
    ] },
  },
  overlayDims: [{ id: "kv", options: [{ id: "small", flags: ["--kv-cache-dtype fp8_e4m3"] }] }],
  cells: [
    { match: { hw: "mi355x", variant: "big", quant: "fp8", nodes: "single" }, // measured
      env: ["SGLANG_USE_AITER=1"],
      flags: ["--model-path {{MODEL_NAME}}", "--attn-dp-size 8"] },
    { match: { hw: "h200", variant: "big", quant: "fp8", nodes: "multi-2" }, flags: ["--model-path {{MODEL_NAME}}"] },
    { match: { hw: "b200", variant: "big", quant: "fp8" }, redirect: "/elsewhere" },
  ],
};"#;

fn read(page: &str, snippet: &str) -> Recipe {
    let page =
        format!("---\ntitle: Owl\n---\n{page}\n\nimport {{ config }}\n  from \"/src/snippets/configs/owl.jsx\";\n");
    let files = snapshot(&[(PAGE, &page), ("docs/src/snippets/configs/owl.jsx", snippet)], &[]);
    recipe::read(files.sides().main, &[PAGE.to_owned()]).recipes.remove(0)
}

/// What is only mentioned ends in a question mark.
fn offered(recipe: &Recipe, checkpoint: &str, hardware: &str, multinode: bool) -> String {
    let deployment = Deployment {
        engine: Engine::Sglang,
        checkpoint,
        model_prefix: "owl2",
        precision: "fp8",
        hardware,
        role: Role::Aggregated,
        multinode,
    };
    let evidence = recipe.evidence(&deployment).into_iter();
    evidence
        .map(|it| format!("{}={}{}", it.setting.name, it.setting.value, if it.tentative { "?" } else { "" }))
        .join(" ")
}

#[test]
fn literal_cells_are_read_exactly() {
    let recipe = read("", CELLS);
    assert!(!recipe.is_partly_unread());
    assert_eq!(
        offered(&recipe, "lab/Owl-2-FP8", "mi355x", false),
        "model=lab/Owl-2-FP8 attn-dp-size=8 SGLANG_USE_AITER=1 data-parallel-size=2 enable-dp-attention=true \
         kv-cache-dtype=fp8_e4m3 expert-parallel-size=8?"
    );
    assert_eq!(
        offered(&recipe, "lab/Owl-2-FP8", "b200", false),
        "kv-cache-dtype=fp8_e4m3 expert-parallel-size=8? speculative-algorithm=NGRAM?"
    );
}

#[test]
fn a_cell_for_several_nodes_serves_only_those() {
    let recipe = read("", CELLS);
    assert!(offered(&recipe, "lab/Owl-2-Hopper", "h200", true).contains("model=lab/Owl-2-Hopper"));
    assert!(!offered(&recipe, "lab/Owl-2-Hopper", "h200", false).contains("model="));
}

#[test]
fn code_among_the_cells_makes_the_recipe_computed() {
    let changes = [
        (r#"flags: ["--kv-cache-dtype fp8_e4m3"]"#, r#"flags: (s) => ["--kv-cache-dtype fp8_e4m3"]"#, 11),
        ("  curl:", "  resolveRecipe(cell) { return cell }, curl:", 3),
        (r#""--attn-dp-size 8""#, "...shared", 15),
        ("  cells: [", "  cells: [...more,", 12),
    ];
    for (old, new, line) in changes {
        assert_eq!(read("", &CELLS.replace(old, new)).computed.map(|at| at.line), Some(line), "{new}");
    }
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
    assert_eq!((offered(&recipe, "lab/Owl-2", "h200", false).as_str(), &recipe.computed), ("", &None));

    let keyed = "const table = { 'h200-fp8-fast': { modelPath: 'lab/Owl-2', kvCacheDtype: 'fp8_e5m2' } };";
    assert_eq!(offered(&read("", keyed), "lab/Owl-2", "h200", false), "model=lab/Owl-2 kv-cache-dtype=fp8_e5m2");
}

#[test]
fn a_generator_only_mentions() {
    let generator = r#"export const Owl = () => {
      const name = fp4 ? 'lab/Owl-2-FP4' : `lab/Owl-2${suffix}`;
      let command = `sglang serve --tp ${tp}`;
      if (amd) command = 'SGLANG_USE_AITER=1 ' + command + ' \\\n  --attention-backend aiter';
    };"#;
    let recipe = read("", generator);
    assert_eq!(recipe.computed.as_ref().map(|at| at.line), Some(3));
    assert_eq!(
        offered(&recipe, "lab/Owl-2", "b200", false),
        "model=lab/Owl-2-FP4? tensor-parallel-size=${computed}? SGLANG_USE_AITER=1? attention-backend=aiter?"
    );
}

#[test]
fn fences_inside_tags_are_guide_text() {
    let page = "**On B200**\n<Tabs>\n    <Tab title=\"Fast\">\n      ```bash Command\n      --dp 8 \\\n      --enable-dp-attention\n      ```\n";
    let recipe = read(page, "export const nothing = 1;");
    assert_eq!(
        offered(&recipe, "lab/Owl-2", "b200", false),
        "data-parallel-size=8 enable-dp-attention=true attn-dp-size=2"
    );
    assert_eq!(offered(&recipe, "lab/Owl-2", "h200", false), "");
}

#[test]
fn a_broken_snippet_is_a_problem_with_its_line() {
    let recipe = read("", "export const config = {\n  cells: [,,(\n");
    assert_eq!(&*recipe.problems[0].at.path, "docs/src/snippets/configs/owl.jsx");
    assert!(recipe.is_partly_unread());
}
