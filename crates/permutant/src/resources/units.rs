//! Sizes and times, as people write them.

use std::time::Duration;

const UNITS: [(&str, u32); 4] = [("T", 40), ("G", 30), ("M", 20), ("K", 10)];

/// The bytes of `512M`, `1.5G` or `64MiB`, in powers of 1,024. A bare number is refused: it could be
/// bytes or megabytes.
pub fn parse_size(text: &str) -> Option<u64> {
    let text = text.trim().to_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit);
    let (_, bits) = UNITS.into_iter().find(|&(name, _)| name == unit)?;
    let number = number.trim().parse::<f64>().ok().filter(|&number| number >= 0.0)?;
    Some((number * (1u64 << bits) as f64) as u64)
}

/// `bytes` in the units that [`parse_size`] takes, unless it is less than any.
pub fn format_size(bytes: u64) -> String {
    match UNITS.into_iter().find(|&(_, bits)| bytes >> bits > 0) {
        Some((unit, bits)) => format!("{:.1}{unit}", bytes as f64 / (1u64 << bits) as f64),
        None => format!("{bytes}B"),
    }
}

/// The time of `10s`, `1.5m`, `1h30m`, `250ms`, or a bare number of seconds; not zero.
pub fn parse_time(text: &str) -> Option<Duration> {
    let time = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        // `humantime` would take `M` for months.
        Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
    };
    time.filter(|time| !time.is_zero())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_has_a_unit() {
        let sizes = ["512M", "1.5g", "64 MiB", "8KB", "0k"].map(parse_size);
        assert_eq!(sizes, [512 << 20, 3 << 29, 64 << 20, 8192, 0].map(Some));
        assert_eq!(["", "512", "-1G", "M", "12Q", "NaNM", "é"].map(parse_size), [None; 7]);
        assert_eq!([12, 1536, 5 << 30, 1 << 41].map(format_size), ["12B", "1.5K", "5.0G", "2.0T"]);
    }
}
