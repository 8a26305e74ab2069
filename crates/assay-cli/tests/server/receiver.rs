//! A webhook's other end.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;

pub struct Receiver {
    pub url: String,
    requests: mpsc::Receiver<Received>,
}

pub struct Received {
    pub headers: HashMap<String, String>,
    pub text: String,
    pub body: Value,
}

impl Receiver {
    /// It answers with `statuses` in turn, and then with 200.
    pub fn start(statuses: &'static [u16]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, (sender, requests)) = (format!("http://{}/hook", listener.local_addr().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            for (stream, status) in listener.incoming().zip(statuses.iter().chain(std::iter::repeat(&200))) {
                let mut stream = BufReader::new(stream.unwrap());
                let lines = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                let header =
                    |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
                let headers: HashMap<_, _> = lines.filter_map(header).collect();
                let mut text = String::new();
                stream.by_ref().take(headers["content-length"].parse().unwrap()).read_to_string(&mut text).unwrap();
                write!(stream.get_mut(), "HTTP/1.1 {status} Answer\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
                    .unwrap();
                let _ = sender.send(Received { headers, body: serde_json::from_str(&text).unwrap(), text });
            }
        });
        Self { url, requests }
    }

    #[track_caller]
    pub fn next(&self) -> Received {
        self.requests.recv_timeout(Duration::from_secs(120)).expect("no alert came")
    }
}
