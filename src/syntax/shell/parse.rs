//! Scripts and words as brush parses them, remembered: every launch sources the same large library.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use brush_parser::word::{self, BraceExpressionOrText, WordPieceWithSource};
use brush_parser::{ParseError, ParserOptions, SourceSpan, Token, ast};
use foldhash::fast::RandomState;

use super::origin::Origin;
use super::{limits, substitutions, tokens};

const CACHED_BYTES: usize = 2 << 20;

/// Why some code cannot be read, at a line counted from its own start.
#[derive(Clone)]
pub struct Fault {
    pub line: u32,
    pub message: String,
}

impl Fault {
    fn syntax(line: usize, cause: impl std::fmt::Display) -> Self {
        Self { line: line.max(1) as u32, message: format!("not valid shell: {cause}") }
    }

    pub fn too_deep(line: u32) -> Self {
        Self { line, message: "shell code is nested deeper than the limit".to_owned() }
    }
}

pub struct Script {
    pub program: ast::Program,
    /// Where the elements of each array are, by the index at which its assignment starts. brush forgets them.
    elements: BTreeMap<usize, Vec<SourceSpan>>,
    words: BTreeSet<String>,
    functions: RefCell<BTreeMap<usize, Rc<ast::FunctionDefinition>>>,
}

/// A parsed script and the place of its text.
pub struct Code {
    pub script: Rc<Script>,
    pub origin: Origin,
    /// What `BASH_SOURCE` says.
    pub name: Rc<str>,
}

#[derive(Clone)]
pub struct Function {
    pub definition: Rc<ast::FunctionDefinition>,
    pub code: Rc<Code>,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.definition, &other.definition)
    }
}

impl Script {
    pub fn element_spans(&self, assignment: &ast::Assignment) -> &[SourceSpan] {
        self.elements.get(&assignment.loc.start.index).map_or(&[], Vec::as_slice)
    }

    /// Whether the script may run a command of this name.
    pub fn mentions(&self, name: &str) -> bool {
        self.words.contains(name)
    }

    /// A handle on a function's definition, copied out of the program only once.
    pub fn function(&self, definition: &ast::FunctionDefinition) -> Rc<ast::FunctionDefinition> {
        let start = definition.fname.loc.as_ref().map_or(0, |span| span.start.index);
        self.functions.borrow_mut().entry(start).or_insert_with(|| Rc::new(definition.clone())).clone()
    }
}

struct Cache<T> {
    parsed: HashMap<Box<str>, Result<Rc<T>, Fault>, RandomState>,
    bytes: usize,
}

impl<T> Cache<T> {
    fn new() -> RefCell<Self> {
        RefCell::new(Self { parsed: HashMap::default(), bytes: 0 })
    }

    fn get(&mut self, text: &str, parse: impl FnOnce() -> Result<T, Fault>) -> Result<Rc<T>, Fault> {
        if let Some(parsed) = self.parsed.get(text) {
            return parsed.clone();
        }
        if self.bytes > CACHED_BYTES {
            (self.parsed, self.bytes) = (HashMap::default(), 0);
        }
        // brush unwraps a few numbers that can overflow.
        let parsed =
            catch_unwind(AssertUnwindSafe(parse)).unwrap_or_else(|_| Err(Fault::syntax(1, "the parser gave up")));
        let parsed = parsed.map(Rc::new);
        self.bytes += text.len();
        self.parsed.insert(text.into(), parsed.clone());
        parsed
    }
}

pub type Pieces = Vec<WordPieceWithSource>;

thread_local! {
    static SCRIPTS: RefCell<Cache<Script>> = Cache::new();
    static WORDS: RefCell<Cache<Pieces>> = Cache::new();
    static HEREDOCS: RefCell<Cache<Pieces>> = Cache::new();
    static BRACES: RefCell<Cache<Vec<BraceExpressionOrText>>> = Cache::new();
}

pub fn script(text: &str) -> Result<Rc<Script>, Fault> {
    SCRIPTS.with_borrow_mut(|cache| cache.get(text, || parse_script(text)))
}

pub fn word(text: &str) -> Result<Rc<Pieces>, Fault> {
    let plain = |text: &str| parse_shallow(text, word::parse);
    let parse = || substitutions::parse_around_heredocs(text, |text| plain(text).ok()).map_or_else(|| plain(text), Ok);
    WORDS.with_borrow_mut(|cache| cache.get(text, parse))
}

/// Text in which quotes are not special.
pub fn heredoc(text: &str) -> Result<Rc<Pieces>, Fault> {
    HEREDOCS.with_borrow_mut(|cache| cache.get(text, || parse_shallow(text, word::parse_heredoc)))
}

pub fn braces(text: &str) -> Result<Rc<Vec<BraceExpressionOrText>>, Fault> {
    let parse = || match tokens::expansion_depth(&text.replace('{', "${")) > limits::COSTLY_NESTING {
        true => Err(Fault::too_deep(1)),
        false => Ok(parse_shallow(text, word::parse_brace_expansions)?.unwrap_or_default()),
    };
    BRACES.with_borrow_mut(|cache| cache.get(text, parse))
}

fn parse_shallow<T, E>(text: &str, parse: fn(&str, &ParserOptions) -> Result<T, E>) -> Result<T, Fault> {
    if tokens::expansion_depth(text) > limits::COSTLY_NESTING {
        return Err(Fault::too_deep(1));
    }
    parse(text, &ParserOptions::default()).map_err(|_| Fault::syntax(1, "a word cannot be parsed"))
}

fn parse_script(text: &str) -> Result<Script, Fault> {
    if tokens::expansion_depth(text) > limits::DEPTH {
        return Err(Fault::too_deep(1));
    }
    let options = ParserOptions::default();
    let last_line = text.trim_end().lines().count();
    let tokenize = |text: &str| brush_parser::uncached_tokenize_str(text, &options.tokenizer_options());
    let mut text = format!("{text}\n");
    let mut tokens = tokenize(&text);
    if tokens.as_ref().map_or(true, |tokens| tokens.iter().any(substitutions::has_case)) {
        text = substitutions::with_opened_patterns(&text).into_owned();
        tokens = tokenize(&text);
    }
    let tokens = tokens::repair(&text, tokens.map_err(|error| Fault::syntax(last_line, error))?)?;
    let program = brush_parser::parse_tokens(&tokens, &options).map_err(|error| match error {
        ParseError::ParsingNear(position) => Fault::syntax(position.line.min(last_line), "unexpected word or operator"),
        _ => Fault::syntax(last_line, "a block is never closed"),
    })?;
    let is_plain = |word: &&str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    let words =
        tokens.iter().flat_map(|token| token.to_str().split(['(', ' '])).filter(is_plain).map(str::to_owned).collect();
    Ok(Script { program, words, elements: array_elements(&tokens), functions: RefCell::default() })
}

fn array_elements(tokens: &[Token]) -> BTreeMap<usize, Vec<SourceSpan>> {
    let starts = (0..tokens.len()).filter_map(|index| match tokens.get(index..)? {
        [Token::Word(name, span), Token::Operator(open, _), rest @ ..] if name.ends_with('=') && open == "(" => {
            let inside = rest.iter().take_while(|token| token.to_str() != ")");
            let words = inside.filter(|token| matches!(token, Token::Word(..)));
            Some((span.start.index, words.map(|token| token.location().clone()).collect()))
        }
        _ => None,
    });
    starts.collect()
}
