//! The walkthrough that `signoff-gate demo` prints. The statuses and comments that it prints are read back from the fake GitHub.

use std::time::{Duration, Instant};

use anstream::adapter::strip_str;
use anstream::println;
use anstyle::{AnsiColor, Style};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

use super::fake_github::model::Comment;
use super::fixtures::SCRIPT;
use super::scenario::{AUTHOR, OWNER, Pull, RIGHT_RECIPE, Scenario, WRONG_RECIPE, edits};
use super::wait_for;
use crate::policy::POLICY_PATHS;

const TIMEOUT: Duration = Duration::from_secs(60);
const WIDTH: usize = 100;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn run(scenario: &Scenario) -> anyhow::Result<()> {
    print_step(1, &format!("@{AUTHOR} submits a benchmark of Kestrel on MI355X. Its sweep passes."));
    let pull = scenario.home.open_submission();
    pull.prepare();
    let mut observer = Observer { pull: &pull, seen: Vec::new() };
    observer.watch_for("pending")?;

    print_step(2, &format!("@{OWNER} checks every box, but links the recipe of another model."));
    println!("   {DIM}{WRONG_RECIPE}{DIM:#}");
    let signoff = pull.sign_linking(WRONG_RECIPE);
    observer.watch_for("failure")?;

    print_step(3, &format!("@{OWNER} corrects the link."));
    println!("   {DIM}{RIGHT_RECIPE}{DIM:#}");
    pull.edit(signoff, OWNER, &pull.checklist(RIGHT_RECIPE));
    observer.watch_for("success")?;

    print_step(4, "Main gets a new commit, and is merged into the branch. Nobody signs again.");
    scenario.home.land("Explain how to contribute", edits([("CONTRIBUTING.md", "Open a pull request.\n")]));
    pull.merge_main();
    observer.watch_for("success")?;
    pull.merge();
    retune(scenario)
}

/// A second pull request, which has published results to be compared with.
fn retune(scenario: &Scenario) -> anyhow::Result<()> {
    print_step(
        5,
        &format!("That is merged. @{AUTHOR} retunes it, with a kernel that the recipe lacks. Nothing has run yet."),
    );
    let pull = scenario.home.open_retuning();
    pull.push_replacing(SCRIPT, "--trust-remote-code", "--moe-backend triton --trust-remote-code");
    let run = wait_for("a check run", TIMEOUT, || pull.check_runs().pop())?;
    let notes = run.annotations.iter().flat_map(|note| {
        let text = |key: &str| note[key].as_str().unwrap_or_default();
        let place = format!("{BOLD}{}:{}{BOLD:#} {}", text("path"), note["start_line"], text("title"));
        [place].into_iter().chain(text("message").lines().map(str::to_owned))
    });
    print_lines(&format!("The check run is {}, and marks the diff:", run.conclusion), &notes.collect::<Vec<_>>());

    print_step(6, &format!("A maintainer accepts that in the policy. The sweep passes, and @{OWNER} signs."));
    let exception = "{check: recipe, config: kestrel-*, setting: --moe-backend, reason: The guide is in review}";
    println!("   {DIM}exceptions: [{exception}]{DIM:#}");
    scenario.home.land("Accept a kernel", edits([(POLICY_PATHS[0], format!("exceptions: [{exception}]\n"))]));
    pull.sweep_gaining(1.2);
    pull.say(OWNER, "/reuse-sweep-run");
    pull.sign();
    let mut observer = Observer { pull: &pull, seen: Vec::new() };
    observer.watch_for("success")?;

    print_step(7, &format!("@{AUTHOR} pushes one more change."));
    pull.push_replacing(SCRIPT, "--kv-cache-dtype fp8", "--kv-cache-dtype auto");
    wait_for("the comment to change", TIMEOUT, || {
        (pull.verdicts().pop()?.body != observer.seen.last()?.body).then_some(())
    })?;
    observer.watch_for("pending")
}

fn print_step(number: usize, what_happens: &str) {
    println!("\n{BOLD}{number}. {what_happens}{BOLD:#}");
}

