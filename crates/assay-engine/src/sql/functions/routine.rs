//! A kernel made from a closure.

use std::fmt;

use arrow::array::ArrayRef;
use arrow::datatypes::DataType;

use crate::error::Result;
use crate::values::Term;
use crate::values::conversion::OnBad;
use crate::values::kernel::Kernel;

pub(in crate::sql) struct Routine {
    name: String,
    returns: DataType,
    on_bad: OnBad,
}

impl Routine {
    /// The name is its identity, so it must show every setting that the closure holds.
    pub fn new(name: impl Into<String>, returns: DataType) -> Self {
        Self { name: name.into(), returns, on_bad: OnBad::Null }
    }

    /// With [`OnBad::Error`], the conditions around it keep it from the rows that they rule out.
    pub fn on_bad(self, on_bad: OnBad) -> Self {
        Self { on_bad, ..self }
    }

    pub fn of(
        self,
        arguments: impl IntoIterator<Item = Term>,
        run: impl Fn(&[ArrayRef]) -> Result<ArrayRef> + Send + Sync + 'static,
    ) -> Term {
        let (returns, arguments) = (self.returns.clone(), arguments.into_iter().map(|argument| argument.expr));
        Term::new(Closure { routine: self, run: Box::new(run) }.call(arguments.collect(), returns.clone()), returns)
    }
}

type Run = Box<dyn Fn(&[ArrayRef]) -> Result<ArrayRef> + Send + Sync>;

struct Closure {
    routine: Routine,
    run: Run,
}

impl fmt::Debug for Closure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.routine.name, if self.rejects_values() { "!" } else { "" })
    }
}

impl Kernel for Closure {
    fn can_fail(&self) -> bool {
        true
    }

    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef> {
        (self.run)(arguments)
    }

    fn rejects_values(&self) -> bool {
        self.routine.on_bad == OnBad::Error
    }
}
