//! Gibbons's distinct sampling: every copy is counted of the values whose hash is under a bound, which halves as needed.

use foldhash::HashMap;

/// Up to this many different values are counted exactly. Past it, the count's standard error is at most 1%.
pub(crate) const EXACT_VALUES: usize = 20_000;

#[derive(Debug, Clone)]
pub(crate) struct Distinct<T> {
    /// By hash: the count of rows, and whatever was kept of the value.
    pub sample: HashMap<u64, (u64, T)>,
    /// How often the bound has been halved.
    halvings: u32,
    /// The rows that the sample stands for.
    rows: u64,
}

pub(crate) struct Overlap {
    /// How many values the shares rest on.
    pub compared: usize,
    /// The share of different values that are found.
    pub values: f64,
    /// The share of rows whose value is found.
    pub rows: f64,
}

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self { sample: HashMap::default(), halvings: 0, rows: 0 }
    }
}

impl<T> Distinct<T> {
    pub fn add(&mut self, hash: u64, keep: impl FnOnce() -> T) {
        if hash.leading_zeros() < self.halvings {
            return;
        }
        self.sample.entry(hash).or_insert_with(|| (0, keep())).0 += 1;
        self.rows += 1;
        while self.sample.len() > EXACT_VALUES {
            self.halvings += 1;
            self.sample.retain(|hash, _| hash.leading_zeros() >= self.halvings);
            self.rows = self.sample.values().map(|(rows, _)| rows).sum();
        }
    }

    pub fn is_exact(&self) -> bool {
        self.halvings == 0
    }

    /// How many different values there are among `rows` rows.
    pub fn count(&self, rows: u64) -> u64 {
        ((self.sample.len() as f64 * 2_f64.powi(self.halvings as i32)) as u64).min(rows)
    }

    /// The counts, without the values.
    pub fn hashes(&self) -> Distinct<()> {
        let sample = self.sample.iter().map(|(&hash, &(rows, _))| (hash, (rows, ()))).collect();
        Distinct { sample, halvings: self.halvings, rows: self.rows }
    }

    /// How much of it `other` has too. Both samples hold every value under the lower of their bounds.
    pub fn overlap(&self, other: &Self) -> Overlap {
        let (mut compared, mut found, mut rows, mut found_rows) = (0, 0, 0, 0);
        for (hash, (copies, _)) in self.sample.iter().filter(|(hash, _)| hash.leading_zeros() >= other.halvings) {
            (compared, rows) = (compared + 1, rows + copies);
            if other.sample.contains_key(hash) {
                (found, found_rows) = (found + 1, found_rows + copies);
            }
        }
        Overlap {
            compared,
            values: f64::from(found) / compared.max(1) as f64,
            rows: found_rows as f64 / rows.max(1) as f64,
        }
    }

    /// The share of rows that repeat an earlier row's value.
    pub fn repeats(&self) -> f64 {
        (self.rows - self.sample.len() as u64) as f64 / self.rows.max(1) as f64
    }
}
