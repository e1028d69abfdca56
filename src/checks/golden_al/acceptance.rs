//! Compares one server of an agentic launch with its golden curves.

use itertools::Itertools;

use super::names_source;
use crate::checks::{CheckContext, Finding, Level, code, code_list};
use crate::launch::golden::{Curve, DraftConfig, Thinking};
use crate::launch::speculation::{Acceptance, Speculation};
use crate::launch::srt::requested_injection;
use crate::launch::{Launch, Server, Setting};
use crate::syntax::text::counted;

/// Values are compared to the hundredth.
const SLACK: f64 = 0.005;

/// The golden value that the server runs at, in words, or why it does not.
type Judgement = Result<String, Box<Finding>>;

pub(super) struct AcceptanceCheck<'a> {
    context: &'a CheckContext,
    launch: &'a Launch,
    server: &'a Server,
    speculation: Speculation<'a>,
    draft_config: DraftConfig<'a>,
    /// The curves on main that apply.
    curves: Vec<&'a Curve>,
    thinking_off: Option<&'a Setting>,
    /// Whether the launcher sets the golden value by itself.
    is_supplied: bool,
}

impl<'a> AcceptanceCheck<'a> {
    pub fn new(context: &'a CheckContext, launch: &'a Launch, server: &'a Server) -> Option<Self> {
        let speculation = Speculation::of(server)?;
        let draft_config = DraftConfig::of(launch, server, &speculation);
        let curves = draft_config.select(&context.analysis.curves.on_main);
        let (thinking_off, is_supplied) =
            (Thinking::switched_off(launch, server), context.policy.launcher.sets_acceptance);
        Some(Self { context, launch, server, speculation, draft_config, curves, thinking_off, is_supplied })
    }

    pub fn judge(&self) -> Judgement {
        let pin = Acceptance::of(self.server, &self.launch.launcher_env);
        if self.curves.iter().filter(|curve| curve.has_identity()).count() > 1 && self.is_supplied {
            let names = code_list(self.curves.iter().map(|curve| &curve.name));
            return self.fail(
                format!("selects several golden curves alike: {names}"),
                "Make one of their identities more specific.",
            );
        }
        match pin {
            // The launcher overwrites a pin, so none makes up for a value that it cannot select.
            Some(pin) if self.is_supplied => match self.supplied() {
                Err(failure) if failure.level == Level::Fail => Err(failure),
                supplied => self.pinned(pin).and_then(|pinned| supplied.and(Ok(pinned))),
            },
            Some(pin) => self.pinned(pin),
            None if self.is_supplied => self.supplied(),
            None => self.unpinned(),
        }
    }

