// A generator page: plays every combination of its controls, and collects each command that it shows.
/* oxlint-disable no-unused-vars -- The page's code calls these. */

const MAX_STATES = 20000;
const HARDWARE_KEY = /^(hw|hardware|platform|gpu|device)_?(type|platform)?$/i;

/** @type {View} The render in progress. */
let view;

/** @type {(initial: PageValue) => [PageValue, (next: PageValue) => void]} */
function useState(initial) {
  const { slots } = view;
  const index = view.hooks++;
  if (index === slots.length) slots.push(typeof initial === "function" ? initial() : initial);
  return [slots[index], (next) => (view.slots[index] = typeof next === "function" ? next(view.slots[index]) : next)];
}
/** @type {(run: () => void, inputs?: PageValue[]) => unknown} */
const useEffect = (run, inputs) => view.effects.push({ run, inputs: JSON.stringify(inputs) });
/** @type {<T>(make: () => T) => T} */
const useMemo = (make) => make();
/** @type {<T>(callback: T) => T} */
const useCallback = (callback) => callback;
/** @type {<T>(current: T) => { current: T }} */
const useRef = (current) => ({ current });
const React = { useState, useEffect, useMemo, useCallback, useRef };

/** @type {(tag: PageValue, props: PageValue, ...children: PageValue[]) => PageValue} */
function $element(tag, props, ...children) {
  if (typeof tag === "function") return tag({ ...props, children });
  if (tag === null && props.config?.generateCommand) return importedWidget(props.config);
  if (tag === "pre") view?.texts.push(children.flat(Infinity).filter((child) => typeof child === "string").join(""));
  if (props.disabled) return children;
  if (tag === "option") return { value: props.value };
  const act = props.onChange ?? props.onClick;
  /** @type {(target: PageValue) => unknown} */
  const add = (target) => view?.actions.push(() => act({ target }));
  if (act && tag === "select") children.flat(Infinity).forEach((option) => option?.value && add(option));
  else if (act && (props.type === "checkbox" || !(props.checked || props.type === "text" || props.type === "range"))) {
    add({ value: props.value, checked: !props.checked });
  }
  return children;
}

/**
 * Replaces the widget that the cookbook's first home imports.
 * @type {(config: { options: Record<string, PageValue>, generateCommand: (values: PageValue) => string }) => void}
 */
function importedWidget({ options, generateCommand }) {
  /** @type {(option: PageValue, values: PageValue) => PageValue[]} */
  const items = (option, values) => option.getDynamicItems?.(values) ?? option.items ?? [];
  /** @type {(values: PageValue, entry: [string, PageValue]) => PageValue} */
  const initial = (values, [key, option]) => {
    const all = items(option, values);
    const ids = all.filter((item) => item.default).map((item) => item.id);
    return { ...values, [key]: option.type === "checkbox" ? ids : (ids[0] ?? all[0]?.id ?? option.default) };
  };
  /** @type {(ids: string[], id: string) => string[]} */
  const toggled = (ids, id) => (ids.includes(id) ? ids.filter((own) => own !== id) : [...ids, id]);
  const [values, setValues] = useState(() => Object.entries(options).reduce(initial, {}));
  for (const [key, option] of Object.entries(options).filter(([, option]) => option.condition?.(values) ?? true)) {
    for (const { id } of items(option, values).filter((item) => !item.disabled && !item.required)) {
      view.actions.push(() => setValues({ ...values, [key]: option.type === "checkbox" ? toggled(values[key], id) : id }));
    }
  }
  view.texts.push(generateCommand(values));
}

/** @type {(action: () => void) => void} */
function attempt(action) {
  try {
    action();
  } catch {
    // Effects and handlers that need a browser, such as those for the theme and the clipboard, throw.
  }
}

/**
 * Renders until the effects, which may correct other controls, change nothing more.
 * @type {(component: (props: object) => void, slots: PageValue[], earlier: Effect[]) => View}
 */
function settle(component, slots, earlier) {
  for (;;) {
    view = { slots, hooks: 0, effects: [], actions: [], texts: [] };
    component({});
    const due = view.effects.filter(({ inputs }, index) => !inputs || inputs !== earlier[index]?.inputs);
    const before = due.length && JSON.stringify(slots);
    due.forEach(({ run }) => attempt(run));
    if (!due.length || before === JSON.stringify(slots)) return view;
    earlier = view.effects;
  }
}

/** @type {(component: (props: object) => void, found: Found) => void} */
function playGenerator(component, found) {
  /** @type {(key: string, value: PageValue) => PageValue} The order in which boxes were checked makes no other state. */
  const sorted = (_, value) => (Array.isArray(value) && typeof value[0] === "string" ? [...value].sort() : value);
  /** @type {[PageValue[], Effect[]][]} */
  const pending = [[[], []]];
  const seen = new Set();
  const combinations = new Set();
  let next;
  while (seen.size < MAX_STATES && (next = pending.pop())) {
    const { slots, effects, actions, texts } = settle(component, ...next);
    if (combinations.size === combinations.add(JSON.stringify({ ...slots }, sorted)).size) continue;
    const choices = slots.flatMap((slot) => (slot && typeof slot === "object" ? Object.entries(slot) : [["", slot]]));
    const hw = choices.find(([key]) => HARDWARE_KEY.test(key))?.[1];
    const hardware = String(hw ?? choices.map(([, value]) => value).join(" "));
    texts.forEach((text) => found.commands.add(JSON.stringify({ hardware, isHardware: hw !== undefined, text })));
    for (const action of actions) {
      view.slots = [...slots];
      attempt(action);
      if (seen.size < seen.add(JSON.stringify(view.slots)).size) pending.push([view.slots, effects]);
    }
  }
  found.isPartial ||= pending.length > 0;
}
