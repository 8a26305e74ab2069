//! The arithmetic of statistics over floats.
//!
//! Powers are taken of distances from the mean, first within each batch and then between batches, so values far from
//! zero lose no accuracy and a constant column has a spread of exactly 0.

/// A rounded sum, and what the rounding lost.
pub(super) fn sum_with_error(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values.into_iter().fold([0.0; 2], |[sum, lost], value| {
        let total = sum + value;
        let added = total - sum;
        [total, lost + ((sum - (total - added)) + (value - added))]
    })
}

/// Precise enough that the order of the values makes no difference in practice.
pub(super) fn sum(values: impl IntoIterator<Item = f64>) -> f64 {
    let [sum, lost] = sum_with_error(values);
    sum + lost
}

fn mean(values: &[f64]) -> f64 {
    values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / values.len() as f64
}

/// The mean over batches whose first float is their count.
fn pooled_mean<const N: usize>(batches: &[[f64; N]], place: usize, count: f64) -> f64 {
    let least = batches.iter().map(|batch| batch[place]).fold(f64::INFINITY, f64::min);
    least + sum(batches.iter().map(|batch| batch[0] * (batch[place] - least))) / count
}

/// The count of some values, and the sums of the powers of their distances from their mean.
pub(super) struct Moments {
    count: f64,
    squares: f64,
    cubes: f64,
    fourths: f64,
}

impl Moments {
    /// The count, the mean and the three sums of at least one value.
    pub fn of_batch(values: &[f64]) -> [f64; 5] {
        let mean = mean(values);
        let (mut squares, mut cubes, mut fourths) = (0.0, 0.0, 0.0);
        for distance in values.iter().map(|value| value - mean) {
            let square = distance * distance;
            squares += square;
            cubes += square * distance;
            fourths += square * square;
        }
        [values.len() as f64, mean, squares, cubes, fourths]
    }

    /// From what [`of_batch`](Self::of_batch) gave for every batch; `None` if there were no values.
    pub fn pool(batches: &[f64]) -> Option<Self> {
        let (batches, _) = batches.as_chunks::<5>();
        let count = sum(batches.iter().map(|batch| batch[0]));
        let mean = pooled_mean(batches, 1, count);
        let shifted = batches.iter().map(|&[n, own_mean, m2, m3, m4]| {
            let d = own_mean - mean;
            [m2 + n * d * d, m3 + d * (3.0 * m2 + n * d * d), m4 + d * (4.0 * m3 + d * (6.0 * m2 + n * d * d))]
        });
        let [squares, cubes, fourths] = [0, 1, 2].map(|power| sum(shifted.clone().map(|sums| sums[power])));
        (count > 0.0).then_some(Self { count, squares, cubes, fourths })
    }

    /// The population's.
    pub fn variance(&self) -> f64 {
        self.squares / self.count
    }

    pub fn skewness(&self) -> f64 {
        if self.squares == 0.0 { 0.0 } else { self.count.sqrt() * self.cubes / (self.squares * self.squares.sqrt()) }
    }

    /// The excess.
    pub fn kurtosis(&self) -> f64 {
        if self.squares == 0.0 { 0.0 } else { self.count * self.fourths / (self.squares * self.squares) - 3.0 }
    }
}

/// The sums of the products of pairs' distances from their means: x·x, y·y and x·y.
pub(super) struct Comoments([f64; 3]);

impl Comoments {
    /// The count, the two means and the three sums of at least one pair.
    pub fn of_batch(xs: &[f64], ys: &[f64]) -> [f64; 6] {
        let (mean_x, mean_y) = (mean(xs), mean(ys));
        let distances = xs.iter().zip(ys).map(|(x, y)| (x - mean_x, y - mean_y));
        let [xx, yy, xy] = distances.fold([0.0; 3], |[xx, yy, xy], (x, y)| [xx + x * x, yy + y * y, xy + x * y]);
        [xs.len() as f64, mean_x, mean_y, xx, yy, xy]
    }

    /// From what [`of_batch`](Self::of_batch) gave for every batch; `None` if there were no pairs.
    pub fn pool(batches: &[f64]) -> Option<Self> {
        let (batches, _) = batches.as_chunks::<6>();
        let count = sum(batches.iter().map(|batch| batch[0]));
        let [mean_x, mean_y] = [1, 2].map(|place| pooled_mean(batches, place, count));
        let shifted = batches.iter().map(|&[n, own_x, own_y, xx, yy, xy]| {
            let (x, y) = (own_x - mean_x, own_y - mean_y);
            [xx + n * x * x, yy + n * y * y, xy + n * x * y]
        });
        (count > 0.0).then(|| Self([0, 1, 2].map(|product| sum(shifted.clone().map(|sums| sums[product])))))
    }

    /// Pearson's r; NaN if either side is constant.
    pub fn correlation(&self) -> f64 {
        let [xx, yy, xy] = self.0;
        // One root is exact for a column against itself, but the product under it can overflow.
        let scale = if (xx * yy).is_normal() { (xx * yy).sqrt() } else { xx.sqrt() * yy.sqrt() };
        if scale > 0.0 { (xy / scale).clamp(-1.0, 1.0) } else { f64::NAN }
    }
}

/// `None` if there are no values.
pub(super) fn interquartile_range(values: &mut [f64]) -> Option<f64> {
    let last = values.len().checked_sub(1)?;
    let mut quartile = |quarters: usize| {
        let (_, &mut below, later) = values.select_nth_unstable_by(last * quarters / 4, f64::total_cmp);
        match last * quarters % 4 {
            0 => below,
            part => below + (later.iter().copied().fold(f64::INFINITY, f64::min) - below) * part as f64 / 4.0,
        }
    };
    Some(quartile(3) - quartile(1))
}

/// In nats, from how often each value occurs; `None` if there are no values.
pub(super) fn entropy(counts: &[f64]) -> Option<f64> {
    let total: f64 = counts.iter().sum();
    (total > 0.0).then(|| -sum(counts.iter().map(|count| count / total).map(|share| share * share.ln())))
}
