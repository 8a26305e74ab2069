//! The studio's files, from the binary.

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};

use crate::http::{Error, Result};

static FILES: Dir = include_dir!("$ASSAY_STUDIO");

/// Any path that is not a file's is one of the studio's own pages.
pub(crate) fn file(path: &str) -> Result<Response> {
    // These have a digest in their names.
    let is_asset = path.starts_with("/assets/");
    let page = || FILES.get_file("index.html").filter(|_| !is_asset);
    let file = FILES.get_file(path.trim_start_matches('/')).or_else(page).ok_or_else(|| match is_asset {
        true => Error::not_found("there is no such file"),
        false => Error::not_found("this build has no studio, as npm was missing when it was compiled"),
    })?;
    let media_type = mime_guess::from_path(file.path()).first_or_octet_stream();
    let cache = if is_asset { "public, max-age=31536000, immutable" } else { "no-cache" };
    Ok(([(CONTENT_TYPE, media_type.as_ref()), (CACHE_CONTROL, cache)], file.contents()).into_response())
}
