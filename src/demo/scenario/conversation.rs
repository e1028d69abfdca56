//! Actions in a pull request's conversation. Comments are known by their ids.

use super::{OWNER, Pull, RIGHT_RECIPE};
use crate::demo::fake_github::access::BOT;
use crate::demo::fake_github::model::{Comment, CommentKind, PullRequest, new_id};
use crate::demo::fixtures;

impl Pull {
    pub fn say(&self, author: &str, body: &str) -> u64 {
        self.write(CommentKind::Conversation, author, body)
    }

    /// Writes a comment of any kind. A review approves.
    pub fn write(&self, kind: CommentKind, author: &str, body: &str) -> u64 {
        self.act(|world, now| {
            let pull = self.state_in(world);
            let comment = Comment {
                id: new_id(),
                kind,
                author: Some(author.to_owned()),
                body: body.to_owned(),
                created: now,
                commit: pull.head.clone(),
                state: "APPROVED".to_owned(),
                ..Comment::default()
            };
            pull.comments.push(comment.clone());
            let action = if kind == CommentKind::Review { "submitted" } else { "created" };
            world.emit_comment(self.repo.index, self.number, &comment, action, author);
            comment.id
        })
    }

    pub fn edit(&self, id: u64, editor: &str, body: &str) {
        self.act(|world, now| {
            let comment = comment_in(self.state_in(world), id);
            (comment.body, comment.edited) = (body.to_owned(), Some((editor.to_owned(), now)));
            let comment = comment.clone();
            world.emit_comment(self.repo.index, self.number, &comment, "edited", editor);
        });
    }

    pub fn delete(&self, id: u64) {
        self.act(|world, _| {
            let pull = self.state_in(world);
            let comment = comment_in(pull, id).clone();
            pull.comments.retain(|other| other.id != id);
            world.emit_comment(self.repo.index, self.number, &comment, "deleted", OWNER);
        });
    }

    pub fn dismiss(&self, review: u64) {
        self.act(|world, _| {
            let review = comment_in(self.state_in(world), review);
            review.state = "DISMISSED".to_owned();
            let review = review.clone();
            world.emit_comment(self.repo.index, self.number, &review, "dismissed", OWNER);
        });
    }

    pub fn comment(&self, id: u64) -> Comment {
        self.with(|pull| comment_in(pull, id).clone())
    }

    /// All that the App has written, oldest first.
    pub fn bot_comments(&self) -> Vec<Comment> {
        self.with(|pull| {
            pull.comments.iter().filter(|comment| comment.author.as_deref() == Some(BOT)).cloned().collect()
        })
    }

    /// The App's comments that hold a verdict, oldest first, hidden ones included.
    pub fn verdicts(&self) -> Vec<Comment> {
        let is_verdict = |comment: &Comment| crate::report::is_verdict_comment(&comment.body);
        self.bot_comments().into_iter().filter(is_verdict).collect()
    }

    /// The App's check runs on the head, oldest first.
    pub fn check_runs(&self) -> Vec<crate::demo::fake_github::model::CheckRun> {
        let head = self.head();
        self.repo.with(|repository| repository.check_runs.iter().filter(|run| run.head == head).cloned().collect())
    }

    /// The default branch's checklist with every box checked, and `detail` as its detail section.
    pub fn checklist(&self, detail: &str) -> String {
        let page = self.repo.file(&self.repo.layout.path(fixtures::CHECKLIST));
        let template = page.split("```").nth(1).expect("the checklist is in a fence");
        template.trim().replace("[ ]", "[x]").replace("links and reasons go here", detail)
    }

    /// The owner signs off, linking the right recipe.
    pub fn sign(&self) -> u64 {
        self.sign_linking(RIGHT_RECIPE)
    }

    pub fn sign_linking(&self, recipe: &str) -> u64 {
        self.say(OWNER, &self.checklist(recipe))
    }

    /// All that comes before a sign-off: a green sweep, whose id is returned, and the reuse command.
    pub fn prepare(&self) -> u64 {
        let run = self.sweep();
        self.say(OWNER, "/reuse-sweep-run");
        run
    }
}

fn comment_in(pull: &mut PullRequest, id: u64) -> &mut Comment {
    pull.comments.iter_mut().find(|comment| comment.id == id).expect("the comment is on this pull request")
}
