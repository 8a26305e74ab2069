//! Passwords, and the limits on guessing them.

use std::hash::Hash;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::Arc;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::sync::Semaphore;

use crate::http::{Error, Result};

const TRIES_PER_NAME: NonZeroU32 = NonZeroU32::new(10).unwrap();
const TRIES_PER_ADDRESS: NonZeroU32 = NonZeroU32::new(60).unwrap();
/// A hash takes 19 MiB.
const HASHES_AT_ONCE: usize = 2;
const MOST_REMEMBERED: usize = 10_000;

pub(crate) struct Door {
    names: DefaultKeyedRateLimiter<String>,
    addresses: DefaultKeyedRateLimiter<IpAddr>,
    hashers: Arc<Semaphore>,
}

impl Default for Door {
    fn default() -> Self {
        Self {
            names: RateLimiter::keyed(Quota::per_minute(TRIES_PER_NAME)),
            addresses: RateLimiter::keyed(Quota::per_minute(TRIES_PER_ADDRESS)),
            hashers: Arc::new(Semaphore::new(HASHES_AT_ONCE)),
        }
    }
}

impl Door {
    /// Counts one try at a secret.
    pub(super) fn knock(&self, name: &str, address: Option<IpAddr>) -> Result<()> {
        if address.is_none_or(|address| admits(&self.addresses, address)) && admits(&self.names, name.to_owned()) {
            return Ok(());
        }
        Err(Error::busy("there have been too many tries; wait a minute"))
    }

    pub(super) async fn hash(&self, password: String) -> Result<String> {
        if !(10..=256).contains(&password.chars().count()) {
            return Err(Error::invalid("a password has 10 to 256 characters"));
        }
        let hash = self.work(move || Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string()));
        hash.await?.map_err(Error::internal)
    }

    /// It takes as long without a hash, so that the time doesn't tell which names have accounts.
    pub(super) async fn verify(&self, password: String, hash: Option<String>) -> Result<bool> {
        self.work(move || match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
            Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
            None => {
                let _ = std::hint::black_box(Argon2::default().hash_password(password.as_bytes()));
                false
            }
        })
        .await
    }

    async fn work<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let turn = self.hashers.clone().acquire_owned().await;
        let outcome = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work()
        });
        outcome.await.map_err(Error::internal)
    }
}

fn admits<K: Hash + Eq + Clone>(limiter: &DefaultKeyedRateLimiter<K>, key: K) -> bool {
    if limiter.len() > MOST_REMEMBERED {
        limiter.retain_recent();
    }
    limiter.check_key(&key).is_ok()
}
