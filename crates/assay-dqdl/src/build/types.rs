//! The rule types: what each takes, and what it measures.

use std::ops::RangeInclusive;

use crate::error::Result;
use crate::parse::abridge;
use crate::quoted::Quoted;
use crate::{DqdlError, KeyMeasure, Span, Statistic};

pub(crate) struct RuleType {
    pub name: &'static str,
    pub parameters: RangeInclusive<usize>,
    pub(super) takes: Takes,
    pub(super) family: Family,
    /// What follows the name in a typical rule.
    example: &'static str,
}

/// What a type makes of a condition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Takes {
    /// It takes none, and passes at 1.
    Nothing,
    /// It needs one, on its metric.
    OnMetric,
    /// It may have one, on its metric; otherwise it passes at 1.
    Optional,
    /// It needs one, on each row; a threshold may judge the share that passes.
    OnRows,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    RowCount,
    ColumnCount,
    ColumnExists,
    ColumnNames,
    Completeness,
    Values,
    Length,
    DataType,
    Freshness,
    Keys(KeyMeasure),
    DistinctValues,
    Entropy,
    Statistic(Statistic),
    Correlation,
    CustomSql,
    ReferentialIntegrity,
    DatasetMatch,
    RowCountMatch,
    SchemaMatch,
    AggregateMatch,
    AllStatistics,
}

const MANY: usize = usize::MAX;

const fn entry(
    name: &'static str,
    parameters: RangeInclusive<usize>,
    takes: Takes,
    family: Family,
    example: &'static str,
) -> RuleType {
    RuleType { name, parameters, takes, family, example }
}

