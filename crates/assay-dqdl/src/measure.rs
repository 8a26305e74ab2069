//! What each rule type measures.

use assay_sql::{TableNames, Template};

use crate::quoted::Quoted;
use crate::{CastType, Comparison, DqdlError, Pattern, Span, ValueCondition};

/// A way of getting one number from a table.
#[derive(Debug, Clone)]
pub enum Measure {
    /// From the table's own values. These are the types that take `where`.
    Values {
        /// What to compute.
        measure: ValueMeasure,
        /// The rule's `where`.
        filter: Option<Sql>,
    },
    /// From the names of the columns alone.
    Structure(Structure),
    /// `CustomSql` with a condition: the query's one cell.
    SqlCell(Sql),
    /// `CustomSql` without a condition: the share of rows that the query returns.
    SqlRows(Sql),
    /// By comparing the table with a reference.
    Match {
        /// The other table.
        reference: Reference,
        /// What is compared.
        measure: MatchMeasure,
    },
    /// `AggregateMatch`: the first figure over the second.
    AggregateRatio(Aggregate, Aggregate),
}

/// A measure of the rows that `where` keeps.
#[derive(Debug, Clone)]
pub enum ValueMeasure {
    /// `RowCount`.
    RowCount,
    /// The share of rows whose value in a column passes a test.
    Share(String, RowTest),
    /// A figure about how often the keys in some columns repeat. No columns means all of them.
    Keys(Vec<String>, KeyMeasure),
    /// `DistinctValuesCount`.
    DistinctValues(String),
    /// `Entropy`.
    Entropy(String),
    /// A statistic of a column's numbers.
    Statistic(String, Statistic),
    /// `ColumnCorrelation`.
    Correlation(String, String),
    /// For analyzers: the least or greatest of something in a column.
    Extreme(String, Quantity, Extreme),
}

impl ValueMeasure {
    /// The columns that it names.
    pub fn columns(&self) -> Vec<&String> {
        match self {
            Self::RowCount => Vec::new(),
            Self::Keys(columns, _) => columns.iter().collect(),
            Self::Correlation(first, second) => vec![first, second],
            Self::Share(column, _)
            | Self::DistinctValues(column)
            | Self::Entropy(column)
            | Self::Statistic(column, _)
            | Self::Extreme(column, ..) => vec![column],
        }
    }
}

/// A test of one value.
#[derive(Debug, Clone)]
pub enum RowTest {
    /// `Completeness` and `IsComplete`.
    Complete,
    /// `ColumnValues`.
    Value(ValueCondition),
    /// `ColumnLength`.
    Length(Comparison<f64>),
    /// `ColumnDataType`.
    Casts {
        /// The type.
        to: CastType,
        /// Whether the operator is `!=`.
        negated: bool,
    },
    /// `DataFreshness`, in seconds.
    Age(Comparison<i64>),
}

/// A figure about repeated keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyMeasure {
    /// `Uniqueness` and `IsUnique`: rows whose key occurs once, over rows with a key.
    Uniqueness,
    /// `IsPrimaryKey`: the same, and no key column may hold a NULL.
    PrimaryKey,
    /// `UniqueValueRatio`: values that occur once, over distinct values.
    UniqueValueRatio,
    /// `DuplicateRowCount`: rows whose key occurs more than once.
    DuplicateRows,
}

/// A statistic of the non-NULL values of a column. Each is the rule type of the same name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Statistic {
    Sum,
    Mean,
    Variance,
    StandardDeviation,
    Skewness,
    Kurtosis,
    Range,
    InterquartileRange,
    ZerosCount,
}

/// What an analyzer takes the extremes of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    /// The values themselves.
    Value,
    /// Their counts of characters.
    Length,
    /// Their ages in seconds.
    Age,
}

/// One end of a range.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extreme {
    Least,
    Greatest,
}

/// A measure of the columns' names.
#[derive(Debug, Clone)]
pub enum Structure {
    /// `ColumnCount`.
    ColumnCount,
    /// `ColumnExists`.
    ColumnExists(String),
    /// `ColumnNamesMatchPattern`.
    NamesMatch(Pattern),
}

