//! The custom properties of a layer, tile or object.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use crate::label::Label;

/// Names and values, as text, since XML has no other kind. A member of a class property is named `outer.inner`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Saved")]
pub(super) struct Properties(Vec<(String, String)>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "properties must be a list of names and values")]
enum Saved {
    List(Vec<Property>),
    /// As Tiled wrote them before 1.2.
    ByName(Option<BTreeMap<String, Value>>),
}

#[derive(Deserialize)]
struct Property {
    name: String,
    #[serde(default)]
    value: Value,
    /// The members of a class, in XML.
    #[serde(default)]
    properties: Properties,
}

impl From<Saved> for Properties {
    fn from(saved: Saved) -> Self {
        let mut all = Self::default();
        match saved {
            Saved::ByName(values) => values.into_iter().flatten().for_each(|(name, value)| all.add(name, value)),
            Saved::List(list) => {
                for Property { name, value, properties } in list {
                    let has_members = !properties.0.is_empty();
                    all.0.extend(properties.0.into_iter().map(|(member, value)| (format!("{name}.{member}"), value)));
                    if !has_members {
                        all.add(name, value);
                    }
                }
            }
        }
        all
    }
}

impl Properties {
    fn add(&mut self, name: String, value: Value) {
        match value {
            Value::Object(members) => {
                members.into_iter().for_each(|(member, value)| self.add(format!("{name}.{member}"), value))
            }
            Value::String(text) => self.0.push((name, text)),
            Value::Null => self.0.push((name, String::new())),
            other => self.0.push((name, other.to_string())),
        }
    }

    /// These, and for any other name those of `base`.
    pub fn over(&self, base: &Self) -> Self {
        Self([&self.0[..], &base.0].concat())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The first of each name.
    pub fn facts(&self) -> impl Iterator<Item = Label> {
        let mut seen = BTreeSet::new();
        let firsts = self.0.iter().filter(move |(name, _)| seen.insert(name.to_ascii_lowercase()));
        firsts.map(|(name, value)| Label::Property(name.clone(), Some(value.clone())))
    }

    /// The property `cost`. If it is no cost that a cell can have, the error is its text.
    pub fn cost(&self) -> Option<Result<u8, &str>> {
        let text = self.get("cost")?;
        let cost = text.parse().ok().filter(|cost: &f64| cost.fract() == 0.0 && (1.0..=255.0).contains(cost));
        Some(cost.map(|cost| cost as u8).ok_or(text))
    }
}
