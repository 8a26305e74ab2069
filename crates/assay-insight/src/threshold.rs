//! A threshold just under a measured pass rate.

use assay_model::Percent;

/// How many standard errors two loads of one source may differ by.
const ERRORS: f64 = 3.0;

/// A round percentage that `failed` of `evaluated` rows meets, with room for chance: from 0.1 to 5 points, and at
/// most 1 if nothing failed.
pub fn just_under(failed: u64, evaluated: u64) -> Percent {
    let rows = evaluated.max(1) as f64;
    let rate = failed as f64 / rows;
    let chance = ERRORS * (2.0 * rate * (1.0 - rate) / rows).sqrt() + ERRORS / rows;
    // Real loads differ by more than chance, and the more so the dirtier they are.
    let room = chance.max(rate / 4.0).clamp(0.001, if failed == 0 { 0.01 } else { 0.05 });
    let tenths = ((1.0 - rate - room) * 1000.0 + 1e-6).floor().max(0.0) as u32;
    let tenths = if tenths < 950 { tenths / 10 * 10 } else { tenths };
    format!("{}.{}", tenths / 10, tenths % 10).parse().unwrap_or_default()
}

/// A share from 0 to 1 as a percentage that never rounds to all or to nothing.
pub fn percent(share: f64) -> String {
    let is_clear = |text: &String| text.parse().is_ok_and(|shown: f64| shown != 0.0 && shown != 100.0);
    let shown = (1..=8).map(|places| format!("{:.places$}", share * 100.0)).find(is_clear);
    let shown = shown.unwrap_or_else(|| format!("{:.0}", share * 100.0));
    format!("{}%", shown.strip_suffix(".0").unwrap_or(&shown))
}
