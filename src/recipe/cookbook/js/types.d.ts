/** A value that upstream's code made. Nothing is known of its shape. */
type PageValue = any;

/** What a page offers. The items are JSON, so that equal ones count once. */
interface Found {
  cells: Set<string>;
  commands: Set<string>;
  isPartial: boolean;
}

/** One combination of a config's options. */
interface Run {
  picks: Map<string, PageValue>;
  readUnknown: boolean;
  selection: Record<string, PageValue>;
  selects: Record<string, PageValue>;
}

/** The parts of a page's `config` that are read. */
interface Config {
  cells: PageValue[];
  supportedHardware: string[];
  matchDims?: PageValue[];
  overlayDims?: PageValue[];
  playgroundFeatures?: PageValue;
  commandBuilder?: PageValue;
  resolveRecipe?: (cell: PageValue, selection: Run["selection"]) => PageValue;
}

/** An option on top of a cell. Every node of `path` must allow it. */
interface Offer {
  row?: PageValue;
  path: PageValue[];
  adds: PageValue;
}

/** A config's rows of options, by id. */
type Rows = Map<string, PageValue>;

/** The flag that each of the playground's controls sets. */
type Knobs = Record<string, string>;

interface Effect {
  run: () => void;
  inputs: string | undefined;
}

/** One render of a generator. `slots` is the state of its hooks. */
interface View {
  slots: PageValue[];
  hooks: number;
  effects: Effect[];
  actions: (() => void)[];
  texts: string[];
}
