use super::{offered, read, read_from};

const GENERATOR: &str = r#"export const Owl = () => {
  const [values, setValues] = useState(() => ({ hardware: 'h200', quant: 'fp8', extras: [] }));
  useEffect(() => document.body.focus(), []);
  useEffect(() => setValues((old) => ({ ...old, quant: 'fp8' })), [values.hardware]);
  const set = (key, value) => setValues((old) => ({ ...old, [key]: value }));
  let command = `sglang serve --model-path lab/Owl-2-${values.quant.toUpperCase()}`;
  if (values.hardware === 'amd') command = 'SGLANG_USE_AITER=1 ' + command;
  if (values.extras.includes('ep') && values.quant === 'fp4') command += ' \\\n  --ep 8';
  if (values.hardware === 'h100') command += ' --nnodes 2';
  return <div style={{ margin: 0 }}>
    {['h200', 'h100', 'b200', 'amd', 'xeon'].map((id) => <input type="radio" checked={id === values.hardware} onChange={() => set('hardware', id)} />)}
    <button disabled={values.hardware !== 'b200'} onClick={() => set('quant', 'fp4')}>FP4</button>
    <input type="checkbox" checked={values.extras.length > 0} onChange={(e) => set('extras', e.target.checked ? ['ep'] : [])} />
    <pre>{command}</pre>
  </div>;
};"#;

#[test]
fn a_generator_gives_the_command_of_every_combination_that_its_controls_allow() {
    let recipe = read("", GENERATOR);
    for (checkpoint, gpu, expected) in [
        ("lab/Owl-2-FP8", "h200", "model=lab/Owl-2-FP8"),
        ("lab/Owl-2-FP8", "mi355x", "model=lab/Owl-2-FP8 SGLANG_USE_AITER=1"),
        ("lab/owl-2-fp4", "b200", "model=lab/Owl-2-FP4 expert-parallel-size=8"),
        ("lab/Owl-2-FP4", "h200", ""),
        ("lab/Owl-2-FP8", "h100", ""),
        ("lab/Owl-2-FP8", "gb300", ""),
    ] {
        assert_eq!(offered(&recipe, checkpoint, gpu, false), expected, "{checkpoint} on {gpu}");
    }
    assert_eq!(offered(&recipe, "lab/Owl-2-FP8", "h100", true), "model=lab/Owl-2-FP8 nnodes=2");
    let settings = recipe.documented.iter().flat_map(|command| &command.settings);
    assert_eq!(
        settings.filter(|own| own.name == "expert-parallel-size").map(|own| own.at.line).collect::<Vec<_>>(),
        [8]
    );
}

#[test]
fn code_of_a_pull_request_is_not_run_and_code_that_fails_decides_nothing() {
    let mentions = "model=lab/Owl-2-${computed}? SGLANG_USE_AITER=1? expert-parallel-size=8? nnodes=2? …6";
    let changed = |new| read("", &GENERATOR.replace("  return <div", &format!("  {new}; return <div")));
    for recipe in
        [read_from("", GENERATOR, false), changed("imported.table"), changed("if (values.quant === 'fp4') for (;;)")]
    {
        assert_eq!(offered(&recipe, "lab/Owl-2-FP8", "h200", false), mentions);
    }
}

#[test]
fn the_first_cookbooks_generators_hand_their_options_to_a_widget() {
    let snippet = "import ConfigGenerator from '../base/ConfigGenerator';
        const Owl = () => <ConfigGenerator config={{
          options: { hardware: { items: [{ id: 'h200' }, { id: 'b200' }] }, more: { type: 'checkbox', items: [{ id: 'ep' }] } },
          generateCommand: ({ hardware, more }) => `sglang serve lab/Owl-2 ${hardware === 'b200' && more[0] ? '--ep 4' : ''}`,
        }} />;
        export default Owl;";
    let offers = ["h200", "b200"].map(|gpu| offered(&read("", snippet), "lab/Owl-2", gpu, false));
    assert_eq!(offers, ["model=lab/Owl-2", "model=lab/Owl-2 expert-parallel-size=4"]);
}
