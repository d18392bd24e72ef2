//! The terms of row programs. `serrate.program` wraps all but the values in classes of its own.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use serrate::Program;
use serrate::program::{self, Kind, Outcome, Summary, Wanted};

use crate::array::Array;
use crate::dtype;
use crate::elementwise::{Elementwise, Value};
use crate::error::{Result, type_error, value_error};
use crate::histogram::{Bins, Tallies};
use crate::python::work;

type Object<'py> = Bound<'py, PyAny>;

/// A number or a condition in a row program. It has no value until the program runs.
#[pyclass(extends = Elementwise, frozen, module = "serrate.program")]
pub struct Expr(pub program::Term);

impl<'py> IntoPyObject<'py> for Expr {
    type Target = Self;
    type Output = Bound<'py, Self>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Bound::new(py, PyClassInitializer::from(Elementwise).add_subclass(self))
    }
}

#[pymethods]
impl Expr {
    /// This value where the condition holds, and nothing elsewhere.
    fn only_if<'py>(slf: &Bound<'py, Self>, condition: &Object<'py>) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate.program", "Maybe").call1((condition, slf))
    }

    /// The item where this condition holds, and nothing elsewhere.
    fn then<'py>(slf: &Bound<'py, Self>, item: &Object<'py>) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate.program", "Maybe").call1((slf, item))
    }

    /// As `select`, for whole items.
    fn choose<'py>(
        slf: &Bound<'py, Self>,
        if_true: &Object<'py>,
        otherwise: &Object<'py>,
    ) -> PyResult<Object<'py>> {
        imported!(slf.py(), "serrate.program._items", "choose").call1((slf, if_true, otherwise))
    }

    /// A histogram with this value for each row.
    #[pyo3(signature = (bins, *, weight = None))]
    fn histogram<'py>(
        slf: &Bound<'py, Self>,
        bins: &Object<'py>,
        weight: Option<Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let options = PyDict::new(slf.py());
        options.set_item("weight", weight)?;
        imported!(slf.py(), "serrate.program", "histogram").call((slf, bins), Some(&options))
    }

    fn __bool__(&self) -> Result<bool> {
        Err(type_error(
            "a value in a program is not known until it runs, so `if`, `and`, `or`, `not`, `min`, `max` and \
             `a < x < b` cannot use it. Write `(a < x) & (x < b)`, `p | q`, `~p`, `x.minimum(y)` or \
             `condition.select(if_true, otherwise)`",
        ))
    }

    fn __float__(&self) -> Result<f64> {
        Err(type_error(
            "a value in a program is not known until it runs, so `math` and `float` cannot use it. Write \
             `np.sqrt(x)`, `x.sqrt()` or `x.cast(float)`",
        ))
    }

    fn __repr__(&self) -> Result<String> {
        Ok(format!("<Expr of {}>", dtype::name_of(self.0.value_type()?)))
    }
}

/// A record, a sequence, or something that may be missing.
#[pyclass(frozen, module = "serrate._native")]
pub struct Term(program::Term);

/// A term of any kind, as an argument or a result. A number will do for an argument.
pub struct Any(program::Term);

impl FromPyObject<'_, '_> for Any {
    type Error = PyErr;

    fn extract(term: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(match term.cast_exact::<Term>() {
            Ok(term) => term.get().0.clone(),
            Err(_) => Value::required(&term, None)?.to_term()?,
        }))
    }
}

impl<'py> IntoPyObject<'py> for Any {
    type Target = PyAny;
    type Output = Object<'py>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Object<'py>> {
        Ok(match self.0.kind() {
            Kind::Value(_) => Expr(self.0).into_pyobject(py)?.into_any(),
            _ => Term(self.0).into_pyobject(py)?.into_any(),
        })
    }
}

#[pymethods]
impl Term {
    #[staticmethod]
    fn of(value: Any) -> Any {
        value
    }

    #[staticmethod]
    fn row_number() -> Any {
        Any(program::Term::row_number())
    }

    #[staticmethod]
    fn random(seed: u64, position: Option<Any>, dtype: &Object<'_>) -> Result<Any> {
        let dtype = dtype::from_python(dtype)?.dtype();
        Ok(Any(program::Term::random(seed, position.map(|it| it.0), dtype)?))
    }

    #[staticmethod]
    fn rows(array: &Array) -> Result<Any> {
        Ok(Any(program::Term::rows(array.0.clone())?))
    }

    #[staticmethod]
    fn zipped(py: Python<'_>, arrays: Vec<Bound<'_, Array>>) -> Result<Any> {
        let arrays = arrays.iter().map(|array| array.get().0.clone()).collect();
        Ok(Any(work(py, || program::Term::zipped(arrays))?))
    }

    #[staticmethod]
    fn lookup_at(values: &Array, index: Any) -> Result<Any> {
        Ok(Any(program::Term::lookup_at(values.0.clone(), index.0)?))
    }

    #[staticmethod]
    fn lookup_get(values: &Array, index: Any) -> Result<Any> {
        Ok(Any(program::Term::lookup_get(values.0.clone(), index.0)?))
    }

    #[staticmethod]
    fn select(condition: Any, if_true: Any, otherwise: Any) -> Result<Any> {
        Ok(Any(program::Term::select(condition.0, if_true.0, otherwise.0)?))
    }

