use super::{offered, read, read_from};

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
         kv-cache-dtype=fp8_e4m3 expert-parallel-size=8"
    );
    assert_eq!(
        offered(&recipe, "lab/Owl-2-Hopper", "h200", true),
        "model=lab/Owl-2-Hopper kv-cache-dtype=fp8_e4m3 expert-parallel-size=8 speculative-algorithm=NGRAM"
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
fn of_a_pull_request_only_the_literal_cells_are_read() {
    let offers = offered(&read_from("", CELLS, false), "lab/Owl-2-FP8", "mi355x", false);
    assert!(offers.starts_with("model=lab/Owl-2-FP8 attn-dp-size=8 SGLANG_USE_AITER=1 "), "{offers}");
    assert!(offers.contains("kv-cache-dtype=fp8_e4m3?") && offers.contains('…'), "{offers}");
    assert_eq!(offered(&read_from("", &config(""), false), "lab/Owl-2", "h200", false), "model=lab/Owl-2");
}

#[test]
fn cells_may_be_copied_for_each_strategy() {
    let copies = "].flatMap((cell) => [cell, { ...cell, flags: [...cell.flags, ...(cell.match.hw === 'b200' ? ['--ep 4'] : [])] }]),\n";
    assert_eq!(by_gpu(&config("").replace("],\n", copies)), ["", "expert-parallel-size=4", ""]);
}

#[test]
fn flag_selects_see_each_other_and_their_defaults() {
    let more = "playgroundFeatures: { flagSelects: [
        { id: 'draft', default: (s) => s.hw === 'h200' ? 'off' : 'on', showWhen: (s) => s.hw === 'b200',
          options: [{ id: 'off' }, { id: 'on', flags: (values, s) => [`--speculative-algorithm D${s.hw}`] }] },
        { id: 'cache', showWhen: (s, values) => values.draft === 'on', options: [{ id: 'a', flags: ['--kv-cache-dtype fp8_e4m3'] }] },
        { id: 'size', showWhen: (s) => s.hw === 'h200' && s.derived, default: '8', range: { flag: '--ep' } },
    ] }";
    let offers = [
        "model=lab/Owl-2? expert-parallel-size=8?",
        "speculative-algorithm=Db200 kv-cache-dtype=fp8_e4m3",
        "kv-cache-dtype=fp8_e4m3",
    ];
    assert_eq!(by_gpu(&config(more)), offers);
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
fn an_option_is_offered_where_some_choice_of_the_other_rows_allows_it() {
    let option = "id: 'on', flags: (s) => [`--ep ${s.size}`], disabled: (s) => s.hw === 'h200' || s.size === '2'";
    let sizes = "{ id: 'size', options: [{ id: '2' }, { id: '4', disabled: (s) => s.hw !== 'b200' }] }";
    let snippet = config(&format!("overlayDims: [{{ id: 'a', options: [{{ {option} }}] }}, {sizes}]"));
    assert_eq!(by_gpu(&snippet), ["", "expert-parallel-size=4", ""]);
    assert!(with_option("flags: (s) => imported(s)")[0].contains('…'));
}

#[test]
fn a_resolver_or_a_builder_makes_the_cell() {
    let resolver = "resolveRecipe: (cell) => cell.match.hw === 'b200' ? { flags: [...cell.flags, '--ep 8'] } : cell";
    assert_eq!(by_gpu(&config(resolver)), ["", "expert-parallel-size=8", ""]);
    let builder = "supportedHardware: ['h200'], commandBuilder: { defaultSelection: { gpus: 4 },
        resolveDeployment: (s) => ({ flags: ['--model-path {{MODEL_NAME}}', `--num-gpus ${s.gpus}`] }) }";
    let offers = by_gpu(&config(builder));
    assert!(offers[0].starts_with("num-gpus=4 ") && offers[0].contains('…'), "{offers:?}");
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
    let offers =
        ["", "moe-a2a-backend=megamoe expert-parallel-size=2", "moe-a2a-backend=megamoe A=1 expert-parallel-size=2"];
    assert_eq!(by_gpu(&config(more)), offers);
}
