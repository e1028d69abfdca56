//! Lists, pipelines and branches.

use brush_parser::SourceSpan;
use brush_parser::ast::{self, AndOr, CaseItemPostAction, Command, CompoundCommand, SeparatorOperator};

use super::choice::Choice;
use super::interpreter::Interpreter;
use super::redirect::Streams;
use super::state::Item;

impl Interpreter<'_> {
    pub fn run_program(&mut self) {
        let script = self.code.script.clone();
        script.program.complete_commands.iter().for_each(|list| self.run_list(list));
    }

    pub fn move_to(&mut self, span: &SourceSpan) {
        self.at = self.code.origin.locate(&span.start);
    }

    pub fn run_list(&mut self, list: &ast::CompoundList) {
        for ast::CompoundListItem(commands, separator) in &list.0 {
            match separator {
                _ if !self.running() => return,
                SeparatorOperator::Sequence => self.run_and_or(commands),
                SeparatorOperator::Async => {
                    self.state.files = self.subshell(|interpreter| interpreter.run_and_or(commands)).files;
                    self.set_status(0);
                }
            }
        }
    }

    fn run_and_or(&mut self, list: &ast::AndOrList) {
        self.run_pipeline(&list.first);
        for next in &list.additional {
            let (AndOr::And(pipeline) | AndOr::Or(pipeline)) = next;
            let mut arms = self.arms();
            self.arm(&mut arms, matches!(next, AndOr::And(_)), |interpreter| interpreter.run_pipeline(pipeline));
            self.join(arms);
        }
    }

    fn run_pipeline(&mut self, pipeline: &ast::Pipeline) {
        match pipeline.seq.as_slice() {
            [only] => self.run_command(only),
            stages => self.run_stages(stages),
        }
        if pipeline.bang {
            self.negate_status();
        }
    }

    pub fn negate_status(&mut self) {
        self.state.status = self.negation(&self.state.status.clone());
    }

    fn run_stages(&mut self, stages: &[Command]) {
        let Some((last, feeding)) = stages.split_last() else { return };
        let (outer, input) = (self.streams.clone(), self.state.input.clone());
        let mut doubt = None;
        for stage in feeding {
            self.last_step = None;
            self.streams.piped = true;
            let end = self.capture(|interpreter| interpreter.run_command(stage));
            if let Err(succeeds) = self.decisions.success(&end.status, &self.state.path) {
                doubt = Some(succeeds);
            }
            (self.state.files, self.state.input) = (end.files, end.output);
            self.streams = Streams { piped_from: self.last_step, stdin_file: None, ..outer.clone() };
        }
        self.isolated(|interpreter| interpreter.run_command(last));
        // Under `pipefail`, any stage can fail the whole.
        if let Some(succeeds) = doubt {
            self.state.status = Choice::when(&[succeeds].into(), &self.state.status, &Choice::Is(Item::Status(None)));
        }
        (self.streams, self.state.input) = (outer, input);
    }

    fn run_command(&mut self, command: &Command) {
        match command {
            Command::Simple(simple) => self.run_simple(simple),
            Command::Compound(compound, redirects) => self.run_block(compound, redirects.as_ref()),
            Command::Function(definition) => self.define(definition),
            Command::ExtendedTest(test, redirects) => {
                self.move_to(&test.loc);
                self.with_redirects(redirects.as_ref(), &|interpreter| interpreter.run_extended_test(&test.expr));
            }
        }
    }

    pub fn run_block(&mut self, compound: &CompoundCommand, redirects: Option<&ast::RedirectList>) {
        self.nested(|interpreter| {
            interpreter.with_redirects(redirects, &|interpreter| interpreter.run_compound(compound))
        });
    }

    fn run_compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.run_list(&group.list),
            CompoundCommand::Subshell(subshell) => self.isolated(|interpreter| interpreter.run_list(&subshell.list)),
            CompoundCommand::Coprocess(coprocess) => {
                self.isolated(|interpreter| interpreter.run_command(&coprocess.body))
            }
            CompoundCommand::IfClause(clause) => self.run_if(clause),
            CompoundCommand::CaseClause(clause) => self.run_case(clause),
            CompoundCommand::ForClause(clause) => self.run_for(clause),
            CompoundCommand::ArithmeticForClause(clause) => self.run_counting_for(clause),
            CompoundCommand::WhileClause(clause) => self.run_while(clause, true),
            CompoundCommand::UntilClause(clause) => self.run_while(clause, false),
            CompoundCommand::Arithmetic(command) => {
                self.move_to(&command.loc);
                self.run_arithmetic(&command.expr.value);
            }
        }
    }

    fn run_if(&mut self, clause: &ast::IfClauseCommand) {
        let others = clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
        let mut arms = self.arms();
        for (condition, body) in std::iter::once((Some(&clause.condition), &clause.then)).chain(others) {
            let Some(condition) = condition else {
                self.run_list(body);
                break;
            };
            self.run_list(condition);
            self.arm(&mut arms, true, |interpreter| interpreter.run_list(body));
            self.set_status(0);
        }
        self.join(arms);
    }

    fn run_case(&mut self, clause: &ast::CaseClauseCommand) {
        self.move_to(&clause.loc);
        let subject = self.compute(&|interpreter| interpreter.expand_whole(&clause.value).map(Item::text));
        let mut arms = self.arms();
        for (index, item) in clause.cases.iter().enumerate() {
            if !self.running() {
                break;
            }
            self.each_case(&|interpreter| interpreter.test_patterns(&subject, &item.patterns));
            let body = |interpreter: &mut Self| interpreter.run_case_arms(clause.cases.iter().skip(index));
            self.arm(&mut arms, true, body);
            if matches!(item.post_action, CaseItemPostAction::ContinueEvaluatingCases) {
                self.join(arms);
                arms = self.arms();
            }
        }
        self.set_status(0);
        self.join(arms);
    }

    /// The first arm, and those that it falls through to.
    fn run_case_arms<'c>(&mut self, items: impl Iterator<Item = &'c ast::CaseItem>) {
        for item in items {
            item.cmd.iter().for_each(|list| self.run_list(list));
            if !matches!(item.post_action, CaseItemPostAction::UnconditionallyExecuteNextCaseItem) {
                return;
            }
        }
    }
}
