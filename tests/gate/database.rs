//! A database that is silent, read-only, full, behind a pooler or behind TLS.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use signoff_gate::demo::scenario::Pull;
use signoff_gate::demo::server::Server;
use signoff_gate::store::Store;

use crate::faults::{idle, nudge, serve_until, signed};
use crate::support::proxy::Proxy;
use crate::support::{CommandOutput, Gate, Postgres, postgres, skips_without};

const TOKEN: (&str, &str) = ("SIGNOFF_GATE_TOKEN", "sesame");

fn signed_on(url: String) -> (Gate, Pull, u64) {
    let (mut gate, pull, signoff) = signed();
    gate.deployment.postgres_url = Some(url);
    (gate, pull, signoff)
}

fn wait_for_readiness(gate: &Gate, server: &Server, status: u16) {
    gate.wait_until("/readyz to change", || server.get("/readyz").unwrap().0 == status);
}

fn metrics(gate: &Gate, server: &Server) -> String {
    server.send(gate.github.http().get(format!("{}/metrics", server.url())).bearer_auth(TOKEN.1)).unwrap().1
}

#[test]
fn after_a_silent_failover_one_replica_recovers_and_another_can_stop() {
    let Some(postgres) = postgres() else { return };
    let [recovers, stays_silent] = [(); 2].map(|()| Proxy::start(postgres.port()).unwrap());
    let (gate, pull, signoff) = signed_on(postgres.url());
    let serve = |proxy: &Proxy| {
        gate.serve_with(&[("DATABASE_URL", &Postgres::url_on(proxy.port)), ("SIGNOFF_GATE_LEASE_SECONDS", "5")])
    };
    let (server, doomed) = (serve(&recovers), serve(&stays_silent));
    gate.expect_status(&pull, "success");
    idle(&gate);
    gate.github.world().receivers.retain(|url| *url == server.webhook_url());
    stays_silent.go_silent();
    recovers.go_silent();
    wait_for_readiness(&gate, &server, 503);
    recovers.recover();
    std::thread::scope(|scope| {
        scope.spawn(|| assert!(doomed.stop().unwrap().success()));
        wait_for_readiness(&gate, &server, 200);
        pull.delete(signoff);
        gate.expect_status(&pull, "pending");
    });
}

