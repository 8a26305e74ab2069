//! The tasks that a worker knows.

use assay_core::Error;
use serde_json::value::{RawValue, to_raw_value};

use super::{Context, Task};
use crate::{authoring, insight, results, runs};

type Answer = Result<Box<RawValue>, Error>;
type Entry = (&'static str, fn(&RawValue, &Context) -> Answer);

const TASKS: &[Entry] = &[
    entry::<authoring::Look>(),
    entry::<authoring::RunTests>(),
    entry::<authoring::TryCheck>(),
    entry::<authoring::TryChecks>(),
    entry::<insight::DescribeTables>(),
    entry::<insight::Suggest>(),
    entry::<insight::TakeProfile>(),
    entry::<results::Replay>(),
    entry::<runs::RunTable>(),
];

pub(super) fn perform(name: &str, input: &RawValue, context: &Context) -> Answer {
    match TASKS.iter().find(|(known, _)| *known == name) {
        Some((_, run)) => run(input, context),
        None => Err(Error::Io(format!("the worker has no task `{name}`; restart the server if Assay was upgraded"))),
    }
}

const fn entry<T: Task>() -> Entry {
    (T::NAME, |input, context| {
        // The parser's own message may quote the input.
        let unreadable = |_| Error::Io(format!("the worker could not read its task `{}`", T::NAME));
        let output = serde_json::from_str::<T>(input.get()).map_err(unreadable)?.run(context)?;
        to_raw_value(&output).map_err(|error| Error::Io(format!("the worker could not write its answer: {error}")))
    })
}
