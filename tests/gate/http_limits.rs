//! No visitor can lock out webhooks, delay a verdict or guess the token.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use signoff_gate::demo::server::Server;

use crate::faults::{serve_until, signed};
use crate::support::{Gate, postgres};

const TOKEN: (&str, &str) = ("SIGNOFF_GATE_TOKEN", "sesame");

fn connect(server: &Server, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url().trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    // The server may already have closed it.
    stream.write_all(text.as_bytes()).ok();
    stream
}

/// All that the server sends until it closes the connection.
fn response(mut stream: TcpStream) -> String {
    let mut text = String::new();
    match stream.read_to_string(&mut text) {
        Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => panic!("the connection stays open"),
        _ => text,
    }
}

fn request(server: &Server, line: &str, header: &str, body: &str) -> String {
    let headers = format!("Connection: close\r\nContent-Length: {}\r\n{header}", body.len());
    response(connect(server, &format!("{line} HTTP/1.1\r\n{headers}\r\n\r\n{body}")))
}

fn sign_in(server: &Server, token: &str) -> String {
    request(server, "POST /sign-in", "Content-Type: application/x-www-form-urlencoded", &format!("token={token}"))
}

#[test]
fn silent_connections_beyond_the_descriptor_limit_keep_out_no_webhook_and_are_closed() {
    let (gate, pull, signoff) = signed();
    let server = gate.deployment.serve_under("ulimit -n 200", &[]).unwrap();
    gate.expect_status(&pull, "success");
    let starts = [
        "",
        "GET / HT",
        "POST /webhook HTTP/1.1\r\nContent-Length: 9\r\n\r\n{",
        "POST /sign-in HTTP/1.1\r\nContent-Length: 9\r\n\r\n",
    ];
    let silent: Vec<_> = starts.iter().cycle().take(260).map(|start| connect(&server, start)).collect();
    pull.delete(signoff);
    assert!(
        gate.github
            .world()
            .deliveries
            .iter()
            .rfind(|it| it.action.as_deref() == Some("deleted"))
            .unwrap()
            .is_acknowledged()
    );
    gate.expect_status(&pull, "pending");
    assert!(silent.into_iter().map(response).all(|text| !text.contains("200 OK")));
}

#[cfg(target_os = "linux")]
#[test]
fn the_descriptor_limit_is_raised() {
    let gate = Gate::new();
    let server = gate.deployment.serve_under("ulimit -S -n 200", &[]).unwrap();
    let limits = std::fs::read_to_string(format!("/proc/{}/limits", server.pid())).unwrap();
    let line = limits.lines().find(|line| line.contains("open files")).unwrap();
    assert!(line.split_whitespace().nth(3).unwrap().parse::<u64>().unwrap() >= 1024, "{line}");
}

#[cfg(target_os = "linux")]
#[test]
fn unfinished_bodies_take_bounded_memory_and_keep_out_no_small_webhook() {
    let (gate, pull, signoff) = signed();
    let server = serve_until(&gate, &pull, "success");
    let resident_kib = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
        status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<u64>().unwrap()
    };
    let (before, body) = (resident_kib(), vec![b' '; 1 << 20]);
    let send = |_| {
        let mut stream = connect(&server, "POST /webhook HTTP/1.1\r\nContent-Length: 2000000\r\n\r\n");
        stream.set_write_timeout(Some(Duration::from_millis(10))).unwrap();
        stream.write_all(&body).ok();
        stream
    };
    let _unfinished: Vec<_> = (0..200).map(send).collect();
    pull.delete(signoff);
    gate.expect_status(&pull, "pending");
    assert!(resident_kib() - before < 130 << 10, "{} KiB more", resident_kib() - before);
}

#[test]
fn readers_who_are_stuck_in_the_database_delay_no_verdict() {
    let Some(postgres) = postgres() else { return };
    let (mut gate, pull, signoff) = signed();
    gate.deployment.postgres_url = Some(postgres.url());
    let server = gate.serve_with(&[TOKEN]);
    gate.expect_status(&pull, "success");
    let cookie = cookie_of(&sign_in(&server, "sesame"));

    // Only the pages read this table.
    let url = postgres.url();
    let _lock = gate.github.block_on(async move {
        let mut connection = <sqlx::PgConnection as sqlx::Connection>::connect(&url).await.unwrap();
        for statement in ["BEGIN", "LOCK TABLE ended_sessions"] {
            sqlx::query(statement).execute(&mut connection).await.unwrap();
        }
        connection
    });
    let get = format!("GET /api/pulls HTTP/1.1\r\nConnection: close\r\n{cookie}\r\n\r\n");
    let mut readers: Vec<_> = (0..40).map(|_| connect(&server, &get)).collect();
    let waiting = "SELECT COUNT(*) FROM pg_locks WHERE NOT granted";
    gate.wait_until("stuck readers", || gate.sql(waiting) >= 3);
    pull.delete(signoff);
    gate.expect_status(&pull, "pending");
    assert!(gate.sql(waiting) <= 3);
    let last = response(readers.pop().unwrap());
    assert!(last.starts_with("HTTP/1.1 503") && last.contains("retry-after"), "{last}");
}

fn cookie_of(response: &str) -> String {
    format!("Cookie: {}", response.split("set-cookie: ").nth(1).unwrap().split(';').next().unwrap())
}

#[test]
fn signing_out_ends_that_session_on_every_replica_and_wrong_tokens_are_throttled() {
    let gate = Gate::new();
    let [server, replica] = [(); 2].map(|()| gate.serve_with(&[TOKEN]));
    let metrics = |server, header: &str| request(server, "GET /metrics", header, "")[9..12].to_owned();
    let [ended, other] = [(); 2].map(|()| cookie_of(&sign_in(&server, "sesame")));
    assert_eq!(metrics(&replica, &ended), "200");
    assert!(request(&server, "POST /sign-out", &ended, "").contains("Max-Age=0"));
    assert_eq!([metrics(&replica, &ended), metrics(&replica, &other)], ["401", "200"]);

    for _ in 0..5 {
        assert!(sign_in(&server, "wrong").starts_with("HTTP/1.1 403"));
        assert_eq!(metrics(&server, "Authorization: Bearer wrong"), "401");
    }
    assert!(sign_in(&server, "sesame").starts_with("HTTP/1.1 429"));
    assert_eq!([metrics(&server, "Authorization: Bearer sesame"), metrics(&server, &other)], ["429", "200"]);
}

#[test]
fn text_from_a_pull_request_prints_no_workflow_command_or_bidi_control() {
    let gate = Gate::new();
    let line = "sed -i 's/##[error]\u{202e}\u{1b}[2J/b/' /usr/lib/python3/dist-packages/vllm/config/cache.py\n";
    let files = [("benchmarks/##[group]\u{2066}.sh", line), ("benchmarks/x\n::error::y.sh", line)];
    let pull = gate.home.open("::stop-commands::x", signoff_gate::demo::scenario::edits(files));
    for flags in [&[][..], &["--json"]] {
        let text = gate.run(&[&["check", &pull.name()][..], flags].concat()).stdout;
        assert!(
            text.contains("group]") && !text.contains("##[") && !text.contains(['\u{202e}', '\u{2066}', '\u{1b}']),
            "{text}"
        );
        assert!(!text.lines().any(|line| line.trim_start().starts_with("::")), "{text}");
    }
}
