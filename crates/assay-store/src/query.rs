//! Statements with bound values. One text serves both databases.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, AnyPool, AssertSqlSafe, Row as _, Transaction};

use crate::sql::{Columns, Field, storable};
use crate::{Store, StoreError};

/// A statement and its values: `sql!("SELECT a FROM t WHERE b = $1", b)`. Users' text goes in values alone.
#[macro_export]
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::Sql::new($text)$(.bind(&$value))*
    };
}

/// See [`sql!`].
pub struct Sql {
    text: String,
    fields: Vec<Field>,
}

impl Sql {
    /// A statement with no values yet.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), fields: Vec::new() }
    }

    /// Adds the value of the next `$n`.
    #[must_use]
    pub fn bind(mut self, value: &(impl Bind + ?Sized)) -> Self {
        self.fields.push(value.field());
        self
    }

    /// A longer statement with the same values.
    #[must_use]
    pub fn within(&self, before: &str, after: &str) -> Self {
        Self { text: format!("{before} {} {after}", self.text), fields: self.fields.clone() }
    }

    pub(crate) fn with(text: String, fields: Vec<Field>) -> Self {
        Self { text, fields }
    }

    pub(crate) fn query(self) -> Query<'static, Any, AnyArguments> {
        self.fields.into_iter().fold(sqlx::query(AssertSqlSafe(self.text)), |query, field| match field {
            Field::Integer(value) => query.bind(value),
            Field::Float(value) => query.bind(value),
            Field::Text(value) => query.bind(value),
        })
    }
}

/// A value that a statement can take.
pub trait Bind {
    /// A NULL of its type.
    const NULL: Field;
    /// The value as one of the types that both databases have.
    fn field(&self) -> Field;
}

/// Binds a value as its JSON text.
pub struct Json<T>(pub T);
/// Binds a word such as a gate or a status, spelt as in its JSON.
pub struct Word<T>(pub T);

macro_rules! bind {
    ($($([$($generics:tt)*])? $kind:ident: $type:ty => |$value:ident| $stored:expr;)*) => {
        $(impl$(<$($generics)*>)? Bind for $type {
            const NULL: Field = Field::$kind(None);

            fn field(&self) -> Field {
                let $value = self;
                Field::$kind($stored)
            }
        })*
    };
}

bind! {
    Integer: i64 => |value| Some(*value);
    Integer: i32 => |value| Some(i64::from(*value));
    Integer: u32 => |value| Some(i64::from(*value));
    Integer: u64 => |value| Some(i64::try_from(*value).unwrap_or(i64::MAX));
    Integer: usize => |value| Some(i64::try_from(*value).unwrap_or(i64::MAX));
    Integer: bool => |value| Some(i64::from(*value));
    Integer: DateTime<Utc> => |value| Some(value.timestamp_micros());
    Float: f64 => |value| Some(*value);
    Text: str => |value| Some(storable(value));
    Text: String => |value| Some(storable(value));
    [T: Serialize] Text: Json<T> => |value| serde_json::to_string(&value.0).ok();
    [T: Serialize] Text: Word<T> => |value| Some(crate::word(&value.0));
}

impl<T: Bind + ?Sized> Bind for &T {
    const NULL: Field = T::NULL;

    fn field(&self) -> Field {
        (**self).field()
    }
}

impl<T: Bind> Bind for Option<T> {
    const NULL: Field = T::NULL;

    fn field(&self) -> Field {
        self.as_ref().map_or(T::NULL, T::field)
    }
}

/// One row of an answer.
pub struct Row(AnyRow);

/// A value that a column can be read as.
pub trait Get: Sized {
    /// `None` for a NULL.
    fn get(row: &Row, name: &str) -> Result<Option<Self>, StoreError>;
}

macro_rules! get {
    ($($type:ty: $stored:ty => |$value:ident| $read:expr;)*) => {
        $(impl Get for $type {
            fn get(row: &Row, name: &str) -> Result<Option<Self>, StoreError> {
                let stored = row.0.try_get::<Option<$stored>, _>(name)?;
                stored.map(|$value| $read.ok_or_else(|| StoreError::Damaged(format!("`{name}` is out of range")))).transpose()
            }
        })*
    };
}

get! {
    i64: i64 => |value| Some(value);
    u32: i64 => |value| u32::try_from(value).ok();
    u64: i64 => |value| u64::try_from(value).ok();
    bool: i64 => |value| Some(value != 0);
    DateTime<Utc>: i64 => |value| DateTime::from_timestamp_micros(value);
    f64: f64 => |value| Some(value);
    String: String => |value| Some(value);
}

impl<T: Get> Get for Option<T> {
    fn get(row: &Row, name: &str) -> Result<Option<Self>, StoreError> {
        T::get(row, name).map(Some)
    }
}

impl Row {
    /// A column's value. Only an `Option` takes a NULL.
    pub fn get<T: Get>(&self, name: &str) -> Result<T, StoreError> {
        T::get(self, name)?.ok_or_else(|| StoreError::Damaged(format!("`{name}` has no value")))
    }

    /// A column that was bound as [`Json`]. A NULL reads as `null`.
    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T, StoreError> {
        Ok(serde_json::from_str(self.get::<Option<String>>(name)?.as_deref().unwrap_or("null"))?)
    }

    /// A column that was bound as a [`Word`].
    pub fn word<T: DeserializeOwned>(&self, name: &str) -> Result<T, StoreError> {
        self.0.word(name)
    }
}

/// Where statements run: each on its own, or all in one transaction, which is undone unless it is committed.
pub struct Db(Target);

enum Target {
    Pool(AnyPool),
    Transaction(Box<Transaction<'static, Any>>),
}

impl Store {
    /// Runs each statement on its own.
    pub fn db(&self) -> Db {
        Db(Target::Pool(self.pool.clone()))
    }

    /// Starts a transaction.
    pub async fn write(&self) -> Result<Db, StoreError> {
        Ok(Db(Target::Transaction(Box::new(self.begin_writing().await?))))
    }
}

impl Db {
    /// Every row of the answer.
    pub async fn all(&mut self, sql: Sql) -> Result<Vec<Row>, StoreError> {
        let rows = match &mut self.0 {
            Target::Pool(pool) => sql.query().fetch_all(&*pool).await,
            Target::Transaction(transaction) => sql.query().fetch_all(&mut ***transaction).await,
        };
        Ok(rows?.into_iter().map(Row).collect())
    }

    /// The first row, if there is one.
    pub async fn optional(&mut self, sql: Sql) -> Result<Option<Row>, StoreError> {
        Ok(self.all(sql).await?.into_iter().next())
    }

    /// The first row, which must be there.
    pub async fn one(&mut self, sql: Sql) -> Result<Row, StoreError> {
        self.optional(sql).await?.ok_or(sqlx::Error::RowNotFound.into())
    }

    /// Runs a statement, and gives the count of rows that it changed.
    pub async fn run(&mut self, sql: Sql) -> Result<u64, StoreError> {
        let done = match &mut self.0 {
            Target::Pool(pool) => sql.query().execute(&*pool).await,
            Target::Transaction(transaction) => sql.query().execute(&mut ***transaction).await,
        };
        Ok(done?.rows_affected())
    }

    /// Makes a transaction's changes last.
    pub async fn commit(self) -> Result<(), StoreError> {
        if let Target::Transaction(transaction) = self.0 {
            transaction.commit().await?;
        }
        Ok(())
    }
}