#[test]
fn a_read_only_server_fails_readiness_the_metric_and_doctor() {
    let Some(postgres) = postgres() else { return };
    let (gate, pull, _) = signed_on(postgres.url());
    let server = gate.serve_with(&[TOKEN]);
    gate.expect_status(&pull, "success");
    assert!(metrics(&gate, &server).contains("signoff_gate_database_writable 1"));
    gate.sql("ALTER SYSTEM SET default_transaction_read_only = on");
    gate.sql("SELECT COUNT(pg_reload_conf())");
    wait_for_readiness(&gate, &server, 503);
    assert!(metrics(&gate, &server).contains("signoff_gate_database_writable 0"));
    let doctor = gate.run(&["doctor"]);
    assert!(doctor.code != 0 && doctor.stdout.contains("read-only transaction"), "{doctor:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_database_file_that_cannot_grow_fails_readiness_and_refuses_webhooks() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let (mut gate, pull, _) = signed();
    gate.deployment.postgres_url = None;
    let server = serve_until(&gate, &pull, "success");
    prlimit(Pid::from_raw(server.pid().cast_signed()), Resource::Fsize, Rlimit { current: Some(1), maximum: None })
        .unwrap();
    wait_for_readiness(&gate, &server, 503);
    nudge(&pull);
    assert_eq!(gate.github.world().deliveries.last().unwrap().status, 503);
}

struct PgBouncer(Child);

impl Drop for PgBouncer {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
fn pgbouncer_works_in_session_mode_and_is_refused_by_name_in_transaction_mode() {
    let program = ["/usr/sbin/pgbouncer", "/usr/bin/pgbouncer"].into_iter().find(|path| Path::new(path).exists());
    let Some(postgres) = postgres().filter(|_| !skips_without("PgBouncer", program.is_some())) else { return };
    for mode in ["transaction", "session"] {
        let port = signoff_gate::demo::free_port().unwrap();
        let (gate, pull, _) = signed_on(Postgres::url_on(port));
        let config = gate.deployment.folder().join("pgbouncer.ini");
        let user = if rustix::process::geteuid().is_root() { "user = nobody" } else { "" };
        let text = format!(
            "[databases]\npostgres = host=127.0.0.1 port={} user=gate\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = {mode}\n{user}\n\
             ignore_startup_parameters = extra_float_digits\n",
            postgres.port()
        );
        std::fs::write(&config, text).unwrap();
        let _pooler = PgBouncer(Command::new(program.unwrap()).arg(&config).stderr(Stdio::null()).spawn().unwrap());
        if mode == "session" {
            drop(serve_until(&gate, &pull, "success"));
        } else {
            let error = gate.deployment.serve(&[]).err().expect("the server started").to_string();
            assert!(error.contains("transaction mode, such as PgBouncer"), "{error}");
        }
    }
}

#[test]
fn tls_trusts_the_systems_roots() {
    let has_openssl = Command::new("openssl").arg("version").output().is_ok();
    let Some(mut postgres) = postgres().filter(|_| !skips_without("OpenSSL", has_openssl)) else { return };
    let (gate, _, _) = signed_on(postgres.url());
    drop(gate.serve());
    let [certificate, key] = ["server.crt", "server.key"].map(|name| postgres.data_folder().join(name));
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let mut openssl = Command::new("openssl");
    assert_eq!(
        CommandOutput::of(openssl.args(request.split(' ')).arg("-out").arg(&certificate).arg("-keyout").arg(&key)).code,
        0
    );
    let owner = std::os::unix::fs::MetadataExt::uid(&postgres.data_folder().metadata().unwrap());
    std::os::unix::fs::chown(&key, Some(owner), None).unwrap();
    std::fs::set_permissions(&key, PermissionsExt::from_mode(0o600)).unwrap();
    gate.sql("ALTER SYSTEM SET ssl = on");
    postgres.crash();
    postgres.resume().unwrap();

    let mut queue = gate.deployment.command();
    queue.arg("queue").env("DATABASE_URL", postgres.url() + "?sslmode=verify-full");
    let untrusted = CommandOutput::of(&mut queue);
    assert!(untrusted.code == 2 && untrusted.stderr.contains("certificate"), "{untrusted:?}");
    let trusted = CommandOutput::of(queue.env("SSL_CERT_FILE", &certificate));
    assert_eq!(trusted.code, 0, "{trusted:?}");
}

#[tokio::test]
async fn git_objects_come_back_whole_per_repository_and_the_least_recently_used_are_pruned() {
    let (folder, postgres) = (tempfile::tempdir().unwrap(), postgres());
    let sqlite = format!("sqlite://{}", folder.path().join("gate.db").display());
    for url in postgres.iter().map(Postgres::url).chain([sqlite]) {
        let store = Store::open(&url).await.unwrap();
        let (names, body) = (["used", "unused"].map(String::from), b"\0\xff 12".to_vec());
        store.save_git_objects("a/b", names.iter().map(|name| (name.clone(), body.clone())).collect()).await.unwrap();
        assert!(store.git_objects("a/other", &names).await.unwrap().is_empty());

        sqlx::query("UPDATE git_objects SET used_at = used_at - 200000000").execute(store.pool()).await.unwrap();
        assert_eq!(store.git_objects("a/b", &names[..1]).await.unwrap()["used"], body);
        store.prune_git_objects(300).await.unwrap();
        assert_eq!(Vec::from_iter(store.git_objects("a/b", &names).await.unwrap().into_keys()), ["used"]);
    }
}
