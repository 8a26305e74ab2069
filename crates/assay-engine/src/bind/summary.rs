//! The whole-table figures that several checks take from one scan of a view.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::Grouping;
use crate::error::{Error, Result};
use crate::lookup::Figure;
use crate::table::View;
use crate::values::Term;
use crate::values::figures::Reading;

pub(super) struct Summary {
    pub number: usize,
    pub view: View,
    draft: Mutex<Draft>,
    together: OnceLock<Result<Arc<Figure>>>,
    /// A plan for each check, made only if the shared one fails, so that one check's error stays its own.
    apart: OnceLock<Vec<Result<Arc<Figure>>>>,
}

struct Draft {
    grouping: Grouping,
    outputs: Vec<Term>,
    sections: Vec<Range<usize>>,
}

/// One check's figures in a summary.
pub(crate) struct Measures {
    summary: Arc<Summary>,
    section: usize,
    outputs: Range<usize>,
}

impl Summary {
    pub fn new(view: &View) -> Arc<Self> {
        let draft = Draft { grouping: Grouping::new(view, &[]), outputs: Vec::new(), sections: Vec::new() };
        Arc::new(Self {
            number: view.relation.context.fresh_figure(),
            view: view.clone(),
            draft: Mutex::new(draft),
            together: OnceLock::new(),
            apart: OnceLock::new(),
        })
    }

    pub fn add(self: Arc<Self>, figures: impl FnOnce(&mut Grouping) -> Result<Vec<Term>>) -> Result<Measures> {
        let mut draft = self.draft.lock();
        let (figures, start) = (figures(&mut draft.grouping)?, draft.outputs.len());
        let outputs = start..start + figures.len();
        draft.outputs.extend(figures);
        draft.sections.push(outputs.clone());
        Ok(Measures { summary: self.clone(), section: draft.sections.len() - 1, outputs })
    }

    /// The plan for all its checks; none if they ask for nothing.
    pub fn figure(&self) -> Option<Arc<Figure>> {
        let draft = self.draft.lock();
        let plan = || Figure::new((self.number, None), draft.grouping.plan(&draft.outputs)?);
        (!draft.outputs.is_empty()).then(|| self.together.get_or_init(plan).clone().ok())?
    }

    /// The plans to run after that one.
    pub fn retries(&self) -> Vec<Arc<Figure>> {
        let is_shared = |draft: &Draft| draft.sections.len() > 1 && !draft.outputs.is_empty();
        let has_failed = is_shared(&self.draft.lock()) && self.readings().is_err();
        if has_failed { self.apart().iter().flatten().cloned().collect() } else { Vec::new() }
    }

    /// From now on, each check reads its own of these.
    pub fn apart(&self) -> &[Result<Arc<Figure>>] {
        let draft = self.draft.lock();
        let plan = |(place, section): (usize, &Range<usize>)| {
            Figure::new((self.number, Some(place)), draft.grouping.plan(&draft.outputs[section.clone()])?)
        };
        self.apart.get_or_init(|| draft.sections.iter().enumerate().map(plan).collect())
    }

    fn readings(&self) -> Result<Vec<Reading>> {
        self.together.get().ok_or_else(|| Error::rule("a figure was used before it was planned"))?.clone()?.readings()
    }
}

impl Measures {
    /// The readings, for a caller that knows how many it asked for.
    pub fn array<const N: usize>(&self) -> Result<[Reading; N]> {
        self.readings()?.try_into().map_err(|_| Error::rule("a check measured more or fewer figures than it reads"))
    }

    /// In the order in which they were asked for.
    pub fn readings(&self) -> Result<Vec<Reading>> {
        match self.summary.apart.get() {
            _ if self.outputs.is_empty() => Ok(Vec::new()),
            Some(apart) => apart[self.section].clone()?.readings(),
            None => Ok(self.summary.readings()?[self.outputs.clone()].to_vec()),
        }
    }
}
