//! The names of a running script. Every command takes a copy, so copies share all that neither has changed.

use std::hash::{BuildHasher, Hasher};
use std::rc::Rc;

use compact_str::CompactString;
use foldhash::quality::FixedState;

use super::choice::{Assumption, Choice};
use super::state::Item;

const BUCKETS: usize = 32;
const ABSENT: &Choice = &Choice::Is(Item::Absent);

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Variable,
    /// Holds a success for each variable that is exported.
    Export,
    Function,
    /// The shell's own: `ARGUMENTS`, `DIRECTORIES` and `EXPORTS_ALL`.
    Shell,
    File,
}

pub struct Entry {
    pub space: Space,
    pub name: CompactString,
    value: Choice,
}

/// Entries with their hashes. None is ever removed, so copies keep those that they share in the same places.
type Bucket = Rc<Vec<(u64, Rc<Entry>)>>;

#[derive(Clone)]
pub struct Store(Rc<[Bucket; BUCKETS]>);

impl Default for Store {
    fn default() -> Self {
        let empty = Bucket::default();
        Self(Rc::new(std::array::from_fn(|_| empty.clone())))
    }
}

/// The hash of a name, and its bucket.
fn place(space: Space, name: &str) -> (u64, usize) {
    let mut hasher = FixedState::with_seed(space as u64).build_hasher();
    hasher.write(name.as_bytes());
    let hash = hasher.finish();
    (hash, hash as usize % BUCKETS)
}

fn index_in(bucket: &Bucket, hash: u64, space: Space, name: &str) -> Option<usize> {
    bucket.iter().position(|(own, entry)| *own == hash && entry.space == space && entry.name == name)
}

impl Store {
    pub fn get(&self, space: Space, name: &str) -> &Choice {
        let (hash, bucket) = place(space, name);
        let bucket = &self.0[bucket];
        index_in(bucket, hash, space, name).map_or(ABSENT, |index| &bucket[index].1.value)
    }

    pub fn set(&mut self, space: Space, name: &str, value: Choice) {
        let (hash, bucket) = place(space, name);
        let index = index_in(&self.0[bucket], hash, space, name);
        let is_absent = |choice: &Choice| matches!(choice, Choice::Is(Item::Absent));
        if is_absent(&value) && index.is_none_or(|index| is_absent(&self.0[bucket][index].1.value)) {
            return;
        }
        let entry = (hash, Rc::new(Entry { space, name: name.into(), value }));
        let bucket = Rc::make_mut(&mut Rc::make_mut(&mut self.0)[bucket]);
        match index {
            Some(index) => bucket[index] = entry,
            None => bucket.push(entry),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|bucket| bucket.is_empty())
    }

    pub fn names(&self, space: Space) -> Vec<CompactString> {
        let entries = self.0.iter().flat_map(|bucket| bucket.iter());
        entries.filter(|(_, entry)| entry.space == space).map(|(_, entry)| entry.name.clone()).collect()
    }

    /// The names that either has set since they were one, be it to the same value.
    pub fn written_apart(&self, other: &Self) -> Vec<Rc<Entry>> {
        let mut found = Vec::new();
        if Rc::ptr_eq(&self.0, &other.0) {
            return found;
        }
        for (ours, theirs) in self.0.iter().zip(other.0.iter()).filter(|(ours, theirs)| !Rc::ptr_eq(ours, theirs)) {
            let is_shared = |index, entry, other: &Bucket| {
                <[_]>::get(other, index).is_some_and(|(_, other): &(u64, Rc<Entry>)| Rc::ptr_eq(entry, other))
            };
            let changed = ours.iter().enumerate().filter(|(index, (_, entry))| !is_shared(*index, entry, theirs));
            let added = theirs.iter().enumerate().filter(|(index, (hash, entry))| {
                !is_shared(*index, entry, ours) && index_in(ours, *hash, entry.space, &entry.name).is_none()
            });
            found.extend(changed.chain(added).map(|(_, (_, entry))| entry.clone()));
        }
        found
    }

    /// The names that have another value in `other`.
    pub fn differences(&self, other: &Self) -> Vec<Rc<Entry>> {
        let mut found = self.written_apart(other);
        found.retain(|entry| !self.get(entry.space, &entry.name).same(other.get(entry.space, &entry.name)));
        found
    }

    pub fn merge(&mut self, guard: &Rc<[Assumption]>, guarded: &Self) {
        for entry in self.differences(guarded) {
            let (space, name) = (entry.space, &entry.name);
            self.set(space, name, Choice::when(guard, guarded.get(space, name), self.get(space, name)));
        }
    }
}
