//! Which points of a series are surprises.
//!
//! Each point is forecast in a few simple ways from those before it. The way that has lately been closest is trusted,
//! and its own past errors say how far off is too far. So a rhythm is allowed for just where the series has one.

use chrono::{DateTime, TimeDelta, Utc};

/// A way of forecasting counts once it has been tried this often.
const FEWEST_ERRORS: usize = 7;
/// Over a week of hourly runs.
const MOST_ERRORS: usize = 200;
const RECENT_POINTS: usize = 7;
const RECENT_PERIODS: i32 = 3;
/// The standard deviations that make a surprise, and those that are added for a spread that rests on one error.
const DEVIATIONS: (f64, f64) = (4.5, 20.0);
/// Nine tenths of a normal distribution lie within this many standard deviations.
const NINE_TENTHS: f64 = 1.645;

pub(super) struct Point {
    pub at: DateTime<Utc>,
    pub value: f64,
}

/// The surprises from the place `first` on, each with the value that was expected.
///
/// `chance` gives the standard deviation that chance alone gives a place with an expected value.
pub(super) fn surprises(points: &[Point], first: usize, chance: impl Fn(usize, f64) -> f64) -> Vec<(usize, f64)> {
    let recent = |count: usize| {
        let forecast = |place: usize| median(points[place.saturating_sub(count)..place].iter().map(|it| it.value));
        (0..points.len()).map(forecast).collect()
    };
    let ways =
        [recent(RECENT_POINTS), recent(1), seasonal(points, TimeDelta::days(1)), seasonal(points, TimeDelta::weeks(1))];
    let surprise = |place: usize| {
        let fits = ways.iter().filter_map(|forecasts| Fit::of(points, forecasts, place));
        let Fit { expected, spread, errors, .. } =
            fits.min_by(|one, other| one.mean_error.total_cmp(&other.mean_error))?;
        let limit = spread.max(chance(place, expected)) * (DEVIATIONS.0 + DEVIATIONS.1 / errors as f64);
        ((points[place].value - expected).abs() > limit).then_some((expected, limit))
    };
    let is_news = |place: usize, expected: f64, limit: f64| {
        let Some((usual, _)) = surprise(place - 1) else { return true };
        // After a surprise, staying there is the same one, and going back is none.
        let is_far = |from: f64| (points[place].value - from).abs() > limit;
        let (step, gap) = (points[place].value - points[place - 1].value, points[place - 1].value - usual);
        is_far(expected + gap) && is_far(usual) && step.abs() > limit
    };
    let found = (first..points.len()).filter_map(|place| Some((place, surprise(place)?)));
    found
        .filter(|&(place, (expected, limit))| is_news(place, expected, limit))
        .map(|(place, (it, _))| (place, it))
        .collect()
}

/// For each point, the median of those at the same time in the last few periods.
fn seasonal(points: &[Point], period: TimeDelta) -> Vec<Option<f64>> {
    // Runs start late, and clocks change.
    let slack = period / 14;
    let forecast = |place: usize| {
        let earlier = &points[..place];
        median((1..=RECENT_PERIODS).filter_map(|periods| {
            let then = points[place].at.checked_sub_signed(period * periods)?;
            let after = earlier.partition_point(|point| point.at < then);
            let around = earlier[after.saturating_sub(1)..].iter().take(2);
            let nearest = around.min_by_key(|point| (point.at - then).abs())?;
            ((nearest.at - then).abs() < slack).then_some(nearest.value)
        }))
    };
    (0..points.len()).map(forecast).collect()
}

/// What one way of forecasting expects of a point, and how well it did before.
struct Fit {
    expected: f64,
    spread: f64,
    mean_error: f64,
    errors: usize,
}

impl Fit {
    fn of(points: &[Point], forecasts: &[Option<f64>], place: usize) -> Option<Self> {
        let earlier = (0..place).rev().filter_map(|at| Some(points[at].value - forecasts[at]?));
        let errors: Vec<_> = earlier.take(MOST_ERRORS).collect();
        // Steady growth shows as an error that is always the same.
        let bias = median(errors.iter().copied()).filter(|_| errors.len() >= FEWEST_ERRORS)?;
        let mut sizes: Vec<_> = errors.iter().map(|error| (error - bias).abs()).collect();
        sizes.sort_by(f64::total_cmp);
        Some(Self {
            expected: forecasts[place]? + bias,
            spread: sizes[sizes.len() * 9 / 10] / NINE_TENTHS,
            mean_error: sizes.iter().sum::<f64>() / sizes.len() as f64,
            errors: sizes.len(),
        })
    }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}
