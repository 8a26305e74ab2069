//! A table or a query of PostgreSQL, MySQL or SQLite, and of any other database through its ADBC driver.

mod adbc;
mod address;
mod binary;
mod filter;
mod mysql;
pub(crate) mod postgres;
mod rows;
mod session;
mod sqlite;

use std::sync::Arc;

use assay_model::{Service, SourceSpec};
use assay_sql::sqlparser::ast::Expr;
use parking_lot::Mutex;

pub(crate) use self::adbc::AdbcTable;
pub(crate) use self::address::{Address, dotted};
use self::rows::Form;
pub(crate) use self::session::{Session, explain};
use crate::nested::{KeptWhole, Leaf};
use crate::spool::Spool;
use crate::streamed::{Fetched, Streamed};
use crate::{Connections, IoError};

pub(crate) struct DatabaseTable {
    name: String,
    service: Service,
    relation: Relation,
    /// As the database has them.
    described: Vec<Described>,
    /// As they are read.
    columns: Vec<Described>,
    declared: KeptWhole,
    leaves: Vec<Leaf>,
    session: Arc<Mutex<Session>>,
    is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
}

/// What follows `FROM`.
#[derive(Clone)]
pub(crate) struct Relation {
    sql: String,
    /// The user's own text, if this is not a table.
    query: Option<String>,
}

/// One column of a relation.
#[derive(Clone, PartialEq)]
pub(crate) struct Described {
    name: String,
    /// The SQL that gives its values in `form`.
    expression: String,
    form: Form,
    postgres_type: Option<String>,
}

impl Relation {
    /// `table` is the source's table, as the database spells it.
    fn new(spec: &SourceSpec, table: Option<String>) -> Result<Self, String> {
        match (table, &spec.access.query) {
            (Some(sql), _) => Ok(Self { sql, query: None }),
            // The line ends close a comment.
            (None, Some(query)) => Ok(Self { sql: format!("(\n{query}\n) assay_source"), query: Some(query.clone()) }),
            (None, None) => Err("a database's `source` needs a `table` or a `query`".into()),
        }
    }

    /// For databases that would run a second statement as readily as the first.
    fn refuse_semicolons(&self) -> Result<(), String> {
        match &self.query {
            Some(query) if query.contains(';') => Err("a `query` here is one statement, with no `;` in it".into()),
            _ => Ok(()),
        }
    }
}

impl DatabaseTable {
    pub fn open(
        service: Service,
        spec: &SourceSpec,
        declared: &KeptWhole,
        connections: &Connections,
    ) -> Result<Self, IoError> {
        let address = Address::parse(service, &spec.location, &spec.root)?;
        let name = address.naming(spec.access.table.as_deref());
        let failed = |cause| IoError::new(&name, cause);
        let table = spec.access.table.as_ref().map(|table| address.spell(table));
        let relation = Relation::new(spec, table).map_err(failed)?;
        let session = connections.sessions.lock().entry(address.key()).or_insert_with(|| Session::new(address)).clone();
        let described = session.lock().add(&relation, &*connections.is_cancelled).map_err(failed)?;

        let as_read = |column: &Described| match column.form {
            // A value that doesn't fit then fails the column's own check, and not the whole table.
            _ if !declared.has(column.name.trim()) || !column.form.may_misfit() => column.clone(),
            Form::Binary(_) => postgres::as_inferred(column),
            _ => Described { form: Form::Inferred, ..column.clone() },
        };
        let columns: Vec<_> = described.iter().map(as_read).collect();
        let leaf = |(place, column): (usize, &Described)| Leaf {
            name: column.name.clone(),
            path: vec![place],
            data_type: column.form.data_type(),
        };
        let leaves = columns.iter().enumerate().map(leaf).collect();
        let (declared, is_cancelled) = (declared.clone(), connections.is_cancelled.clone());
        Ok(Self { name, service, relation, described, columns, declared, leaves, session, is_cancelled })
    }

    fn fetch(&self, leaves: &[usize], filter: Option<&Expr>, spool: &Spool) -> Result<Fetched, String> {
        let columns: Vec<_> = leaves.iter().map(|&leaf| &self.columns[leaf]).collect();
        let list: Vec<_> = columns.iter().map(|column| column.expression.as_str()).collect();
        let list = if list.is_empty() { "NULL".into() } else { list.join(", ") };
        // Counting what is left out takes a second statement, and a query may be costly or give other rows each time.
        let filter = filter.filter(|_| self.relation.query.is_none());
        let condition =
            filter.and_then(|filter| filter::translate(filter, self.service, &self.columns, &self.declared));
        let clause = condition.as_ref().map(|condition| format!(" WHERE {condition}")).unwrap_or_default();
        let select = format!("SELECT {list} FROM {}{clause}", self.relation.sql);

        let mut session = self.session.lock();
        session.enter_snapshot(&self.relation, &self.described, &*self.is_cancelled)?;
        let mut fetched = rows::collect(&columns, spool, &*self.is_cancelled, |rows| session.fetch(&select, rows))?;
        if condition.is_some() {
            let kept: u64 = fetched.pieces.iter().map(|piece| piece.rows as u64).sum();
            let left_out = session.count(&self.relation, &*self.is_cancelled)?.checked_sub(kept);
            fetched.left_out = left_out.ok_or("its rows changed while they were being read")?;
        }
        Ok(fetched)
    }
}

impl Streamed for DatabaseTable {
    fn name(&self) -> &str {
        &self.name
    }

    fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    fn is_inferred(&self, leaf: usize) -> bool {
        matches!(self.columns[leaf].form, Form::Inferred | Form::InferredFloat | Form::InferredBoolean)
    }

    fn postgres_type(&self, leaf: usize) -> Option<String> {
        self.columns[leaf].postgres_type.clone()
    }

    fn load(&self, leaves: &[usize], filter: Option<&Expr>, spool: &Spool) -> Result<Fetched, IoError> {
        self.fetch(leaves, filter, spool).map_err(|cause| IoError::new(&self.name, cause))
    }
}

/// A name between two of `mark`.
pub(crate) fn quote(name: &str, mark: char) -> String {
    format!("{mark}{}{mark}", name.replace(mark, &format!("{mark}{mark}")))
}
