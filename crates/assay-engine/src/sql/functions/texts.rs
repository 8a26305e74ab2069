//! Functions on text that DataFusion lacks.

use std::sync::Arc;

use arrow::array::{AsArray, Int64Array, StringViewArray};
use arrow::datatypes::{DataType, Int64Type};
use assay_io::convert::parse_number;
use uuid::Uuid;

use super::{Routine, library, on_bad};
use crate::error::{Error, Result};
use crate::sql::expr::{arithmetic, concatenate, to_integer};
use crate::values::arithmetic::Operation;
use crate::values::conversion::OnBad;
use crate::values::text::joined;
use crate::values::{Kind, TEXT, Term};

/// The most characters that padding or repeating may make of a text.
const LONGEST: i64 = 10_000;

pub(super) fn call(name: &str, arguments: &[Term]) -> Result<Option<Term>> {
    Ok(Some(match (name, arguments) {
        ("concat", [_, ..]) => Term::new(joined("", arguments.iter().map(|part| part.text().expr).collect()), TEXT),
        ("assay_length", [list]) if list.data_type.is_nested() => library::call("array_length", arguments)?,
        ("assay_length", [_]) => library::call("character_length", arguments)?,
        ("repeat" | "lpad" | "rpad", [text, count, fill @ ..]) => {
            let count = bounded(name, text, &to_integer(count)?);
            library::call(name, &[&[text.clone(), count], fill].concat())?
        }
        ("assay_concat", [_, ..]) => concatenate_all(arguments),
        ("assay_plus", [left, right]) if adds_text(left, right) => concatenate(left, right),
        ("assay_plus", [left, right]) => arithmetic(left, Operation::Add, right)?,
        ("assay_find", [text, wanted, start]) => find(text, wanted, &to_integer(start)?),
        ("assay_uuid", [text, is_try]) => uuid(text, on_bad(is_try)),
        _ => return Ok(None),
    }))
}

/// The count, which stops the check where it would fill the memory.
fn bounded(function: &str, text: &Term, count: &Term) -> Term {
    let (repeats, refusal) = (function == "repeat", format!("`{function}` may make at most 10,000 characters"));
    let routine = Routine::new(format!("bounded({function})"), DataType::Int64).on_bad(OnBad::Error);
    routine.of([text.text(), count.clone()], move |arguments| {
        let is_too_long = |pair: (Option<&str>, Option<i64>)| match pair {
            (Some(text), Some(count @ 2..)) if repeats => {
                count.saturating_mul(text.chars().count().max(1) as i64) > LONGEST
            }
            (_, count) => count > Some(LONGEST),
        };
        match arguments[0].as_string_view().iter().zip(arguments[1].as_primitive::<Int64Type>()).any(is_too_long) {
            true => Err(Error::rule(&refusal)),
            false => Ok(arguments[1].clone()),
        }
    })
}

fn concatenate_all(parts: &[Term]) -> Term {
    if let [only] = parts {
        return only.text();
    }
    let (earlier, later) = parts.split_at(parts.len() / 2);
    concatenate(&concatenate_all(earlier), &concatenate_all(later))
}

/// T-SQL's `+` joins two texts. A column that merely looks like numbers joins a constant that is none.
fn adds_text(left: &Term, right: &Term) -> bool {
    let is_word = |side: &Term| side.literal_text().is_some_and(|text| parse_number(text, false).is_none());
    [left, right].iter().all(|side| side.kind() == Kind::Text) || is_word(left) || is_word(right)
}

/// The place of `wanted` in `text`, from the character `start` on; 0 if it isn't there.
fn find(text: &Term, wanted: &Term, start: &Term) -> Term {
    let find = |text: &str, wanted: &str, start: i64| {
        let skipped = usize::try_from(start.checked_sub(1)?).ok()?;
        let rest = &text[text.char_indices().nth(skipped)?.0..];
        Some(start + rest[..rest.find(wanted)?].chars().count() as i64)
    };
    Routine::new("find", DataType::Int64).of([text.text(), wanted.text(), start.clone()], move |arguments| {
        let rows = arguments[0].as_string_view().iter().zip(arguments[1].as_string_view());
        let rows = rows.zip(arguments[2].as_primitive::<Int64Type>());
        let places = rows.map(|((text, wanted), start)| Some(find(text?, wanted?, start?).unwrap_or(0)));
        Ok(Arc::new(places.collect::<Int64Array>()))
    })
}

fn uuid(text: &Term, on_bad: OnBad) -> Term {
    Routine::new("uuid", TEXT).on_bad(on_bad).of([text.text()], move |texts| {
        let spelled =
            texts[0].as_string_view().iter().map(|text| Some(Uuid::try_parse(text?.trim()).ok()?.to_string()));
        on_bad.enforce(&texts[0], Arc::new(spelled.collect::<StringViewArray>()), "a UUID")
    })
}
