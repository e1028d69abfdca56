//! Check 8: a launch that uses speculative decoding is benchmarked through the chat template.

use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, code};
use crate::launch::{Client, Launch};
use crate::syntax::text::counted;

pub fn check(context: &CheckContext) -> Outcome {
    let analysis = &context.analysis;
    let drafts = |launch: &&Launch| launch.is_speculative() || analysis.has_unread_speculation(launch, &context.policy);
    let launches = analysis.launches.iter().filter(drafts).collect_vec();
    let outcome = match launches.iter().map(|launch| launch.name()).unique().count() {
        0 => Outcome::na("no affected launch uses speculative decoding"),
        configs => {
            Outcome::pass(format!("prompts go through the chat template in {}", counted(configs, "speculative config")))
        }
    };
    let unreadable = analysis.unreadable().map(|problem| Finding::unreadable(Level::Warn, problem));
    outcome.with(launches.into_iter().filter_map(judge).chain(unreadable))
}

fn judge(launch: &Launch) -> Option<Finding> {
    let name = code(launch.name());
    let with = |answer| launch.clients.iter().find(|client| client.chat_template == answer);
    if let (Some(raw), Some(speculation)) = (with(Some(false)), launch.speculation()) {
        let message = format!(
            "{name} uses speculative decoding ({}), but its client sends raw prompts",
            code(speculation.switch)
        );
        return Some(Finding::fail(message).at(&raw.at).at(&speculation.switch.at).fix(advice(raw)));
    }
    if let Some(client) = with(None).or(with(Some(false))) {
        let message = format!(
            "{name} uses speculative decoding. Static analysis could not confirm that its client uses the chat template"
        );
        return Some(Finding::warn(message).at(&client.at).fix(advice(client)));
    }
    // The agentic replay has no other endpoint than chat.
    (launch.clients.is_empty() && launch.target.scenario.is_fixed_length()).then(|| {
        let why = launch.unresolved.as_ref().map_or("no benchmark client was found", |problem| &problem.message);
        Finding::warn(format!(
            "{name} uses speculative decoding, and its use of the chat template cannot be read: {}",
            code(why)
        ))
        .at(&launch.target.at)
        .fix("Confirm in a job's log that the client applies the chat template.")
    })
}

fn advice(client: &Client) -> &'static str {
    if client.args.get("USE_CHAT_TEMPLATE").is_some() {
        "Remove `USE_CHAT_TEMPLATE` from the recipe: the launcher sets it."
    } else if client.at.path.ends_with(".yaml") {
        "Set `benchmark.use_chat_template: true` in the recipe."
    } else {
        "Pass `--use-chat-template` to the benchmark client (`--dsv4` for DeepSeek-V4)."
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Status;
    use crate::launch::testing::{AGENTIC, FIXED, Submission};

    const EAGLE: &str = "speculative-algorithm: EAGLE, speculative-num-steps: 3";

    fn status(submission: Submission) -> Status {
        check(&submission.read(CheckContext::of_files)).status
    }

    fn script(server: &str, client: &str) -> Outcome {
        let text = format!(
            "python3 -m sglang.launch_server --model-path m {server} &\nrun_benchmark_serving --backend vllm {client}\n"
        );
        check(&CheckContext::of_files(
            &[("configs/amd-master.yaml", "# no entries")],
            &[("benchmarks/single_node/m1_fp8_b200.sh", &text)],
        ))
    }

    #[test]
    fn a_script_is_judged_by_what_it_does_and_not_by_its_name() {
        let outcome = script("--speculative-algo EAGLE --chat-template t.jinja", "# --use-chat-template");
        assert_eq!((outcome.status, outcome.findings[0].evidence[0].line), (Status::Fail, 2));
        assert_eq!(script("--speculative-algo EAGLE", "--dsv4").status, Status::Pass);
        assert_eq!(script("", "").status, Status::Na);
    }

    #[test]
    fn a_draft_length_that_reaches_no_flag_is_no_speculation() {
        let with = |flags: &str| {
            let text = format!("DECODE_MTP_SIZE=1 python3 -m sglang.launch_server {flags} &\nrun_benchmark_serving\n");
            let script = [("benchmarks/single_node/m1_fp8_b200.sh", text.as_str())];
            check(&CheckContext::of_files(&[("configs/amd-master.yaml", "# no entries")], &script)).status
        };
        assert_eq!([with("--tp 8"), with("--tp 8 $(draft_flags)")], [Status::Na, Status::Fail]);
    }

    #[test]
    fn a_flat_recipe_has_to_say_so() {
        let recipe = |benchmark: &str| {
            Submission::flat("sglang", FIXED, EAGLE, "")
                .and_recipe(&format!("benchmark: {{type: sa-bench, {benchmark}}}"))
        };
        assert_eq!(status(recipe("use_chat_template: true")), Status::Pass);
        assert_eq!(status(recipe("use_chat_template: false")), Status::Fail);
        assert_eq!(status(recipe("")), Status::Warn);
        assert_eq!(status(recipe("").recipe("")), Status::Warn);
    }

    #[test]
    fn the_agentic_replay_always_chats() {
        assert_eq!(status(Submission::flat("sglang", AGENTIC, EAGLE, "")), Status::Pass);
    }

    #[test]
    fn the_e2e_launcher_supplies_it_unless_the_recipe_objects() {
        let recipe = |benchmark: &str| {
            Submission::e2e("sglang", FIXED, EAGLE, "").and_recipe(&format!("benchmark: {{{benchmark}}}"))
        };
        assert_eq!(status(recipe("")), Status::Pass);
        assert_eq!(status(recipe("env: {USE_CHAT_TEMPLATE: 'false'}")), Status::Fail);
        assert_eq!(status(recipe("env: {USE_CHAT_TEMPLATE: 'false', CLIENT_BACKEND: openai-chat}")), Status::Pass);
        let shared = "command: bash /w/benchmarks/single_node/srt_fixed_sequence.sh --trust-remote-code";
        assert_eq!(status(recipe(shared)), Status::Pass);
        let ignored = format!("{shared}, env: {{USE_CHAT_TEMPLATE: 'false', CLIENT_BACKEND: openai-chat}}");
        assert_eq!(status(recipe(&ignored)), Status::Fail);
        assert_eq!(status(recipe("command: python3 own_client.py")), Status::Warn);
    }
}
