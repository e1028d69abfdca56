//! The report as one SVG: each figure against its target, then each traced exchange on a time line.

use maud::{Markup, html};
use signoff_gate::demo::fake_github::LoggedRequest;

use crate::figure::{Figure, Report, milliseconds};
use crate::trace::Trace;

const WIDTH: f64 = 960.0;
const LABELS_END: f64 = 400.0;
const BARS_WIDTH: f64 = 520.0;
const ROW: f64 = 16.0;
/// Rows that a panel takes besides its bars.
const FRAME_ROWS: usize = 4;

const GOOD: &str = "#1a7f37";
const BAD: &str = "#cf222e";
const CHARGED: &str = "#0969da";
const FREE: &str = "#afb8c1";
const WRITE: &str = "#bc4c00";

struct Panel {
    title: String,
    bars: Vec<Bar>,
    /// Where each lies, from 0 to 1, and its label.
    ticks: Vec<(f64, String)>,
}

struct Bar {
    label: String,
    from: f64,
    to: f64,
    colour: &'static str,
    note: String,
}

pub fn draw(report: &Report) -> String {
    let timelines = report.traces.iter().map(|(title, trace)| timeline(title, trace));
    let mut top = 0.0;
    let mut place = |panel: Panel| {
        let markup = html! { g transform={ "translate(0 " (top) ")" } { (panel.draw()) } };
        top += ROW * (panel.bars.len() + FRAME_ROWS) as f64;
        markup
    };
    let panels: Vec<Markup> = [against_targets(&report.figures)].into_iter().chain(timelines).map(&mut place).collect();
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " " (top) } font-family="sans-serif" font-size="11" {
            rect width="100%" height="100%" fill="white" {}
            @for panel in panels { (panel) }
        }
    };
    svg.into_string() + "\n"
}

fn against_targets(figures: &[Figure]) -> Panel {
    const TARGET_AT: f64 = 0.4;
    let bar = |figure: &Figure| {
        let share = figure.share()?;
        Some(Bar {
            label: figure.name.replace('`', ""),
            from: 0.0,
            to: TARGET_AT * share.min(1.7),
            colour: if share <= 1.0 { GOOD } else { BAD },
            note: format!("{} ({})", figure.measured(), figure.goal()),
        })
    };
    Panel {
        title: "Share of each allowance that is used; shorter is better".to_owned(),
        bars: figures.iter().filter_map(bar).collect(),
        ticks: vec![(0.0, "0".to_owned()), (TARGET_AT, "target".to_owned())],
    }
}

fn timeline(title: &str, trace: &Trace) -> Panel {
    let since_start = |moment: std::time::Instant| milliseconds(moment.saturating_duration_since(trace.started));
    let end = |request: &LoggedRequest| since_start(request.answered.unwrap_or(request.arrived));
    let length = trace.requests.iter().map(end).fold(1.0, f64::max);
    let bar = |request: &LoggedRequest| Bar {
        label: format!("{} {}", request.method, short_path(&request.target)),
        from: since_start(request.arrived) / length,
        to: end(request) / length,
        colour: match request.is_charged() {
            _ if request.is_write => WRITE,
            true => CHARGED,
            false => FREE,
        },
        note: String::new(),
    };
    let step = (length / 500.0).ceil() * 100.0;
    let ticks = (0..).map(|n| f64::from(n) * step).take_while(|time| *time <= length);
    Panel {
        title: format!(
            "{title}: {} round trips. Blue is charged to the rate limit, grey is free, orange is a write",
            trace.round_trips()
        ),
        bars: trace.requests.iter().map(bar).collect(),
        ticks: ticks.map(|time| (time / length, format!("{time} ms"))).collect(),
    }
}

/// Without the owner, the query and the tails of ids.
fn short_path(target: &str) -> String {
    let path = target.split('?').next().unwrap_or_default();
    let segments = path.split('/').skip(if path.starts_with("/repos/") { 4 } else { 1 });
    segments
        .map(|segment| if segment.len() >= 40 { format!("{segment:.7}") } else { segment.to_owned() })
        .collect::<Vec<_>>()
        .join("/")
}

impl Panel {
    fn draw(&self) -> Markup {
        let x = |share: f64| (LABELS_END + share * BARS_WIDTH).round();
        let y = |row: usize| ROW * (row + 2) as f64;
        html! {
            text x="10" y=(ROW + 4.0) font-size="13" font-weight="bold" { (self.title) }
            @for (at, label) in &self.ticks {
                line x1=(x(*at)) x2=(x(*at)) y1=(y(0)) y2=(y(self.bars.len())) stroke="#d0d7de" {}
                text x=(x(*at)) y=(y(self.bars.len()) + 12.0) text-anchor="middle" fill="#57606a" { (label) }
            }
            @for (row, bar) in self.bars.iter().enumerate() {
                text x=(LABELS_END - 8.0) y=(y(row) + 11.0) text-anchor="end" { (bar.label) }
                rect x=(x(bar.from)) y=(y(row) + 2.0) width=((x(bar.to) - x(bar.from)).max(1.0)) height="11" fill=(bar.colour) {}
                @if !bar.note.is_empty() { text x=(x(bar.to) + 6.0) y=(y(row) + 11.0) { (bar.note) } }
            }
        }
    }
}
