//! What a column's or a table's name says, in English.

/// Last words that mark an identifier.
const ID_WORDS: &[&str] =
    &["id", "key", "code", "no", "nr", "num", "number", "ref", "sk", "pk", "fk", "uuid", "guid", "sku"];
/// Amounts and counts, which are never negative unless a word of [`SIGNED`] says so.
const AMOUNTS: &[&str] = &[
    "amount", "amt", "price", "cost", "qty", "quantity", "total", "count", "cnt", "fee", "tax", "discount", "salary",
    "weight", "height", "width", "length", "size", "distance", "duration", "volume", "stock", "units", "revenue",
    "freight", "speed", "seats", "views", "visits", "clicks",
];
const SIGNED: &[&str] = &["net", "delta", "diff", "change", "balance", "profit", "adjustment", "offset", "delay"];
const OTHER_MEASURES: &[&str] = &["age", "score", "rating", "rank", "rate", "percent", "pct", "value", "points"];
const CALENDAR: &[&str] = &["year", "yr", "month", "week", "day", "date", "hour", "minute", "time", "period", "ts"];
/// Words of a table's name that say nothing of its rows.
const TABLE_NOISE: &[&str] = &["dim", "fact", "fct", "stg", "raw", "tbl", "table", "data", "dataset", "master"];
/// What one kind of thing is called in different tables.
const SYNONYMS: &[&[&str]] = &[
    &["customer", "client", "buyer", "purchaser"],
    &["product", "item", "sku", "article"],
    &["employee", "staff", "manager", "supervisor", "rep", "salesperson", "reports"],
    &["user", "author", "owner", "creator", "assignee", "member"],
    &["supplier", "vendor", "seller"],
    &["person", "people"],
    &["store", "shop", "branch"],
    &["shipper", "carrier", "ship"],
];

/// A name as lower-case words: `CustomerID` and `customer_id` are the same.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Name(Vec<String>);

impl Name {
    pub fn of(name: &str) -> Self {
        let mut words = Vec::<String>::new();
        let mut previous = ' ';
        for c in name.chars() {
            let starts_word = !previous.is_alphanumeric() || (c.is_uppercase() && previous.is_lowercase());
            match words.last_mut() {
                _ if !c.is_alphanumeric() => {}
                Some(word) if !starts_word => word.extend(c.to_lowercase()),
                _ => words.push(c.to_lowercase().collect()),
            }
            previous = c;
        }
        Self(words)
    }

    /// The names of a table's columns, without a short prefix that they all have, as in `o_custkey`.
    pub fn of_columns(names: &[String]) -> Vec<Self> {
        let mut names: Vec<_> = names.iter().map(|name| Self::of(name)).collect();
        let has_prefix = |name: &Self| name.0.len() > 1 && name.0[0].len() <= 3 && name.0[0] == names[0].0[0];
        if names.len() > 1 && names.iter().all(has_prefix) {
            names.iter_mut().for_each(|name| name.0 = name.0.split_off(1));
        }
        names
    }

    /// What one row of a table is called: `shop.dim_customers` holds a `customer`.
    pub fn of_table(name: &str) -> Self {
        let words = Self::of(name.rsplit('.').next().unwrap_or(name)).0;
        Self(words.iter().filter(|word| !TABLE_NOISE.contains(&word.as_str())).map(|word| singular(word)).collect())
    }

    pub fn joined(&self) -> String {
        self.0.concat()
    }

    /// The words joined by underscores.
    pub fn snake_case(&self) -> String {
        self.0.join("_")
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.0.iter().any(|word| words.contains(&word.as_str()))
    }

    pub fn ends_with(&self, words: &[&str]) -> bool {
        self.0.last().is_some_and(|word| words.contains(&word.as_str()))
    }

    /// Whether its last words are all of `other`'s.
    pub fn ends_as(&self, other: &Self) -> bool {
        !other.0.is_empty() && self.0.ends_with(&other.0)
    }

    pub fn has_beginning(&self, beginnings: &[&str]) -> bool {
        self.0.iter().any(|word| beginnings.iter().any(|beginning| word.starts_with(beginning)))
    }

