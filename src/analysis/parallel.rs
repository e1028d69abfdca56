//! Reads launches on two threads. Parsed scripts cannot be shared, so each thread has readers of its own.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{iter, thread};

use itertools::Itertools;

use super::reading::{Reading, edited_library_functions};
use crate::facts::ReadLog;
use crate::launch::rows::Rows;

impl Reading<'_> {
    /// The result of `read` for each item, in order. It is given the rows of the head and of the merge base.
    pub fn read_each<T: Sync, R: Send>(&self, items: &[T], read: impl Fn(&Rows, &Rows, &T) -> R + Sync) -> Vec<R> {
        let Self { sides, policy, second_thread, .. } = *self;
        // Each thread takes the next item, since their costs differ a lot.
        let next = AtomicUsize::new(0);
        let work = |head: &Rows, base: &Rows| {
            let indexes = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            indexes.map_while(|index| Some((index, read(head, base, items.get(index)?)))).collect_vec()
        };
        let work_apart = || {
            let (edited, logs) = (edited_library_functions(sides, policy), [sides.head, sides.base].map(ReadLog::new));
            let [head, base] = &logs.each_ref().map(|log| Rows::new(log, policy, edited.clone()));
            work(head, base)
        };
        let results = thread::scope(|scope| {
            let spawn = |bytes| thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work_apart).ok();
            let helper = second_thread.filter(|_| items.len() > 1).and_then(spawn);
            let mut results = work(&self.head.rows, &self.base.rows);
            results.extend(helper.into_iter().flat_map(|own| own.join().unwrap_or_else(|cause| resume_unwind(cause))));
            results
        });
        results.into_iter().sorted_by_key(|(index, _)| *index).map(|(_, result)| result).collect()
    }
}
