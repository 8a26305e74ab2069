//! `not_null`, `is_null` and `not_blank`: the rules that give a verdict on NULL.

use assay_model::builtin::{IsNull, NotBlank, NotNull};

use super::Rule;
use crate::bind::{Binder, BoundCheck};
use crate::error::Result;
use crate::values::text::TextTest;

impl Rule for NotNull {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        Ok(BoundCheck::rows(!column.arrived(), format!("have no {}", column.name())))
    }
}

impl Rule for IsNull {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        Ok(BoundCheck::rows(column.arrived(), format!("have a value in {}", column.name())))
    }
}

impl Rule for NotBlank {
    fn bind(&self, binder: &mut Binder) -> Result<BoundCheck> {
        let column = binder.column(&self.column)?;
        let has_content = HasContent.of(column.original().expr).is_true();
        Ok(BoundCheck::rows(!has_content, format!("have a blank {}", column.name())))
    }
}

#[derive(Debug)]
struct HasContent;

impl TextTest for HasContent {
    fn tester(&self) -> impl FnMut(&str) -> bool {
        |text| !text.trim_start().is_empty()
    }
}