    /// Whether up to three of its words in a row spell one of `phrases`.
    pub fn has_phrase(&self, phrases: &[&str]) -> bool {
        (1..=3).flat_map(|length| self.0.windows(length)).any(|words| phrases.contains(&words.concat().as_str()))
    }

    /// Whether both stand for the same thing, as `teamID` and `teamkey` do. Two of `id` don't.
    pub fn identifies_as(&self, other: &Self) -> bool {
        let stem = |name: &Self| name.id_stem().unwrap_or_else(|| name.clone()).joined();
        !stem(self).is_empty() && stem(self) == stem(other)
    }

    /// Also where words are run together, as in `availqty`.
    fn has_ending(&self, words: &[&str]) -> bool {
        // `account` is no count.
        let ends_in = |own: &str, word: &str| own == word || (own.len() > word.len() + 2 && own.ends_with(word));
        self.0.iter().any(|own| words.iter().any(|word| ends_in(own, word)))
    }

    pub fn is_id(&self) -> bool {
        self.id_stem().is_some()
    }

    /// What an identifier identifies: `cust` for `custkey`, and nothing for `id`. None if it is no identifier.
    fn id_stem(&self) -> Option<Self> {
        let (last, others) = self.0.split_last()?;
        if ID_WORDS.contains(&last.as_str()) {
            return Some(Self(if last == "sku" { self.0.clone() } else { others.to_vec() }));
        }
        if self.0[0] == "id" {
            return Some(Self(self.0[1..].to_vec()));
        }
        let is_word = ["paid", "valid", "void", "grid", "humid", "liquid"].iter().any(|word| last.ends_with(word));
        let stem = ["id", "key", "code", "number", "num"].iter().find_map(|ending| last.strip_suffix(ending));
        let stem = stem.filter(|stem| stem.len() >= 2 && !is_word)?;
        Some(Self(others.iter().cloned().chain([stem.to_owned()]).collect()))
    }

    /// `id` and `code`, which any table may have.
    pub fn is_generic_id(&self) -> bool {
        self.id_stem().is_some_and(|stem| stem.0.is_empty())
    }

    pub fn is_amount(&self) -> bool {
        !self.is_id() && self.has_ending(AMOUNTS) && !self.has(SIGNED)
    }

    /// Whether it is a figure, which names nothing.
    pub fn is_measure(&self) -> bool {
        !self.is_id() && (self.has_ending(AMOUNTS) || self.has(SIGNED) || self.has(OTHER_MEASURES))
    }

    pub fn is_calendar(&self) -> bool {
        self.has(CALENDAR)
    }

    /// Whether it names a row of `table`, in full or cut short: `ship_to_customer` and `custkey` name a `customer`.
    pub fn names(&self, table: &Self) -> bool {
        let (stem, noun) = (self.id_stem().unwrap_or_else(|| self.clone()), table.joined());
        // `team` is no abbreviation of `team_franchise`.
        let is_cut_short =
            |tail: &str| tail.len() >= 3 && noun.len() > tail.len() + 2 && noun.starts_with(tail) && table.0.len() == 1;
        let mut tails = (0..stem.0.len()).map(|first| singular(&stem.0[first..].concat()));
        tails.any(|tail| tail == noun || (self.is_id() && is_cut_short(&tail)))
    }

    /// Whether it has another word for a row of `table`.
    pub fn alludes_to(&self, table: &Self) -> bool {
        let stem = self.id_stem().unwrap_or_else(|| self.clone());
        let stem = Self(stem.0.into_iter().filter(|word| !["to", "via", "by"].contains(&word.as_str())).collect());
        SYNONYMS.iter().any(|words| stem.ends_with(words) && table.ends_with(words))
    }
}

fn singular(word: &str) -> String {
    let cut = |ending, with: &str| word.strip_suffix(ending).map(|stem| format!("{stem}{with}"));
    let is_singular = word.ends_with("ss") || word.ends_with("us");
    let endings =
        [("ovies", "ovie"), ("ies", "y"), ("sses", "ss"), ("ches", "ch"), ("xes", "x"), ("uses", "us"), ("s", "")];
    endings
        .into_iter()
        .find_map(|(ending, with)| cut(ending, with))
        .filter(|_| !is_singular)
        .unwrap_or_else(|| word.into())
}
