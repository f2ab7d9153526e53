//! Splits the lines of a typed state into words. Brackets, quotes, comments and the code around a
//! pasted list end here.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::line::{Line, LineToken, narrow};
use super::words::{quoted, separates_words};
use crate::format::text::is_formula_error;
use crate::perm::ColdSort;

/// Words of nothing but punctuation, which stand for something that is missing.
const EMPTY_WORDS: [&str; 5] = ["''", "\"\"", "' '", "\" \"", "[]"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CharClass {
    Letter,
    Space,
    Slash,
    Open,
    Close,
    Comment,
    Border,
}

impl CharClass {
    fn of(c: char) -> Self {
        match narrow(c) {
            '/' => Self::Slash,
            '(' | '[' | '{' => Self::Open,
            ')' | ']' | '}' => Self::Close,
            '#' => Self::Comment,
            '|' => Self::Border,
            // The last is the end-of-file mark of DOS.
            '"' | '\'' | '\u{1a}' => Self::Space,
            c if separates_words(c) => Self::Space,
            _ => Self::Letter,
        }
    }
}

/// The labels that are not one word, by each of their spellings.
#[derive(Debug, Default)]
pub(crate) struct SpacedLabels {
    labels: HashMap<String, String>,
    lengths: BTreeSet<usize>,
}

impl SpacedLabels {
    /// Such a label is read in quotes, and also without them unless its words are all labels.
    pub fn of<'a>(labels: impl Iterator<Item = &'a str>, is_label: impl Fn(&str) -> bool) -> Self {
        let mut spaced = Self::default();
        for (label, in_quotes) in labels.filter_map(|label| Some((label, quoted(label)?))) {
            let mut words = label.split(|c| separates_words(c) || c == '/');
            let is_clear = !words.clone().any(str::is_empty) && !words.all(&is_label);
            let bare = is_clear.then(|| label.to_owned());
            for spelling in [in_quotes, format!("'{label}'")].into_iter().chain(bare) {
                spaced.lengths.insert(spelling.len());
                spaced.labels.insert(spelling, label.into());
            }
        }
        spaced
    }

    /// The label whose longest spelling starts `text`, and the bytes in that spelling.
    pub fn starting(&self, text: &str) -> Option<(&str, usize)> {
        self.lengths.range(..=text.len()).rev().find_map(|&length| {
            let (spelling, rest) = text.split_at_checked(length)?;
            let label = self.labels.get(spelling)?;
            (!rest.starts_with(char::is_alphanumeric)).then_some((label.as_str(), length))
        })
    }
}

/// Splits lines in turn, and remembers the brackets that they leave open.
#[derive(Clone, Debug)]
pub(crate) struct Splitter {
    ascii: [CharClass; 128],
    /// The punctuation beyond ASCII that labels use, in order.
    claimed: Vec<char>,
    spaced: Arc<SpacedLabels>,
    /// Whether `=` and the words before it may be skipped, as no label holds one.
    skips_assignments: bool,
    /// For each open bracket, whether it follows the name of a constructor.
    open: Vec<bool>,
    after_break: bool,
}

impl Default for Splitter {
    fn default() -> Self {
        Self::new([], Arc::default())
    }
}

