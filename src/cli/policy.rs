//! `signoff-gate policy`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstyle::Style;
use anyhow::Context;
use serde_json::{Value as Json, json};

use super::output::{print, print_json};
use crate::facts::{Files, Tree};
use crate::gather::local::Checkout;
use crate::policy::{self, POLICY_PATHS, Policy};
use crate::report::plain;
use crate::syntax::text::counted;
use crate::syntax::{Location, Problem};

const INVALID: u8 = 1;
const COMMENT_COLUMN: usize = 52;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List every error in a policy file
    Check(Source),
    /// Print the effective policy, and where each value came from
    Show {
        #[command(flatten)]
        source: Source,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Print the JSON Schema of the policy file, for editors
    Schema,
}

#[derive(clap::Args)]
struct Source {
    /// The policy file [default: the checkout's .github/signoff-gate.yml]
    file: Option<PathBuf>,
    /// The checkout whose layout chooses the profile [default: the current one]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let loaded = match &args.action {
        Action::Check(source) | Action::Show { source, .. } => source.load()?,
        Action::Schema => return Ok(print_json(policy::schema()).map(|()| ExitCode::SUCCESS)?),
    };
    match (loaded, args.action) {
        (Err(problems), _) => {
            problems.iter().for_each(|problem| anstream::eprintln!("error: {}", plain(&problem.to_string())));
            return Ok(ExitCode::from(INVALID));
        }
        (Ok(policy), Action::Show { json: true, .. }) => print_json(&as_json(&policy)?)?,
        (Ok(policy), Action::Show { .. }) => print(&as_yaml(&policy)?)?,
        (Ok(policy), _) => {
            policy.unused_keys().iter().for_each(|key| anstream::eprintln!("warning: {}", plain(&key.to_string())));
            let (profile, rules) = (policy.profile.as_str(), counted(policy.rules.len(), "rule"));
            print(&match policy.origins.values().next() {
                Some(Location { path, .. }) => {
                    format!("{path} is valid: the {profile} profile, and {rules} of its own.\n")
                }
                None => format!("No policy file sets anything, so the built-in {profile} profile applies.\n"),
            })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Source {
    fn load(&self) -> anyhow::Result<Result<Policy, Vec<Problem>>> {
        let named = self.file.as_deref().map(read).transpose()?;
        let mut checkout = match (Checkout::open(self.repo.as_deref().unwrap_or(Path::new("."))), &named) {
            // A file can be checked outside a repository, but then not against its layout.
            (Err(_), Some((path, text))) if self.repo.is_none() => {
                return Ok(policy::validate_text(&Tree::default(), path, text));
            }
            (checkout, _) => checkout.context("name a policy file, or a checkout with --repo")?,
        };
        let tree = checkout.working_tree()?.tree;
        let loaded = match &named {
            Some((path, text)) => policy::validate_text(&tree, path, text),
            None => policy::validate(Files { tree: &tree, source: &checkout }),
        };
        let path = named.as_ref().map_or(POLICY_PATHS[0], |(path, _)| path);
        Ok(loaded.and_then(|policy| policy.lost_layout(&tree, path).map_or(Ok(policy), |problem| Err(vec![problem]))))
    }
}

fn read(path: &Path) -> anyhow::Result<(String, String)> {
    let bytes = std::fs::read(path).with_context(|| format!("could not read {}", path.display()))?;
    Ok((path.display().to_string(), String::from_utf8_lossy(&bytes).into_owned()))
}

fn values(policy: &Policy) -> serde_json::Result<Json> {
    serde_json::to_value(Policy { origins: Default::default(), ..policy.clone() })
}

fn as_json(policy: &Policy) -> serde_json::Result<Json> {
    Ok(json!({ "policy": values(policy)?, "origins": policy.origins }))
}

/// A policy file that sets every key. Values are written in flow style.
fn as_yaml(policy: &Policy) -> serde_json::Result<String> {
    let mut lines = Vec::new();
    for (key, value) in values(policy)?.as_object().into_iter().flatten() {
        match value {
            Json::Object(section) if !section.is_empty() => {
                lines.push((format!("{key}:"), None));
                let line = |(name, value): (&String, &Json)| {
                    (format!("  {}: {}", to_yaml(&json!(name)), to_yaml(value)), Some(format!("{key}.{name}")))
                };
                lines.extend(section.iter().map(line));
            }
            Json::Array(rules) if rules.iter().any(Json::is_object) => {
                lines.push((format!("{key}:"), None));
                let line = |(index, rule)| (format!("  - {}", to_yaml(rule)), Some(format!("{key}.{index}")));
                lines.extend(rules.iter().enumerate().map(line));
            }
            value => lines.push((format!("{key}: {}", to_yaml(value)), Some(key.clone()))),
        }
    }
    let render = |(line, key): (String, Option<String>)| {
        let (style, origin) = match key.as_deref().map(|key| (key, policy.origins.get(key))) {
            None => return line + "\n",
            Some((_, Some(at))) => (Style::new().bold(), at.to_string()),
            Some(("profile", None)) => (Style::new().dimmed(), "chosen by the layout".to_owned()),
            Some((_, None)) => (Style::new().dimmed(), "built in".to_owned()),
        };
        format!("{line:COMMENT_COLUMN$} {style}# {origin}{style:#}\n")
    };
    Ok(lines.into_iter().map(render).collect())
}

/// Quotes only what YAML might read as something else.
fn to_yaml(value: &Json) -> String {
    let is_plain = |text: &str| {
        text.starts_with(char::is_alphabetic)
            && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./".contains(letter))
            && !["true", "false", "null"].contains(&text.to_lowercase().as_str())
    };
    match value {
        Json::String(text) if is_plain(text) => text.clone(),
        Json::Array(items) => format!("[{}]", items.iter().map(to_yaml).collect::<Vec<_>>().join(", ")),
        Json::Object(map) => {
            format!(
                "{{{}}}",
                map.iter().map(|(key, value)| format!("{key}: {}", to_yaml(value))).collect::<Vec<_>>().join(", ")
            )
        }
        other => other.to_string(),
    }
}