/// Prints what the gate does to a pull request.
struct Observer<'a> {
    pull: &'a Pull,
    seen: Vec<Comment>,
}

impl Observer<'_> {
    fn watch_for(&mut self, state: &str) -> anyhow::Result<()> {
        let (started, head) = (Instant::now(), self.pull.head());
        let status = wait_for(&format!("the status {state}"), TIMEOUT, || {
            self.pull.status().filter(|status| status.state == state)
        })?;
        let took = started.elapsed();
        if state != "pending" {
            // A red status comes before its comment, and the old comment may be hidden last.
            wait_for("one visible comment on the head", TIMEOUT, || {
                let visible: Vec<_> =
                    self.pull.verdicts().into_iter().filter(|comment| !comment.is_minimized).collect();
                matches!(&visible[..], [only] if only.body.contains(&head)).then_some(())
            })?;
        }
        self.print_comments();

        let colour = match state {
            "success" => AnsiColor::Green,
            "failure" => AnsiColor::Red,
            _ => AnsiColor::Yellow,
        };
        let style = colour.on_default().bold();
        println!("\n   {style}● {state}{style:#}  {}", wrapped(&status.description, "\n              "));
        println!("     {DIM}{} on {head:.7}, {} ms after the webhook{DIM:#}", status.context, took.as_millis());
        Ok(())
    }

    fn print_comments(&mut self) {
        let comments = self.pull.bot_comments();
        for comment in &comments {
            match self.seen.iter().find(|seen| seen.id == comment.id) {
                None => print_lines("The gate comments:", &for_terminal(&comment.body)),
                Some(seen) if comment.is_minimized && !seen.is_minimized => {
                    println!("\n   The gate hides its earlier comment as outdated.");
                }
                Some(seen) if seen.body != comment.body => {
                    let (old, mut new) = (for_terminal(&seen.body), for_terminal(&comment.body));
                    new.retain(|line| !old.contains(line));
                    print_lines("The gate edits its comment in place. The new lines are:", &new);
                }
                Some(_) => {}
            }
        }
        self.seen = comments;
    }
}

fn print_lines(introduction: &str, lines: &[String]) {
    println!("\n   {introduction}");
    for line in lines {
        println!("   {DIM}│{DIM:#} {}", wrapped(line, &format!("\n   {DIM}│{DIM:#}    ")));
    }
}

/// Breaks a line between words, with `line_break` at each break.
fn wrapped(line: &str, line_break: &str) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for word in line.split_inclusive(' ') {
        let width = strip_str(word).flat_map(str::chars).count();
        if column > 0 && column + width > WIDTH {
            (text, column) = (format!("{}{line_break}", text.trim_end()), 0);
        }
        text.push_str(word);
        column += width;
    }
    text
}

/// The lines of Markdown as a reader sees them: no markers, links by their text, and nothing that is collapsed.
fn for_terminal(markdown: &str) -> Vec<String> {
    let code = AnsiColor::Cyan.on_default();
    let piece = |event| match event {
        Event::Text(text) => text.into_string(),
        Event::Code(text) => format!("{code}{text}{code:#}"),
        Event::Start(Tag::Strong) => BOLD.to_string(),
        Event::End(TagEnd::Strong) => format!("{BOLD:#}"),
        Event::Start(Tag::Item) => "  - ".to_owned(),
        Event::End(TagEnd::Paragraph) => "\n\n".to_owned(),
        Event::End(TagEnd::Heading(_) | TagEnd::Item | TagEnd::CodeBlock) | Event::SoftBreak | Event::HardBreak => {
            "\n".to_owned()
        }
        _ => String::new(),
    };
    let collapsed = Regex::new(r"(?s)<details><summary>(.*?)</summary>.*?</details>").expect("the pattern is valid");
    let text: String = Parser::new(&collapsed.replace_all(markdown, "▸ $1")).map(piece).collect();
    text.trim().replace("\n\n  - ", "\n  - ").lines().map(str::to_owned).collect()
}
