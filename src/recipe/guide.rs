//! What the commands, exports and inline code of a Markdown guide document, and for which hardware and variant.

use std::sync::LazyLock;

use itertools::Itertools;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::model::DocumentedCommand;
use super::repository::is_named_as;
use super::rules::{RULES, pattern};
use super::{commands, hardware};
use crate::launch::{Engine, Setting, flags};
use crate::syntax::paths::file_name;
use crate::syntax::text::line_at;
use crate::syntax::{Location, yaml};

const SHELL_FENCES: [&str; 7] = ["", "bash", "sh", "shell", "console", "zsh", "text"];

/// Comments around a part of a page that has a title of its own, such as a tab. The title follows the first.
pub(super) const SECTION_START: &str = "<!-- section: ";
pub(super) const SECTION_END: &str = "<!-- end of section -->";

static WARNING: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?:{})\s*$", RULES.warns_against)));

static BARE_VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[a-z][a-z0-9_]+$"));

/// A checkpoint, and the words by which a heading may name it.
pub(super) struct GuideVariant {
    pub checkpoint: String,
    pub words: Vec<String>,
    pub is_base: bool,
}

/// A piece of code, and the prose around it: the nearest first.
struct Excerpt {
    settings: Vec<Setting>,
    paragraphs: Vec<String>,
    headings: Vec<String>,
    /// Whether prose gives only values, and not the flags that they are for.
    tentative: bool,
}

/// `at` is the guide's first line. A checkpoint that only a command names is added to `variants`.
pub(super) fn read(
    engine: Engine,
    text: &str,
    at: &Location,
    mut variants: Vec<GuideVariant>,
) -> Vec<DocumentedCommand> {
    let excerpts = excerpts(engine, text, at);
    for checkpoint in excerpts.iter().filter_map(Excerpt::checkpoint).filter(|name| flags::is_hub_id(name)) {
        if variants.iter().all(|variant| variant.checkpoint != checkpoint) {
            let ending = checkpoint.rsplit('-').next().filter(|ending| ending.to_lowercase().contains("fp"));
            variants.push(GuideVariant {
                checkpoint: checkpoint.to_owned(),
                words: ending.into_iter().map(str::to_owned).collect(),
                is_base: is_named_as(&at.path, checkpoint),
            });
        }
    }
    excerpts.into_iter().map(|excerpt| excerpt.into_command(engine, &variants)).collect()
}

impl Excerpt {
    fn checkpoint(&self) -> Option<&str> {
        self.settings.iter().find(|setting| setting.name == "model")?.value.known()
    }

    fn into_command(mut self, engine: Engine, variants: &[GuideVariant]) -> DocumentedCommand {
        let served = |variant: &&GuideVariant| {
            self.checkpoint().is_some_and(|it| flags::same_checkpoint(it, &variant.checkpoint))
        };
        let mut named = variants.iter().filter(served).collect_vec();
        if named.is_empty() {
            self.settings.retain(|setting| setting.name != "model");
            let by_heading = self.headings.iter().map(|heading| variants_in(heading, variants));
            named = by_heading.into_iter().find(|named| !named.is_empty()).unwrap_or_default();
        }
        if named.iter().any(|variant| variant.is_base) {
            named.clear();
        }
        DocumentedCommand {
            hardware: self.paragraphs.iter().chain(&self.headings).find_map(|prose| hardware::named_in(prose)),
            checkpoints: named.iter().map(|variant| variant.checkpoint.clone()).collect(),
            tentative: self.tentative,
            ..DocumentedCommand::new(engine, self.settings)
        }
    }
}

fn variants_in<'v>(heading: &str, variants: &'v [GuideVariant]) -> Vec<&'v GuideVariant> {
    let heading = hardware::without_false_names(heading);
    let words = heading.split(|letter: char| !letter.is_alphanumeric() && !"-._".contains(letter)).collect_vec();
    let has = |name: &str| words.iter().any(|word| word.eq_ignore_ascii_case(name));
    let is_named =
        |variant: &&GuideVariant| has(file_name(&variant.checkpoint)) || variant.words.iter().any(|word| has(word));
    variants.iter().filter(is_named).collect()
}

#[derive(Default)]
struct GuideParser {
    excerpts: Vec<Excerpt>,
    headings: Vec<(HeadingLevel, String)>,
    /// The text of the paragraph, heading, item or table row being read, and the settings of its inline code.
    prose: String,
    inline: Vec<Vec<Setting>>,
    values: Vec<Setting>,
    /// The last paragraph under this heading.
    introduction: String,
    /// For each open list, the paragraph that announced it.
    announcements: Vec<String>,
    sections: Vec<Section>,
}

/// An open section's title, and what was in force before it.
struct Section {
    title: String,
    headings: Vec<(HeadingLevel, String)>,
    introduction: String,
}

