//! Reading a legend from text.

use std::str::FromStr;

use gbfs_core::{TerrainKind, Tile};

use super::Legend;
use crate::{
    FormatError,
    label::{Label, RESERVED},
};

/// What is no list of terms is a bare word.
pub(super) fn whole_key(text: &str) -> Vec<Label> {
    terms(text).filter(|(_, rest)| rest.is_empty()).map_or_else(|| vec![Label::Word(text.into())], |(terms, _)| terms)
}

/// The terms at the start of `text`, and the rest of it.
fn terms(text: &str) -> Option<(Vec<Label>, &str)> {
    let (mut terms, mut rest) = (Vec::new(), text);
    loop {
        let (kind, after) = rest.split_once(':')?;
        let own;
        (own, rest) = name(after)?;
        terms.push(match (kind.trim(), own.as_str()) {
            ("layer", _) => Label::Layer(own),
            ("class", _) => Label::Class(own),
            ("name", _) => Label::Name(own),
            ("tag", _) => Label::Tag(own),
            ("value", _) => Label::Value(own),
            ("tile", "shape") => Label::Shape,
            ("tile", id) => Label::Tile(id.parse().ok()?),
            ("cell", "empty") => Label::Empty,
            ("cell", "other") => Label::Other,
            ("property", _) if rest.starts_with(':') => {
                let value;
                (value, rest) = name(&rest[1..])?;
                Label::Property(own, Some(value))
            }
            ("property", _) => Label::Property(own, None),
            _ => return None,
        });
        let Some(more) = rest.strip_prefix('+') else { return Some((terms, rest)) };
        rest = more;
    }
}

/// A name, and the rest of the text. Within quotes, two quotes stand for one.
fn name(text: &str) -> Option<(String, &str)> {
    let Some(mut rest) = text.trim_start().strip_prefix('"') else {
        let (name, rest) = text.split_at(text.find(RESERVED).unwrap_or(text.len()));
        return Some((name.trim().into(), rest));
    };
    let mut name = String::new();
    loop {
        let (part, after) = rest.split_once('"')?;
        name += part;
        let Some(more) = after.strip_prefix('"') else { return Some((name, after.trim_start())) };
        (name, rest) = (name + "\"", more);
    }
}

impl FromStr for Legend {
    type Err = FormatError;

    /// Reads entries such as `T=wall,0=floor,~=5,W=kind:1,layer:Trees=wall`.
    fn from_str(mut text: &str) -> Result<Self, FormatError> {
        let mut legend = Self::default();
        loop {
            let (key, tail) = terms(text).filter(|(_, tail)| tail.starts_with('=')).unzip();
            let (entry, more) = tail
                .unwrap_or(text)
                .split_once(',')
                .map_or((tail.unwrap_or(text), None), |(entry, more)| (entry, Some(more)));
            let refusal = || {
                let (entry, meanings) = (
                    &text[..text.len() - more.map_or(0, |more| more.len() + 1)],
                    "KEY=1 to 255 for a cost, or KEY=kind:0 to 255",
                );
                FormatError::Options(format!("{entry:?} is no legend entry: write KEY=wall, KEY=floor, {meanings}"))
            };
            let (word, meaning) = entry.rsplit_once('=').ok_or_else(refusal)?;
            let own = legend
                .entry(key.unwrap_or_else(|| vec![Label::Word(if word == " " { word } else { word.trim() }.into())]));
            match (meaning.trim(), meaning.trim().strip_prefix("kind:")) {
                (_, Some(kind)) => own.kind = Some(TerrainKind(kind.parse().map_err(|_| refusal())?)),
                ("wall", _) => own.tile = Some(Tile::Wall),
                ("floor", _) => own.tile = Some(Tile::FLOOR),
                (cost, _) => {
                    own.tile = Some(Tile::Floor(cost.parse().ok().filter(|&cost| cost > 0).ok_or_else(refusal)?))
                }
            }
            let Some(more) = more else { return Ok(legend) };
            text = more;
        }
    }
}
