//! Lines of text from a stream of bytes. It never waits for more than the line that it is asked for.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use crate::error::{Error, ErrorKind, Place};
use crate::format::text::{Decoded, decoded, not_text};

/// The bytes in one line of input: 64 for each cell of the largest puzzle.
pub(super) const MAX_LINE_BYTES: usize = 1 << 22;
const CHUNK_BYTES: usize = 1 << 16;

#[derive(Clone, Debug)]
pub(super) struct RawLine {
    pub number: usize,
    pub text: Result<String, Error>,
}

#[derive(Debug)]
pub(super) struct Source<R> {
    reader: BufReader<Decoded<R>>,
    number: usize,
    skip: usize,
    after_return: bool,
    /// The rest of a line that was too long is still to come.
    overlong: bool,
    ended: bool,
    /// Lines that were looked at and put back.
    replay: VecDeque<RawLine>,
}

impl<R: Read> Source<R> {
    pub fn new(reader: R, skip: usize) -> Self {
        Self {
            reader: BufReader::with_capacity(CHUNK_BYTES, decoded(reader)),
            number: 0,
            skip,
            after_return: false,
            overlong: false,
            ended: false,
            replay: VecDeque::new(),
        }
    }

    pub fn next(&mut self) -> Option<RawLine> {
        self.replay.pop_front().or_else(|| self.fresh())
    }

    /// The line that many after the next, which stays to be read.
    pub fn peek(&mut self, ahead: usize) -> Option<&RawLine> {
        while self.replay.len() <= ahead {
            let line = self.fresh()?;
            self.replay.push_back(line);
        }
        self.replay.get(ahead)
    }

    /// Whether any of that line has arrived.
    pub fn has_arrived(&self, ahead: usize) -> bool {
        ahead < self.replay.len() || self.reader.buffer().len() > usize::from(self.after_return)
    }

    /// The bytes from the start of the next line on, as far as they can be had without a wait.
    pub fn arrived(&mut self) -> &[u8] {
        if self.after_return && self.reader.buffer().first() == Some(&b'\n') {
            self.pass(1, 0);
        }
        let is_next = self.replay.is_empty() && !self.overlong && !self.ended;
        if is_next { self.reader.buffer() } else { &[] }
    }

    /// Drops `bytes` of those that have arrived, which are that many whole `lines`.
    pub fn pass(&mut self, bytes: usize, lines: usize) {
        self.reader.consume(bytes);
        self.number += lines;
        self.after_return &= bytes == 0;
    }

    fn fresh(&mut self) -> Option<RawLine> {
        loop {
            let text = match self.read_line() {
                Ok(bytes) => self.text_of(bytes?),
                Err(error) => {
                    let kind = match error.kind() {
                        io::ErrorKind::IsADirectory => ErrorKind::Usage,
                        _ => ErrorKind::System,
                    };
                    (self.ended, self.skip) = (true, 0);
                    Err(Error::new(kind, format!("cannot read the input: {error}")))
                }
            };
            self.number += 1;
            if self.number > self.skip {
                return Some(RawLine { number: self.number, text });
            }
        }
    }

    /// `BufRead::lines` would not end a line at a lone CR, nor at the limit.
    fn read_line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        while !self.ended {
            let bytes = match self.reader.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                bytes => bytes?,
            };
            self.ended = bytes.is_empty();
            let length = bytes.iter().take_while(|byte| !b"\r\n".contains(byte)).count();
            let end = bytes.get(length).copied();
            let completes_pair = self.after_return && (length, end) == (0, Some(b'\n'));
            self.after_return = end == Some(b'\r');
            line.extend(if self.overlong { &[] } else { &bytes[..length] });
            self.reader.consume(length + usize::from(end.is_some()));
            if line.len() > MAX_LINE_BYTES {
                self.overlong = end.is_none();
                break;
            }
            if end.is_some() && !completes_pair && !std::mem::take(&mut self.overlong) {
                return Ok(Some(line));
            }
        }
        Ok(Some(line).filter(|line| !line.is_empty()))
    }

    fn text_of(&mut self, bytes: Vec<u8>) -> Result<String, Error> {
        let error = if bytes.len() > MAX_LINE_BYTES {
            let cause = format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes");
            Error::new(ErrorKind::State, cause)
        } else if bytes.contains(&0) {
            // Of a file that is not text from its start, one complaint is enough.
            self.ended |= self.number == self.skip;
            not_text(ErrorKind::State)
        } else {
            return Ok(String::from_utf8_lossy(&bytes).into_owned());
        };
        Err(error.at(Place { line: self.number + 1, column: 1, width: 1, text: String::new() }))
    }
}
