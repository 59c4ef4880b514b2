//! Finding the rows of an array that was pasted from source code.

use crate::{FormatError, Legend};

/// An array in source code.
pub(super) struct Code {
    /// The text with spaces in place of its comments, so that every place in it stays where it was.
    pub text: String,
    brackets: [char; 2],
}

impl Code {
    /// `None` if `text` has no brackets, or has them only in a title above plain rows.
    pub fn find(text: &str, legend: &Legend) -> Option<Self> {
        let is_free = |symbol: char| legend.get(&symbol.to_string()).is_none();
        let is_row = |line: &str| {
            line.trim_start().starts_with(|symbol: char| symbol.is_ascii_digit() || ".#@\"".contains(symbol))
                && !line.contains(char::is_alphabetic)
        };
        let ends_the_map = |close| text.rsplit_once(close).is_some_and(|(_, after)| !after.lines().skip(1).any(is_row));
        let brackets = [['{', '}'], ['[', ']']]
            .into_iter()
            .find(|&[open, close]| is_free(open) && text.contains(open) && ends_the_map(close))?;
        Some(Self { text: without_comments(text, is_free), brackets })
    }

    /// The rows, as slices of [`Code::text`].
    pub fn rows(&self) -> Result<Vec<&str>, FormatError> {
        let (text, [open, close]) = (self.text.as_str(), self.brackets);
        // A declaration may hold brackets and numbers of its own.
        let (declaration, value) = text.split_once('=').filter(|(_, value)| value.contains(open)).unwrap_or(("", text));
        let value = &value[value.find(open).unwrap_or(0)..];

        let (mut groups, mut depth, mut row_depth) = (Vec::new(), 0, None);
        let (mut was_opened, mut is_complete) = (false, false);
        for piece in value.split_inclusive([open, close]) {
            let (content, is_opening) = (piece.trim_end_matches([open, close]), piece.ends_with(open));
            let refuse = |cause| Err(FormatError::at(text, content.trim_start(), cause));
            if was_opened
                && piece.ends_with(close)
                && content.contains(|symbol: char| !symbol.is_whitespace() && symbol != ',')
            {
                if is_complete || depth > 2 || *row_depth.get_or_insert(depth) != depth {
                    return refuse("this is not a row of the one two-dimensional array that a map is");
                } else if content.contains(';') {
                    return refuse("write out each cell and row, with no \";\" between the brackets");
                }
                groups.push(content);
            } else if depth > 0
                && content.split(|symbol: char| !symbol.is_alphanumeric()).any(|word| word.parse::<u64>().is_ok())
            {
                return refuse("this number stands outside any row");
            }
            // Rows may come with no brackets around them all, but then with no words between them.
            is_complete |=
                depth == 0 && !groups.is_empty() && (row_depth > Some(1) || content.contains(char::is_alphabetic));
            depth += i64::from(is_opening) - i64::from(piece.ends_with(close));
            was_opened = is_opening;
        }
        if depth != 0 {
            return Err(FormatError::at(text, &text[text.trim_end().len()..], "the brackets do not match"));
        }

        // A flat array has a row on each line, or in each string.
        let [flat] = groups[..] else { return Ok(groups) };
        let rows: Vec<_> = flat.lines().filter(|line| !line.trim().is_empty()).flat_map(strings_or_whole).collect();
        if rows.len() == 1 && row_depth == Some(1) && (declaration.contains("][") || declaration.contains('*')) {
            return Err(FormatError::at(text, flat, "put each row on a line of its own, or in brackets"));
        }
        Ok(rows)
    }
}

/// Knows `/* */`, `//`, `--` and a `#` that is no wall, all outside quotes.
fn without_comments(text: &str, is_free: impl Fn(char) -> bool) -> String {
    let (mut kept, mut rest, mut quote) = (String::new(), text, None);
    // Without this, each comment that never ends would be read to the end of the text.
    let after_last_end = text.rsplit_once("*/").map_or(text.len(), |(_, after)| after.len());
    while let Some(symbol) = rest.chars().next() {
        let is_hash_comment = rest
            .strip_prefix('#')
            .is_some_and(|after| after.starts_with(|next: char| next.is_alphabetic() || " [{".contains(next)));
        let length = match quote.is_none() && is_free(symbol) {
            true if rest.starts_with("/*") && rest.len() > after_last_end => rest.find("*/").map_or(0, |end| end + 2),
            true if rest.starts_with("//") || rest.starts_with("--") || is_hash_comment => {
                rest.find('\n').unwrap_or(rest.len())
            }
            _ => 0,
        };
        if length > 0 {
            kept.extend(rest[..length].chars().map(|symbol| if symbol == '\n' { symbol } else { ' ' }));
        } else {
            quote = match symbol {
                '"' | '\'' if quote.is_none() => Some(symbol),
                _ => quote.filter(|&quote| symbol != quote && symbol != '\n'),
            };
            kept.push(symbol);
        }
        rest = &rest[length.max(symbol.len_utf8())..];
    }
    kept
}

fn strings_or_whole(line: &str) -> Vec<&str> {
    let strings: Vec<_> = line.split(['"', '\'']).skip(1).step_by(2).collect();
    if strings.len() > 1 && strings.iter().all(|string| string.chars().count() > 1) { strings } else { vec![line] }
}
