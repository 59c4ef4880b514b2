//! Turning Tiled's XML into the shape of its JSON, so that one model reads both.

use roxmltree::{Document, Node, ParsingOptions};
use serde_json::{Map, Value, json};

use crate::FormatError;

/// Far deeper than any real map, and shallow enough for a parser that recurses.
const MAX_DEPTH: usize = 64;

const TEXT_ATTRIBUTES: [&str; 10] = [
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
];

pub(super) fn to_json(text: &str) -> Result<Value, FormatError> {
    check_depth(text)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(text, options).map_err(|error| FormatError::damaged("the Tiled file", error))?;
    Ok(element(document.root_element()).into())
}

fn check_depth(text: &str) -> Result<(), FormatError> {
    let mut depth = 0_usize;
    for tag in text.split('<').skip(1).filter(|tag| !tag.starts_with(['?', '!'])) {
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.trim_end().ends_with("/>") {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return Err(FormatError::at(text, tag, format!("elements are nested more than {MAX_DEPTH} deep")));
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
            ("tile", "objectgroup") | ("template", "object") | (_, "tileoffset") => {
                drop(fields.insert(name.into(), element(child).into()))
            }
            (_, "layer" | "objectgroup" | "imagelayer" | "group") => list("layers"),
            (_, "tileset" | "object" | "chunk") | ("tileset", "tile") => list(&format!("{name}s")),
            (_, "properties") => drop(fields.insert(
                name.into(),
                elements(child, "property").map(|property| Value::from(element(property))).collect(),
            )),
            (_, "data") => fields.extend(element(child)),
            (_, "ellipse" | "capsule") => drop(fields.insert(name.into(), true.into())),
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
