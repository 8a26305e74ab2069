//! A relay to a server on loopback, for losing a connection at a chosen moment.

use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread;

/// The bytes to pass on, over all connections, before they are all closed.
#[derive(Clone, Copy)]
pub enum CutAfter {
    Received(u64),
    Sent(u64),
}

/// The port of a new relay to `port`.
pub fn start(port: u16, cut: CutAfter) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own_port = listener.local_addr().unwrap().port();
    let allowances = match cut {
        CutAfter::Received(bytes) => [bytes, u64::MAX],
        CutAfter::Sent(bytes) => [u64::MAX, bytes],
    };
    let [received, sent] = allowances.map(|bytes| Arc::new(AtomicU64::new(bytes)));
    thread::spawn(move || {
        for client in listener.incoming().map(Result::unwrap) {
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            for (from, to, left) in [(&server, &client, &received), (&client, &server, &sent)] {
                let (from, mut to, left) = (from.try_clone().unwrap(), to.try_clone().unwrap(), left.clone());
                thread::spawn(move || {
                    let _ = io::copy(&mut Metered(&from, &left), &mut to);
                    let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
                });
            }
        }
    });
    own_port
}

/// `url`, by way of a new relay to its port.
pub fn through(url: &str, cut: CutAfter) -> String {
    let (start, rest) = url.split_once("127.0.0.1:").unwrap();
    let (port, path) = rest.split_once('/').unwrap_or((rest, ""));
    format!("{start}127.0.0.1:{}/{path}", self::start(port.parse().unwrap(), cut))
}

/// A stream that ends when its allowance does.
struct Metered<'a>(&'a TcpStream, &'a AtomicU64);

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)? as u64;
        let left = self.1.fetch_update(SeqCst, SeqCst, |left| Some(left.saturating_sub(read))).unwrap();
        Ok(read.min(left) as usize)
    }
}
