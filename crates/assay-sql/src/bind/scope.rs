//! What a `FROM` clause lets the rest of its query see.

use crate::names::loosely_equal;

/// A column of a table or of a query's output.
#[derive(Debug, Clone)]
pub(super) struct Column {
    /// The name that users know it by. Two columns of one query may share it.
    pub(super) name: String,
    /// Its name in the bound query.
    pub(super) field: String,
    /// The monitored table's column that it is a plain copy of.
    pub(super) origin: Option<usize>,
    /// Whether it is named by a slot, or copied from a column that is.
    pub(super) named_by_slot: bool,
}

/// How near a relation is to the row that a bare slot means, the nearest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kinship {
    /// The input view with no alias, which is also a predicate's row.
    View,
    AliasedView,
    /// A subquery or a `WITH` query.
    Derived,
    /// A project table, which may be the monitored one, unfiltered.
    Reference,
}

#[derive(Debug)]
pub(super) struct Relation {
    /// Its alias in the bound query.
    pub(super) alias: String,
    /// The dotted names that qualify its columns, the one to show in messages first.
    pub(super) names: Vec<String>,
    /// Its table's own name, which qualifies its columns if nothing else in sight has that name.
    pub(super) table_name: Option<String>,
    /// Its key in `Bound::reads`.
    pub(super) read_as: Option<String>,
    pub(super) kinship: Kinship,
    pub(super) columns: Vec<Column>,
}

/// Where a column is: its relation's place in the scope, and its own place in the relation.
pub(super) type Place = (usize, usize);

/// A column as an unqualified name or `*` finds it.
#[derive(Debug, Clone)]
pub(super) struct Visible {
    pub(super) name: String,
    /// One place, or several to coalesce after `FULL JOIN … USING`.
    pub(super) places: Vec<Place>,
}

#[derive(Debug, Default)]
pub(super) struct Scope {
    pub(super) relations: Vec<Relation>,
    pub(super) visible: Vec<Visible>,
}

impl Scope {
    pub(super) fn add(&mut self, relation: Relation) {
        self.relations.push(relation);
        let columns = self.columns_of(self.relations.len() - 1);
        self.visible.extend(columns);
    }

    pub(super) fn columns_of(&self, relation: usize) -> Vec<Visible> {
        let columns = self.relations[relation].columns.iter().enumerate();
        columns.map(|(place, column)| Visible { name: column.name.clone(), places: vec![(relation, place)] }).collect()
    }

    /// The relations that `qualifier` names exactly, else loosely, else by the last parts of their names.
    pub(super) fn named(&self, qualifier: &str, names: impl Fn(&Relation) -> &[String]) -> Vec<usize> {
        let ends_with = |name: &str| name.match_indices('.').any(|(dot, _)| loosely_equal(&name[dot + 1..], qualifier));
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|name| name == qualifier, &|name| loosely_equal(name, qualifier), &ends_with];
        let found = tests.into_iter().map(|test| {
            let places = 0..self.relations.len();
            places.filter(|&place| names(&self.relations[place]).iter().any(|name| test(name))).collect::<Vec<_>>()
        });
        found.into_iter().find(|places| !places.is_empty()).unwrap_or_default()
    }

    /// The columns that a bare slot for the monitored table's `column` could mean: those of the nearest kinship.
    pub(super) fn slot_candidates(&self, column: usize, name: &str) -> Option<(Kinship, Vec<Place>)> {
        let mut found = Vec::new();
        for (place, relation) in self.relations.iter().enumerate() {
            let find = |test: &dyn Fn(&Column) -> bool| relation.columns.iter().position(test);
            let candidate = find(&|it| it.origin == Some(column) && it.name == name)
                .or_else(|| find(&|it| it.named_by_slot && loosely_equal(&it.name, name)))
                .or_else(|| find(&|it| it.origin == Some(column)));
            found.extend(candidate.map(|candidate| (relation.kinship, (place, candidate))));
        }
        let nearest = found.iter().map(|(kinship, _)| *kinship).min()?;
        Some((nearest, found.into_iter().filter(|(kinship, _)| *kinship == nearest).map(|(_, place)| place).collect()))
    }

    /// The relations' names, for a message.
    pub(super) fn describe(&self) -> Vec<String> {
        self.relations.iter().filter_map(Relation::label).map(|name| format!("`{name}`")).collect()
    }
}

impl Relation {
    pub(super) fn label(&self) -> Option<&String> {
        self.table_name.as_ref().or(self.names.first())
    }
}