fn excerpts(engine: Engine, text: &str, at: &Location) -> Vec<Excerpt> {
    let mut parser = GuideParser::default();
    let at = |offset| at.with_line(at.line + line_at(text, offset) - 1);
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut events = Parser::new_ext(text, options).into_offset_iter();
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                parser.end_paragraph();
                let pieces = events.by_ref().map_while(|(event, range)| match event {
                    Event::Text(piece) => Some((piece, range.start)),
                    _ => None,
                });
                let (pieces, starts): (Vec<_>, Vec<_>) = pieces.unzip();
                let start = at(starts.first().copied().unwrap_or(range.start));
                let code = pieces.iter().join("");
                block(engine, &kind, &code, &start, text).into_iter().for_each(|settings| parser.add(settings, false));
            }
            Event::Code(code) => {
                // Guides mention a bare flag as often to warn against it as to recommend it.
                if code.contains([' ', '=']) && !WARNING.is_match(&parser.prose) {
                    parser.inline.extend(commands::read(engine, &code, &at(range.start)));
                } else if BARE_VALUE.is_match(&code) {
                    let inferred = RULES.inferred.get(&engine).into_iter().flatten();
                    parser.values.extend(inferred.map(|name| Setting::known(name, &*code, at(range.start))));
                }
                parser.prose.push_str(&code);
            }
            Event::Text(words) => parser.prose.push_str(&words),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => parser.prose.push(' '),
            Event::End(TagEnd::Heading(level)) => parser.end_heading(level),
            Event::Start(Tag::List(_)) => {
                parser.end_paragraph();
                let announces = parser.introduction.trim_end().ends_with(':');
                parser.announcements.push(if announces { parser.introduction.clone() } else { String::new() });
            }
            Event::End(TagEnd::List(_)) => drop(parser.announcements.pop()),
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow | TagEnd::TableHead) => {
                parser.end_paragraph()
            }
            Event::Html(comment) => parser.mark_section(comment.trim()),
            Event::End(TagEnd::MetadataBlock(_)) => parser.prose.clear(),
            _ => {}
        }
    }
    parser.excerpts
}

/// A YAML block counts where the guide hands a file of flags to the server.
fn block(engine: Engine, kind: &CodeBlockKind, code: &str, at: &Location, guide: &str) -> Vec<Vec<Setting>> {
    let info = if let CodeBlockKind::Fenced(info) = kind { info.to_lowercase() } else { String::new() };
    match info.split([' ', '{', ',']).next().unwrap_or_default() {
        "yaml" | "yml" if guide.contains("--config ") => {
            let Ok(map) = yaml::parse(&at.path, code) else { return Vec::new() };
            let placed =
                |setting: &Setting| Setting { at: at.with_line(at.line + setting.at.line - 1), ..setting.clone() };
            vec![flags::from_yaml(engine, &map, at).iter().map(placed).collect()]
        }
        language if SHELL_FENCES.contains(&language) => commands::read(engine, code, at),
        _ => Vec::new(),
    }
}

impl GuideParser {
    fn add(&mut self, settings: Vec<Setting>, tentative: bool) {
        let nearest_first =
            |headings: &[(_, String)]| headings.iter().rev().map(|(_, text)| text.clone()).collect_vec();
        let outer = self.sections.iter().rev().map(|it| [vec![it.title.clone()], nearest_first(&it.headings)].concat());
        self.excerpts.push(Excerpt {
            settings,
            tentative,
            paragraphs: std::iter::once(&self.introduction).chain(self.announcements.iter().rev()).cloned().collect(),
            headings: [nearest_first(&self.headings), outer.concat()].concat(),
        });
    }

    /// A heading ends with the section that holds it.
    fn mark_section(&mut self, comment: &str) {
        if let Some(title) = comment.strip_prefix(SECTION_START) {
            self.end_paragraph();
            let (headings, introduction) = (std::mem::take(&mut self.headings), self.introduction.clone());
            self.sections.push(Section { title: title.to_owned(), headings, introduction });
            if hardware::named_in(title).is_some() {
                self.introduction.clear();
            }
        } else if let Some(section) = self.sections.pop_if(|_| comment == SECTION_END) {
            self.end_paragraph();
            (self.headings, self.introduction) = (section.headings, section.introduction);
        }
    }

    fn end_paragraph(&mut self) {
        if !self.prose.is_empty() {
            self.introduction = std::mem::take(&mut self.prose);
        }
        std::mem::take(&mut self.inline).into_iter().for_each(|settings| self.add(settings, false));
        if !self.values.is_empty() {
            let values = std::mem::take(&mut self.values);
            self.add(values, true);
        }
    }

    fn end_heading(&mut self, level: HeadingLevel) {
        self.headings.retain(|(outer, _)| *outer < level);
        self.headings.push((level, self.prose.clone()));
        self.end_paragraph();
        self.introduction.clear();
    }
}
