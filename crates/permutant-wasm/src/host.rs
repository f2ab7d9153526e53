//! The worker's clock and storage, as the library takes them.

use std::cell::RefCell;
use std::time::Duration;

use permutant::{Control, Host};
use wasm_bindgen::prelude::wasm_bindgen;

const MILLISECONDS_BETWEEN_REPORTS: f64 = 100.0;

#[wasm_bindgen]
extern "C" {
    /// web/src/worker.js makes one for each request.
    pub type JsHost;

    /// In milliseconds.
    #[wasm_bindgen(method)]
    fn now(this: &JsHost) -> f64;

    /// Whether the request is cancelled.
    #[wasm_bindgen(method)]
    fn report(this: &JsHost, progress: &str) -> bool;

    /// A list of names with sizes, as JSON.
    #[wasm_bindgen(method)]
    fn tables(this: &JsHost) -> String;

    #[wasm_bindgen(method)]
    fn read(this: &JsHost, name: &str, place: f64, bytes: &mut [u8]) -> bool;

    #[wasm_bindgen(method)]
    fn write(this: &JsHost, name: &str, head: &[u8], body: &[u8]);
}

struct Lent {
    host: JsHost,
    control: Control,
    next_report: f64,
}

thread_local! {
    static LENT: RefCell<Option<Lent>> = const { RefCell::new(None) };
}

struct Worker;

/// For the next request.
pub fn lend(host: JsHost, control: &Control) {
    permutant::set_host(&Worker);
    LENT.set(Some(Lent {
        next_report: host.now() + MILLISECONDS_BETWEEN_REPORTS,
        host,
        control: control.clone(),
    }));
}

fn with<T: Default>(work: impl FnOnce(&mut Lent) -> T) -> T {
    LENT.with_borrow_mut(|lent| lent.as_mut().map(work).unwrap_or_default())
}

impl Host for Worker {
    fn now(&self) -> Duration {
        with(|Lent { host, control, next_report }| {
            let now = host.now();
            if now >= *next_report {
                *next_report = now + MILLISECONDS_BETWEEN_REPORTS;
                host.report(&permutant_api::progress(control).to_string())
                    .then(|| control.cancel());
            }
            Duration::from_secs_f64(now / 1000.0)
        })
    }

    fn tables(&self) -> Vec<(String, u64)> {
        with(|lent| serde_json::from_str(&lent.host.tables()).unwrap_or_default())
    }

    fn read(&self, name: &str, place: u64, bytes: &mut [u8]) -> bool {
        with(|lent| lent.host.read(name, place as f64, bytes))
    }

    fn write(&self, name: &str, parts: &[&[u8]]) {
        if let Some((body, head)) = parts.split_last() {
            with(|lent| lent.host.write(name, &head.concat(), body));
        }
    }
}
