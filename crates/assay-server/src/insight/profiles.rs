//! Tables' profiles.

use assay_insight::profile::Profile;

use super::TakeProfile;
use super::shapes::ProfileQuery;
use crate::http::{Call, Nothing, Page, Paging, Result};
use crate::registry::{Draft, TablePath};

pub(super) async fn list(call: Call, query: ProfileQuery, _: Nothing) -> Result<Page<Profile>> {
    let Paging { limit, offset } = Paging::new(query.limit.or(Some(1)), query.offset)?;
    let registry = call.app.registry().await?;
    registry.table(&call.me, &query.table)?;
    let (total, mut items) = call.app.store.profiles::<Profile>(&query.table, offset, limit).await?;
    let sensitive = registry.sensitive_columns(&query.table);
    items.iter_mut().for_each(|profile| profile.mask(&sensitive));
    Ok(Page { items, total })
}

pub(super) async fn take(call: Call, TablePath { table }: TablePath, _: Nothing) -> Result<Profile> {
    let project = call.app.registry().await?.compose(&call.me, Draft::table(&table).bare())?.written;
    let profile = call.app.workers.call(TakeProfile { project, table }).await?;
    call.app.store.record_profile(&profile.table, profile.taken_at, &profile).await?;
    Ok(profile)
}
