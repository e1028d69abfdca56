//! A Markdown page as a flat list of headings, paragraphs and tables.
//!
//! Text keeps its `code spans`, and loses emphasis and the addresses of links. Quotes and blocks of code are left out.

use pulldown_cmark::{BlockQuoteKind, Event, Options, Parser, Tag, TagEnd};

use super::text::without_bom;

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Heading(Text),
    /// A paragraph, or an item of a list.
    Paragraph(Text),
    Table(Table),
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Text {
    pub text: String,
    pub line: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub headings: Vec<Text>,
    pub rows: Vec<Vec<Text>>,
}

impl Table {
    /// The column whose heading starts with `name`, which is given in lower case.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.headings.iter().position(|heading| heading.text.trim_matches('`').to_lowercase().starts_with(name))
    }
}

pub fn blocks(page: &str) -> Vec<Block> {
    let page = without_bom(page);
    let line_starts: Vec<_> = page.match_indices('\n').map(|(offset, _)| offset + 1).collect();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_GFM;
    let mut reader = Reader::default();
    for (event, range) in Parser::new_ext(page, options).into_offset_iter() {
        reader.read(event, 1 + line_starts.partition_point(|start| *start <= range.start) as u32);
    }
    reader.blocks
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    text: Text,
    cells: Vec<Text>,
    table: Table,
    /// How many quotes, blocks of code and struck-out spans are open.
    hidden: usize,
}

impl Reader {
    fn read(&mut self, event: Event, line: u32) {
        // An alert such as `> [!WARNING]` is the author's own text, not a quote.
        const QUOTE: Option<BlockQuoteKind> = None;
        match event {
            Event::Start(Tag::BlockQuote(QUOTE) | Tag::CodeBlock(_) | Tag::Strikethrough) => self.hidden += 1,
            Event::End(TagEnd::BlockQuote(QUOTE) | TagEnd::CodeBlock | TagEnd::Strikethrough) => self.hidden -= 1,
            _ if self.hidden > 0 => {}
            Event::Text(text) => self.add(&text, line),
            Event::Code(code) => self.add(&format!("`{code}`"), line),
            Event::SoftBreak | Event::HardBreak => self.add(" ", line),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.add("; ", line),
            Event::End(TagEnd::Heading(_)) => self.end(Block::Heading),
            Event::Start(Tag::List(_) | Tag::Table(_)) | Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                self.end(Block::Paragraph);
            }
            Event::End(TagEnd::TableCell) => self.cells.push(Text { line, ..std::mem::take(&mut self.text) }),
            Event::End(TagEnd::TableHead) => self.table.headings = std::mem::take(&mut self.cells),
            Event::End(TagEnd::TableRow) => self.table.rows.push(std::mem::take(&mut self.cells)),
            Event::End(TagEnd::Table) => self.blocks.push(Block::Table(std::mem::take(&mut self.table))),
            _ => {}
        }
    }

    fn add(&mut self, piece: &str, line: u32) {
        if self.text.text.is_empty() {
            self.text.line = line;
        }
        self.text.text.push_str(piece);
    }

    fn end(&mut self, block: fn(Text) -> Block) {
        if !self.text.text.is_empty() {
            self.blocks.push(block(std::mem::take(&mut self.text)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(text: &str, line: u32) -> Text {
        Text { text: text.to_owned(), line }
    }

    #[test]
    fn blocks_keep_their_lines_and_code_spans() {
        let page = "\u{feff}# T\r\n\r\n- **a** `b`\r\n  - [c](http://x/d,e)\r\n\r\n| H | I |\r\n|-|-|\r\n| j | |\r\n";
        let table = Table { headings: vec![text("H", 6), text("I", 6)], rows: vec![vec![text("j", 8), text("", 8)]] };
        let expected = [
            Block::Heading(text("T", 1)),
            Block::Paragraph(text("a `b`", 3)),
            Block::Paragraph(text("c", 4)),
            Block::Table(table),
        ];
        assert_eq!(blocks(page), expected);
    }

    #[test]
    fn what_is_quoted_or_struck_out_is_not_said() {
        let page = "> quoted\n\n```\ncode\n```\n\n~~old~~new\n\n> [!NOTE]\n> alert\n";
        assert_eq!(blocks(page), [Block::Paragraph(text("new", 7)), Block::Paragraph(text("alert", 10))]);
    }
}
