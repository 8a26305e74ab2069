//! The expressions that read what a probe finds.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::common::exec_err;
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::logical_expr::{
    ColumnarValue, Expr, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility,
};

use super::Probe;
use crate::values::Term;

impl Probe {
    /// Whether the row has a partner. Never NULL.
    pub fn found(self: &Arc<Self>) -> Expr {
        self.fetch(None, DataType::Boolean).expr
    }

    /// One of the columns that follow the keys in the lookup's plan; NULL with no partner.
    pub fn column(self: &Arc<Self>, place: usize, data_type: DataType) -> Term {
        self.fetch(Some(place), data_type)
    }

    /// A value of the partner's row in a lookup of [`Source::Rows`]; NULL with no partner.
    pub fn partner(self: &Arc<Self>, value: &Term) -> Term {
        self.column(self.lookup.carry(value), value.data_type.clone())
    }

    fn fetch(self: &Arc<Self>, column: Option<usize>, data_type: DataType) -> Term {
        let name =
            format!("lookup{}.{}", self.lookup.id, column.map_or("found".to_owned(), |place| format!("column{place}")));
        // Volatile, so that a call without arguments isn't taken for a constant.
        let signature = Signature::nullary(Volatility::Volatile);
        let fetch = Fetch { probe: self.clone(), column, data_type: data_type.clone(), name, signature };
        Term::new(ScalarUDF::new_from_impl(fetch).call(Vec::new()), data_type)
    }
}

/// An expression that reads a probe's result. Only our own evaluator can run it.
#[derive(Debug)]
pub(crate) struct Fetch {
    pub probe: Arc<Probe>,
    pub column: Option<usize>,
    pub data_type: DataType,
    name: String,
    signature: Signature,
}

pub(crate) fn fetched(expr: &Expr) -> Option<&Fetch> {
    let Expr::ScalarFunction(function) = expr else { return None };
    function.func.inner().downcast_ref()
}

/// The probes that expressions need, each once and after those that its own keys need.
pub(crate) fn probes_in<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<Arc<Probe>> {
    fn gather(expr: &Expr, probes: &mut indexmap::IndexMap<*const Probe, Arc<Probe>>) {
        let _infallible = expr.apply(|part| {
            if let Some(Fetch { probe, .. }) =
                fetched(part).filter(|fetch| !probes.contains_key(&Arc::as_ptr(&fetch.probe)))
            {
                probe.keys.iter().for_each(|key| gather(&key.expr, probes));
                probes.insert(Arc::as_ptr(probe), probe.clone());
            }
            Ok(TreeNodeRecursion::Continue)
        });
    }
    let mut probes = indexmap::IndexMap::new();
    exprs.into_iter().for_each(|expr| gather(expr, &mut probes));
    probes.into_values().collect()
}

impl PartialEq for Fetch {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.probe, &other.probe) && self.column == other.column
    }
}

impl Eq for Fetch {}

impl Hash for Fetch {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl ScalarUDFImpl for Fetch {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> datafusion::error::Result<DataType> {
        Ok(self.data_type.clone())
    }

    fn invoke_with_args(&self, _: ScalarFunctionArgs) -> datafusion::error::Result<ColumnarValue> {
        exec_err!("{} can only be read in a scan", self.name)
    }
}
