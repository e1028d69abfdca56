//! What the name of a sweep job says about the points that it runs.
//!
//! A name reads `agentic / (<matrix values>) / p4.250 | dsv4 fp4 gb200 dyn-sgl 1P (TP8/EP8) x 2D (TP4) mtp c4x8`.
//! GitHub cuts each part between two ` / ` to 100 characters, and ends it with `...`.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::sweep::lane;
use crate::policy::JobNames;

const CUT: &str = "...";

#[derive(Debug, Default)]
pub struct JobName<'a> {
    pub lane: &'a str,
    /// The whole words of the description. The first four are the model prefix, precision, runner and framework.
    pub words: Vec<&'a str>,
    pub is_cut: bool,
    /// Sizes and worker counts, by their keys in a search-space row. A size that is left out has no key.
    pub fields: BTreeMap<String, String>,
    /// The key prefix of each group of sizes: empty, `prefill.` or `decode.`.
    pub roles: Vec<String>,
    /// The words between the sizes and the concurrency, such as the speculative method.
    pub options: Vec<&'a str>,
    pub concurrencies: Vec<u64>,
    /// Whether it shows optional parts or the gaps that they leave. If not, a part that it lacks may still be set.
    pub is_detailed: bool,
}

impl<'a> JobName<'a> {
    pub fn parse(name: &'a str, grammar: &JobNames) -> Self {
        let last = name.rsplit_once(" / ").map_or("", |(_, last)| last);
        // Only the matrix values are left of a name that was cut as a whole.
        let mut parts = last.split('|').filter(|_| !last.starts_with('('));
        let description = parts.find(|part| part.split_whitespace().nth(1).is_some()).unwrap_or_default().trim();
        let is_cut = description.ends_with(CUT) || (description.is_empty() && name.ends_with(CUT));
        let mut words: Vec<_> = description.split_whitespace().collect();
        words.truncate(words.len().saturating_sub(usize::from(is_cut)));

        let mut parsed = Self { lane: lane(name), is_cut, is_detailed: description.contains("  "), ..Self::default() };
        let mut role = None;
        for word in words.iter().skip(4) {
            parsed.read_word(word, &mut role, grammar);
        }
        for (count, unit) in words.iter().tuple_windows().filter(|(count, _)| number(count).is_some()) {
            let key =
                grammar.counts.iter().find(|(_, plural)| plural.trim_end_matches('s') == unit.trim_end_matches('s'));
            parsed.fields.extend(key.map(|(key, _)| (key.clone(), (*count).to_owned())));
        }
        if is_cut && let Some((complete, _)) = description.rsplit(' ').next().and_then(|list| list.rsplit_once('x')) {
            parsed.concurrencies.extend(concurrencies(complete, grammar).unwrap_or_default());
        }
        parsed.is_detailed |= !parsed.options.is_empty() || parsed.fields.len() > parsed.roles.len();
        Self { words, ..parsed }
    }

    /// `role` is the one that the last worker count named.
    fn read_word(&mut self, word: &'a str, role: &mut Option<String>, grammar: &JobNames) {
        let workers =
            grammar.workers.iter().find_map(|(role, suffix)| Some((role, number(word.strip_suffix(suffix)?)?)));
        if let Some((name, count)) = workers {
            self.fields.insert(format!("{name}.num-worker"), count.to_string());
            *role = Some(format!("{name}."));
        } else if let Some(sizes) = sizes(word, grammar) {
            // A multi-node job with one role has brackets, but no worker count.
            let role = role.take().unwrap_or(if word.starts_with('(') { "prefill." } else { "" }.to_owned());
            self.fields.extend(sizes.into_iter().map(|(key, value)| (format!("{role}{key}"), value)));
            self.roles.push(role);
        } else if let Some(list) = concurrencies(word, grammar) {
            self.concurrencies = list;
        } else if !self.roles.is_empty()
            && self.concurrencies.is_empty()
            && !grammar.ignored_words.iter().any(|ignored| ignored == word)
        {
            self.options.push(word);
        }
    }
}

fn number(text: &str) -> Option<u64> {
    text.parse().ok()
}

/// `TP8/EP8/DPA`, with or without brackets.
fn sizes<'g>(word: &str, grammar: &'g JobNames) -> Option<Vec<(&'g String, String)>> {
    let size = |part: &str| {
        let switch = grammar.switches.iter().find(|(_, name)| *name == part).map(|(key, _)| (key, "true".to_owned()));
        let mut sizes = grammar.sizes.iter();
        switch.or_else(|| sizes.find_map(|(key, prefix)| Some((key, number(part.strip_prefix(prefix)?)?.to_string()))))
    };
    word.trim_matches(['(', ')']).split('/').map(size).collect()
}

