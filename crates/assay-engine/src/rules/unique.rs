//! `unique`.

use assay_model::builtin::Unique;

use super::Rule;
use super::operand::fails_unless;
use crate::bind::{Binder, BoundCheck};
use crate::error::Result;
use crate::lookup::NullKeys;

impl Rule for Unique {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let key = binder.values(&self.columns)?;
        let verdict = fails_unless(&key, !binder.is_repeated(&key, NullKeys::NeverMatch));
        Ok(BoundCheck::rows(verdict, format!("share their {} with another row", self.columns.join(", "))))
    }
}