    #[staticmethod]
    fn record(fields: Vec<Any>) -> Result<Any> {
        Ok(Any(program::Term::record(fields.into_iter().map(|it| it.0).collect())?))
    }

    #[staticmethod]
    fn then(condition: Any, item: Any) -> Result<Any> {
        Ok(Any(condition.0.then(item.0)?))
    }

    fn has_kind_of(&self, other: &Self) -> bool {
        self.0.kind() == other.0.kind()
    }

    fn field(&self, number: usize) -> Result<Any> {
        Ok(Any(self.0.field(number)?))
    }

    fn each(&self) -> Result<Each> {
        Ok(Each(self.0.each()?))
    }

    fn enumerate(&self) -> Result<Any> {
        Ok(Any(self.0.enumerate()?))
    }

    fn windows(&self, size: usize) -> Result<Any> {
        Ok(Any(self.0.windows(size)?))
    }

    fn combinations(&self, size: usize) -> Result<Any> {
        Ok(Any(self.0.combinations(size)?))
    }

    fn summary(&self, name: &str) -> Result<Any> {
        Ok(Any(self.0.summary(match name {
            "count" => Summary::Count,
            "any" => Summary::Any,
            "sum" => Summary::Sum,
            "product" => Summary::Product,
            "wrapping_sum" => Summary::WrappingSum,
            "wrapping_product" => Summary::WrappingProduct,
            "mean" => Summary::Mean,
            "min" => Summary::Min,
            "max" => Summary::Max,
            "first" => Summary::First,
            "last" => Summary::Last,
            _ => return Err(value_error(format!("there is no summary {name:?}"))),
        })?))
    }
}

#[pyclass(frozen, module = "serrate._native")]
pub struct Each(program::Each);

#[pymethods]
impl Each {
    fn item(&self) -> Any {
        Any(self.0.item())
    }
}

/// Declares methods that take one term and give another.
macro_rules! of_a_term {
    ($class:ident $(by $reference:tt)?: $($name:ident),*) => { of_a_term!(@ $class [$($reference)?] $($name)*); };
    (@ $class:ident $reference:tt $($name:ident)*) => {
        #[pymethods]
        impl $class {$(
            fn $name(&self, term: Any) -> Result<Any> {
                Ok(Any(self.0.$name(of_a_term!(@pass $reference term.0))?))
            }
        )*}
    };
    (@pass [$($reference:tt)?] $term:expr) => { $($reference)? $term };
}
of_a_term!(Term: take, skip, nth, at);
of_a_term!(Term by &: zip, cross, chain);
of_a_term!(Each: map, filter, min_by_key, max_by_key);

/// How a program would run. It prints as a summary, and then the loops that each row goes through.
#[pyclass(frozen, module = "serrate.program")]
pub struct Plan(program::Plan);

#[pymethods]
impl Plan {
    /// Whether it runs as a kernel of its own.
    #[getter]
    fn is_fused(&self) -> bool {
        self.0.is_fused()
    }

    /// Whether it waits on a GPU.
    #[getter]
    fn waits(&self) -> bool {
        self.0.waits()
    }

    fn __repr__(&self) -> String {
        self.0.to_string()
    }
}

/// A term, and the bins along each axis if it is for a histogram.
type Wish<'py> = (Any, Vec<Bound<'py, Bins>>);

/// Gives an `Array` or `Tallies` for each wish.
#[pyfunction]
pub fn evaluate<'py>(
    py: Python<'py>,
    wishes: Vec<Wish<'py>>,
    first_row: usize,
    step_by_step: bool,
) -> Result<Bound<'py, PyTuple>> {
    let (wanted, device) = wanted(wishes)?;
    let outcomes =
        work(py, || program(&device, step_by_step).with_first_row(first_row).eval_terms(&wanted))?;
    let to_python = |outcome| match outcome {
        Outcome::Array(array) => Array(array).into_pyobject(py).map(Bound::into_any),
        Outcome::Histogram(histogram) => Tallies(histogram).into_pyobject(py).map(Bound::into_any),
    };
    Ok(PyTuple::new(py, outcomes.into_iter().map(to_python).collect::<PyResult<Vec<_>>>()?)?)
}

#[pyfunction]
pub fn plan(py: Python<'_>, wishes: Vec<Wish<'_>>, step_by_step: bool) -> Result<Plan> {
    let (wanted, device) = wanted(wishes)?;
    Ok(Plan(work(py, || program(&device, step_by_step).plan_terms(&wanted))?))
}

fn wanted(wishes: Vec<Wish<'_>>) -> Result<(Vec<Wanted>, serrate::Device)> {
    let device = wishes.iter().find_map(|(term, _)| term.0.device().cloned());
    let device =
        device.ok_or_else(|| value_error("the program cannot run: it has no input with rows"))?;
    let wanted = |(Any(term), axes): Wish<'_>| match axes.is_empty() {
        true => Wanted::Array(term),
        false => Wanted::Histogram(term, axes.iter().map(|bins| bins.get().0.clone()).collect()),
    };
    Ok((wishes.into_iter().map(wanted).collect(), device))
}

fn program(device: &serrate::Device, step_by_step: bool) -> Program<'static> {
    if step_by_step { Program::new(device).step_by_step() } else { Program::new(device) }
}
