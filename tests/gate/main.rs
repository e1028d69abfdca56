//! The built binary against the fake GitHub, real git repositories and real databases.
//! They are one test program, so that it is linked once.
#![allow(clippy::unwrap_used)]

mod archives;
mod check_command;
mod check_runs;
mod checkout_commands;
mod conversation;
mod database;
mod demo_command;
mod faults;
mod github_client;
mod history;
mod http_limits;
mod imports;
mod install;
mod launch_command;
mod limits;
mod lint_command;
mod migrations;
mod modes;
mod pages;
mod policy_command;
mod queue_states;
mod recipes;
mod results;
mod server;
mod simulation;
mod snapshots;
mod storage;
mod support;
