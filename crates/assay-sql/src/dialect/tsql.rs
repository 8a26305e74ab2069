//! The functions of Transact-SQL that the standard dialect lacks, or gives another meaning.

use super::recipe::Recipe;

#[rustfmt::skip]
pub(super) const RECIPES: &[Recipe] = &[
    // Choices and tests, which give 1 or 0.
    ("isnull", "coalesce($1, $2)"),
    ("iif", "CASE WHEN $1 THEN $2 ELSE $3 END"),
    ("isnumeric", r"CASE WHEN regexp_like($1::text, '^ *[-+]? *[$£€¥]? *[-+]?([0-9][0-9,]*[.]?[0-9]*|[.][0-9]+)([eEdD][-+]?[0-9]+)? *$') THEN 1 ELSE 0 END"),
    ("isdate", "CASE WHEN assay_as_time($1, true, '%Y-%m-%d', '%Y-%m-%d %H:%M:%S%.f', '%Y-%m-%dT%H:%M:%S%.f', '%Y-%m-%d %H:%M', \
        '%Y%m%d', '%Y/%m/%d', '%m/%d/%Y', '%m/%d/%Y %H:%M:%S%.f', '%m/%d/%Y %H:%M', '%m-%d-%Y', '%d %b %Y', '%b %d %Y', '%b %d, %Y') \
        >= '1753-01-01'::timestamp THEN 1 ELSE 0 END"),

    // Numbers.
    ("square", "power($1::double, 2.0::double)"),
    ("log", "ln($1)"),
    ("log", "log($2, $1)"),
    ("atn2", "atan2($1, $2)"),
    ("round", "CASE WHEN $3 = 0 THEN round($1, $2) ELSE trunc($1, $2) END"),

    // Text.
    ("len", "character_length(rtrim($1::text, ' '))"),
    ("datalength", "octet_length($1::text)"),
    ("charindex", "strpos($2::text, $1::text)"),
    ("charindex", "assay_find($2::text, $1::text, greatest($3, 1))"),
    ("patindex", "assay_like_position($2::text, $1::text, '', true)"),
    ("stuff", "CASE WHEN $2 BETWEEN 1 AND character_length($1::text) THEN left($1::text, $2 - 1) || coalesce($4::text, '') || substr($1::text, $2 + $3) END"),
    ("replicate", "repeat($1::text, $2)"),
    ("space", "repeat(' ', $1)"),
    ("char nchar", "chr($1)"),
    ("soundex", "spark_soundex($1::text)"),

    // Dates and times.
    ("getdate getutcdate sysdatetime sysutcdatetime sysdatetimeoffset", "now()"),
    ("dateadd", "assay_date_add(unit($1), $2, $3::timestamp)"),
    ("datediff datediff_big", "assay_date_diff(unit($1), $2::timestamp, $3::timestamp)"),
    ("datepart", "assay_date_part(unit($1), $2::timestamp)"),
    ("datename", "CASE unit($1) WHEN 'month' THEN assay_format_time($2::timestamp, '%B') \
        WHEN 'weekday' THEN assay_format_time($2::timestamp, '%A') ELSE assay_date_part(unit($1), $2::timestamp)::text END"),
    ("datetrunc", "date_trunc(unit($1), $2::timestamp)"),
    ("eomonth", "assay_date_add('day', -1, assay_date_add('month', 1, date_trunc('month', $1::timestamp)))::date"),
    ("eomonth", "assay_date_add('day', -1, assay_date_add('month', $2 + 1, date_trunc('month', $1::timestamp)))::date"),
    ("datefromparts", "make_date($1::int, $2::int, $3::int)"),
    ("format", "assay_format_time($1::timestamp, letters($2))"),

    // Aggregates. The mean of integers is an integer.
    ("count_big", "count($1)"),
    ("avg", "assay_int_divide(sum($1), count($1))"),
    ("stdev", "stddev($1)"),
    ("stdevp", "stddev_pop($1)"),
    ("var", "var_samp($1)"),
    ("varp", "var_pop($1)"),
];