fn concurrencies(word: &str, grammar: &JobNames) -> Option<Vec<u64>> {
    word.strip_prefix(&grammar.concurrency)?.split('x').map(number).collect()
}

/// A job's name without its priority, which is computed again for each attempt.
pub struct JobIdentity {
    text: String,
    is_cut: bool,
}

impl JobIdentity {
    pub fn of(name: &str, grammar: &JobNames) -> Self {
        let is_priority = |word: &&str| {
            let digits = word.strip_prefix(&grammar.priority).map(|rest| rest.trim_start_matches('-'));
            digits.is_some_and(|digits| {
                digits.starts_with(|it: char| it.is_ascii_digit()) && digits.parse::<f64>().is_ok()
            })
        };
        let mut words = name.trim_end_matches(CUT).split_whitespace().filter(|word| !is_priority(word));
        Self { text: words.join(" "), is_cut: name.ends_with(CUT) }
    }

    /// A longer priority moves the cut, so cut names are compared as far as both go.
    pub fn matches(&self, other: &Self) -> bool {
        let continues = |short: &Self, long: &Self| short.is_cut && long.text.starts_with(&short.text);
        self.text == other.text || continues(self, other) || continues(other, self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::policy::{Policy, Profile};

    fn grammar() -> JobNames {
        Policy::builtin(Profile::Flat).sweep.job_names
    }

    fn read(description: &str) -> String {
        let full = format!("agentic / (lab/engine:v1, lab/Kestrel, kes... / {description}");
        let name = JobName::parse(&full, &grammar());
        let fields = name.fields.iter().map(|(key, value)| format!("{key}={value}")).join(" ");
        format!("{fields} {:?} {:?}{}", name.options, name.concurrencies, if name.is_cut { " cut" } else { "" })
    }

    #[test]
    fn sizes_options_and_concurrencies_are_read() {
        assert_eq!(
            read("bot | p4.250 | kestrel fp4 b200 sgl TP8/EP4/DPA mtp dram KV offload hicache c16 | eval..."),
            r#"dp-attn=true ep=4 tp=8 ["mtp", "dram", "hicache"] [16]"#
        );
        assert_eq!(
            read("kestrel fp4 gb200 dyn-sgl 2P (TP4) x 1D (TP8/PP2)    c4x8"),
            "decode.num-worker=1 decode.pp=2 decode.tp=8 prefill.num-worker=2 prefill.tp=4 [] [4, 8]"
        );
    }

    #[test]
    fn the_word_at_a_cut_is_not_trusted() {
        assert_eq!(read("p1 | kestrel fp4 b200 vllm (TP8) mtp c4x8x1..."), r#"prefill.tp=8 ["mtp"] [4, 8] cut"#);
        assert_eq!(read("p1 | kestrel fp4 b200 vllm TP8 c12..."), "tp=8 [] [] cut");
        assert!(JobName::parse("agentic / (lab/engine:v1, lab/Kes...", &grammar()).words.is_empty());
    }

    #[test]
    fn an_attempt_under_another_priority_is_the_same_job() {
        let same = |left, right| JobIdentity::of(left, &grammar()).matches(&JobIdentity::of(right, &grammar()));
        assert!(same("eval / p3.250 | kestrel TP8 c4", "eval / p-1.000 | kestrel TP8 c4"));
        assert!(same("eval / p3.250 | kestrel TP8 dram KV offl...", "eval / p10.250 | kestrel TP8 dram KV off..."));
        assert!(!same("eval / p3.250 | kestrel TP8 c4", "eval / p3.250 | kestrel TP8 c48"));
    }

    proptest! {
        #![proptest_config(crate::syntax::seeded(64))]

        #[test]
        fn a_cut_name_never_claims_what_the_whole_name_does_not(length in 0_usize..80, concurrency in 1_u64..999) {
            let whole = format!("agentic / p1 | kestrel fp4 gb200 vllm 12P (TP16/EP16) x 1D (TP4) mtp c16x{concurrency}");
            let cut = format!("{}...", &whole[..length.min(whole.len())]);
            let (whole, cut) = (JobName::parse(&whole, &grammar()), JobName::parse(&cut, &grammar()));
            prop_assert!(cut.is_cut && whole.concurrencies.starts_with(&cut.concurrencies));
            prop_assert!(cut.fields.iter().all(|(key, value)| whole.fields.get(key) == Some(value)));
        }
    }
}
