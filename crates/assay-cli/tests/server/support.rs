//! A real server in a scratch folder, and a client for it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const PASSWORD: &str = "a long enough password";
pub const HOOK_KEY: &str = "the-key-that-signs";

/// What a server is started from. Clones share their folder and their store.
#[derive(Clone)]
pub struct Site {
    folder: Arc<TempDir>,
    store: Option<String>,
    env: Vec<(String, String)>,
}

impl Site {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let site = Self { folder: Arc::new(TempDir::new().unwrap()), store: None, env: Vec::new() };
        files.iter().for_each(|(name, text)| site.write(name, text));
        site.env("HOOK_KEY", HOOK_KEY)
    }

    pub fn on_postgres(self) -> Self {
        Self { store: Some(assay_testing::postgres::new_database()), ..self }
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_assay"));
        command.args(arguments).current_dir(self.folder.path()).stdin(Stdio::null()).envs(self.env.clone());
        command.env("ASSAY_STORE", self.store.as_deref().unwrap_or_default()).env("NO_PROXY", "127.0.0.1");
        command
    }

    pub fn serve(&self) -> Server {
        self.start(&["serve"])
    }

    /// Returns once the server is listening.
    pub fn start(&self, arguments: &[&str]) -> Server {
        let log = File::options().create(true).append(true).open(self.path("server.log")).unwrap();
        let mut command = self.command(arguments);
        let mut child = command.args(["--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let (mut setup_token, mut url) = (None, None);
        for line in BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap) {
            setup_token = setup_token.or(line.split_once("/setup#").map(|(_, token)| token.to_owned()));
            url = line.strip_prefix("Assay is serving at ").map(str::to_owned);
            if url.is_some() {
                break;
            }
        }
        let mut server = Server { child, url: String::new(), setup_token, site: self.clone() };
        server.url = url.unwrap_or_else(|| panic!("the server did not start: {}", server.log()));
        server
    }
}

pub struct Server {
    child: Child,
    pub url: String,
    pub setup_token: Option<String>,
    pub site: Site,
}

impl Server {
    pub fn anonymous(&self) -> Client {
        let http = reqwest::blocking::Client::builder().no_proxy().timeout(Duration::from_secs(120)).build().unwrap();
        Client { http, url: self.url.clone(), headers: Vec::new() }
    }

    /// Uses the set-up link.
    pub fn admin(&self) -> Client {
        let body = json!({"token": self.setup_token, "name": "admin", "password": PASSWORD});
        let anonymous = self.anonymous();
        anonymous.with_cookie_of(&anonymous.post("/auth/setup", body)).with_token()
    }

