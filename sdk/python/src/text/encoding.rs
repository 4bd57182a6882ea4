//! Telling how a file was saved, and converting both ways.

use encoding_rs::WINDOWS_1252;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    /// UTF-8 with stray bytes, which are read as an editor on Windows wrote them.
    Mixed,
    Latin1,
    /// UTF-16 or UTF-32.
    Wide {
        width: usize,
        big_endian: bool,
    },
    Declared(&'static encoding_rs::Encoding),
}

impl Encoding {
    /// The encoding, and the length of the byte order mark.
    pub(super) fn detect(bytes: &[u8]) -> (Self, usize) {
        let wide = |width, big_endian| Self::Wide { width, big_endian };
        let utf8 = |bytes| if str::from_utf8(bytes).is_ok() { Self::Utf8 } else { Self::Mixed };
        match bytes {
            [0xEF, 0xBB, 0xBF, rest @ ..] => (utf8(rest), 3),
            [0xFF, 0xFE, 0, 0, ..] => (wide(4, false), 4),
            [0, 0, 0xFE, 0xFF, ..] => (wide(4, true), 4),
            [0xFF, 0xFE, ..] => (wide(2, false), 2),
            [0xFE, 0xFF, ..] => (wide(2, true), 2),
            [9..=126, 0, 9..=126, 0, ..] => (wide(2, false), 0),
            [0, 9..=126, 0, 9..=126, ..] => (wide(2, true), 0),
            _ => (declared(bytes).unwrap_or_else(|| utf8(bytes)), 0),
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "UTF-8",
            Self::Mixed => "UTF-8 with stray bytes",
            Self::Latin1 => "ISO-8859-1",
            Self::Wide { width: 2, big_endian: false } => "UTF-16LE",
            Self::Wide { width: 2, big_endian: true } => "UTF-16BE",
            Self::Wide { big_endian: false, .. } => "UTF-32LE",
            Self::Wide { big_endian: true, .. } => "UTF-32BE",
            Self::Declared(encoding) => encoding.name(),
        }
    }

    pub(super) fn decode(self, bytes: &[u8]) -> String {
        if let (Self::Utf8, Ok(text)) = (self, str::from_utf8(bytes)) {
            return text.to_owned();
        }
        let mut text = String::with_capacity(bytes.len());
        self.each_letter(bytes, &mut |letter, _| text.push(letter));
        text
    }

    /// The offset in `bytes` of an offset in their decoded text.
    pub(super) fn byte_offset(self, bytes: &[u8], text_offset: usize) -> usize {
        if self == Self::Utf8 {
            return text_offset;
        }
        let (mut in_text, mut in_bytes) = (0, 0);
        self.each_letter(bytes, &mut |letter, length| {
            if in_text < text_offset {
                in_text += letter.len_utf8();
                in_bytes += length;
            }
        });
        in_bytes
    }

    pub(super) fn encode(self, letter: char) -> Option<Vec<u8>> {
        let text = letter.to_string();
        match self {
            Self::Utf8 => Some(text.into_bytes()),
            Self::Mixed => letter.is_ascii().then(|| text.into_bytes()),
            Self::Latin1 => u8::try_from(letter).ok().map(|byte| vec![byte]),
            Self::Wide { width, big_endian } => {
                let units: Vec<u32> = if width == 2 {
                    text.encode_utf16().map(u32::from).collect()
                } else {
                    vec![letter.into()]
                };
                let place = move |index: usize| if big_endian { width - 1 - index } else { index };
                let bytes = |unit: u32| (0..width).map(move |index| unit.to_le_bytes()[place(index)]);
                Some(units.into_iter().flat_map(bytes).collect())
            }
            Self::Declared(encoding) => {
                let (bytes, _, unmappable) = encoding.encode(&text);
                (!unmappable).then(|| bytes.into_owned())
            }
        }
    }

    /// Visits each character with the number of bytes that it took.
    fn each_letter(self, bytes: &[u8], visit: &mut dyn FnMut(char, usize)) {
        match self {
            Self::Utf8 | Self::Mixed => {
                for chunk in bytes.utf8_chunks() {
                    chunk.valid().chars().for_each(|letter| visit(letter, letter.len_utf8()));
                    let (strays, _) = WINDOWS_1252.decode_without_bom_handling(chunk.invalid());
                    strays.chars().for_each(|letter| visit(letter, 1));
                }
            }
            Self::Latin1 => bytes.iter().for_each(|&byte| visit(byte.into(), 1)),
            Self::Wide { width, big_endian } => {
                let push = |unit: u32, byte: &u8| unit << 8 | u32::from(*byte);
                let units = bytes.chunks_exact(width).map(|unit| match big_endian {
                    true => unit.iter().fold(0, push),
                    false => unit.iter().rev().fold(0, push),
                });
                if width == 2 {
                    for letter in char::decode_utf16(units.map(|unit| unit as u16)) {
                        let letter = letter.unwrap_or(char::REPLACEMENT_CHARACTER);
                        visit(letter, letter.len_utf16() * 2);
                    }
                } else {
                    units.for_each(|unit| {
                        visit(char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER), 4)
                    });
                }
            }
            Self::Declared(encoding) => {
                let mut decoder = encoding.new_decoder_without_bom_handling();
                let (mut letters, mut pending) = (String::with_capacity(32), 0);
                for (index, byte) in bytes.iter().enumerate() {
                    let _ = decoder.decode_to_string(&[*byte], &mut letters, index + 1 == bytes.len());
                    pending += 1;
                    // When a sequence breaks off, the byte that broke it comes out as a letter of its own.
                    let mut later = letters.chars().count();
                    for letter in letters.drain(..) {
                        later -= 1;
                        let length = usize::saturating_sub(pending, later);
                        visit(letter, length);
                        pending -= length;
                    }
                }
            }
        }
    }
}

/// The encoding that a coding line (PEP 263) names, unless that is UTF-8 or unknown.
fn declared(bytes: &[u8]) -> Option<Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(512)]).to_ascii_lowercase();
    let comments =
        head.lines().take(2).map(str::trim).take_while(|line| line.is_empty() || line.starts_with('#'));
    let rest =
        comments.filter_map(|line| line.split_once("coding:").or(line.split_once("coding="))).next()?.1;
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    let label = rest.trim_start().split(|letter| !is_in_name(letter)).next()?.replace('_', "-");
    let label = match label.as_str() {
        "latin-1" | "latin1" | "latin" | "l1" | "iso-8859-1" | "iso8859-1" => return Some(Encoding::Latin1),
        "ascii" | "us-ascii" => return None,
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        "cp874" => "windows-874",
        "latin-2" => "latin2",
        "latin-9" | "latin9" => "iso-8859-15",
        "mac-roman" => "macintosh",
        label => label,
    };
    let encoding = encoding_rs::Encoding::for_label(label.as_bytes())?;
    (encoding != encoding_rs::UTF_8 && encoding.is_ascii_compatible()).then_some(Encoding::Declared(encoding))
}
