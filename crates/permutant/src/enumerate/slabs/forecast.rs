//! How much disk a count may need.

/// In bytes.
pub(in crate::enumerate) enum Forecast {
    AtMost(u64),
    ForEachState(u64),
}

impl Forecast {
    /// For people, beside the bytes that are `free` if that is known.
    pub(super) fn describe(&self, free: Option<u64>) -> String {
        let need = match *self {
            Self::AtMost(bytes) => format!("{} of disk", size(bytes)),
            Self::ForEachState(bytes) => format!("{bytes} bytes of disk for each state"),
        };
        let there_is = free.map_or(String::new(), |free| format!("; {} is free", size(free)));
        format!("the count may need up to {need}{there_is}")
    }
}

/// As the option for memory is written.
fn size(bytes: u64) -> String {
    let (unit, bits) = [("T", 40), ("G", 30), ("M", 20)]
        .into_iter()
        .find(|(_, bits)| bytes >> bits > 0)
        .unwrap_or(("K", 10));
    format!("{:.1}{unit}", bytes as f64 / (1u64 << bits) as f64)
}
