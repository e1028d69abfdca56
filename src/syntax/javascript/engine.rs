//! Running a script in QuickJS. It has no files, network, clock or modules, and its limits count steps, not time.

use rquickjs::context::intrinsic::{Eval, Json, MapSet, Promise, Proxy, RegExp, RegExpCompiler};
use rquickjs::{CatchResultExt, Context, Runtime};
use serde::de::DeserializeOwned;

const MAX_STACK_BYTES: usize = 512 << 10;
const MAX_MEMORY_BYTES: usize = 256 << 20;
/// The engine asks after every 10,000 calls and jumps.
const MAX_POLLS: u32 = 5000;

/// The value of `script`, which must be JSON text; or why there is none.
pub fn run<T: DeserializeOwned>(script: &str) -> Result<T, String> {
    let runtime = Runtime::new().map_err(|error| error.to_string())?;
    runtime.set_max_stack_size(MAX_STACK_BYTES);
    runtime.set_memory_limit(MAX_MEMORY_BYTES);
    let mut polls = 0;
    runtime.set_interrupt_handler(Some(Box::new(move || {
        polls += 1;
        polls > MAX_POLLS
    })));
    let context = Context::custom::<(Eval, Json, MapSet, Promise, Proxy, RegExp, RegExpCompiler)>(&runtime);
    let script = format!("Math.random = () => 0;{script}");
    let json = context
        .map_err(|error| error.to_string())?
        .with(|context| context.eval::<String, _>(script).catch(&context).map_err(|error| error.to_string()))?;
    serde_json::from_str(&json).map_err(|error| error.to_string())
}
