//! Check 14: a launch has what all of its siblings have.

use super::outcome::{code, code_list};
use super::{CheckContext, Finding, Outcome};
use crate::launch::siblings::{Omission, RULES, SiblingGroup};
use crate::launch::{Launch, Server, flags};

pub fn check(context: &CheckContext) -> Outcome {
    let analysis = &context.analysis;
    if analysis.launches.iter().all(|launch| launch.servers.is_empty()) {
        return Outcome::na("no launch that can be read is affected");
    }
    Outcome::pass("no launch lacks a setting that all of its siblings have")
        .with(analysis.siblings.omissions.iter().map(|own| omission(own, &analysis.launches_before)))
        .with(analysis.launches.iter().filter_map(|launch| new_prefix_cache(launch, &analysis.launches_before)))
}

fn omission(Omission { flag, group, lacking, siblings }: &Omission, before: &[Launch]) -> Finding {
    let shared = match group {
        SiblingGroup::Model(prefix) => code(prefix),
        SiblingGroup::Engine { framework, hardware, is_speculative } => {
            let speculation = if *is_speculative { "with" } else { "without" };
            format!("{} on {} {speculation} speculation", code(framework), code(hardware))
        }
    };
    let names = code_list(lacking.iter().map(|(name, _)| name));
    let message =
        format!("{} is missing from {names}; all {} other scripts for {shared} have it", code(flag), siblings.len());
    let example = siblings.first().map(|line| format!(", as {} does", code(line))).unwrap_or_default();
    let finding = Finding::warn(message).fix(format!("Add {}{example}, unless it is left out on purpose.", code(flag)));
    let finding = lacking.iter().fold(finding, |finding, (_, line)| finding.at(line));
    let lacked = |(name, _): &(String, _)| {
        let mut servers = before.iter().filter(|old| old.name() == name).flat_map(|old| &old.servers).peekable();
        servers.peek().is_some() && servers.all(|old| old.args.get(&flags::canonical(old.engine, flag)).is_none())
    };
    if lacking.iter().all(lacked) { finding.already_on_main() } else { finding }
}

/// Whether the prefix cache is on, where the launch says.
fn caches_prefixes(server: &Server) -> Option<bool> {
    let switch = RULES.prefix_caching.get(&server.engine)?;
    Some(server.args.switch(&flags::canonical(server.engine, &switch.flag))? == switch.enabling)
}

/// The engines cache by default, so dropping the switch that stopped them enables it too.
fn new_prefix_cache(launch: &Launch, before: &[Launch]) -> Option<Finding> {
    let is_fixed = |launch: &Launch| launch.target.scenario.is_fixed_length();
    let earlier = before.iter().filter(|old| old.name() == launch.name() && is_fixed(old));
    let earlier: Vec<Option<bool>> = earlier.flat_map(|old| &old.servers).map(caches_prefixes).collect();
    if !is_fixed(launch) || earlier.contains(&Some(true)) {
        return None;
    }
    let was_off = !earlier.is_empty() && !earlier.contains(&None);
    let enables = |server: &&Server| caches_prefixes(server).unwrap_or(was_off && server.unread.is_empty());
    let server = launch.servers.iter().find(enables)?;
    let name = flags::canonical(server.engine, &RULES.prefix_caching.get(&server.engine)?.flag);
    let finding =
        Finding::warn(format!("{} newly enables prefix caching on a fixed-length benchmark", code(launch.name())));
    let line = server.args.get(&name).map_or(&server.at, |setting| &setting.at);
    Some(finding.at(line).fix("Turn it off, so that repeated prompts are not served from the cache."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Status;

    const COMPLETE: &str = "vllm serve $MODEL --trust-remote-code --block-size 16";

    /// Each script belongs to an entry with this model prefix and hardware. The first is changed to `after`.
    fn outcome(scripts: &[(&str, &str, &str)], after: &str) -> Outcome {
        let entry = |(prefix, hardware, _): &(&str, &str, &str)| {
            format!(
                "{prefix}-{hardware}: {{model: m, model-prefix: {prefix}, precision: fp8, framework: vllm, runner: {hardware},\n  \
                 seq-len-configs: [{{isl: 8192, osl: 1024, search-space: [{{tp: 8, conc-list: [4]}}]}}]}}\n"
            )
        };
        let master: String = scripts.iter().map(entry).collect();
        let path =
            |(prefix, hardware, _): &(&str, &str, &str)| format!("benchmarks/single_node/{prefix}_fp8_{hardware}.sh");
        let paths: Vec<String> = scripts.iter().map(path).collect();
        let mut base: Vec<_> = paths.iter().zip(scripts).map(|(path, script)| (path.as_str(), script.2)).collect();
        base.push(("configs/amd-master.yaml", &master));
        check(&CheckContext::of_files(&base, &[(&paths[0], after)]))
    }

    #[test]
    fn a_flag_that_all_siblings_have_is_missed() {
        let of_model = ["b200", "b300", "h100", "h200"].map(|hardware| ("a", hardware, COMPLETE));
        let summary = outcome(&of_model, "vllm serve $MODEL").summary;
        assert_eq!(summary, "`--trust-remote-code` is missing from `a-b200`; all 3 other scripts for `a` have it");
        let of_engine = ["a", "b", "c", "d", "e"].map(|prefix| (prefix, "b200", COMPLETE));
        let summary = outcome(&of_engine, "vllm serve $MODEL").summary;
        assert!(summary.starts_with("`--block-size` is missing from `a-b200`; all 4 other"), "{summary}");
    }

    #[test]
    fn a_flag_that_main_lacks_too_is_a_note() {
        let mut scripts = ["a", "b", "c", "d", "e"].map(|prefix| (prefix, "b200", COMPLETE));
        scripts[0].2 = "vllm serve $MODEL";
        let outcome = outcome(&scripts, "vllm serve $MODEL --port 1");
        assert_eq!(outcome.status, Status::Pass);
        assert!(outcome.findings[0].message.starts_with("already on main: `--block-size`"), "{outcome:?}");
    }

    #[test]
    fn two_siblings_or_one_dissenter_keep_it_quiet() {
        let mut scripts = ["a", "b", "c", "d", "e"].map(|prefix| (prefix, "b200", COMPLETE));
        assert_eq!(outcome(&scripts[..3], "vllm serve $MODEL").status, Status::Pass);
        scripts[4].2 = "vllm serve $MODEL";
        assert_eq!(outcome(&scripts, "vllm serve $MODEL").status, Status::Pass);
    }

    #[test]
    fn only_new_prefix_caching_warns() {
        let status = |before: &str, after: &str| {
            outcome(&[("a", "b200", &format!("{COMPLETE} {before}"))], &format!("{COMPLETE} {after} --port 1")).status
        };
        assert_eq!(status("--no-enable-prefix-caching", "--enable-prefix-caching"), Status::Warn);
        assert_eq!(status("--no-enable-prefix-caching", ""), Status::Warn);
        assert_eq!(status("", "--enable-prefix-caching"), Status::Warn);
        assert_eq!(status("--enable-prefix-caching", "--enable-prefix-caching"), Status::Pass);
        assert_eq!(status("", ""), Status::Pass);
    }
}
