//! `length`.

use assay_model::builtin::Length;

use super::{Rule, wording};
use crate::bind::{Binder, BoundCheck};
use crate::error::Result;
use crate::values::text::TextTest;

impl Rule for Length {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        let count = |bound: u64| usize::try_from(bound).unwrap_or(usize::MAX);
        let test = LengthWithin { min: self.min.map_or(0, count), max: self.max.map_or(usize::MAX, count) };
        let failure = format!(
            "have {} that is not {} characters long",
            wording::one(column.name()),
            wording::range(self.min, self.max)
        );
        Ok(BoundCheck::rows(!test.of(column.value().text().expr), failure))
    }
}

/// Whether the count of characters lies within inclusive bounds.
#[derive(Debug)]
struct LengthWithin {
    min: usize,
    max: usize,
}

impl TextTest for LengthWithin {
    fn tester(&self) -> impl FnMut(&str) -> bool {
        let Self { min, max } = *self;
        move |text| {
            // A character has one to four bytes, so few texts need counting.
            let is_long_enough = || text.len() / 4 >= min || text.as_bytes().get(..min).is_some_and(<[u8]>::is_ascii);
            (text.len() <= max && is_long_enough()) || (min..=max).contains(&text.chars().count())
        }
    }
}
