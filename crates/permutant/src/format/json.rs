//! JSON values that know their place in the text. Each is parsed only when it is asked for, so a
//! list's length is checked before it is stored.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::draft::Text;
use super::notation::words::clipped;
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::limits::MAX_MOVES;

#[derive(Clone, Copy)]
pub(super) struct Json<'a> {
    pub text: Text<'a>,
    pub raw: &'a str,
}

pub(super) struct Object<'a> {
    pub whole: Json<'a>,
    /// In the order written.
    pub entries: Vec<(String, Json<'a>)>,
}

impl<'a> Json<'a> {
    pub fn parse(all: &'a str, kind: ErrorKind) -> Result<Self> {
        let text = Text { all, kind };
        let raw: &RawValue = serde_json::from_str(all).map_err(|error| {
            let line = all.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(all);
            let at = line.get(error.column().saturating_sub(1)..).unwrap_or(line);
            let cause = format!("this is not valid JSON: {}", message(&error));
            let help = "JSON has double quotes, no comments, and no comma before a closing bracket";
            text.fault(&at[..0], cause, help)
        })?;
        Ok(Self { text, raw: raw.get() })
    }

    pub fn fault(self, cause: impl Into<String>, help: impl Into<String>) -> Error {
        self.text.fault(self.raw, cause, help)
    }

    fn expected(self, what: &str) -> Error {
        let found = clipped(self.raw.lines().next().unwrap_or_default());
        self.fault(format!("{what} is needed here, not {found}"), format!("write {what}"))
    }

    fn members(self, open: char, what: &str) -> Result<Vec<(String, Self)>> {
        if !self.raw.starts_with(open) {
            return Err(self.expected(what));
        }
        let members = serde_json::Deserializer::from_str(self.raw).deserialize_any(Members);
        let members = members.map_err(|error| self.fault(message(&error), "correct this entry"))?;
        Ok(members.into_iter().map(|(key, raw)| (key, Self { raw: raw.get(), ..self })).collect())
    }

    pub fn object(self) -> Result<Object<'a>> {
        let entries = self.members('{', "an object")?;
        let mut seen = HashSet::new();
        if let Some((key, value)) = entries.iter().find(|(key, _)| !seen.insert(key)) {
            return Err(value.fault(format!("{} is given twice", clipped(key)), "keep one"));
        }
        Ok(Object { whole: self, entries })
    }

    pub fn list(self) -> Result<Vec<Self>> {
        Ok(self.members('[', "a list")?.into_iter().map(|(_, item)| item).collect())
    }

    pub fn string(self) -> Result<String> {
        serde_json::from_str(self.raw).map_err(|_| self.expected("a string"))
    }

    pub fn number(self) -> Result<u32> {
        let digits = self.raw.strip_suffix(".0").unwrap_or(self.raw);
        let number = digits.parse().ok().filter(|&number| number < u32::MAX);
        number.ok_or_else(|| self.expected("a whole number of 0 or more"))
    }

    pub fn numbers(self, count: usize, owner: &str) -> Result<Vec<u32>> {
        self.for_cells(count, owner)?.into_iter().map(Self::number).collect()
    }

    /// A list of exactly `count` numbers, one for each cell of `owner`.
    pub fn for_cells(self, count: usize, owner: &str) -> Result<Vec<Self>> {
        let items = self.list()?;
        if items.len() != count {
            let cause = format!("this list has {} numbers, but {owner} has {count}", items.len());
            return Err(self.fault(cause, "give one number for each piece"));
        }
        Ok(items)
    }
}

impl<'a> Object<'a> {
    /// `null` counts as absent.
    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        let entry = self.entries.iter().find(|(name, value)| name == key && value.raw != "null");
        entry.map(|&(_, value)| value)
    }

    pub fn need(&self, key: &str) -> Result<Json<'a>> {
        let missing = || self.whole.fault(format!("this has no `{key}`"), "add it");
        self.get(key).ok_or_else(missing)
    }
}

/// The error without its position.
fn message(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().to_owned()
}

/// The entries of an object, or the items of a list under empty keys.
struct Members;

impl Members {
    fn collect<T, E: de::Error>(
        mut next: impl FnMut() -> Result<Option<T>, E>,
    ) -> Result<Vec<T>, E> {
        let mut members = Vec::new();
        while let Some(member) = next()? {
            if members.len() == MAX_MOVES {
                return Err(E::custom(format!("this passes the limit of {MAX_MOVES} entries")));
            }
            members.push(member);
        }
        Ok(members)
    }
}

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        Self::collect(|| map.next_entry())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        Self::collect(|| Ok(list.next_element()?.map(|item| (String::new(), item))))
    }
}
