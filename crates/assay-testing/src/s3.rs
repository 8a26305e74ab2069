//! A real S3 server on loopback, SeaweedFS, for as long as the tests' process lives.

use std::fs;
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::process::{free_ports, program, serve, succeed, tools};

pub const ACCESS_KEY: &str = "assay";
pub const SECRET_KEY: &str = "open-sesame";

struct Server {
    port: u16,
    _keeper: Child,
}

static SERVER: LazyLock<Server> = LazyLock::new(start);

/// The URL of a new, empty folder, such as `s3://lake/test3`.
pub fn new_folder() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    format!("s3://lake/test{}", COUNT.fetch_add(1, Ordering::Relaxed))
}

pub fn port() -> u16 {
    SERVER.port
}

/// The variables that lead a client here. With them it looks nowhere else for credentials.
pub fn environment() -> [(&'static str, String); 5] {
    [
        ("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{}", port())),
        ("AWS_ALLOW_HTTP", "true".into()),
        ("AWS_REGION", "us-east-1".into()),
        ("AWS_ACCESS_KEY_ID", ACCESS_KEY.into()),
        ("AWS_SECRET_ACCESS_KEY", SECRET_KEY.into()),
    ]
}

/// Writes the object at an `s3://` URL.
pub fn put(url: &str, content: impl AsRef<[u8]>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    let key = url.strip_prefix("s3://").unwrap().replace('=', "%3D").replace(' ', "%20");
    succeed(curl(port(), &key).arg("-T").arg(file.path()));
}

fn curl(port: u16, path: &str) -> Command {
    let mut curl = Command::new("curl");
    curl.args("-q -sS --fail-with-body --noproxy * --max-time 30 --aws-sigv4 aws:amz:us-east-1:s3".split(' '));
    curl.args(["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", "-u", &format!("{ACCESS_KEY}:{SECRET_KEY}")]);
    curl.arg(format!("http://127.0.0.1:{port}/{path}"));
    curl
}

fn start() -> Server {
    let folder = tempfile::tempdir().unwrap().keep();
    let login = format!(r#"{{"accessKey": "{ACCESS_KEY}", "secretKey": "{SECRET_KEY}"}}"#);
    let identities =
        format!(r#"{{"identities": [{{"name": "assay", "credentials": [{login}], "actions": ["Admin"]}}]}}"#);
    fs::write(folder.join("s3.json"), identities).unwrap();
    let ports: [u16; 8] = free_ports();
    let parts = ["s3", "master", "volume", "filer"].iter().zip(ports.chunks(2));
    let listening = parts.map(|(part, ports)| format!("-{part}.port={} -{part}.port.grpc={} ", ports[0], ports[1]));
    let settings = format!(
        "server -dir=. -ip=127.0.0.1 -s3 -s3.config=s3.json -s3.port.iceberg=0 {} -master.telemetry=false \
         -master.peers=none -master.volumeSizeLimitMB=256 -volume.max=32 -volume.minFreeSpace=0 \
         -filer.localSocket=filer.sock -s3.localSocket=s3.sock",
        listening.collect::<String>()
    );
    let succeeds = |path, body| curl(ports[0], path).args(["-X", "PUT", "-d", body]).output().unwrap().status.success();
    let is_ready = || {
        succeeds("lake", "");
        succeeds("lake/ready", "yes")
    };
    Server { port: ports[0], _keeper: serve(&program("weed", tools().join("conda/bin")), &settings, &folder, is_ready) }
}

/// Gives a command the [`environment`], and no other settings for S3.
pub fn lead(command: &mut Command) {
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("AWS_")) {
        command.env_remove(name);
    }
    command.envs(environment());
}
