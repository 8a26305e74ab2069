//! The engine's stages on Apache DataFusion Ballista, which schedules them, shuffles their parcels and runs again what
//! a lost worker had done.

mod address;
mod client;
mod codec;
mod processes;
mod stage;
mod work_folder;

pub use address::Address;
pub use client::Client;
pub use processes::{scheduler, worker};

/// Of any one message. The largest are a median's values, and the accepted rows of a table that another refers to.
const MOST_MESSAGE_BYTES: u32 = 1 << 30;
