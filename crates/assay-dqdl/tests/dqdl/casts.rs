use assay_dqdl::{CastType, DateFormat};

#[track_caller]
fn check(to: CastType, casts: &[&str], does_not: &[&str]) {
    for text in casts {
        assert!(to.accepts(text), "{text:?} should cast to {to}");
    }
    for text in does_not.iter().chain(&["", " ", "-", "."]) {
        assert!(!to.accepts(text), "{text:?} should not cast to {to}");
    }
}

fn named(name: &str) -> CastType {
    CastType::named(name).unwrap()
}

#[test]
fn booleans() {
    check(named("boolean"), &["t", "TRUE", " y ", "Yes", "1", "f", "false", "N", "no", "0"], &["on", "2", "1.0", "tr"]);
}

#[test]
fn whole_numbers_take_a_fraction_but_no_exponent() {
    check(
        named("INTEGER"),
        &["+7", " 007 ", "1.5", "1.", ".5", "2147483647.9", "-2147483648.9", &format!("{}1", "0".repeat(60))],
        &["2147483648", "-2147483649", "1e3", "1,000", "1.2.3", "0x1F", "١٢", "NaN", "1 2"],
    );
    check(named("Long"), &["9223372036854775807", "-9223372036854775808"], &["9223372036854775808", &"9".repeat(60)]);
}

#[test]
fn floats() {
    for name in ["FLOAT", "DOUBLE"] {
        check(
            named(name),
            &["1e3", "-.5E-7", "5.", "1e999", "NaN", "Infinity", "-inf"],
            &["e3", "1e", "1e+", "1_0", "infinite"],
        );
    }
}

#[test]
fn decimals_fit_once_rounded_half_up() {
    check(
        named("decimal(4, 2)"),
        &["99.994999", "-99.99", "0099", "1e1", "9999e-2", "0e99", "1e-99999999999999", "89.999"],
        &["99.995", "-99.995", "100", "1e2", "1e99999999999999", "NaN"],
    );
    check(named("DECIMAL(2,2)"), &["0.994", "0", "0.001"], &["0.995", "1"]);
    for name in ["DECIMAL", "DECIMAL(0,0)", "DECIMAL(39,0)", "DECIMAL(2,3)", "DECIMAL(5)", "STRING"] {
        assert_eq!(CastType::named(name), None, "{name}");
    }
}

#[test]
fn dates_are_real() {
    check(
        named("DATE"),
        &["2024", "2024-2", "2024-02-29", "2024-3-7 noon", "2024-03-07Tx", "2024-03-07T"],
        &["2023-02-29", "2024-13", "2024-00-01", "24-03-07", "2024-03 x", "2024-03-07x", "2024-003-07", "20240307"],
    );
}

#[test]
fn a_timestamp_ends_in_a_time() {
    check(
        named("TIMESTAMP"),
        &[
            "2024",
            "2024-3-7",
            "2024-03-07 8",
            "2024-03-07T08:15",
            "2024-03-07 8:5:0.123456789Z",
            "2024-03-07T23:59:59+05:30",
            "2024-03-07 08:15:00 UTC",
        ],
        &[
            "2024-03-07 noon",
            "2024-03-07 24:00:00",
            "2024-03-07 08:60",
            "2024-03-07T",
            "2024-02-30 08:15",
            "2024-03-07 08:15:00 pm",
        ],
    );
}

#[test]
fn formats_are_followed_digit_for_digit() {
    let date = |format| CastType::Date(Some(DateFormat::named(format).unwrap()));
    check(date("yyyy/MM/dd"), &["2024/02/29"], &["2024-02-29", "2024/2/29", "2024/02/29/1", "2024/02/29 08:00"]);
    check(date("MM-dd"), &["02-29"], &["02-30", "29-02"]);
    check(date("MM/yyyy"), &["12/2024"], &["13/2024", "12/24"]);
    assert_eq!(DateFormat::named("dd/MM-yyyy"), None);
}
