//! `has_format`.

use std::net::{Ipv4Addr, Ipv6Addr};

use assay_model::TextFormat;
use assay_model::builtin::HasFormat;
use email_address::{EmailAddress, Options};
use serde::de::IgnoredAny;

use super::{Rule, wording};
use crate::bind::{Binder, BoundCheck};
use crate::error::Result;
use crate::values::text::TextTest;

impl Rule for HasFormat {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        let failure = format!("have {} that is not a valid {}", wording::one(column.name()), self.format.as_str());
        Ok(BoundCheck::rows(!IsFormat(self.format).of(column.value().text().expr), failure))
    }
}

#[derive(Debug)]
struct IsFormat(TextFormat);

impl TextTest for IsFormat {
    fn tester(&self) -> impl FnMut(&str) -> bool {
        match self.0 {
            TextFormat::Email => is_email,
            TextFormat::Url => is_url,
            TextFormat::Uuid => |text: &str| text.parse::<uuid::fmt::Hyphenated>().is_ok(),
            TextFormat::Ipv4 => |text: &str| text.parse::<Ipv4Addr>().is_ok(),
            TextFormat::Ipv6 => |text: &str| text.parse::<Ipv6Addr>().is_ok(),
            TextFormat::Json => |text: &str| serde_json::from_str::<IgnoredAny>(text).is_ok(),
        }
    }
}

fn is_email(text: &str) -> bool {
    let options = Options::default().without_display_text().without_domain_literal().with_required_tld();
    !has_space(text) && EmailAddress::parse_with_options(text, options).is_ok()
}

/// The parser is a browser's, and would mend white space and missing slashes.
fn is_url(text: &str) -> bool {
    let has_slashes = |url: &url::Url| {
        text.get(url.scheme().len()..).is_some_and(|rest| rest.starts_with("://") && !rest.starts_with(":///"))
    };
    !has_space(text) && url::Url::parse(text).is_ok_and(|url| url.has_host() && has_slashes(&url))
}

fn has_space(text: &str) -> bool {
    text.contains(|c: char| c.is_whitespace() || c.is_control())
}