    /// The same person, at this server.
    pub fn client(&self, person: &Client) -> Client {
        Client { url: self.url.clone(), ..person.clone() }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.site.path("server.log")).unwrap()
    }

    /// Asks it to stop, and gives its exit code.
    pub fn stop(mut self) -> Option<i32> {
        assert!(Command::new("kill").arg(self.child.id().to_string()).status().unwrap().success());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::blocking::Client,
    url: String,
    pub headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Client {
    /// `path` is from the server's root.
    pub fn send(&self, method: Method, path: &str, more: impl FnOnce(RequestBuilder) -> RequestBuilder) -> Answer {
        let request = self.http.request(method, format!("{}{path}", self.url));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let response = more(request).send().unwrap();
        Answer {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            text: response.text().unwrap(),
        }
    }

    pub fn page(&self, path: &str) -> Answer {
        self.send(Method::GET, path, |request| request)
    }

    pub fn get(&self, route: &str) -> Answer {
        self.page(&format!("/api/v1{route}"))
    }

    pub fn post(&self, route: &str, body: Value) -> Answer {
        self.send(Method::POST, &format!("/api/v1{route}"), |request| request.json(&body))
    }

    pub fn put(&self, route: &str, body: Value) -> Answer {
        self.send(Method::PUT, &format!("/api/v1{route}"), |request| request.json(&body))
    }

    pub fn delete(&self, route: &str) -> Answer {
        self.send(Method::DELETE, &format!("/api/v1{route}"), |request| request)
    }

    pub fn sign_in(&self, name: &str, password: &str) -> Answer {
        self.post("/auth/sign-in", json!({"name": name, "password": password}))
    }

    pub fn with_cookie_of(&self, answer: &Answer) -> Self {
        let cookie = answer.headers.get("set-cookie").unwrap_or_else(|| panic!("{answer:?}")).to_str().unwrap();
        let cookie = cookie.split(';').next().unwrap().to_owned();
        Self { headers: vec![("cookie", cookie), ("x-assay-request", "1".into())], ..self.clone() }
    }

    pub fn with_token(&self) -> Self {
        let secret = self.post("/tokens", json!({"name": "tests"})).ok()["secret"].as_str().unwrap().to_owned();
        Self { headers: vec![("authorization", format!("Bearer {secret}"))], ..self.clone() }
    }

    /// As an admin, makes an account that is named after its role.
    pub fn add(&self, role: &str, grants: &[&str]) -> Self {
        self.post("/users", json!({"name": role, "role": role, "password": PASSWORD})).ok();
        grants.iter().for_each(|pattern| drop(self.post("/grants", json!({"user": role, "pattern": pattern})).ok()));
        self.with_cookie_of(&self.sign_in(role, PASSWORD)).with_token()
    }

    /// Saves and submits the next version of a `rule` or a `table`.
    pub fn submit(&self, kind: &str, name: &str, definition: Value) -> Answer {
        let known = self.get(&format!("/{kind}s/{name}"));
        if known.status == 404 && kind == "rule" {
            return self.post("/rules", json!({"name": name, "definition": definition, "submit": true}));
        }
        let body = json!({"revision": known.ok()["draft_revision"], "definition": definition, "submit": true});
        self.put(&format!("/{kind}s/{name}/draft"), body)
    }

    /// Does `action` to the review of the open version.
    pub fn review(&self, kind: &str, name: &str, action: &str, comment: Option<&str>) -> Answer {
        let info = self.get(&format!("/{kind}s/{name}")).ok()["draft"]["info"].clone();
        let route = format!("/reviews/{kind}/{name}/{}", info["version"]);
        match action {
            "show" => self.get(&route),
            "impact" => self.post(&format!("{route}/impact"), json!({})),
            _ => self.post(&format!("{route}/{action}"), json!({"revision": info["revision"], "comment": comment})),
        }
    }

    pub fn approve(&self, kind: &str, name: &str) -> Answer {
        self.review(kind, name, "approve", None)
    }

    pub fn queue(&self, table: &str) -> Value {
        self.post(&format!("/tables/{table}/runs"), json!({})).ok()
    }

    /// The job, once it has one of these states.
    #[track_caller]
    pub fn await_job(&self, job: &Value, states: &[&str]) -> Value {
        let has_state = |job: &Value| states.iter().any(|state| job["state"] == *state);
        eventually(|| Some(self.get(&format!("/jobs/{}", job["id"])).ok()).filter(has_state))
    }

    /// Runs a table, and gives the run's id.
    #[track_caller]
    pub fn run(&self, table: &str) -> String {
        let job = self.await_job(&self.queue(table), &["done", "failed"]);
        job["run_id"].as_str().unwrap_or_else(|| panic!("{job}")).to_owned()
    }

    /// Runs a command as this person.
    pub fn assay(&self, site: &Site, arguments: &[&str]) -> (Option<i32>, String) {
        let token = self.headers[0].1.trim_start_matches("Bearer ");
        let mut command = site.command(arguments);
        let Output { status, stdout, stderr } =
            command.env("ASSAY_SERVER", &self.url).env("ASSAY_TOKEN", token).output().unwrap();
        (status.code(), String::from_utf8([stdout, stderr].concat()).unwrap())
    }
}

impl Answer {
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!(matches!(self.status, 200 | 204), "{} {}", self.status, self.text);
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    /// It must have this status, and these words in its message. Gives its body.
    #[track_caller]
    pub fn refused(&self, status: u16, words: &str) -> Value {
        let body: Value = serde_json::from_str(&self.text).unwrap_or_default();
        let message = body["message"].as_str().unwrap_or_default();
        assert!(self.status == status && message.contains(words), "{} {}", self.status, self.text);
        body
    }
}

/// One field of each item of a list or a page.
#[track_caller]
pub fn each(list: &Value, field: &str) -> Value {
    list.get("items").unwrap_or(list).as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        match look() {
            Some(found) => return found,
            None => assert!(started.elapsed() < Duration::from_secs(120), "it never came about"),
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}
