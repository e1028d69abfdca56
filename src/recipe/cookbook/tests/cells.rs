use super::{offered, read};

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

/// A config with a cell for each of three GPUs. `more` stands on line 2.
fn config(more: &str) -> String {
    let cell = |gpu| {
        format!(r#"{{ match: {{ hw: "{gpu}", strategy: "fast" }}, flags: ["--model-path {{{{MODEL_NAME}}}}"] }}"#)
    };
    let cells = ["h200", "b200", "mi355x"].map(cell).join(", ");
    format!("export const config = {{ modelNames: {{ default: 'lab/Owl-2' }}, cells: [{cells}],\n{more} }};")
}

/// What each of those GPUs is offered besides the checkpoint.
fn by_gpu(snippet: &str) -> [String; 3] {
    let recipe = read("", snippet);
    ["h200", "b200", "mi355x"]
        .map(|gpu| offered(&recipe, "lab/Owl-2", gpu, false).trim_start_matches("model=lab/Owl-2").trim().to_owned())
}

fn with_option(option: &str) -> [String; 3] {
    by_gpu(&config(&format!(
        "overlayDims: [{{ id: 'a', showWhen: (s) => s.hw !== 'xeon', options: [{{ {option} }}] }}]"
    )))
}

#[test]
fn literal_cells_are_read_exactly() {
    let recipe = read("", CELLS);
    assert_eq!(
        offered(&recipe, "lab/Owl-2-FP8", "mi355x", false),
        "model=lab/Owl-2-FP8 attn-dp-size=8 SGLANG_USE_AITER=1 data-parallel-size=2 enable-dp-attention=true \
         kv-cache-dtype=fp8_e4m3 expert-parallel-size=8?"
    );
    assert_eq!(
        offered(&recipe, "lab/Owl-2-Hopper", "h200", true),
        "model=lab/Owl-2-Hopper kv-cache-dtype=fp8_e4m3 expert-parallel-size=8? speculative-algorithm=NGRAM?"
    );
}

#[test]
fn a_gpu_without_a_command_is_offered_no_option() {
    assert_eq!(offered(&read("", CELLS), "lab/Owl-2-FP8", "b200", false), "");
}

#[test]
fn a_cell_for_several_nodes_serves_only_those() {
    let recipe = read("", CELLS);
    assert!(offered(&recipe, "lab/Owl-2-Hopper", "h200", true).contains("model=lab/Owl-2-Hopper"));
    assert!(!offered(&recipe, "lab/Owl-2-Hopper", "h200", false).contains("model="));
}

#[test]
fn code_among_the_cells_leaves_open_only_what_it_reaches() {
    let changes = [
        (r#"flags: ["--kv-cache-dtype fp8_e4m3"]"#, "flags: (s) => kvFlags(s)", [Some("11"), Some("11")]),
        ("overlayDims: [", "overlayDims: [...rows, ", [Some("11"), Some("11")]),
        ("  curl:", "  resolveRecipe(cell) { return cell }, curl:", [Some("3"), Some("3")]),
        ("  curl:", "  commandBuilder: { resolveDeployment: (s) => build(s) }, curl:", [Some("3"), Some("3")]),
        ("  cells: [", "  cells: [...more,", [Some("12"), Some("12")]),
        ("  ],\n};", "  ],\n};\nconfig.cells.push(more);", [Some("20"), Some("20")]),
        (r#""--attn-dp-size 8""#, "...shared", [Some("15"), None]),
        ("// measured", "verificationStatus: (s) => status(s),", [None, None]),
    ];
    for (old, new, lines) in changes {
        let recipe = read("", &CELLS.replace(old, new));
        let offers = ["mi355x", "h200"].map(|gpu| offered(&recipe, "lab/Owl-2-FP8", gpu, false));
        assert_eq!(offers.each_ref().map(|offer| offer.split('…').nth(1)), lines, "{new}");
    }
}

#[test]
fn a_config_may_be_built_from_constants_inside_a_function() {
    let snippet = r#"export const config = (() => {
      const NOTE = "Needs " + "a new toolkit", AMD = ["mi355x"];
      const COMMON = ["--model-path {{MODEL_NAME}}"], DRAFT = ["--speculative-algorithm DFLASH"];
      const base = { warn: NOTE, flags: COMMON };
      const all = {
        modelNames: { default: "lab/Owl-2" },
        overlayDims: [{ id: "spec", options: [{ id: "on", flags: DRAFT, disabled: (s) => AMD.includes(s.hw) }] }],
        cells: [{ ...base, match: { hw: "h200" } }, { match: { hw: "mi355x" }, flags: [...COMMON, "--ep 4"] }],
      };
      function isWide(s) { return all.cells.length > s.size; }
      return all;
    })();"#;
    assert_eq!(by_gpu(snippet), ["speculative-algorithm=DFLASH", "", "expert-parallel-size=4"]);
}

#[test]
fn a_condition_on_the_gpu_is_decided_and_any_other_is_not() {
    let option = "flags: ['--ep 4'], disabled: (s) => s.hw === 'h200' || s.hw === 'b200' && isSmall(s)";
    assert_eq!(with_option(option), ["", "expert-parallel-size=4?", "expert-parallel-size=4"]);
}

#[test]
fn a_function_that_chooses_among_lists_gives_no_more_than_they_hold() {
    let option = "flags: (s) => [`--ep ${size(s)}`, ...(s.pdMode === 'decode' ? ['--pp 2'] : [])],
        env: (s) => s.hw !== 'mi355x' ? [] : ['A=1'].concat(['B=2']), disabled: (s) => s.hw === 'h200'";
    let elsewhere = "expert-parallel-size=${computed} pipeline-parallel-size=2?";
    assert_eq!(
        with_option(option),
        ["", elsewhere, "expert-parallel-size=${computed} A=1 B=2 pipeline-parallel-size=2?"]
    );
    let with_a_local = "flags: (s) => { const n = size(s); return [`--ep ${n}`]; }, env: () => null";
    assert_eq!(with_option(with_a_local)[0], "expert-parallel-size=${computed}");
    assert!(with_option("flags: (s) => { const all = []; all.push(flag(s)); return all; }")[0].ends_with("…2"));
    for open in ["`--${name} 1`", "`--ep 4 ${more}`", "flag(s)"] {
        let offers = with_option(&format!("flags: (s) => s.hw === 'b200' ? [{open}] : []"));
        assert_eq!(offers.map(|offer| offer.ends_with("…2")), [false, true, false], "{open}");
    }
}

#[test]
fn a_resolver_that_returns_other_cells_at_once_leaves_them_exact() {
    let resolver = "resolveRecipe: (cell, s) => { if (!cell.pd) return cell; return { flags: ['--ep 8'] }; }";
    let cell = "cells: [{ match: { hw: 'b200', nodes: 'multi-2' }, pd: true }, ";
    let snippet = config(resolver).replace("cells: [", cell);
    assert_eq!(by_gpu(&snippet), ["", "", ""]);
    assert!(offered(&read("", &snippet), "lab/Owl-2", "b200", true).ends_with("expert-parallel-size=8? …2"));
    assert!(by_gpu(&snippet.replace("return cell;", "return other;"))[0].ends_with("…2"));
}

#[test]
fn a_placeholder_stands_for_its_default() {
    let more = "placeholders: { DRAFT: { default: 'lab/Owlet' }, NIC: { default: '<your-nic>' } },
        overlayDims: [{ options: [{ flags: ['--speculative-draft-model-path {{DRAFT}}'], env: ['NIC={{NIC}}'] }] }]";
    assert_eq!(by_gpu(&config(more))[0], "speculative-draft-model-path=lab/Owlet NIC=${placeholder}");
}

#[test]
fn a_playground_option_keeps_its_flags_where_its_variables_do_not_apply() {
    let more = "playgroundFeatures: { moe: { options: [{ flags: ['--moe-a2a-backend megamoe'], env: ['A=1'],
        envWhen: { hw: ['mi355x'] }, requiresHw: ['b200', 'mi355x'] }] } }";
    let offers = [
        "",
        "moe-a2a-backend=megamoe? expert-parallel-size=2?",
        "moe-a2a-backend=megamoe? A=1? expert-parallel-size=2?",
    ];
    assert_eq!(by_gpu(&config(more)), offers);
}
