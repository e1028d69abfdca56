// A page's `config`: each cell, and each option that its overlays and its playground offer on top, as a cell of its own.
/* oxlint-disable no-unused-vars -- The page's code and the gate call these. */

const lines = new WeakMap();
/** @type {(line: number, object: object) => object} */
const $at = (line, object) => (lines.set(object, line), object);
/** @type {(value: PageValue, ...args: PageValue[]) => PageValue} */
const call = (value, ...args) => (typeof value === "function" ? value(...args) : value);
const NAMING = ["hw", "variant", "quant", "nodes", "pdMode"];

/**
 * Runs `visit` for every combination of the rows that it reads: reading an undecided row restarts it for each option.
 * @type {(fixed: PageValue, rows: Rows, first: Run["picks"], visit: (run: Run) => void) => void}
 */
function explore(fixed, rows, first, visit) {
  const pending = [first], keys = [...new Set([...Object.keys(fixed), ...rows.keys()])];
  for (let next; (next = pending.pop()); ) {
    const picks = next;
    /** @type {Run} */
    const run = { picks, readUnknown: false, selection: {}, selects: {} };
    /** @type {(target: object, key: PageValue) => PageValue} */
    const get = (_, key) => {
      if (key in fixed || picks.has(key)) return key in fixed ? fixed[key] : picks.get(key).id;
      if (rows.has(key)) throw { undecided: key };
      run.readUnknown = true;
    };
    /** @type {(target: object, key: PageValue) => PropertyDescriptor | undefined} */
    const describe = (_, key) => keys.includes(key) ? { enumerable: true, configurable: true } : undefined;
    run.selection = new Proxy({}, { get, ownKeys: () => keys, getOwnPropertyDescriptor: describe });
    run.selects = new Proxy({}, { get: (_, key) => get(_, `flagSelect.${String(key)}`) });
    try {
      visit(run);
    } catch (/** @type {PageValue} */ thrown) {
      if (!thrown?.undecided) throw thrown;
      for (const option of rows.get(thrown.undecided).options) pending.push(new Map(picks).set(thrown.undecided, option));
    }
  }
}

/**
 * A condition is a switch, a function, a map from fields to their values, or a list of `{ when: map }`.
 * @type {(condition: PageValue, run: Run) => boolean}
 */
function holds(condition, run) {
  if (Array.isArray(condition)) return condition.some((rule) => holds(rule.when, run));
  if (!condition || typeof condition !== "object") return call(condition, run.selection, run.selects);
  return Object.entries(condition).every(([key, values]) => [values].flat().includes(run.selection[key]));
}

/** @type {(node: PageValue, run: Run) => boolean} */
const isOffered = (node, run) =>
  ![node.disabled, node.disable, node.hide].some((rule) => holds(rule, run)) &&
  [node.showWhen, node.enable, node.when, node.requiresHw && { hw: node.requiresHw }].every((rule) => !rule || holds(rule, run));

/** @type {(rows: Rows, run: Run) => boolean} A hidden row has its default. */
const isPossible = (rows, run) => [...run.picks].every(([key, option]) => {
  const row = rows.get(key);
  return isOffered(row, run) ? isOffered(option, run) : option.id === (call(row.default, run.selection) ?? row.options[0].id);
});

/**
 * Each node of the playground, with the nodes above it.
 * @type {(node: PageValue, path: PageValue[], key: string, knobs: Knobs) => Generator<Offer>}
 */
function* extras(node, path, key, knobs) {
  if (!node || typeof node !== "object" || key === "flagSelects") return;
  /** @type {(value: PageValue) => boolean} */
  const isOn = (value) => (value?.value ?? value) === true || (value?.value ?? value) > 1;
  const knob = knobs[node.id ?? key], values = knob ? (node.values?.filter(isOn) ?? [true]) : [];
  for (const value of values) yield { path: [...path, node, Object(value)], adds: { flags: [knob] } };
  if (node.flags || node.flag || node.requiredFlags || node.env) yield { path: [...path, node], adds: node };
  for (const [inner, child] of Object.entries(node)) yield* extras(child, [...path, node], inner, knobs);
}

