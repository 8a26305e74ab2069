//! An object as it was when the run began. Every request names that version, so no read can mix two.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use object_store::{GetOptions, ObjectMeta, ObjectStoreExt};
use parking_lot::Mutex;

use super::Bucket;
use crate::files::CHANGED;
use crate::waiting::wait;

const FIRST_WINDOW: u64 = 256 << 10;
const LARGEST_WINDOW: u64 = 8 << 20;
const KEPT_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub(crate) struct Object {
    pub bucket: Arc<Bucket>,
    pub meta: ObjectMeta,
}

impl Object {
    pub fn verify(&self) -> Result<(), String> {
        match wait(self.bucket.store.head(&self.meta.location)) {
            Ok(now) if self.is_same(&now) => Ok(()),
            Ok(_) | Err(object_store::Error::NotFound { .. }) => Err(CHANGED.into()),
            Err(error) => Err(self.bucket.explain(&error)),
        }
    }

    /// Azure quotes a tag in headers and not in listings.
    fn is_same(&self, now: &ObjectMeta) -> bool {
        let tag = |meta: &ObjectMeta| meta.e_tag.as_ref().map(|tag| tag.trim_matches('"').to_owned());
        now.size == self.meta.size && tag(now) == tag(&self.meta)
    }

    fn get(&self, start: u64, end: u64) -> Result<Bytes, String> {
        let options =
            GetOptions { if_match: self.meta.e_tag.clone(), range: Some((start..end).into()), ..GetOptions::default() };
        let get = async {
            let answer = self.bucket.store.get_opts(&self.meta.location, options).await?;
            Ok((self.is_same(&answer.meta), answer.bytes().await?))
        };
        match wait(get) {
            Ok((true, bytes)) if bytes.len() as u64 == end - start => Ok(bytes),
            Ok(_) | Err(object_store::Error::Precondition { .. }) => Err(CHANGED.into()),
            Err(error) => Err(self.bucket.explain(&error)),
        }
    }
}

/// The stretches of an object that are being read, one for each column of a Parquet file. A reader that goes on from
/// the end of one gets a longer one, so that a scan takes few requests and a footer few bytes.
#[derive(Debug)]
pub(crate) struct Windows {
    object: Arc<Object>,
    /// Each with its start. The oldest is first.
    windows: Mutex<Vec<(u64, Bytes)>>,
}

impl Windows {
    pub fn new(object: Arc<Object>) -> Self {
        Self { object, windows: Mutex::default() }
    }

    /// `buffer` must not be empty, or reach beyond the object.
    pub fn read_at(&self, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        let mut windows = self.windows.lock();
        let end = |(start, bytes): &(u64, Bytes)| start + bytes.len() as u64;
        let place = match windows.iter().position(|window| (window.0..end(window)).contains(&position)) {
            Some(place) => place,
            None => {
                let behind = windows.iter().position(|window| end(window) == position).map(|it| windows.remove(it));
                let ahead = behind.map_or(FIRST_WINDOW, |(_, bytes)| 2 * bytes.len() as u64);
                let length = ahead.max(buffer.len() as u64).min(LARGEST_WINDOW);
                let bytes = self.object.get(position, self.object.meta.size.min(position + length));
                while windows.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() > KEPT_BYTES {
                    windows.remove(0);
                }
                windows.push((position, bytes.map_err(io::Error::other)?));
                windows.len() - 1
            }
        };
        let (start, bytes) = &windows[place];
        io::Read::read(&mut &bytes[(position - start) as usize..], buffer)
    }
}
