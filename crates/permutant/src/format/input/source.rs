//! Lines of text from a stream of bytes. It never reads past the line that it is asked for.

use std::collections::VecDeque;
use std::io::{self, Read};

use crate::error::{Error, ErrorKind, Place};
use crate::format::text::{Encoding, not_text};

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
    reader: R,
    buffer: Vec<u8>,
    /// The bytes of `buffer` from `start` to `end` are read but not yet used.
    start: usize,
    end: usize,
    encoding: Option<Encoding>,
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
            reader,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            encoding: None,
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
        let line_end = self.encoding.map_or(1, Encoding::width) * usize::from(self.after_return);
        ahead < self.replay.len() || self.end - self.start > line_end
    }

    fn fresh(&mut self) -> Option<RawLine> {
        loop {
            let text = self.read_line().unwrap_or_else(|error| {
                self.stop();
                let kind = match error.kind() {
                    io::ErrorKind::IsADirectory => ErrorKind::Usage,
                    _ => ErrorKind::System,
                };
                self.skip = 0;
                Some(Err(Error::new(kind, format!("cannot read the input: {error}"))))
            })?;
            self.number += 1;
            if self.number > self.skip {
                return Some(RawLine { number: self.number, text });
            }
        }
    }

    fn stop(&mut self) {
        (self.start, self.ended) = (self.end, true);
    }

    fn read_line(&mut self) -> io::Result<Option<Result<String, Error>>> {
        while self.encoding.is_none() && self.end < 2 && self.fill()? {}
        let encoding = *self.encoding.get_or_insert(Encoding::of(&self.buffer[..self.end]));
        let width = encoding.width();
        let mut length = 0;
        loop {
            let unread = &self.buffer[self.start + length..self.end];
            let is_end = |unit: &[u8]| matches!(encoding.unit(unit), 0x0a | 0x0d);
            let found = unread.chunks_exact(width).position(is_end);
            length += found.unwrap_or(unread.len() / width) * width;
            if self.overlong {
                (self.start, length) = (self.start + length, 0);
            } else if length > MAX_LINE_BYTES {
                (self.overlong, self.after_return) = (true, false);
                let cause = format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes");
                return Ok(Some(Err(self.at_line(Error::new(ErrorKind::State, cause)))));
            }
            if found.is_some() {
                let is_return = encoding.unit(&self.buffer[self.start + length..]) == 0x0d;
                let completes_pair = self.after_return && length == 0 && !is_return;
                let is_line = !std::mem::take(&mut self.overlong) && !completes_pair;
                self.after_return = is_return;
                if is_line {
                    return Ok(Some(self.take(encoding, length, width)));
                }
                self.start += width;
            } else if !self.fill()? {
                let length = self.end - self.start;
                return Ok((length > 0 && !self.overlong).then(|| self.take(encoding, length, 0)));
            }
        }
    }

    fn take(
        &mut self,
        encoding: Encoding,
        length: usize,
        line_end: usize,
    ) -> Result<String, Error> {
        let text = encoding.decode(&self.buffer[self.start..self.start + length]).map(String::from);
        self.start += length + line_end;
        // Of a file that is not text from its start, one complaint is enough.
        if text.is_none() && self.number == self.skip {
            self.stop();
        }
        text.ok_or_else(|| self.at_line(not_text(ErrorKind::State)))
    }

    fn at_line(&self, error: Error) -> Error {
        error.at(Place { line: self.number + 1, column: 1, width: 1, text: String::new() })
    }

    /// Reads once more. False at the end of the stream.
    fn fill(&mut self) -> io::Result<bool> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        self.buffer.resize(self.buffer.len().max(self.end + CHUNK_BYTES), 0);
        while !self.ended {
            match self.reader.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.ended = true,
                Ok(count) => {
                    self.end += count;
                    return Ok(true);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }
}
