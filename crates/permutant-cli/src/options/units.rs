//! The values of options that are counts, times or sizes.

use std::num::NonZeroUsize;
use std::time::Duration;

pub fn positive(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.trim().parse().map_err(|_| "give a whole number, at least 1")
}

/// `10s`, `1.5m`, `1h30m`, `250ms`, or a bare number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let time = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        // `humantime` would take `M` for months.
        Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
    };
    let time = time.filter(|time| !time.is_zero());
    time.ok_or_else(|| "give a time above zero, such as 500ms, 10s, 5m or 2h".into())
}

/// `512M`, `1.5G`, `64MiB`, in powers of 1,024. A bare number is refused: it could be bytes or
/// megabytes.
pub fn bytes(text: &str) -> Result<u64, String> {
    let text = text.trim().to_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let bits = match unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit) {
        "K" => Some(10),
        "M" => Some(20),
        "G" => Some(30),
        "T" => Some(40),
        _ => None,
    };
    let size = number.trim().parse::<f64>().ok().zip(bits).map(|(n, bits)| n * 2f64.powi(bits));
    let size = size.filter(|&size| size >= 1.0).map(|size| size as u64);
    size.ok_or_else(|| "give a size with its unit, such as 512M or 4G".into())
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
        let cases = [("512M", 512 << 20), ("1.5g", 3 << 29), ("64 MiB", 64 << 20), ("8KB", 8192)];
        for (text, size) in cases {
            assert_eq!(bytes(text), Ok(size), "{text}");
        }
        for text in ["", "512", "0M", "-1G", "M", "12Q", "NaNM"] {
            assert!(bytes(text).is_err(), "{text}");
        }
    }
}
