//! Turning Tiled's XML into the shape of its JSON, so that one model reads both.

use roxmltree::{Document, Node, ParsingOptions};
use serde_json::{Map, Value, json};

use xmlparser::{ElementEnd, EntityDefinition, Token, Tokenizer};

use crate::FormatError;

/// Far deeper than any real map, and shallow enough for a parser that recurses.
const MAX_DEPTH: usize = 64;
/// The most bytes that a DTD's entities may add to a file. Tiled itself writes none.
const MAX_EXPANSION: usize = 1 << 20;

const TEXT_ATTRIBUTES: [&str; 11] = [
    "name",
    "value",
    "type",
    "class",
    "source",
    "template",
    "orientation",
    "objectalignment",
    "encoding",
    "compression",
    "fillmode",
];

pub(super) fn to_json(text: &str) -> Result<Value, FormatError> {
    check_limits(text)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(text, options).map_err(|error| FormatError::damaged("the Tiled file", error))?;
    Ok(element(document.root_element()).into())
}

/// Looks at one token at a time, since the parser that builds the tree has no limits of its own.
fn check_limits(text: &str) -> Result<(), FormatError> {
    let (mut depth, references) = (0_usize, text.matches('&').count());
    for token in Tokenizer::from(text) {
        match token.map_err(|error| FormatError::damaged("the Tiled file", error))? {
            Token::ElementStart { span, .. } if depth == MAX_DEPTH => {
                return Err(FormatError::at(
                    text,
                    span.as_str(),
                    format!("elements are nested more than {MAX_DEPTH} deep"),
                ));
            }
            Token::ElementEnd { end: ElementEnd::Open, .. } => depth += 1,
            Token::ElementEnd { end: ElementEnd::Close(..), .. } => depth = depth.saturating_sub(1),
            Token::EntityDeclaration { definition: EntityDefinition::EntityValue(value), .. }
                if value.contains(['<', '&']) || value.len().saturating_mul(references) > MAX_EXPANSION =>
            {
                return Err(FormatError::Limit(format!(
                    "XML entities must be plain text, and may add {MAX_EXPANSION} bytes"
                )));
            }
            _ => {}
        }
    }
    Ok(())
}

fn element(node: Node) -> Map<String, Value> {
    let mut fields: Map<_, _> = node
        .attributes()
        .map(|attribute| (attribute.name().into(), attribute_value(attribute.name(), attribute.value())))
        .collect();
    for child in node.children().filter(Node::is_element) {
        let name = child.tag_name().name();
        let mut list = |key: &str| {
            if let Value::Array(items) = fields.entry(key).or_insert(json!([])) {
                items.push(element(child).into());
            }
        };
        match (node.tag_name().name(), name) {
            ("tile", "objectgroup") | ("template", "object" | "tileset") | (_, "tileoffset" | "grid") => {
                drop(fields.insert(name.into(), element(child).into()))
            }
            (_, "layer" | "objectgroup" | "imagelayer" | "group") => list("layers"),
            (_, "tileset" | "object" | "chunk") | ("tileset", "tile") => list(&format!("{name}s")),
            (_, "properties") => drop(fields.insert(
                name.into(),
                elements(child, "property").map(|property| Value::from(element(property))).collect(),
            )),
            (_, "data") => fields.extend(element(child)),
            (_, "ellipse" | "capsule" | "text") => drop(fields.insert(name.into(), true.into())),
            (_, "polygon" | "polyline") => drop(fields.insert(
                name.into(),
                child.attribute("points").unwrap_or_default().split_whitespace().map(point).collect(),
            )),
            ("tile", "image") => {
                fields.extend(element(child).into_iter().map(|(key, value)| (format!("image{key}"), value)))
            }
            _ => {}
        }
    }
    if ["data", "chunk"].contains(&node.tag_name().name()) && !fields.contains_key("chunks") {
        fields.insert("data".into(), tile_data(node));
    }
    fields
}

fn elements<'a, 'input>(node: Node<'a, 'input>, name: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

/// What is no number stays text, for the model to refuse by name.
fn attribute_value(name: &str, value: &str) -> Value {
    match name {
        "infinite" => (value == "1").into(),
        _ if TEXT_ATTRIBUTES.contains(&name) => value.into(),
        _ => value.trim().parse().map_or_else(|_| value.into(), Value::Number),
    }
}

fn point(pair: &str) -> Value {
    let (x, y) = pair.split_once(',').unwrap_or((pair, ""));
    json!({ "x": attribute_value("x", x), "y": attribute_value("y", y) })
}

fn tile_data(node: Node) -> Value {
    let gids: Vec<_> =
        elements(node, "tile").map(|tile| attribute_value("gid", tile.attribute("gid").unwrap_or("0"))).collect();
    let text: String = node.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
    if gids.is_empty() { text.into() } else { gids.into() }
}