const fn statistic(name: &'static str, statistic: Statistic) -> RuleType {
    entry(name, 1..=1, Takes::OnMetric, Family::Statistic(statistic), r#""total" < 100"#)
}

static TYPES: [RuleType; 34] = {
    use crate::Statistic as S;
    use Family::*;
    use Takes::*;
    [
        entry("RowCount", 0..=0, OnMetric, RowCount, "> 0"),
        entry("ColumnCount", 0..=0, OnMetric, ColumnCount, "= 7"),
        entry("ColumnExists", 1..=1, Nothing, ColumnExists, r#""id""#),
        entry("ColumnNamesMatchPattern", 1..=1, Nothing, ColumnNames, r#""^[a-z_]+$""#),
        entry("Completeness", 1..=1, OnMetric, Completeness, r#""email" > 0.9"#),
        entry("IsComplete", 1..=1, Nothing, Completeness, r#""id""#),
        entry("ColumnValues", 1..=1, OnRows, Values, r#""state" in ["open", "paid"]"#),
        entry("ColumnLength", 1..=1, OnRows, Length, r#""zip" = 5"#),
        entry("ColumnDataType", 1..=1, OnRows, DataType, r#""day" = "DATE""#),
        entry("DataFreshness", 1..=1, OnRows, Freshness, r#""seen" <= 24 hours"#),
        entry("Uniqueness", 1..=MANY, OnMetric, Keys(KeyMeasure::Uniqueness), r#""email" > 0.9"#),
        entry("IsUnique", 1..=MANY, Nothing, Keys(KeyMeasure::Uniqueness), r#""id""#),
        entry("IsPrimaryKey", 1..=MANY, Nothing, Keys(KeyMeasure::PrimaryKey), r#""id""#),
        entry("UniqueValueRatio", 1..=1, OnMetric, Keys(KeyMeasure::UniqueValueRatio), r#""email" > 0.9"#),
        entry("DuplicateRowCount", 0..=MANY, OnMetric, Keys(KeyMeasure::DuplicateRows), "= 0"),
        entry("DistinctValuesCount", 1..=1, OnMetric, DistinctValues, r#""state" <= 5"#),
        entry("Entropy", 1..=1, OnMetric, Entropy, r#""state" > 1"#),
        statistic("Sum", S::Sum),
        statistic("Mean", S::Mean),
        statistic("Variance", S::Variance),
        statistic("StandardDeviation", S::StandardDeviation),
        statistic("Skewness", S::Skewness),
        statistic("Kurtosis", S::Kurtosis),
        statistic("Range", S::Range),
        statistic("InterquartileRange", S::InterquartileRange),
        statistic("ZerosCount", S::ZerosCount),
        entry("ColumnCorrelation", 2..=2, OnMetric, Correlation, r#""qty" "total" > 0.5"#),
        entry("CustomSql", 1..=1, Optional, CustomSql, r#""select count(*) from primary" > 0"#),
        entry("ReferentialIntegrity", 2..=2, Optional, ReferentialIntegrity, r#""customer_id" "ref.id" = 1"#),
        entry("DatasetMatch", 1..=3, Optional, DatasetMatch, r#""ref" "id" "name,total" = 1"#),
        entry("RowCountMatch", 1..=1, Optional, RowCountMatch, r#""ref" >= 0.9"#),
        entry("SchemaMatch", 1..=1, Optional, SchemaMatch, r#""ref" = 1"#),
        entry("AggregateMatch", 2..=2, Optional, AggregateMatch, r#""sum(total)" "sum(ref.total)" = 1"#),
        entry("AllStatistics", 1..=1, Nothing, AllStatistics, r#""total""#),
    ]
};

/// The types that exist only inside AWS: why, and what serves instead.
const REFUSED: [(&str, &str, &str); 5] = [
    (
        "DetectAnomalies",
        "it needs a model that Glue trains",
        "compare with earlier runs through `last(k)`: `RowCount > avg(last(5)) * 0.8`",
    ),
    ("FileFreshness", ABOUT_S3, "use `DataFreshness` on a date or timestamp column"),
    ("FileSize", ABOUT_S3, "use `RowCount`"),
    (
        "FileUniqueness",
        ABOUT_S3,
        "use `DuplicateRowCount` or `IsUnique` on the rows, or `DatasetMatch` against another table",
    ),
    ("FileMatch", ABOUT_S3, "use `DatasetMatch` against a reference table"),
];
const ABOUT_S3: &str = "it is about S3 objects";

impl RuleType {
    /// The type that a word names, with the reference if the word is a short spelling like `Dataset.ref.SchemaMatch`.
    pub fn named(word: &str, span: &Span) -> Result<(&'static Self, Option<Quoted>)> {
        if let Some((rule_type, reference)) = Self::find(word) {
            return Ok((rule_type, reference.map(|reference| Quoted::new(reference, span))));
        }
        if let Some((_, reason, instead)) = REFUSED.iter().find(|(name, ..)| *name == word) {
            let message = format!("`{word}` runs only inside AWS Glue: {reason}");
            return Err(DqdlError::new("dqdl-aws-only", span, message).help(*instead));
        }
        let error = DqdlError::new("dqdl-unknown-type", span, format!("`{}` is not a rule type", abridge(word)));
        Err(if word.starts_with("Dataset.") {
            error.help("`Dataset.ALIAS.` comes before `SchemaMatch`, `RowCountMatch` or `DatasetMatch`")
        } else {
            error.suggest(word, TYPES.iter().map(|known| known.name))
        })
    }

    pub fn is_named(word: &str) -> bool {
        Self::find(word).is_some()
    }

    fn find(word: &str) -> Option<(&'static Self, Option<&str>)> {
        let by_name = |name: &str| TYPES.iter().find(|known| known.name == name);
        let Some((reference, name)) = word.strip_prefix("Dataset.").and_then(|rest| rest.rsplit_once('.')) else {
            return Some((by_name(word)?, None));
        };
        let found = by_name(name)?;
        let has_short_form = matches!(found.family, Family::SchemaMatch | Family::RowCountMatch | Family::DatasetMatch);
        (has_short_form && !reference.is_empty()).then_some((found, Some(reference)))
    }

    pub fn usage(&self) -> String {
        format!("for example: `{} {}`", self.name, self.example)
    }
}
