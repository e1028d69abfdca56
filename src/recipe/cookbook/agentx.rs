//! The data of the cookbook's AgentX explorer. A cell lists the processes of a deployment for each router, as blocks.
//! A block is given in full or as its difference from another, and the cell's later points patch its blocks.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Snippet, list, text};
use crate::launch::{Engine, Setting, flags};
use crate::recipe::commands;
use crate::recipe::model::DocumentedCommand;
use crate::syntax::javascript::is_computed;
use crate::syntax::yaml::{Data, Node};
use crate::syntax::{Location, Word};

/// Far more than any real chain of references, and it stops a circular one.
const MAX_CHAIN_LEN: usize = 200;

#[derive(Clone, Default)]
struct Block<'n> {
    fields: IndexMap<&'n str, &'n Node>,
    /// The values of each flag, and its line.
    args: IndexMap<&'n str, (&'n [Node], u32)>,
    env: IndexMap<&'n str, &'n Node>,
}

pub(super) fn is_explorer(data: &Node) -> bool {
    list(data, "cells").iter().any(|cell| cell.get("routers").is_some()) && !is_computed(data)
}

/// A command for each worker.
pub(super) fn read(snippet: &Snippet, data: &Node) -> Vec<DocumentedCommand> {
    let mut documented = Vec::new();
    for cell in list(data, "cells") {
        let hardware = text(cell, "hw").map(|gpu| vec![gpu.to_owned()]);
        let (Some(blocks), Some(_), Some(checkpoint)) = (blocks(data, cell), &hardware, text(cell, "ckpt")) else {
            documented.push(DocumentedCommand { hardware, ..snippet.computed_at(cell.line) });
            continue;
        };
        for worker in blocks.iter().filter(|block| block.field("kind").and_then(Node::as_str) == Some("worker")) {
            let command = worker.command(checkpoint, &snippet.file.with_line(cell.line));
            documented.push(DocumentedCommand { hardware: hardware.clone(), ..command });
        }
    }
    documented.extend(snippet.module.first_effect.map(|line| snippet.computed_at(line)));
    documented
}

/// The blocks of every router and point. `None` if a reference leads nowhere.
fn blocks<'n>(data: &'n Node, cell: &'n Node) -> Option<Vec<Block<'n>>> {
    let whole = |entry| resolve(data, cell, entry, MAX_CHAIN_LEN);
    let mut blocks = Vec::new();
    for (name, router) in cell.get("routers")?.entries() {
        let first: Vec<_> = router.get("blocks")?.items().iter().map(whole).collect::<Option<_>>()?;
        blocks.extend_from_slice(&first);
        for patch in list(cell, "points").iter().filter_map(|point| point.get("patch")?.get(name)) {
            for entry in list(patch, "replace") {
                blocks.push(whole(entry)?);
            }
            for (block, change) in first.iter().zip(patch.items()) {
                blocks.push(change.get("block").map_or_else(|| Some(block.clone().changed(change)), whole)?);
            }
        }
    }
    Some(blocks)
}

/// `ref` is a cell, a router and a block; `from` is a block of the router with which this cell was submitted.
fn resolve<'n>(data: &'n Node, cell: &'n Node, entry: &'n Node, chain: usize) -> Option<Block<'n>> {
    let nth = |node: &'n Node, key, index: &Node| list(node, key).get(usize::try_from(index.as_u64()?).ok()?);
    let base = |cell: &'n Node, router: &Node, index| {
        let entry = nth(cell.get("routers")?.get(router.as_str()?)?, "blocks", index)?;
        resolve(data, cell, entry, chain.checked_sub(1)?)
    };
    let mut block = match (entry.get("ref").map(Node::items), entry.get("from")) {
        (Some([other, router, index]), _) => base(nth(data, "cells", other)?, router, index)?,
        (Some(_), _) => return None,
        (None, Some(index)) => base(cell, cell.get("submitted")?, index)?,
        (None, None) => Block::default(),
    };
    if let Some(instead) = entry.at("diff.block") {
        return resolve(data, cell, instead, chain.checked_sub(1)?);
    }
    let dropped = list(entry, "drop").iter().filter_map(Node::as_str).collect_vec();
    block.fields.retain(|key, _| !dropped.contains(key));
    block.fields.extend(entry.entries());
    if entry.get("args").is_some() || dropped.contains(&"args") {
        let args = list(entry, "args").iter().map(|arg| {
            let (flag, values) = arg.items().split_first()?;
            Some((flag.as_str()?, (values, arg.line)))
        });
        block.args = args.collect::<Option<_>>()?;
    }
    if entry.get("env").is_some() || dropped.contains(&"env") {
        block.env = entry.get("env").into_iter().flat_map(Node::entries).collect();
    }
    if let Some(change) = entry.get("diff") {
        block = block.changed(change);
    }
    if let Some(index) = entry.get("envRef") {
        block.env = nth(data, "envs", index)?.entries().collect();
    }
    Some(block)
}

impl<'n> Block<'n> {
    fn field(&self, key: &str) -> Option<&'n Node> {
        self.fields.get(key).copied()
    }

    /// `null` takes a flag or a variable away.
    fn changed(mut self, change: &'n Node) -> Self {
        let changes = |key| change.get(key).into_iter().flat_map(Node::entries);
        for (flag, values) in changes("args") {
            self.args.shift_remove(flag);
            self.args.extend((values.data != Data::Null).then_some((flag, (values.items(), values.line))));
        }
        self.env.extend(changes("env"));
        self
    }

    /// The cell names the checkpoint for a worker that is given a path.
    fn command(&self, checkpoint: &str, cell: &Location) -> DocumentedCommand {
        let word = |text: String, line| Word { value: commands::value(text), at: cell.with_line(line) };
        let argv = self.args.iter().flat_map(|(flag, (values, line))| {
            [flag.to_string()].into_iter().chain(values.iter().filter_map(Node::scalar)).map(|text| word(text, *line))
        });
        let mut args = flags::from_argv(Engine::Sglang, &argv.collect_vec()).0;
        if !args.known("model").is_some_and(flags::is_hub_id) {
            args.set(Setting::known("model", checkpoint, cell.clone()));
        }
        let env = self.env.iter().filter_map(|(name, node)| {
            let Word { value, at } = word(node.scalar()?, node.line);
            Some(Setting::new(name.to_string(), value, at))
        });
        let command = DocumentedCommand::new(Engine::Sglang, args.iter().cloned().chain(env).collect());
        let nodes = self.field("nodes_per_worker").and_then(Node::as_u64);
        DocumentedCommand {
            checkpoints: args.known("model").into_iter().map(str::to_owned).collect(),
            multinode_only: command.role.is_some() || nodes.is_some_and(|nodes| nodes > 1),
            ..command
        }
    }
}
