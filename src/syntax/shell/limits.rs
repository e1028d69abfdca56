//! Budgets of one evaluation. They count work, not time, so the same script always gives the same trace.

/// Commands and loop turns, with one more for each `BYTES_PER_UNIT` of text that they handle.
pub const WORK: usize = 300_000;
pub const BYTES_PER_UNIT: usize = 256;
pub const STEPS: usize = 20_000;
pub const TEXT_BYTES: usize = 1 << 20;
pub const WORDS: usize = 20_000;

/// Blocks, calls and substitutions inside one another, while evaluating.
pub const DEPTH: usize = 100;
/// Blocks inside one another in one file. The parser recurses on them.
pub const BLOCK_NESTING: usize = 50;
/// Parentheses and `case`s, or expansions in one word. The parser's time doubles with each.
pub const COSTLY_NESTING: usize = 12;

/// How often one command is read again for other values of its variables. Further values count as unknown.
pub const FORKS: usize = 64;
/// The same when every command is reached, where values matter less than being reached.
pub const FORKS_OF_EVERYTHING: usize = 8;
/// Each time that this much work is done, commands are read again a quarter as often.
pub const WORK_PER_TAPER: usize = 10_000;
/// A command that takes more work than this is not read again for still more values.
pub const COSTLY_COMMAND: usize = 500;
/// Turns of a loop that asks the outside world, after which what it changes counts as unknown.
pub const POLLS: usize = 32;