/** @type {(config: Config, knobs: Knobs, found: Found) => void} */
function expandConfig(config, knobs, found) {
  const playground = config.playgroundFeatures ?? {}, builder = config.commandBuilder;
  /** @type {(row: PageValue) => PageValue} */
  const withOptions = (row) => ({ ...row, options: row.options ?? [{ id: row.default, flags: [`${row.range?.flag} ${row.default}`] }] });
  const selects = (playground.flagSelects ?? []).map((/** @type {PageValue} */ row) => ({ ...withOptions(row), id: `flagSelect.${row.id}`, isSelect: true }));
  const phases = playground.pdDisagg ? [{ id: "pdMode", options: ["off", "prefill", "decode"].map((id) => ({ id })) }] : [];
  const dimensions = [...phases, ...(builder ? (config.matchDims ?? []) : []), ...(config.overlayDims ?? []), ...selects];
  const rows = new Map(dimensions.map((row) => [row.id, row]));
  /** @type {Offer[]} */
  const offers = [...rows.values()].flatMap((row) => [...row.options].map((adds) => ({ row, path: [row, adds], adds })));
  offers.push(...extras(playground, [], "", knobs));
  /** @type {PageValue[]} */
  const built = builder ? config.supportedHardware.map((hw) => ({ match: { hw } })) : config.cells;

  for (const cell of built.filter((cell) => !cell.redirect)) {
    const defaults = Object.entries(builder?.defaultSelection ?? {}).filter(([key]) => !rows.has(key));
    const fixed = { ...Object.fromEntries(defaults), ...cell.match };
    /** @type {(run: Run, adds: PageValue, more: PageValue) => void} */
    const add = (run, adds, more) => {
      const args = more.isSelect ? [run.selects, run.selection] : [run.selection];
      const env = !adds.envWhen || holds(adds.envWhen, run) ? adds.env : null;
      const model = adds === cell || more.isWhole ? [] : [...(cell.flags ?? [])].filter((flag) => /^--model(-path)? /.test(flag));
      const flags = [model, adds.flags, adds.flag, adds.requiredFlags, env].flatMap((own) => call(own, ...args) ?? []);
      const named = NAMING.filter((key) => key !== "pdMode" || key in fixed || run.picks.has(key));
      const match = { ...Object.fromEntries(named.map((key) => [key, run.selection[key]])), ...more.match };
      const line = lines.get(adds) ?? lines.get(cell) ?? 1, nnodes = more.nnodes ?? adds.nnodes ?? cell.nnodes;
      if (flags.length > model.length && (more.tentative || isPossible(rows, run))) {
        found.cells.add(JSON.stringify({ match, flags, nnodes, line, tentative: more.tentative }));
      }
    };
    explore(fixed, rows, new Map(), (run) => {
      const whole = builder?.resolveDeployment(run.selection) ?? config.resolveRecipe?.(cell, run.selection) ?? cell;
      if (!whole.redirect && !whole.builder?.errors?.length) add(run, whole, { isWhole: true });
    });
    for (const { row, path, adds } of offers.filter(({ row, adds }) => !row || !(row.id in fixed) || fixed[row.id] === adds.id)) {
      explore(fixed, rows, new Map(row ? [[row.id, adds]] : []), (run) => {
        // The playground also derives fields from the command. What depends on one of those may or may not be offered.
        const refusing = path.find((node) => ((run.readUnknown = false), !isOffered(node, run)));
        if (refusing && !(run.readUnknown && (!row || row.isSelect))) return;
        const phase = path.includes(playground.pdDisagg) && { nnodes: 2, match: { pdMode: adds.mode ?? adds.id } };
        add(run, adds, { isSelect: row?.isSelect, tentative: refusing && true, ...phase });
      });
    }
  }
  // A builder's topologies are typed in, and only the default one is tried.
  found.isPartial ||= Boolean(builder);
}

/** @type {(exports: Record<string, PageValue>, knobs: Knobs) => string} */
function readPage(exports, knobs) {
  const found = { cells: new Set(), commands: new Set(), isPartial: false }, { config } = exports;
  if (config?.cells || config?.commandBuilder) expandConfig(config, knobs, found);
  for (const [name, value] of Object.entries(exports)) if (/^[A-Z]/.test(name) && typeof value === "function") playGenerator(value, found);
  const [cells, commands] = [found.cells, found.commands].map((all) => [...all].map((own) => JSON.parse(own)));
  return JSON.stringify({ ...found, cells, commands, modelNames: config?.modelNames, placeholders: config?.placeholders });
}
