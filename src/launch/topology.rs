//! Where a launch disagrees with its row on the engine, the parallel sizes or the workers.

use itertools::Itertools;

use super::Mismatch;
use super::allocation::{self, Workers};
use super::flags::catalog::Catalog;
use super::names::NAMES;
use super::srt::Recipe;
use crate::launch::config::{Entry, SearchSpaceRow, default_of};
use crate::launch::{Engine, Role, Scenario, Server, Setting};
use crate::syntax::Location;

/// A script does not say how many workers or GPUs it has, and may leave a size unknown.
pub(super) fn of_scripted(servers: &[Server], entry: &Entry, row: &SearchSpaceRow) -> Vec<Mismatch> {
    // Servers on one node that listen on different ports are replicas.
    let ports = servers.iter().filter(|_| !entry.multinode).filter_map(|server| server.args.known("port"));
    let replicas = ports.unique().count().max(1);
    let of_server = |server: &Server| {
        let engine = Setting::known("engine", server.engine.to_string(), server.at.clone());
        let role = RoleTopology { recipe: None, replicas, server, row, worker: worker_of(row, server.role) };
        let sizes = if server.unread.is_empty() { role.differences() } else { Vec::new() };
        other_engine(Some(engine).filter(|_| server.engine != Engine::Other), server.role, entry)
            .into_iter()
            .chain(sizes)
    };
    servers.iter().flat_map(of_server).collect()
}

pub(super) fn of_recipe(recipe: &Recipe, servers: &[Server], entry: &Entry, row: &SearchSpaceRow) -> Vec<Mismatch> {
    let of_role = |server: &Server| {
        RoleTopology { recipe: Some(recipe), replicas: 1, server, row, worker: worker_of(row, server.role) }
            .differences()
    };
    let own_engine = |server: &Server| {
        let named = ["engine", "engine.type"].into_iter().find_map(|key| recipe.of_role(server.role, key));
        let started = || Setting::known("engine", server.engine.to_string(), server.at.clone());
        let named = named.or_else(|| (row.scenario == Scenario::Video).then(started));
        other_engine(named, server.role, entry)
    };
    let workers = servers.iter().map(|server| {
        RoleTopology { recipe: Some(recipe), replicas: 1, server, row, worker: worker_of(row, server.role) }.workers()
    });
    other_engine(recipe.engine(), Role::Aggregated, entry)
        .into_iter()
        .chain(servers.iter().filter_map(own_engine))
        .chain(servers.iter().flat_map(of_role))
        .chain(missing_roles(recipe, servers, row))
        .chain(allocation::mismatches(recipe, &workers.flatten().collect_vec(), entry, row))
        .collect()
}

fn other_engine(engine: Option<Setting>, role: Role, entry: &Entry) -> Option<Mismatch> {
    let (master, recipe) = (entry.fields.get("framework")?.clone(), engine?);
    let [wanted, found] = [&master, &recipe].map(|named| Engine::of_framework(named.value.text()));
    let is_helper = role != Role::Decode && NAMES.prefill_engines.get(&wanted) == Some(&found);
    (wanted != Engine::Other && wanted != found && !is_helper).then_some(Mismatch::Differs { master, recipe })
}

/// The start of the names of the row's fields for a role. An aggregated worker used to be listed as `prefill`.
fn worker_of(row: &SearchSpaceRow, role: Role) -> &'static str {
    let is_listed = |worker: &&str| row.fields.iter().any(|field| field.name.starts_with(worker));
    match role {
        Role::Aggregated => ["worker.", "prefill."].into_iter().find(is_listed).unwrap_or(""),
        Role::Prefill => "prefill.",
        Role::Decode => "decode.",
    }
}

fn missing_roles(recipe: &Recipe, servers: &[Server], row: &SearchSpaceRow) -> Vec<Mismatch> {
    let lacks =
        |worker: &&str| !servers.is_empty() && servers.iter().all(|server| worker_of(row, server.role) != *worker);
    let counts = ["worker.", "prefill.", "decode."]
        .into_iter()
        .filter(lacks)
        .filter_map(|worker| row.fields.get(&format!("{worker}num-worker")));
    let at = recipe.location(recipe.root.get("roles").unwrap_or(recipe.root));
    let differs = |master: &Setting| Mismatch::Differs {
        master: master.clone(),
        recipe: Setting::known("workers", "0", at.clone()),
    };
    counts.filter(|count| count.value.text() != "0").map(differs).collect()
}

