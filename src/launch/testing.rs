//! Pull requests that add one config with an srt-slurm recipe, for unit tests.

use crate::analysis::{Analysis, analyse};
use crate::facts::testing::snapshot;
use crate::policy::{self, Policy, Profile};

pub const KEY: &str = "m1-fp8-gb200";
pub const FIXED: &str = "fixed-seq-len";
pub const AGENTIC: &str = "agentic-coding";

/// Paths with their texts.
pub type Texts<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
pub struct Submission {
    pub policy: Policy,
    pub framework: &'static str,
    pub multinode: bool,
    pub scenario: &'static str,
    /// The search space, as a flow list without its outer brackets.
    pub rows: String,
    pub recipe: String,
    pub on_main: Vec<(String, String)>,
    pub also_changed: Vec<(String, String)>,
}

impl Submission {
    /// A single-node config of the e2e layout, whose one role has these flags and variables.
    pub fn e2e(framework: &'static str, scenario: &'static str, args: &str, env: &str) -> Self {
        Self {
            policy: Policy::builtin(Profile::E2e),
            framework,
            multinode: false,
            scenario,
            rows: "{tp: 1, spec-decoding: mtp, conc-list: [4], srt-recipe: r.yaml}".to_owned(),
            recipe: format!("roles:\n  agg:\n    args: {{{args}}}\n    env: {{{env}}}\n"),
            on_main: Vec::new(),
            also_changed: Vec::new(),
        }
    }

    /// A multi-node config of the flat layout, whose decode role has these flags and variables.
    pub fn flat(engine: &str, scenario: &'static str, args: &str, env: &str) -> Self {
        let framework = ["dynamo-vllm", "dynamo-sglang", "dynamo-trtllm", "atom-disagg"]
            .into_iter()
            .find(|name| name.contains(engine));
        let recipe = format!(
            "backend:\n  {engine}_config:\n    prefill: {{}}\n    decode: {{{args}}}\n  decode_environment: {{{env}}}\n"
        );
        Self {
            policy: Policy::builtin(Profile::Flat),
            multinode: true,
            recipe,
            ..Self::e2e(framework.unwrap(), scenario, "", "")
        }
        .exporting("CONFIG_FILE=recipes/m1/r.yaml")
    }

    pub fn exporting(self, settings: &str) -> Self {
        self.rows(&format!("{{spec-decoding: mtp, conc-list: [4], prefill: {{additional-settings: [{settings}]}}}}"))
    }

    pub fn rows(self, rows: &str) -> Self {
        Self { rows: rows.to_owned(), ..self }
    }

    pub fn recipe(self, recipe: &str) -> Self {
        Self { recipe: recipe.to_owned(), ..self }
    }

    pub fn and_recipe(self, more: &str) -> Self {
        Self { recipe: format!("{}{more}\n", self.recipe), ..self }
    }

    pub fn on_main(mut self, path: &str, text: &str) -> Self {
        self.on_main.push((path.to_owned(), text.to_owned()));
        self
    }

    pub fn changing(mut self, path: &str, text: &str) -> Self {
        self.also_changed.push((path.to_owned(), text.to_owned()));
        self
    }

    pub fn master_path(&self) -> String {
        format!("{}nvidia-master.yaml", self.policy.paths.configs[0])
    }

    pub fn recipe_path(&self) -> String {
        let nodes = if self.multinode { "multi" } else { "single" };
        format!("{}{nodes}_node/srt-slurm-recipes/m1/r.yaml", self.policy.paths.benchmarks)
    }

    pub fn master(&self) -> String {
        let Self { framework, multinode, scenario, rows, .. } = self;
        format!(
            "{KEY}:\n  image: vendor/engine:v1\n  model: lab/Model-One\n  model-prefix: m1\n  precision: fp8\n  \
             framework: {framework}\n  runner: cluster:gb200-nv\n  multinode: {multinode}\n  srt-recipe-dir: m1\n  \
             scenarios:\n    {scenario}:\n    - search-space: [{rows}]\n"
        )
    }

    /// The same files already on main, so that a test can change only some.
    pub fn merged(self) -> Self {
        let files = [(self.master_path(), self.master()), (self.recipe_path(), self.recipe.clone())];
        files.iter().fold(self, |submission, (path, text)| submission.on_main(path, text))
    }

    /// Hands `read` the files of main and those that the pull request changes.
    pub fn read<T>(&self, read: impl FnOnce(Texts, Texts) -> T) -> T {
        let own = [(self.master_path(), self.master()), (self.recipe_path(), self.recipe.clone())];
        let blank = [(self.master_path(), "# no entries\n".to_owned())];
        fn texts<'a>(first: &'a [(String, String)], then: &'a [(String, String)]) -> Vec<(&'a str, &'a str)> {
            first.iter().chain(then).map(|(path, text)| (&**path, &**text)).collect()
        }
        read(&texts(&blank, &self.on_main), &texts(&own, &self.also_changed))
    }

    pub fn analysis(&self) -> Analysis {
        self.read(analysis_of)
    }
}

pub fn analysis_of(base: Texts, changed: Texts) -> Analysis {
    let snapshot = snapshot(base, changed);
    analyse(snapshot.sides(), &policy::load(snapshot.sides().main).unwrap(), "", None)
}

/// A changelog entry of pull request `number`, with any further lines.
pub fn changelog_entry(key: &str, number: &str, more: &str) -> String {
    format!(
        "- config-keys: ['{key}']\n  description: [Tune it.]\n  pr-link: https://github.com/example/benchmarks/pull/{number}\n  {more}\n"
    )
}
