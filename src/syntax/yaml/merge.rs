//! Laying one tree over another.

use std::sync::Arc;

use super::{Data, Node};

impl Node {
    /// Maps merge, a null deletes its key, and anything else replaces.
    pub fn overlay(&mut self, top: &Node) {
        let (Data::Map(ours), Data::Map(theirs)) = (&mut self.data, &top.data) else {
            *self = top.clone();
            return;
        };
        for (key, node) in theirs {
            match ours.get_mut(key) {
                _ if node.data == Data::Null => drop(ours.shift_remove(key)),
                Some(old) => old.overlay(node),
                None => drop(ours.insert(key.clone(), node.clone())),
            }
        }
        (self.line, self.origin) = (top.line, top.origin.clone());
    }

    /// Makes every node remember its file, so that it can be merged into the tree of another.
    pub fn mark_origin(&mut self, path: &Arc<str>) {
        self.origin = Some(path.clone());
        match &mut self.data {
            Data::List(items) => items.iter_mut().for_each(|item| item.mark_origin(path)),
            Data::Map(map) => map.values_mut().for_each(|node| node.mark_origin(path)),
            _ => {}
        }
    }
}
