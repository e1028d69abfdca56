//! The one-line sums that scripts leave to `awk`, `bc`, `expr` or Python, since bash has no fractions.

use std::collections::BTreeMap;

use super::text::has_unknown_segment;

const MAX_PROGRAM_BYTES: usize = 300;

/// The line that the program prints, if it is such a sum.
pub fn run(name: &str, words: &[&str], input: Option<&str>) -> Option<String> {
    if words.iter().chain(&input).any(|text| has_unknown_segment(text) || text.len() > MAX_PROGRAM_BYTES) {
        return None;
    }
    let names = BTreeMap::new();
    match (name, words) {
        ("awk", _) => awk(words, input),
        ("expr", _) => Sum::value(&words.join(" "), &names, Some(0)).map(|value| value.to_string()),
        ("bc", [] | ["-l"]) => {
            let input = input?.trim();
            let scaled = input.strip_prefix("scale=").and_then(|rest| rest.split_once(';'));
            let scale =
                scaled.map_or(Some(if words.is_empty() { 0 } else { 12 }), |(scale, _)| scale.trim().parse().ok())?;
            Sum::value(scaled.map_or(input, |(_, sum)| sum), &names, Some(scale)).map(shortest)
        }
        (_, ["-c", code]) => Sum::value(code.trim().strip_prefix("print")?, &names, None).map(shortest),
        _ => None,
    }
}

/// Without the noise of binary fractions.
fn shortest(value: f64) -> String {
    ((value * 1e12).round() / 1e12).to_string()
}

fn awk(mut words: &[&str], input: Option<&str>) -> Option<String> {
    let mut names = BTreeMap::new();
    while let ["-v", assignment, rest @ ..] = words {
        let (name, value) = assignment.split_once('=')?;
        names.insert(name.to_owned(), value.parse().ok()?);
        words = rest;
    }
    let [program] = words else { return None };
    let block = program.trim().strip_prefix("BEGIN").map_or(program.trim(), str::trim);
    let statement = block.strip_prefix('{')?.strip_suffix('}')?.trim().trim_end_matches(';');
    let fields: Vec<&str> =
        input.filter(|input| input.lines().count() == 1).unwrap_or_default().split_whitespace().collect();
    if let Some(field) = statement.strip_prefix("print $").and_then(|number| number.parse::<usize>().ok()) {
        return fields.get(field.checked_sub(1)?).map(|field| field.to_string());
    }
    names.extend((1..).zip(&fields).filter_map(|(number, field)| Some((format!("${number}"), field.parse().ok()?))));
    let Some(call) = statement.strip_prefix("printf").map(str::trim) else {
        let value = Sum::value(statement.strip_prefix("print")?, &names, None)?;
        // Six significant digits.
        return if value.fract() == 0.0 {
            Some(value.to_string())
        } else {
            format!("{value:.5e}").parse().ok().map(shortest)
        };
    };
    let (format, sum) =
        call.strip_prefix('(').and_then(|call| call.strip_suffix(')')).unwrap_or(call).split_once(',')?;
    let value = Sum::value(sum, &names, None)?;
    match format.trim().trim_matches('"').trim_end_matches("\\n") {
        "%d" => Some(value.trunc().to_string()),
        "%f" => Some(format!("{value:.6}")),
        format => {
            Some(format!("{value:.*}", usize::from(format.strip_prefix("%.")?.strip_suffix('f')?.parse::<u8>().ok()?)))
        }
    }
}

struct Sum<'s> {
    rest: &'s str,
    names: &'s BTreeMap<String, f64>,
    /// The decimals that a division keeps.
    scale: Option<i32>,
}

impl<'s> Sum<'s> {
    fn value(text: &'s str, names: &'s BTreeMap<String, f64>, scale: Option<i32>) -> Option<f64> {
        let mut sum = Self { rest: text, names, scale };
        sum.terms().filter(|value| value.is_finite() && sum.rest.trim().is_empty())
    }

    fn take(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn terms(&mut self) -> Option<f64> {
        let mut value = self.factors()?;
        while let Some(symbol) = ["+", "-"].into_iter().find(|symbol| self.take(symbol)) {
            value += self.factors()? * if symbol == "+" { 1.0 } else { -1.0 };
        }
        Some(value)
    }

    fn factors(&mut self) -> Option<f64> {
        let mut value = self.atom()?;
        while let Some(symbol) = ["*", "//", "/", "%"].into_iter().find(|symbol| self.take(symbol)) {
            let operand = self.atom()?;
            value = match (symbol, self.scale.map(|scale| 10f64.powi(scale))) {
                ("*", _) => value * operand,
                ("%", _) => value % operand,
                ("//", _) => (value / operand).floor(),
                (_, Some(unit)) => (value / operand * unit + 1e-9).trunc() / unit,
                (_, None) => value / operand,
            };
        }
        Some(value)
    }

    fn atom(&mut self) -> Option<f64> {
        if self.take("-") {
            return self.atom().map(|value| -value);
        }
        let text = self.rest.trim_start();
        let (word, rest) =
            text.split_at(text.find(|c: char| !c.is_alphanumeric() && !"._$".contains(c)).unwrap_or(text.len()));
        self.rest = rest;
        if !self.take("(") {
            return word.parse().ok().or_else(|| self.names.get(word).copied());
        }
        let first = self.terms()?;
        let second = if self.take(",") { Some(self.terms()?) } else { None };
        let value = match (word, second) {
            ("", None) => first,
            ("int", None) => first.trunc(),
            ("max", Some(second)) => first.max(second),
            ("min", Some(second)) => first.min(second),
            ("round", digits) => {
                let unit = 10f64.powf(digits.unwrap_or(0.0));
                (first * unit).round_ties_even() / unit
            }
            _ => return None,
        };
        self.take(")").then_some(value)
    }
}
