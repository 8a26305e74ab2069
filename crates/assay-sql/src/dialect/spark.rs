//! The functions of Spark SQL that the standard dialect lacks, or gives another meaning.

use super::recipe::Recipe;

#[rustfmt::skip]
pub(super) const RECIPES: &[Recipe] = &[
    // NULLs and conversions.
    ("isnull", "($1 IS NULL)"),
    ("isnotnull", "($1 IS NOT NULL)"),
    ("isnan", "coalesce(isnan($1::double), false)"),
    ("equal_null", "($1 IS NOT DISTINCT FROM $2)"),
    ("nullifzero", "nullif($1, 0)"),
    ("zeroifnull", "coalesce($1, 0)"),
    ("string", "$1::text"),
    ("int bigint", "TRY_CAST(assay_truncate($1, true) AS bigint)"),
    ("double float", "TRY_CAST($1 AS double)"),
    ("boolean", "TRY_CAST($1 AS boolean)"),

    // Numbers.
    ("pmod", "(($1 % $2 + $2) % $2)"),
    ("try_divide", "($1 / $2)"),
    ("negative", "(-$1)"),
    ("log", "ln($1)"),
    ("rint bround", "spark_rint($1::double)"),

    // Text.
    ("concat", "assay_concat($0)"),
    ("substr substring", "spark_substring($1::text, $2)"),
    ("substr substring", "spark_substring($1::text, $2, $3)"),
    ("locate position", "strpos($2::text, $1::text)"),
    ("locate position", "assay_find($2::text, $1::text, $3)"),
    ("replace", "replace($1::text, $2::text, '')"),
    ("ltrim", "ltrim($2::text, $1)"),
    ("rtrim", "rtrim($2::text, $1)"),
    ("char", "chr($1)"),
    ("space", "repeat(' ', $1)"),
    ("soundex", "spark_soundex($1::text)"),
    ("luhn_check", "spark_luhn_check($1::text)"),
    ("sha1 sha", "spark_sha1($1::text)"),
    ("sha2", "spark_sha2($1::text, $2::int)"),
    ("rlike regexp regexp_like", "assay_regexp_like($1::text, regex($2))"),
    ("regexp_extract", "assay_regexp_extract($1::text, regex($2), 1)"),
    ("regexp_replace", "assay_regexp_replace($1::text, regex($2), $3)"),
    ("split", "assay_regexp_split($1::text, regex($2))"),

    // Arrays.
    ("array", "make_array($0)"),
    ("size array_size", "array_length($1)"),
    ("element_at try_element_at", "array_element($1, $2)"),
    ("array_join", "array_to_string($1, $2)"),
    ("sort_array", "array_sort($1)"),

    // Dates and times. Text that doesn't fit gives NULL.
    ("curdate", "current_date()"),
    ("getdate", "now()"),
    ("date to_date try_to_date", "TRY_CAST($1 AS timestamp)::date"),
    ("to_date try_to_date", "assay_read_time($1, true, letters($2))::date"),
    ("timestamp to_timestamp try_to_timestamp", "TRY_CAST($1 AS timestamp)"),
    ("to_timestamp try_to_timestamp", "assay_read_time($1, true, letters($2))"),
    ("date_format", "assay_format_time($1::timestamp, letters($2))"),
    ("unix_timestamp", "to_unixtime(now())"),
    ("unix_timestamp to_unix_timestamp", "to_unixtime(TRY_CAST($1 AS timestamp))"),
    ("unix_timestamp to_unix_timestamp", "to_unixtime(assay_read_time($1, true, letters($2)))"),
    ("from_unixtime", "assay_format_time(from_unixtime($1::bigint)::timestamp, '%Y-%m-%d %H:%M:%S')"),
    ("from_unixtime", "assay_format_time(from_unixtime($1::bigint)::timestamp, letters($2))"),
    ("timestamp_seconds", "from_unixtime($1::bigint)::timestamp"),
    ("date_add dateadd", "assay_date_add('day', $2, $1::timestamp)::date"),
    ("date_add dateadd timestampadd", "assay_date_add(unit($1), $2, $3::timestamp)"),
    ("date_sub", "assay_date_add('day', -$2, $1::timestamp)::date"),
    ("add_months", "assay_date_add('month', $2, $1::timestamp)::date"),
    ("datediff date_diff", "assay_date_diff('day', $2::timestamp, $1::timestamp)"),
    ("datediff date_diff timestampdiff", "assay_date_elapsed(unit($1), $2::timestamp, $3::timestamp)"),
    ("months_between", "assay_months_between($1::timestamp, $2::timestamp)"),
    ("trunc", "date_trunc(unit($2), $1::timestamp)::date"),
    ("date_trunc", "date_trunc(unit($1), $2::timestamp)"),
    ("date_part datepart", "assay_date_part(coalesce(nullif(unit($1), 'week'), 'isoweek'), $2::timestamp)"),
    ("dayofweek", "assay_date_part('weekday', $1::timestamp)"),
    ("weekday", "((assay_date_part('weekday', $1::timestamp) + 5) % 7)"),
    ("dayname", "assay_format_time($1::timestamp, '%a')"),
    ("monthname", "assay_format_time($1::timestamp, '%b')"),

    // Aggregates.
    ("any some", "bool_or($1)"),
    ("std", "stddev($1)"),
    ("percentile", "percentile_cont($1::double, $2::double)"),
    ("percentile_approx approx_percentile", "approx_percentile_cont($1::double, $2::double)"),
    ("collect_list", "array_compact(array_agg($1))"),
    ("collect_set", "array_compact(array_agg(DISTINCT $1))"),
];