    fn pinned(&self, pin: Acceptance) -> Judgement {
        let at_pin = |finding: Finding| Err(Box::new(finding.at(&pin.setting.at)));
        let Some((tokens, length)) = self.speculation.tokens().and_then(|tokens| Some((tokens, pin.length(tokens)?)))
        else {
            let length = self.speculation.length.map_or_else(|| "no draft length".to_owned(), code);
            let message =
                format!("sets {} with {length}, which cannot be compared with the golden curve", code(pin.setting));
            return at_pin(
                Finding::warn(self.about_launch(message))
                    .fix("Give the draft length and the acceptance as plain numbers."),
            );
        };
        let holds =
            |curve: &&&Curve, mode| curve.length(mode, tokens).is_some_and(|golden| (golden - length).abs() < SLACK);
        if let Some(curve) = self.curves.iter().find(|curve| holds(curve, self.thinking())) {
            return Ok(golden_value(length, tokens, curve));
        }
        let pins = format!("pins an acceptance length of {length:.2} for {}", drafted(tokens));
        if let Some(off) = self.thinking_off.filter(|_| self.curves.iter().any(|curve| holds(&curve, Thinking::On))) {
            let message =
                self.about_launch(format!("{pins}, the golden value with thinking on, but sets {}", code(off)));
            return at_pin(
                Finding::warn(message).at(&off.at).fix("Confirm the thinking mode that the replay runs in."),
            );
        }
        let proposed = self.proposed();
        let addition = proposed.iter().find(|curve| holds(curve, self.thinking()));
        let goldens = self.goldens(tokens);
        // A curve that main lacks is one for a draft length, or for a draft config, that its curves leave out.
        let is_new = |added: &&&Curve| {
            goldens.iter().all(|(old, _)| self.draft_config.named_by(old) < self.draft_config.named_by(added))
        };
        if let Some(added) = addition.filter(is_new) {
            return at_pin(self.added_by_pull_request(&pins, added));
        }
        let Some((_, golden)) = goldens.iter().find(|(curve, _)| !self.draft_config.is_of_other_family(curve)) else {
            return at_pin(self.without_curve(&pins, length));
        };
        let expected =
            goldens.iter().map(|(curve, golden)| format!("{golden:.2} in {}", code(&curve.name))).join(" or ");
        let fix = match self.is_supplied {
            true => "Remove it: the launcher sets the golden value.".to_owned(),
            false => format!("Set {} to {}.", code(&pin.setting.name), code(pin.value_for(*golden, tokens))),
        };
        at_pin(
            Finding::fail(
                self.about_launch(format!(
                    "{pins}; the golden value is {expected}{}",
                    self.where_value_belongs(length)
                )),
            )
            .fix(fix),
        )
    }

    /// The draft length and mode that a wrong value belongs to, if any.
    fn where_value_belongs(&self, length: f64) -> String {
        let cells = self.curves.iter().flat_map(|curve| curve.cells());
        let cell = cells
            .filter(|(_, _, golden)| (golden - length).abs() < SLACK)
            .min_by_key(|(mode, ..)| *mode != self.thinking().key());
        cell.map_or_else(String::new, |(mode, tokens, _)| {
            format!(" ({length:.2} is for {}, {})", drafted(tokens), code(mode))
        })
    }

    fn without_curve(&self, pins: &str, length: f64) -> Finding {
        let message =
            |rest: &str| self.about_launch(format!("{pins}, for which the default branch has no golden value{rest}"));
        let fix =
            "Add the golden curve in this pull request, or name the value's source in the sign-off's detail section.";
        match self.context.signoff_detail() {
            None => Finding::warn(message("")).fix(fix),
            Some(detail) if names_source(detail, length) => {
                Finding::warn(message("; the sign-off names its source")).fix("Confirm the value at that source.")
            }
            Some(_) => Finding::fail(message(", and the sign-off names no source")).fix(fix),
        }
    }

    fn unpinned(&self) -> Judgement {
        if let Some(request) = requested_injection(self.launch) {
            let message = format!("sets {}, but nothing injects it for this engine and cluster", code(request));
            let finding = Finding::fail(self.about_launch(message)).at(&request.at);
            return Err(Box::new(
                finding.fix("Pin the golden value in the recipe, or have the launcher call the injector."),
            ));
        }
        let golden = self.speculation.tokens().and_then(|tokens| Some((tokens, *self.goldens(tokens).first()?)));
        let Some((tokens, (curve, length))) = golden else {
            return self.fail(
                "uses speculative decoding with real acceptance".to_owned(),
                "Pin simulated acceptance to the golden value for its draft length.",
            );
        };
        let settings = Acceptance::recipe_for(self.server.engine, length, tokens);
        let message = format!(
            "uses speculative decoding with real acceptance; the golden value is {}",
            golden_value(length, tokens, curve)
        );
        self.fail(message, &format!("Set {} for throughput runs.", settings.iter().map(code).join(" and ")))
    }

