use super::{PAGE, offered, read};
use crate::facts::testing::snapshot;
use crate::recipe::{self, RecipeRepo, repository};

fn on(page: &str, hardware: &str) -> String {
    offered(&read(page, "export const nothing = 1;"), "lab/Owl-2", hardware, false)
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
fn a_title_is_a_heading_until_its_tag_closes() {
    let page = r#"## Tips
        On H200 and B200:
        <Tabs>
        <Tab title="H200">
        ```bash
        --attention-backend fa3
        ```
        </Tab>
        <Tab title="Either">
        ```bash
        --quantization fp8
        ```
        **AMD**
        </Tab>
        </Tabs>

        <Accordion title="RTX PRO 6000 notes">
        - Pin `--moe-runner-backend cutlass`.
        </Accordion>
        Add `--speculative-algorithm EAGLE`."#;
    assert_eq!(on(page, "h200"), "attention-backend=fa3 quantization=fp8 speculative-algorithm=EAGLE");
    assert_eq!(on(page, "b200"), "quantization=fp8 speculative-algorithm=EAGLE");
    assert_eq!(on(page, "rtx6000pro"), "moe-runner-backend=cutlass speculative-algorithm=EAGLE");
}

#[test]
fn inline_code_between_tags_counts() {
    let page = r#"<Note>On H200 use `--attention-backend fa3`.</Note>
        <table>
        <tr>
        <td style={{padding: "9px"}}>B200</td>
        <td><code>--attention-backend fa4</code></td>
        </tr>
        </table>
        <li>MI355X: <code>--attention-backend aiter</code></li>
        <li>H100: <code>--attention-backend triton</code></li>"#;
    for (gpu, backend) in [("h200", "fa3"), ("b200", "fa4"), ("mi355x", "aiter"), ("h100", "triton")] {
        assert_eq!(on(page, gpu), format!("attention-backend={backend}"));
    }
}

#[test]
fn a_comment_documents_nothing_and_imports_nothing() {
    let page = "{/* Not yet:\n\n`--quantization fp4`\n\nimport { a } from '/src/snippets/a.jsx';\n*/}\n`--tp 8`";
    assert_eq!(on(page, "h200"), "tensor-parallel-size=8");
}

#[test]
fn a_value_that_prose_gives_without_its_flag_is_only_mentioned() {
    let page = "On H200 the engine picks `marlin` by itself.";
    assert!(on(page, "h200").contains("moe-runner-backend=marlin?"));
    assert_eq!(on(page, "b200"), "");
}

#[test]
fn a_braced_value_is_a_placeholder() {
    let page = "```bash\nA=${a:-1} sglang serve --ep {2 or 4} --kv-cache-dtype {kv-dtype}\n```";
    assert_eq!(on(page, "h200"), "expert-parallel-size=${placeholder} kv-cache-dtype=${placeholder} A=1");
}

#[test]
fn an_import_that_cannot_be_read_may_hold_anything_unless_it_is_a_widget() {
    assert_eq!(on("import rows from '/src/data/owl.json';", "h200"), "…4");
    let widgets =
        "import { A } from '/src/snippets/_panel.jsx';\nimport { b } from '/src/snippets/owl-benchmarks.jsx';";
    assert_eq!(on(widgets, "h200"), "");
}

#[test]
fn a_page_may_import_several_snippets() {
    let snippet = |gpu| {
        format!("export const config = {{ cells: [{{ match: {{ hw: '{gpu}' }}, flags: ['--model lab/Owl-2'] }}] }};")
    };
    let page = "import { a }     from '/src/snippets/a.jsx'\n\n## More\n\nimport { b } from \"/src/snippets/x/b.jsx\";";
    let (first, second) = (snippet("h200"), snippet("b200"));
    let files =
        snapshot(&[(PAGE, page), ("docs/src/snippets/a.jsx", &first), ("docs/src/snippets/x/b.jsx", &second)], &[]);
    let recipe = recipe::read(files.sides().main, &[PAGE.to_owned()], true).recipes.remove(0);
    assert_eq!(["h200", "b200"].map(|gpu| offered(&recipe, "lab/Owl-2", gpu, false)), ["model=lab/Owl-2"; 2]);
}

#[test]
fn checkpoints_and_snippets_find_their_page_among_its_namesakes() {
    let pages = ["Owl-V4.mdx", "Owl-V4_1.mdx", "Owl-V4.1-Pro.mdx", "Owl-V4-Flash-Next.mdx", "SnowyOwlOpen.mdx"];
    let cases = [
        ("lab/Owl-V4-Pro-0813", 0),
        ("lab/Owl-V4.1-Flash", 1),
        ("lab/Owl-V4-Flash-Next-FP8", 3),
        ("amd/Snowy-Owl-Open-816B-MXFP4", 4),
        ("docs/src/snippets/agentx/lab/owl-v4_1.jsx", 1),
        ("docs/src/snippets/agentx/lab/owl-v4.1-pro-mi355x.jsx", 2),
        ("docs/src/snippets/configs/lab/snowy-owl.jsx", 4),
    ];
    let sglang = RecipeRepo::named("sgl-project/sglang").unwrap();
    for (name, page) in cases {
        let name = if sglang.is_recipe(name) { repository::title(name) } else { name };
        assert_eq!(repository::closest(pages.into_iter(), name)[0], pages[page], "{name}");
    }
}