/// What is compared with a reference.
#[derive(Debug, Clone)]
pub enum MatchMeasure {
    /// `ReferentialIntegrity`.
    Keys(Vec<ColumnPair>),
    /// `DatasetMatch` with a key.
    RowsByKey {
        /// The columns that find a row's partner.
        key: Vec<ColumnPair>,
        /// The columns that must be equal; by default, all the others.
        columns: Option<Vec<ColumnPair>>,
    },
    /// `DatasetMatch` without a key.
    WholeRows,
    /// `RowCountMatch`.
    RowCount,
    /// `SchemaMatch`.
    Schema,
}

/// A column of the monitored table, and its counterpart in a reference.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ColumnPair {
    pub ours: String,
    pub theirs: String,
}

/// One side of `AggregateMatch`.
#[derive(Debug, Clone)]
pub struct Aggregate {
    /// `Sum` or `Mean`.
    pub statistic: Statistic,
    /// The table that holds the column, unless it is the monitored one.
    pub reference: Option<Reference>,
    pub column: String,
}

/// Which rows a rule names when it finds fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marks {
    /// Each row that fails a test of its own.
    Rows,
    /// The rows with a repeated or unmatched key.
    Keys,
    /// None: the verdict is on the whole table.
    Nothing,
}

/// Another table, by its alias or its name in the project.
#[derive(Debug, Clone)]
pub struct Reference {
    pub name: String,
    pub(crate) span: Span,
}

/// SQL that parses and is read-only.
#[derive(Debug, Clone)]
pub struct Sql {
    pub template: Template,
    pub(crate) written: Quoted,
}

impl Measure {
    /// Which rows it names.
    pub fn marks(&self) -> Marks {
        match self {
            Self::Values { measure: ValueMeasure::Share(..), .. } | Self::SqlRows(_) => Marks::Rows,
            Self::Values { measure: ValueMeasure::Keys(..), .. }
            | Self::Match {
                measure: MatchMeasure::Keys(_) | MatchMeasure::RowsByKey { .. } | MatchMeasure::WholeRows,
                ..
            } => Marks::Keys,
            _ => Marks::Nothing,
        }
    }

    /// The rule's `where`.
    pub fn filter(&self) -> Option<&Template> {
        match self {
            Self::Values { filter, .. } => filter.as_ref().map(|sql| &sql.template),
            _ => None,
        }
    }

    pub(crate) fn tables(&self, tables: &TableNames) -> Vec<Result<Vec<String>, DqdlError>> {
        let of_reference = |reference: &Reference| reference.resolve(tables).map(|name| vec![name]);
        let of_sql = |sql: &Sql| sql.template.tables(tables).map_err(|error| sql.written.sql_error(error));
        match self {
            Self::Values { filter, .. } => filter.iter().map(of_sql).collect(),
            Self::Structure(_) => Vec::new(),
            Self::SqlCell(sql) | Self::SqlRows(sql) => vec![of_sql(sql)],
            Self::Match { reference, .. } => vec![of_reference(reference)],
            Self::AggregateRatio(first, second) => {
                first.reference.iter().chain(&second.reference).map(of_reference).collect()
            }
        }
    }
}

impl Reference {
    /// The name of the project table that it stands for. An alias wins over a table of the same name.
    pub fn resolve(&self, tables: &TableNames) -> Result<String, DqdlError> {
        let table = tables
            .aliases
            .get(&self.name)
            .or_else(|| Some(&tables.project[assay_sql::find_column(&tables.project, &self.name).ok()?]));
        table.cloned().ok_or_else(|| {
            let message = format!("`{}` is neither an alias nor a table of the project", self.name);
            DqdlError::new("unknown-table", &self.span, message)
                .help(format!("list it in the table's `aliases`, or pass `--ref {}=FILE`", self.name))
                .suggest(&self.name, tables.aliases.keys().chain(&tables.project).map(String::as_str))
        })
    }
}
