//! From bytes to text.

/// What is said of a file with bytes that its encoding does not allow.
pub(crate) const MALFORMED: &str = "some bytes cannot be decoded as UTF-8, or as UTF-16 with a byte order mark";

pub(crate) struct Decoded {
    /// Every line ends with `\n`, and U+FFFD stands for what could not be decoded.
    pub text: String,
    pub is_malformed: bool,
}

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> Decoded {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // DOS ended a text with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n");
    Decoded { text, is_malformed }
}
