//! What `MODELS.md` retires, read from its support matrix, its scenario table and its dated notices.

use itertools::Itertools;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::phrases::{
    PHRASES, Scope, code_spans, date_in, deprecated_item, effective_date, items, sentences, without_remarks,
};
use crate::launch::Scenario;
use crate::syntax::blocks::{Block, Table, Text, blocks};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModelsPage {
    pub models: Vec<Model>,
    pub retirements: Vec<Retirement>,
}

/// A row of the support matrix.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    pub prefixes: Vec<String>,
    pub active: Text,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Retirement {
    /// Empty for every model.
    pub prefixes: Vec<String>,
    pub scope: Scope,
    /// The first day on which it holds. `None` if it always has.
    pub from: Option<Date>,
    /// False where a qualifier could not be read, or the page contradicts itself.
    pub certain: bool,
    pub quote: Text,
}

impl ModelsPage {
    pub fn read(text: &str) -> Self {
        let blocks = blocks(text);
        let mut page = Self::default();
        for block in &blocks {
            if let Block::Table(table) = block {
                page.read_matrix(table);
                page.read_scenarios(table);
            }
        }
        let mut heading = &Text::default();
        for (index, block) in blocks.iter().enumerate() {
            match block {
                Block::Heading(text) => heading = text,
                _ if PHRASES.not_enacted.is_match(&heading.text) => {}
                Block::Paragraph(text) => page.read_notice(text, date_in(&heading.text)),
                Block::Table(table) if is_enacted(&blocks, index) => page.read_notice_table(table, heading),
                Block::Table(_) => {}
            }
        }
        page
    }

    pub fn model(&self, prefix: &str) -> Option<&Model> {
        self.models.iter().find(|model| model.prefixes.iter().any(|own| own == prefix))
    }

    fn read_matrix(&mut self, table: &Table) {
        let Some((prefix, active)) = table.column("prefix").zip(table.column("active")) else { return };
        for row in &table.rows {
            let Some((prefix, active)) = row.get(prefix).zip(row.get(active)) else { continue };
            let prefixes = prefix.text.split(['`', ',', '/', ' ']).filter(|word| !word.is_empty());
            let model = Model { prefixes: prefixes.map(str::to_owned).collect(), active: active.clone() };
            if model.prefixes.is_empty() {
                continue;
            }
            self.retirements.extend(model.limits_of_active_cell());
            if let Some(cell) = table.column("deprecated").and_then(|column| row.get(column)) {
                self.retirements.extend(model.deprecated_in(cell));
            }
            self.models.push(model);
        }
    }

    fn read_scenarios(&mut self, table: &Table) {
        let Some((name, status)) = table.column("scenario").zip(table.column("status")) else { return };
        for row in &table.rows {
            let Some((name, status)) = row.get(name).zip(row.get(status)) else { continue };
            let lengths = table.column("isl").and_then(|column| lengths_in(&row.get(column)?.text));
            let scenarios = lengths.map_or_else(|| Scope::named_in(&name.text).scenarios, |lengths| vec![lengths]);
            let statement = sentences(&status.text).next().unwrap_or_default();
            if PHRASES.ended.is_match(statement) && !scenarios.is_empty() {
                self.retirements.push(Retirement {
                    prefixes: Vec::new(),
                    scope: Scope { scenarios, ..Scope::default() },
                    from: effective_date(statement),
                    certain: !PHRASES.limiting.is_match(statement),
                    quote: Text { text: format!("{}: {statement}", name.text), line: status.line },
                });
            }
        }
    }

    /// A table of models and what each loses, under a heading whose date is the last day allowed.
    fn read_notice_table(&mut self, table: &Table, heading: &Text) {
        let Some(from) = date_in(&heading.text).and_then(|last| last.tomorrow().ok()) else { return };
        let Some((model, lost)) = table.column("model").zip(table.column("deprecated")) else { return };
        for (model, lost) in table.rows.iter().filter_map(|row| row.get(model).zip(row.get(lost))) {
            let prefixes = code_spans(&model.text).map(str::to_owned).collect_vec();
            if !prefixes.is_empty() || PHRASES.every_model.is_match(&model.text) {
                let (scope, certain) = deprecated_item(&lost.text);
                let text = format!("{}: {}, after {}", model.text, lost.text, heading.text);
                let quote = Text { text, line: lost.line };
                self.retirements.push(Retirement { prefixes, scope, from: Some(from), certain, quote });
            }
        }
    }

