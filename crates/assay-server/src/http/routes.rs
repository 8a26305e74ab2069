//! Declaring routes.

use std::any::TypeId;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::Method;
use axum::response::Response;
use axum::routing::{MethodFilter, on};
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::openapi::{Document, Operation};
use super::reply::Reply;
use super::request::Input;
use super::{Call, Error, Nothing, Result, Visit};
use crate::App;
use crate::people::Role;

pub(super) const PREFIX: &str = "/api/v1";
/// A cookie counts for a change only beside this header, which a page on another site can't send.
pub(super) const OWN_PAGE: &str = "X-Assay-Request";
const OPEN_BODY_BYTES: usize = 4 << 10;
const BODY_BYTES: usize = 2 << 20;
const LARGE_BODY_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(crate) struct Routes {
    pub(super) router: Router<Arc<App>>,
    pub(super) document: Document,
}

pub(crate) trait Shape: DeserializeOwned + JsonSchema + Send + 'static {}
impl<T: DeserializeOwned + JsonSchema + Send + 'static> Shape for T {}

/// `async fn(caller, parameters, body) -> Result<impl Reply>`
pub(crate) trait Handler<C, P, B>: Copy + Send + Sync + 'static {
    type Reply: Reply;

    fn handle(self, caller: C, parameters: P, body: B) -> impl Future<Output = Result<Self::Reply>> + Send;
}

impl<C, P, B, R: Reply, A: Future<Output = Result<R>> + Send, F> Handler<C, P, B> for F
where
    F: Fn(C, P, B) -> A + Copy + Send + Sync + 'static,
{
    type Reply = R;

    fn handle(self, caller: C, parameters: P, body: B) -> impl Future<Output = Result<R>> + Send {
        self(caller, parameters, body)
    }
}

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident: $method:ident, $limit:ident;)*) => {
        $($(#[$doc])*
        pub(crate) fn $name<P: Shape, B: Shape>(&mut self, path: &str, role: Role, summary: &str, handler: impl Handler<Call, P, B>) {
            let operation = Operation { method: Method::$method, path, role: Some(role), summary };
            self.add(operation, $limit, handler, |Visit { app, me, .. }| Ok(Call { app, me: me.ok_or_else(anonymous)? }));
        })*
    };
}

impl Routes {
    methods! {
        get: GET, BODY_BYTES;
        post: POST, BODY_BYTES;
        /// For a body that holds a whole project or a file.
        post_large: POST, LARGE_BODY_BYTES;
        put: PUT, BODY_BYTES;
        delete: DELETE, BODY_BYTES;
    }

    /// A route that needs no sign-in.
    pub(crate) fn open<P: Shape, B: Shape>(
        &mut self,
        method: Method,
        path: &str,
        summary: &str,
        handler: impl Handler<Visit, P, B>,
    ) {
        self.add(Operation { method, path, role: None, summary }, OPEN_BODY_BYTES, handler, Ok);
    }

    fn add<C: Send + 'static, P: Shape, B: Shape, H: Handler<C, P, B>>(
        &mut self,
        operation: Operation,
        body_limit: usize,
        handler: H,
        caller: fn(Visit) -> Result<C>,
    ) {
        let has_body = TypeId::of::<B>() != TypeId::of::<Nothing>();
        let parameters = self.document.add::<P, B, H::Reply>(&operation, has_body);
        let handler: Erased = Box::new(move |visit, input| {
            Box::pin(async move {
                let (parameters, body) = input.parse()?;
                Ok(handler.handle(caller(visit)?, parameters, body).await?.respond())
            })
        });
        let endpoint =
            Endpoint { role: operation.role, parameters, body_limit: has_body.then_some(body_limit), handler };
        self.mount(operation, Arc::new(endpoint));
    }

    fn mount(&mut self, operation: Operation, endpoint: Arc<Endpoint>) {
        let method = MethodFilter::try_from(operation.method).expect("routes use the usual methods");
        let answer = move |State(app), ConnectInfo(peer), request| endpoint.clone().answer(app, peer, request);
        self.router =
            std::mem::take(&mut self.router).route(&format!("{PREFIX}{}", operation.path), on(method, answer));
    }
}

type Erased = Box<dyn Fn(Visit, Input) -> BoxFuture<'static, Result<Response>> + Send + Sync>;

struct Endpoint {
    role: Option<Role>,
    /// Those that its query may have.
    parameters: Vec<String>,
    body_limit: Option<usize>,
    handler: Erased,
}

impl Endpoint {
    /// Who is asking is settled before anything else of the request is read.
    async fn answer(self: Arc<Self>, app: Arc<App>, peer: SocketAddr, request: Request) -> Result<Response> {
        let (parts, body) = request.into_parts();
        let me = app.identify(&parts.headers).await?;
        if let Some(role) = self.role {
            let me = me.as_ref().ok_or_else(anonymous)?;
            if me.session.is_some() && !parts.method.is_safe() && !parts.headers.contains_key(OWN_PAGE) {
                return Err(Error::forbidden(format!("a change made with a cookie needs the header `{OWN_PAGE}: 1`")));
            }
            me.require(role)?;
        }
        let input = Input::read(parts, body, &self.parameters, self.body_limit).await?;
        (self.handler)(Visit { app, me, address: peer.ip() }, input).await
    }
}

fn anonymous() -> Error {
    Error::unauthenticated("sign in, or send an API token as `Authorization: Bearer TOKEN`")
}
