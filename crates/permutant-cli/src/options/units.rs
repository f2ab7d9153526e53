//! The values of options that are counts, times or sizes.

use std::num::NonZeroUsize;
use std::time::Duration;

use permutant::{parse_size, parse_time};

pub fn positive(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.trim().parse().map_err(|_| "give a whole number, at least 1")
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    parse_time(text).ok_or("give a time above zero, such as 500ms, 10s, 5m or 2h")
}

pub fn bytes(text: &str) -> Result<u64, &'static str> {
    parse_size(text).filter(|&size| size > 0).ok_or("give a size with its unit, such as 512M or 4G")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times() {
        let cases = [("10s", 10_000), ("0.5", 500), ("1.5m", 90_000), ("2M", 120_000), ("5ms", 5)];
        for (text, milliseconds) in cases {
            assert_eq!(duration(text), Ok(Duration::from_millis(milliseconds)), "{text}");
        }
        for text in ["", "0", "-1", "soon", "inf", "NaN", "1e99"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes() {
        assert_eq!(bytes("512M"), Ok(512 << 20));
        assert!(bytes("0M").is_err());
    }
}
