//! Finding the rows of an array that was pasted from source code.

use crate::{FormatError, Legend};

/// The rows in `code`, a slice of `text`, or `None` if it holds no array.
pub(super) fn rows<'a>(text: &'a str, code: &'a str, legend: &Legend) -> Result<Option<Vec<&'a str>>, FormatError> {
    // Brackets on the first line alone may be part of a title.
    let closes_the_map = |close: char| {
        code_parts(code).filter(|part| !part.trim().is_empty()).last().is_some_and(|last| last.contains(close))
    };
    let is_used = |&[open, close]: &[char; 2]| {
        code.contains(open) && legend.get(&open.to_string()).is_none() && closes_the_map(close)
    };
    let Some([open, close]) = [['{', '}'], ['[', ']']].into_iter().find(is_used) else { return Ok(None) };

    // A declaration may hold brackets and numbers of its own.
    let assignment = code.split_once('=').filter(|(_, value)| value.contains(open) && legend.get("=").is_none());
    let value = assignment.map_or(code, |(_, value)| value);

    let mut groups: Vec<Vec<&str>> = Vec::new();
    let mut inner: Option<Vec<&str>> = None;
    let mut depth = 0_usize;
    let mut is_begun = false;
    for piece in code_parts(value).flat_map(|part| part.split_inclusive([open, close])) {
        let content = piece.trim_end_matches([open, close]);
        let has_cells = !content.trim_matches(|symbol: char| symbol.is_whitespace() || symbol == ',').is_empty();
        match &mut inner {
            Some(parts) => parts.extend(has_cells.then_some(content)),
            None if is_begun => refuse_numbers(text, content)?,
            None => {}
        }
        if piece.ends_with(open) {
            inner.replace(Vec::new()).into_iter().flatten().try_for_each(|part| refuse_numbers(text, part))?;
            (depth, is_begun) = (depth + 1, true);
        } else if piece.ends_with(close) {
            depth = depth
                .checked_sub(1)
                .ok_or_else(|| FormatError::at(text, &piece[content.len()..], "this bracket closes nothing"))?;
            groups.extend(inner.take().filter(|parts| !parts.is_empty()));
        }
    }
    if depth > 0 {
        return Err(FormatError::at(text, &text[text.len()..], "a bracket is not closed"));
    }

    Ok(Some(match &groups[..] {
        // A flat array has a row on each line, or in each string.
        [parts] => parts.iter().flat_map(|part| strings_or_whole(part)).collect(),
        _ => groups.iter().map(|parts| span(text, parts[0], parts[parts.len() - 1])).collect(),
    }))
}

/// The lines, without their comments.
fn code_parts(text: &str) -> impl Iterator<Item = &str> {
    let outside_blocks = text.split("/*").enumerate().map(|(index, part)| match index {
        0 => part,
        _ => part.split_once("*/").map_or(part, |(_, after)| after),
    });
    outside_blocks.flat_map(str::lines).map(|line| line.split("//").next().unwrap_or(line))
}

/// Between rows there may be words and marks, such as `vec!`. A number there would be a lost cell.
fn refuse_numbers(text: &str, between: &str) -> Result<(), FormatError> {
    let before_comment = between.split('#').next().unwrap_or(between);
    match before_comment.split(|symbol: char| !symbol.is_alphanumeric()).find(|word| word.parse::<u64>().is_ok()) {
        Some(number) => Err(FormatError::at(text, number, "this number stands outside any row")),
        None => Ok(()),
    }
}

fn strings_or_whole(line: &str) -> Vec<&str> {
    let strings: Vec<_> = line.split(['"', '\'']).skip(1).step_by(2).collect();
    if strings.len() > 1 && strings.iter().all(|string| string.chars().count() > 1) { strings } else { vec![line] }
}

/// The part of `text` from the start of one slice of it to the end of another.
fn span<'a>(text: &'a str, first: &str, last: &str) -> &'a str {
    let offset = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    &text[offset(first)..offset(last) + last.len()]
}
