//! A verdict as a comment, a status, terminal text and workflow annotations. For JSON, `Verdict` is serialised directly.

mod annotations;
mod comment;
pub mod guides;
pub mod markdown;
mod message;
pub mod replies;
mod results;
mod terminal;

pub use annotations::annotations;
pub use comment::{MARKER, comment, flipped_comment, outdated_comment};
pub use message::{Span, plain, printable, spans, status_description};
pub use terminal::{colour, terminal, terminal_findings};
