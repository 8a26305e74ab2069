//! Field types that keep hold of their nodes.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{self, DeserializeOwned, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Documents, NodeId};

/// Asked for a newtype of this name, the reader gives a node's id and then its value.
pub(super) const AT: &str = "$at";

/// A value, and the node that it was read from.
pub(crate) struct At<T> {
    pub node: NodeId,
    pub value: T,
}

/// A node that is read on its own, so that a mistake in it neither hides its siblings nor has them read again.
pub(crate) struct Later<T> {
    pub node: NodeId,
    kind: PhantomData<T>,
}

impl<T: DeserializeOwned> Later<T> {
    /// `what` names it in messages.
    pub fn read(&self, documents: &mut Documents, what: &str) -> Option<T> {
        documents.read(self.node, what)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Pair<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Pair<T> {
            type Value = At<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a node of a YAML file")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<At<T>, A::Error> {
                match (pair.next_element()?, pair.next_element()?) {
                    (Some(node), Some(value)) => Ok(At { node: NodeId(node), value }),
                    _ => Err(de::Error::invalid_length(0, &self)),
                }
            }
        }

        deserializer.deserialize_newtype_struct(AT, Pair(PhantomData))
    }
}

impl<'de, T> Deserialize<'de> for Later<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        At::<IgnoredAny>::deserialize(deserializer).map(|at| Self { node: at.node, kind: PhantomData })
    }
}

impl<T: PartialEq> PartialEq for At<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for At<T> {}

impl<T: Hash> Hash for At<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

/// In the schema, a wrapper is just what it wraps.
macro_rules! transparent_schema {
    ($($wrapper:ident),+) => {$(
        impl<T: JsonSchema> JsonSchema for $wrapper<T> {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                T::schema_name()
            }

            fn schema_id() -> Cow<'static, str> {
                format!("{}<{}>", stringify!($wrapper), T::schema_id()).into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                generator.subschema_for::<T>()
            }
        }
    )+};
}

transparent_schema!(At, Later);