/// One server beside the fields of the row that describe it.
struct RoleTopology<'a> {
    recipe: Option<&'a Recipe<'a>>,
    replicas: usize,
    server: &'a Server,
    row: &'a SearchSpaceRow,
    worker: &'static str,
}

impl RoleTopology<'_> {
    fn differences(&self) -> Vec<Mismatch> {
        let workers = self.count("workers");
        let is_listed =
            self.worker.is_empty() || self.row.fields.iter().any(|field| field.name.starts_with(self.worker));
        if !is_listed && self.recipe.is_none() {
            return Vec::new();
        } else if !is_listed {
            let recipe = workers.unwrap_or_else(|| Setting::known("workers", "1", self.server.at.clone()));
            return vec![Mismatch::Differs { master: self.field("num-worker", "0"), recipe }];
        }
        let mut pairs = self.parallelism();
        if let Some((_, width)) = pairs.iter_mut().find(|(master, _)| master.name.starts_with("tp")) {
            *width = times(width.clone(), Setting::known("servers", self.replicas.to_string(), self.server.at.clone()));
        }
        pairs.extend(workers.map(|workers| (self.field("num-worker", "1"), workers)));
        let gpus = self.row.fields.get(&format!("{}gpus-per-worker", self.worker)).cloned();
        pairs.extend(gpus.zip(self.count("gpus")));
        let differ = |(master, recipe): &(Setting, Setting)| match (&*master.name, &*recipe.name) {
            // One side gives a size, and the other only says whether it is above 1.
            (_, "enable-expert-parallel") => is_on(master) != is_on(recipe),
            (field, _) if field.ends_with("dp-attn") => is_on(master) != is_on(recipe),
            _ => master.value != recipe.value,
        };
        pairs.retain(|(_, found)| found.value.known().is_some());
        pairs.into_iter().filter(differ).map(|(master, recipe)| Mismatch::Differs { master, recipe }).collect()
    }

    /// Each size of the row, with the setting that the engine takes it from.
    fn parallelism(&self) -> Vec<(Setting, Setting)> {
        let size = |field, flag| (self.field(field, "1"), self.flag(flag, "1"));
        let dp_attention = |flag, default| (self.field("dp-attn", "false"), self.flag(flag, default));
        let expert_switch = || (self.field("ep", "1"), self.flag("enable-expert-parallel", "false"));
        let mut pairs = match self.server.engine {
            _ if self.row.scenario == Scenario::Video => return vec![size("gpus", "num-gpus")],
            _ if self.row.scenario == Scenario::Unknown => return Vec::new(),
            Engine::Vllm => vec![
                (self.field("tp", "1"), self.vllm_width()),
                expert_switch(),
                dp_attention("data-parallel-size", "1"),
                size("pcp-size", "prefill-context-parallel-size"),
            ],
            Engine::Sglang => self.sglang(),
            Engine::Trtllm => vec![
                size("tp", "tensor_parallel_size"),
                size("ep", "moe_expert_parallel_size"),
                dp_attention("enable_attention_dp", "false"),
            ],
            Engine::Atom => {
                // srt-slurm works ATOM's tensor size out from the worker's GPUs.
                let is_given = self.recipe.is_none() || self.server.first_of(&["tensor-parallel-size"]).is_some();
                let width = is_given.then(|| (self.field("tp", "1"), self.vllm_width()));
                [expert_switch(), dp_attention("enable-dp-attention", "false")].into_iter().chain(width).collect()
            }
            _ => return self.listed_sizes(),
        };
        pairs.push(size("pp", "pipeline-parallel-size"));
        if matches!(self.server.engine, Engine::Vllm | Engine::Atom) {
            pairs.push(size("dcp-size", "decode-context-parallel-size"));
        }
        pairs
    }

    /// The catalog's `row-sizes`: each field is the product of its flags. An engine may work out a size that it lacks.
    fn listed_sizes(&self) -> Vec<(Setting, Setting)> {
        let pair = |(field, flags): (&String, &Vec<String>)| {
            self.server.first_of(flags.get(..1)?)?;
            let product = flags.iter().map(|flag| self.flag(flag, "1")).reduce(times)?;
            Some((self.field(field, default_of(field).unwrap_or("1")), product))
        };
        Catalog::of(self.server.engine).row_sizes.iter().filter_map(pair).collect()
    }

    /// `None` where the row gives no sizes for this role.
    fn workers(&self) -> Option<Workers> {
        let tensor = number(self.row.fields.get(&format!("{}tp", self.worker))?)?;
        let tensor = if self.server.engine == Engine::Vllm { number(&self.vllm_ranks())? } else { tensor };
        let [stages, contexts] = ["pp", "pcp-size"].map(|size| number(&self.field(size, "1")));
        let declared = self.row.fields.get(&format!("{}gpus-per-worker", self.worker)).cloned();
        Some(Workers {
            role: self.server.role,
            count: number(&self.field("num-worker", "1"))?,
            gpus_each: tensor.saturating_mul(stages?).saturating_mul(contexts?),
            given: declared.or_else(|| self.count("gpus")),
        })
    }

    fn vllm_ranks(&self) -> Setting {
        times(self.flag("tensor-parallel-size", "1"), self.flag("data-parallel-size", "1"))
    }

    /// vLLM spreads DP attention over data-parallel ranks, all of which the row's `tp` counts. A multi-node row that
    /// states its GPUs may give the tensor size alone, as nothing is then divided by `tp`. The same holds for
    /// fixed-length results of a disaggregated recipe, whose GPUs srt-slurm counts.
    fn vllm_width(&self) -> Setting {
        let tensor = self.flag("tensor-parallel-size", "1");
        let ranks = self.vllm_ranks();
        let states_gpus = !self.worker.is_empty() && self.field("gpus-per-worker", "").value == ranks.value;
        let is_counted =
            self.recipe.is_some() && self.server.role != Role::Aggregated && self.row.scenario != Scenario::Agentic;
        let states_none = self.row.fields.get(&format!("{}gpus-per-worker", self.worker)).is_none();
        if (states_gpus || (is_counted && states_none)) && self.field("tp", "1").value == tensor.value {
            tensor
        } else {
            ranks
        }
    }

    /// SGLang cuts DP attention and context parallelism out of its tensor group. Without DP attention, each
    /// data-parallel rank is another replica on GPUs of its own.
    fn sglang(&self) -> Vec<(Setting, Setting)> {
        let tensor = self.flag("tensor-parallel-size", "1");
        let attention = match self.server.first_of(&["enable-dp-attention", "attn-dp-size"]) {
            Some(given) => given.clone(),
            None => self.flag("enable-dp-attention", "false"),
        };
        let ranks = if is_on(&attention) {
            tensor.clone()
        } else {
            times(tensor.clone(), self.flag("data-parallel-size", "1"))
        };
        // An all-to-all backend makes the expert group as wide as the tensor group.
        let is_implied = self.flag("moe-a2a-backend", "none").value.text() != "none" && is_on(&self.field("ep", "1"));
        vec![
            (times(self.field("tp", "1"), self.field("pcp-size", "1")), ranks),
            (self.field("ep", "1"), if is_implied { tensor } else { self.flag("expert-parallel-size", "1") }),
            (self.field("dp-attn", "false"), attention),
        ]
    }

    fn count(&self, what: &str) -> Option<Setting> {
        self.recipe?.count(self.server.role, what)
    }

    fn field(&self, name: &str, default: &str) -> Setting {
        let name = format!("{}{name}", self.worker);
        or_default(self.row.fields.get(&name), &name, default, &self.row.at)
    }

    fn flag(&self, name: &str, default: &str) -> Setting {
        or_default(self.server.first_of(&[name]), name, default, &self.server.at)
    }
}

fn or_default(given: Option<&Setting>, name: &str, default: &str, at: &Location) -> Setting {
    given.cloned().unwrap_or_else(|| Setting::known(name, default, at.clone()))
}

fn times(size: Setting, factor: Setting) -> Setting {
    match number(&size).zip(number(&factor)) {
        Some((left, right)) if right > 1 => Setting::known(
            format!("{} × {}", size.name, factor.name),
            left.saturating_mul(right).to_string(),
            factor.at,
        ),
        None if number(&size).is_some() => factor,
        _ => size,
    }
}

pub(super) fn number(setting: &Setting) -> Option<u64> {
    setting.value.known()?.parse().ok()
}

fn is_on(setting: &Setting) -> bool {
    number(setting).map_or_else(|| setting.switch() == Some(true), |size| size > 1)
}
