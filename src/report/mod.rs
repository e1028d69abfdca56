//! A verdict as a comment, a status, terminal text and workflow annotations. For JSON, `Verdict` is serialised directly.

mod annotations;
mod changes;
mod check_run;
mod comment;
pub mod guides;
pub mod markdown;
mod message;
mod old_gate;
pub mod replies;
mod results;
mod terminal;

pub use annotations::annotations;
pub use check_run::check_run;
pub use comment::{comment, outdated_comment, superseded_comment};
pub use message::{Span, plain, printable, spans, status_description};
pub use old_gate::{CommentOptions, MARKER, is_verdict_comment};
pub use terminal::{colour, terminal, terminal_changes, terminal_findings};