    /// The launcher looks the value up, and refuses to run without one.
    fn supplied(&self) -> Judgement {
        if let Some(row) = self.context.analysis.row_of(self.launch).filter(|row| row.spec_decoding() == "none") {
            let message = self.about_launch(
                "uses speculative decoding, but its row does not say so, so the launcher does not simulate acceptance"
                    .to_owned(),
            );
            return Err(Box::new(Finding::fail(message).at(&row.at).fix("Add `spec-decoding: mtp` to the row.")));
        }
        if let Some(switch) = DraftConfig::kept_real_by(self.server) {
            let message =
                self.about_launch(format!("sets {}, so the launcher does not simulate acceptance", code(switch)));
            let fix = "Remove it, or confirm that this curve may be published with real acceptance.";
            return Err(Box::new(Finding::warn(message).at(&switch.at).fix(fix)));
        }
        let Some(tokens) = self.speculation.tokens() else {
            return self.fail(
                "selects no golden value, as it gives no draft length".to_owned(),
                "Set the draft length in the recipe.",
            );
        };
        let proposed = self.proposed();
        let at_head = proposed.iter().find_map(|curve| Some((*curve, curve.length(Thinking::On, tokens)?)));
        let on_main = self.curves.iter().find_map(|curve| Some((*curve, curve.length(Thinking::On, tokens)?)));
        // Pointing an identity at another launch's curve collects nothing.
        let is_collected = |curve: &Curve| self.context.is_changed(&curve.path);
        let at_head = at_head.filter(|(curve, _)| on_main.is_some() || is_collected(curve));
        match (on_main, at_head) {
            (_, Some((curve, length))) if on_main.is_none_or(|(_, golden)| (golden - length).abs() >= SLACK) => {
                let runs = format!("would run at an acceptance length of {length:.2} for {}", drafted(tokens));
                Err(Box::new(self.added_by_pull_request(&runs, curve).at(&self.speculation.switch.at)))
            }
            (Some((curve, golden)), _) => Ok(golden_value(golden, tokens, curve)),
            (None, _) => {
                let lacks = match self.curves.first() {
                    Some(curve) => format!("{} has none for {}", code(&curve.name), drafted(tokens)),
                    None => format!("no curve is for {}", code(&self.draft_config)),
                };
                self.fail(
                    format!("selects no golden value: {lacks}"),
                    "Use a speculative-decoding config that has a golden curve, or get its curve measured and merged first.",
                )
            }
        }
    }

    fn added_by_pull_request(&self, runs: &str, curve: &Curve) -> Finding {
        Finding::warn(self.about_launch(format!("{runs}, from {} as this pull request writes it", code(&curve.path))))
            .fix("Confirm the curve against the run that collected it.")
    }

    fn proposed(&self) -> Vec<&'a Curve> {
        self.draft_config.select(&self.context.analysis.curves.proposed)
    }

    fn goldens(&self, tokens: u64) -> Vec<(&'a Curve, f64)> {
        self.curves.iter().filter_map(|curve| Some((*curve, curve.length(self.thinking(), tokens)?))).collect()
    }

    /// Some curves were measured with thinking on only.
    fn thinking(&self) -> Thinking {
        let is_measured = self.curves.iter().any(|curve| curve.cells().any(|(mode, ..)| mode == Thinking::Off.key()));
        if self.thinking_off.is_some() && (is_measured || self.curves.is_empty()) {
            Thinking::Off
        } else {
            Thinking::On
        }
    }

    fn about_launch(&self, message: String) -> String {
        format!("{} {message}", code(self.launch.name()))
    }

    fn fail(&self, message: String, fix: &str) -> Judgement {
        Err(Box::new(Finding::fail(self.about_launch(message)).at(&self.speculation.switch.at).fix(fix)))
    }
}

fn drafted(tokens: u64) -> String {
    counted(tokens as usize, "draft token")
}

fn golden_value(length: f64, tokens: u64, curve: &Curve) -> String {
    format!("{length:.2} for {} in {}", drafted(tokens), code(&curve.name))
}
