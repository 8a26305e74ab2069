//! The HTTP plumbing. A route is declared once, and that gives its guard, its parsing and its OpenAPI entry.

mod error;
mod openapi;
mod paging;
mod reply;
mod request;
mod routes;
mod service;

use std::net::IpAddr;
use std::sync::Arc;

pub(crate) use error::{Error, Result};
pub(crate) use paging::{Page, PageQuery, Paging, is_found};
pub(crate) use reply::{Done, Download, WithCookie};
pub(crate) use request::{Nothing, bounded};
pub(crate) use routes::Routes;
pub(crate) use service::service;

use crate::App;
use crate::people::Person;

/// A request by somebody who has signed in, and whose role allows it.
pub(crate) struct Call {
    pub app: Arc<App>,
    pub me: Person,
}

/// A request by anybody.
pub(crate) struct Visit {
    pub app: Arc<App>,
    pub me: Option<Person>,
    pub address: IpAddr,
}
