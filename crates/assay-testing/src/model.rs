//! An OpenAI-compatible endpoint that gives set answers, for those that a real model won't give on demand.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

/// What the endpoint does with one request.
pub enum Answer {
    /// A chat completion with this text.
    Says(String),
    /// This status, with these words after it on its line and any more headers, and this body.
    Raw(&'static str, String),
    /// Nothing, until the client hangs up.
    Silence,
}

impl Answer {
    /// A completion that holds a rule.
    pub fn rule(name: &str, sql: &str) -> Self {
        Self::Says(json!({"name": name, "description": "As asked.", "sql": sql}).to_string())
    }
}

/// It stops listening after its last answer.
pub struct ScriptedModel {
    /// What comes before `/chat/completions`.
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl ScriptedModel {
    /// Starts it on a free port.
    pub fn start(answers: impl IntoIterator<Item = Answer>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), requests: Arc::default() };
        let (answers, requests) = (Vec::from_iter(answers), model.requests.clone());
        std::thread::spawn(move || {
            for (answer, stream) in answers.into_iter().zip(listener.incoming()) {
                let mut stream = BufReader::new(stream.unwrap());
                let request = read(&mut stream);
                requests.lock().unwrap().push(request);
                let (status, body) = match answer {
                    Answer::Says(text) => ("200 OK", completion(&text, "stop").to_string()),
                    Answer::Raw(status, body) => (status, body),
                    Answer::Silence => {
                        let _ = stream.read(&mut [0]);
                        continue;
                    }
                };
                let head = format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close", body.len());
                // The client hangs up on an answer that is too large.
                let _ = write!(stream.get_mut(), "{head}\r\n\r\n{body}");
            }
        });
        model
    }

    /// The requests so far, each with its head and its body.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

/// The body of a chat completion.
pub fn completion(text: &str, finish_reason: &str) -> Value {
    json!({"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}]})
}

fn read(stream: &mut BufReader<TcpStream>) -> String {
    let head: Vec<_> = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut request = head.join("\n") + "\n\n";
    stream.by_ref().take(length.unwrap()).read_to_string(&mut request).unwrap();
    request
}
