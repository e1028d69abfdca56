//! The load that a fixed-length client sends.

use super::{RULES, is_listed};
use crate::checks::{Finding, code, code_list};
use crate::launch::script::{CONCURRENCY, workflow_constant};
use crate::launch::{Client, Launch, Setting};

const FIX: &str = "Send the standard load: the row's lengths, range ratio and concurrency, with EOS ignored.";

pub fn refused(launch: &Launch) -> impl Iterator<Item = Finding> {
    let message = format!("the client of {} cannot start: the library refuses its arguments", code(launch.name()));
    let finding = Finding::warn(message).fix("Look for a stray word or a missing flag.");
    launch.refused_clients.iter().map(move |at| finding.clone().at(at))
}

pub fn unreadable(launch: &Launch, client: &Client) -> Option<Finding> {
    let name = code(launch.name());
    let word = client.unread.first().filter(|_| launch.target.key.is_some())?;
    let message = format!("the client of {name} is given {}, which may hold any flags", code(word.text()));
    Some(Finding::warn(message).at(&word.at).fix("Write the flags out."))
}

pub fn findings(launch: &Launch, client: &Client, [isl, osl]: [u64; 2]) -> Vec<Finding> {
    let load = Load { launch, client };
    let ratio = workflow_constant("RANDOM_RANGE_RATIO").unwrap_or_default();
    // A script that no entry reaches has no lengths.
    let lengths =
        [(&RULES.input_length, isl), (&RULES.output_length, osl)].into_iter().filter(|(_, length)| *length > 0);
    let mut findings: Vec<_> =
        lengths.filter_map(|(names, length)| load.expect(load.first_of(names)?, &length.to_string())).collect();
    findings.extend(load.first_of(&RULES.range_ratio).and_then(|given| load.expect(given, ratio)));
    findings.extend(RULES.fixed_values.iter().filter_map(|(name, value)| load.expect(client.args.get(name)?, value)));
    findings.extend([load.concurrency(), load.prompts(), load.eos(), load.unclear()].into_iter().flatten());
    findings
}

struct Load<'a> {
    launch: &'a Launch,
    client: &'a Client,
}

impl Load<'_> {
    fn first_of(&self, names: &[String]) -> Option<&Setting> {
        names.iter().find_map(|name| self.client.args.get(name))
    }

    /// A failure if the value is known. For a script that no entry reaches, whatever a row would say is unknown.
    fn finding(&self, given: &Setting, standard: &str) -> Option<Finding> {
        let (name, setting) = (code(self.launch.name()), code(given));
        let finding = match given.value.known() {
            Some(_) => Finding::fail(format!("the client of {name} gets {setting}, but the standard is {standard}")),
            None if self.launch.target.key.is_none() => return None,
            None => Finding::warn(format!("the client of {name} gets {setting}, which may not be {standard}")),
        };
        Some(finding.at(&given.at).at(&self.client.at).fix(FIX))
    }

    fn expect(&self, given: &Setting, wanted: &str) -> Option<Finding> {
        let number = |text: &str| text.parse::<f64>().ok();
        let is_same =
            given.value.text() == wanted || number(wanted).is_some_and(|own| number(given.value.text()) == Some(own));
        (!is_same).then(|| self.finding(given, wanted)).flatten()
    }

    fn concurrency(&self) -> Option<Finding> {
        let given = self.first_of(&RULES.concurrency)?;
        let is_own = |text: &str| {
            text == CONCURRENCY || text.parse().is_ok_and(|own| self.launch.target.concurrencies.contains(&own))
        };
        let has_row = self.launch.target.key.is_some();
        (has_row && !is_own(given.value.text())).then(|| self.finding(given, "the row's concurrency")).flatten()
    }

    fn prompts(&self) -> Option<Finding> {
        let given = self.first_of(&RULES.prompts).or(self.first_of(&RULES.prompts_multiplier))?;
        let text = given.value.text();
        let multiplier = match text.strip_suffix(CONCURRENCY) {
            Some(factor) => Some(factor.trim_end_matches([' ', '×']).parse().unwrap_or(1)),
            None if RULES.prompts_multiplier.contains(&given.name) => text.parse().ok(),
            None => {
                let concurrency = self.first_of(&RULES.concurrency)?.value.text().parse::<u64>().ok()?;
                text.parse::<u64>().ok().and_then(|prompts| prompts.checked_div(concurrency))
            }
        };
        let standard = format!("at least {} prompts for each unit of concurrency", RULES.min_prompts_multiplier);
        multiplier
            .is_none_or(|own| own < RULES.min_prompts_multiplier)
            .then(|| self.finding(given, &standard))
            .flatten()
    }

    fn eos(&self) -> Option<Finding> {
        let Client { program, args, unread, at, .. } = self.client;
        let stops =
            RULES.stop_at_eos.contains(program.as_ref()?) && args.get("ignore-eos").is_none() && unread.is_empty();
        let message = format!(
            "the client of {} lacks `--ignore-eos`, so answers may be shorter than its row says",
            code(self.launch.name())
        );
        stops.then(|| Finding::fail(message).at(at).fix(FIX))
    }

    /// A recipe's client has keys of the orchestrator's own, which are not listed.
    fn unclear(&self) -> Option<Finding> {
        let judged = [
            &RULES.input_length,
            &RULES.output_length,
            &RULES.range_ratio,
            &RULES.concurrency,
            &RULES.prompts,
            &RULES.harmless_flags,
        ];
        let is_unclear = |setting: &&Setting| match RULES.usual_values.get(&setting.name) {
            Some(usual) => setting.value.text() != usual,
            None if self.client.program.is_none() || RULES.fixed_values.contains_key(&setting.name) => false,
            None => !judged.iter().any(|names| is_listed(names, &setting.name)),
        };
        let unclear: Vec<_> = self.client.args.iter().filter(is_unclear).collect();
        let message = format!(
            "the client of {} gets {}, which may change the load",
            code(self.launch.name()),
            code_list(&unclear)
        );
        Some(
            Finding::warn(message)
                .at(&unclear.first()?.at)
                .fix("Remove it, or confirm that the load stays the standard one."),
        )
    }
}