    fn read_notice(&mut self, paragraph: &Text, last_day: Option<Date>) {
        if PHRASES.not_enacted.is_match(&paragraph.text) {
            return;
        }
        for sentence in sentences(&paragraph.text).filter(|sentence| PHRASES.ends.is_match(sentence)) {
            let ends_model = PHRASES.ends_model.is_match(sentence);
            let prefixes = match self.prefixes_in(sentence) {
                none if none.is_empty() && ends_model => self.prefixes_in(&paragraph.text),
                named => named,
            };
            let scope = if ends_model { Scope::default() } else { Scope::named_in(sentence) };
            let is_for_all = PHRASES.every_model.is_match(sentence) && scope != Scope::default();
            let from = effective_date(sentence).or_else(|| last_day?.tomorrow().ok());
            if from.is_some() && (is_for_all || !prefixes.is_empty()) {
                let quote = Text { text: sentence.to_owned(), line: paragraph.line };
                let certain = !PHRASES.limiting.is_match(sentence);
                self.retirements.push(Retirement { prefixes, scope, from, certain, quote });
            }
        }
    }

    fn prefixes_in(&self, text: &str) -> Vec<String> {
        code_spans(text).filter(|span| self.model(span).is_some()).map(str::to_owned).collect()
    }
}

impl Model {
    pub fn is_retired(&self) -> bool {
        PHRASES.nothing.is_match(&self.active.text) || PHRASES.ended.is_match(&self.active.text)
    }

    pub fn lists(&self, scenario: Scenario) -> bool {
        items(&self.active.text).iter().any(|item| Scope::named_in(&without_remarks(item)).has_scenario(scenario))
    }

    /// The precisions that the active cell limits the model to, if it does.
    pub fn precisions(&self) -> Vec<String> {
        let statements = items(&self.active.text).into_iter().map(without_remarks);
        let limits = statements.filter(|statement| PHRASES.limiting.is_match(statement));
        limits.flat_map(|statement| Scope::named_in(&statement).precisions).collect()
    }

    fn retirement(&self, scope: Scope, certain: bool, column: &str, words: &str) -> Retirement {
        let quote = Text { text: format!("{column}: {words}"), line: self.active.line };
        Retirement { prefixes: self.prefixes.clone(), scope, from: effective_date(words), certain, quote }
    }

    fn allows_plain_arm(&self) -> bool {
        PHRASES.arm_allowed.is_match(&self.active.text)
    }

    fn limits_of_active_cell(&self) -> Vec<Retirement> {
        let retire = |scope, certain, words| self.retirement(scope, certain, "Active scenarios", words);
        if self.is_retired() {
            return vec![retire(Scope::default(), true, &self.active.text)];
        }
        let mut limits = Vec::new();
        for item in items(&self.active.text) {
            let scope = Scope { scenarios: Scope::named_in(&without_remarks(item)).scenarios, ..Scope::default() };
            let (item, ending) = item.split_at(PHRASES.ends_model.find(item).map_or(item.len(), |found| found.start()));
            limits.extend(date_in(ending).map(|_| retire(Scope::default(), true, ending)));
            if PHRASES.speculative_only.is_match(item) && !self.allows_plain_arm() {
                limits.push(retire(Scope { non_speculative: true, ..scope }, false, item));
            } else if PHRASES.inclusive.is_match(item) && date_in(item).is_some() && !scope.scenarios.is_empty() {
                limits.push(retire(scope, !PHRASES.limiting.is_match(item), item));
            }
        }
        limits
    }

    fn deprecated_in(&self, cell: &Text) -> Vec<Retirement> {
        let model_ends = self.is_retired().then(|| effective_date(&self.active.text)).flatten();
        let retire = |item| {
            let (scope, understood) = deprecated_item(item);
            // The matrix has called arms deprecated that its own notice spared, so only a notice settles an arm.
            let (is_arm, certain) = (scope.non_speculative, understood && !scope.non_speculative);
            let retirement = self.retirement(scope, certain, "Deprecated scenarios", item);
            let from = retirement.from.or(model_ends);
            (!(is_arm && self.allows_plain_arm())).then_some(Retirement { from, ..retirement })
        };
        items(&cell.text).into_iter().filter(|item| !PHRASES.nothing.is_match(item)).filter_map(retire).collect()
    }
}

/// A paragraph that ends in a colon introduces the next table. Any other speaks of the table above it.
fn is_enacted(blocks: &[Block], table: usize) -> bool {
    let suspends = |index: Option<usize>, introduces: bool| match index.and_then(|index| blocks.get(index)) {
        Some(Block::Paragraph(Text { text, .. })) => {
            text.ends_with(':') == introduces && PHRASES.not_enacted.is_match(text)
        }
        _ => false,
    };
    !suspends(table.checked_sub(1), true) && !suspends(Some(table + 1), false)
}

/// `8192 / 1024`.
fn lengths_in(cell: &str) -> Option<Scenario> {
    let (isl, osl) = cell.split_once('/')?;
    Some(Scenario::FixedLength { isl: isl.trim().parse().ok()?, osl: osl.trim().parse().ok()? })
}
