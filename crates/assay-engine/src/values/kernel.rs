//! Our own functions over arrays, callable from DataFusion and from the judging pass alike.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::DataType;
use datafusion::logical_expr::{
    ColumnarValue, Expr, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility,
};

use crate::error::Result;

/// A function of equally long arrays. Its `Debug` text is its identity, so that must show every setting.
pub(crate) trait Kernel: Debug + Send + Sync + 'static {
    fn run(&self, arguments: &[ArrayRef]) -> Result<ArrayRef>;

    /// Whether it reads 32-bit integers and 64-bit decimals as they are, which saves widening them.
    fn takes_narrow_numbers(&self) -> bool {
        false
    }

    /// Whether a value that doesn't convert makes it fail.
    fn rejects_values(&self) -> bool {
        false
    }

    /// Whether any value makes it fail, such as one that overflows.
    fn can_fail(&self) -> bool {
        self.rejects_values()
    }

    /// The expression that calls it.
    fn call(self, arguments: Vec<Expr>, returns: DataType) -> Expr
    where
        Self: Sized,
    {
        call(Arc::new(self), arguments, returns)
    }
}

fn call(kernel: Arc<dyn Kernel>, arguments: Vec<Expr>, returns: DataType) -> Expr {
    let signature = Signature::any(arguments.len(), Volatility::Immutable);
    ScalarUDF::new_from_impl(Call { name: format!("{kernel:?}"), kernel, returns, signature }).call(arguments)
}

/// The kernel that an expression calls, with its arguments.
pub(crate) fn called(expr: &Expr) -> Option<(&Arc<dyn Kernel>, &[Expr])> {
    let Expr::ScalarFunction(function) = expr else { return None };
    let call = function.func.inner().downcast_ref::<Call>()?;
    Some((&call.kernel, &function.args))
}

#[derive(Debug)]
struct Call {
    name: String,
    kernel: Arc<dyn Kernel>,
    returns: DataType,
    signature: Signature,
}

impl PartialEq for Call {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.returns == other.returns
    }
}

impl Eq for Call {}

impl Hash for Call {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl ScalarUDFImpl for Call {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> datafusion::error::Result<DataType> {
        Ok(self.returns.clone())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> datafusion::error::Result<ColumnarValue> {
        let arrays = call.args.into_iter().map(|argument| argument.into_array(call.number_rows));
        Ok(ColumnarValue::Array(self.kernel.run(&arrays.collect::<Result<Vec<_>, _>>()?)?))
    }
}