impl Splitter {
    /// Punctuation that occurs in one of `labels` is a letter like any other.
    pub fn new<'a>(labels: impl IntoIterator<Item = &'a str>, spaced: Arc<SpacedLabels>) -> Self {
        let mut ascii = std::array::from_fn(|code| CharClass::of(char::from(code as u8)));
        let (mut claimed, mut skips_assignments) = (Vec::new(), true);
        for c in labels.into_iter().flat_map(str::chars) {
            skips_assignments &= c != '=';
            match ascii.get_mut(c as usize) {
                _ if c == '/' || separates_words(c) => {}
                Some(class) => *class = CharClass::Letter,
                None if CharClass::of(c) != CharClass::Letter => claimed.push(c),
                None => {}
            }
        }
        claimed.cold_sort();
        Self { ascii, claimed, spaced, skips_assignments, open: Vec::new(), after_break: false }
    }

    fn class(&self, c: char) -> CharClass {
        match self.ascii.get(c as usize) {
            Some(&class) => class,
            None if self.claimed.binary_search(&c).is_ok() => CharClass::Letter,
            None => CharClass::of(c),
        }
    }

    /// Splits the bytes `part` of `text`. No word has a meaning yet.
    pub fn split(&mut self, number: usize, text: String, mut part: Range<usize>) -> Line {
        part.start += self.assignment(&text[part.clone()]).unwrap_or(0);
        let mut line = Line { number, fields: part.clone(), ..Line::default() };
        line.tokens.reserve((part.len() / 2 + 1).min(32));
        let (mut start, mut has_brackets) = (None, !self.open.is_empty());
        // The characters before this byte are of the class `run`, whatever they are.
        let (mut run_end, mut run) = (0, CharClass::Letter);
        let characters = text[part.clone()].char_indices().map(|(at, c)| (part.start + at, c));
        for (at, c) in characters.chain([(part.end, ' ')]) {
            let is_first = start.is_none_or(|start| &text[start..at] == "-");
            if at >= run_end
                && is_first
                && let Some((length, class)) = self.run(&text[part.clone()], at - part.start, c)
            {
                (run_end, run) = (at + length, class);
            }
            let class = if at < run_end { run } else { self.class(c) };
            if class == CharClass::Letter {
                start = start.or(Some(at));
                continue;
            }
            let is_call = c == '(' && start.is_some_and(|start| is_constructor(&text[start..at]));
            if let Some(start) = start.take().filter(|_| !is_call) {
                let after_break = std::mem::take(&mut self.after_break);
                line.tokens.push(LineToken { after_break, ..LineToken::new(start..at) });
                line.ends_in_slash = false;
            }
            line.decoration |= class != CharClass::Space;
            has_brackets |= class == CharClass::Open;
            let is_remark = || text[at..].starts_with("// ") && line.tokens.is_empty();
            if class == CharClass::Comment || (class == CharClass::Slash && is_remark()) {
                line.fields.end = at;
                break;
            }
            match class {
                CharClass::Slash => (self.after_break, line.ends_in_slash) = (true, true),
                CharClass::Open => self.open.push(is_call),
                CharClass::Close => self.after_break |= self.open.pop() == Some(false),
                _ => {}
            }
        }
        if let (Some(first), Some(last)) = (line.tokens.first(), line.tokens.last()) {
            (line.content, line.decoration) = (first.span.start..last.span.end, false);
        } else if !line.decoration {
            self.open.clear();
        }
        let fields = if has_brackets { 0..0 } else { line.fields.clone() };
        Line { text, fields, continues: !self.open.is_empty(), ..line }
    }

    /// The bytes from `at` on, where `c` stands, that are all of one class despite their punctuation.
    fn run(&self, text: &str, at: usize, c: char) -> Option<(usize, CharClass)> {
        let rest = &text[at..];
        if let Some((_, length)) = self.spaced.starting(rest) {
            return Some((length, CharClass::Letter));
        }
        match c {
            '#' => is_formula_error(rest).then_some((1, CharClass::Letter)),
            'd' if self.open.contains(&true) && rest.starts_with("dtype=") => {
                Some((rest.find(')')?, CharClass::Space))
            }
            '\'' | '"' | '[' if self.class(c) != CharClass::Letter => {
                let word = EMPTY_WORDS.into_iter().find(|word| rest.starts_with(word))?;
                let is_edge = |c: char| separates_words(c) || "([{}])/|".contains(c);
                let beside = text[..at].chars().next_back().into_iter();
                let is_alone = beside.chain(rest[word.len()..].chars().next()).all(is_edge);
                // In a table, `""` is an empty field, which may be padding.
                let is_field = c == '"' && self.open.is_empty() && text.contains([',', ';', '\t']);
                (is_alone && !is_field).then_some((word.len(), CharClass::Letter))
            }
            _ => None,
        }
    }

    /// The bytes before the list or the string in a line such as `board = [`.
    fn assignment(&self, text: &str) -> Option<usize> {
        let (name, value) = text.split_once('=').filter(|_| self.skips_assignments)?;
        let (name, value) = (name.trim(), value.trim_start());
        let is_name = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || " _.:<>[]".contains(c));
        let is_call = value.split_once('(').is_some_and(|(name, _)| is_constructor(name));
        let is_value = is_call || value.starts_with(['[', '(', '{', '"', '\'']);
        (is_name && is_value).then_some(text.len() - value.len())
    }

    /// The lines of `text` that have words.
    pub fn split_all(&mut self, text: &str) -> Vec<Line> {
        let lines = text.split("\r\n").flat_map(|part| part.split(['\n', '\r']));
        let lines = lines.zip(1..).map(|(line, at)| self.split(at, line.into(), 0..line.len()));
        lines.filter(|line| !line.is_blank()).collect()
    }
}

/// Whether a call of `name`, as Python prints one, only wraps its argument. Any other might reorder it.
fn is_constructor(name: &str) -> bool {
    let own =
        name.rsplit('.').next().unwrap_or(name).trim_end_matches(|c: char| c.is_ascii_digit());
    let known = ["array", "asarray", "tensor", "matrix", "list", "tuple", "int", "uint", "float"];
    name.starts_with(char::is_alphabetic)
        && known.iter().any(|known| known.eq_ignore_ascii_case(own))
}
