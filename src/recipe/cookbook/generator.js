// A generator page: plays every combination of its controls, and collects each command that it shows.

const MAX_STATES = 20000;
const HARDWARE_KEY = /^(hw|hardware|platform|gpu|device)_?(type|platform)?$/i;

// What the render in progress has seen. `slots` is the state of its hooks.
let view;

function useState(initial) {
  const { slots } = view, index = view.hooks++;
  if (index === slots.length) slots.push(typeof initial === "function" ? initial() : initial);
  return [slots[index], (next) => (view.slots[index] = typeof next === "function" ? next(view.slots[index]) : next)];
}
const useEffect = (run, inputs) => view.effects.push({ run, inputs: JSON.stringify(inputs) });
const useMemo = (make) => make(), useCallback = (callback) => callback, useRef = (current) => ({ current });
const React = { useState, useEffect, useMemo, useCallback, useRef };

function $element(tag, props, ...children) {
  if (typeof tag === "function") return tag({ ...props, children });
  if (tag === null && props.config?.generateCommand) return ConfigGenerator(props.config);
  if (tag === "pre") view?.texts.push(children.flat(Infinity).filter((child) => typeof child === "string").join(""));
  if (props.disabled) return children;
  if (tag === "option") return { value: props.value };
  const act = props.onChange ?? props.onClick, add = (target) => view?.actions.push(() => act({ target }));
  if (act && tag === "select") children.flat(Infinity).forEach((option) => option?.value && add(option));
  else if (act && (props.type === "checkbox" || !(props.checked || props.type === "text" || props.type === "range"))) {
    add({ value: props.value, checked: !props.checked });
  }
  return children;
}

// Stands in for the widget that the cookbook's first home imports.
function ConfigGenerator({ options, generateCommand }) {
  const items = (option, values) => option.getDynamicItems?.(values) ?? option.items ?? [];
  const initial = (values, [key, option]) => {
    const all = items(option, values), ids = all.filter((item) => item.default).map((item) => item.id);
    return { ...values, [key]: option.type === "checkbox" ? ids : (ids[0] ?? all[0]?.id ?? option.default) };
  };
  const [values, setValues] = useState(() => Object.entries(options).reduce(initial, {}));
  for (const [key, option] of Object.entries(options).filter(([, option]) => option.condition?.(values) ?? true)) {
    const toggled = (id) => (values[key].includes(id) ? values[key].filter((own) => own !== id) : [...values[key], id]);
    for (const { id } of items(option, values).filter((item) => !item.disabled && !item.required)) {
      view.actions.push(() => setValues({ ...values, [key]: option.type === "checkbox" ? toggled(id) : id }));
    }
  }
  view.texts.push(generateCommand(values));
}

// Effects and handlers that need a browser, such as those for the theme and the clipboard, throw.
function attempt(action) {
  try { action(); } catch {}
}

// Renders until the effects, which may correct other controls, change nothing more.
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

function playGenerator(component, found) {
  // The order in which boxes were checked makes no other state.
  const sorted = (_, value) => (Array.isArray(value) && typeof value[0] === "string" ? [...value].sort() : value);
  const pending = [[[], []]], seen = new Set(), combinations = new Set();
  while (pending.length && seen.size < MAX_STATES) {
    const { slots, effects, actions, texts } = settle(component, ...pending.pop());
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
