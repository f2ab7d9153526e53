//! The library for a JavaScript worker. A request and its answer are JSON: those of the page, or the
//! methods of the npm package. web/src/worker.js is the other side.

mod host;
mod methods;

use std::cell::RefCell;

use methods::Methods;
use permutant::{ErrorKind, Options, Solver};
use permutant_api::{Puzzles, Quick, Result, Search, parse};
use serde_json::{Value, json};
use wasm_bindgen::prelude::wasm_bindgen;

/// The memory of WebAssembly is never given back, and a phone ends a page that takes much more.
const USUAL_MEMORY: u64 = 1 << 30;

#[derive(Default)]
struct Kept {
    puzzles: Puzzles,
    methods: Methods,
    solver: Option<Solver>,
}

thread_local! {
    static KEPT: RefCell<Kept> = RefCell::default();
}

/// Answers with `result` and `warnings`, or with a problem. `route` is a page's, or `method:` and a name.
#[wasm_bindgen]
pub fn request(host: host::JsHost, route: &str, body: &str, seed: u32) -> String {
    let mut options = Options::default();
    options.memory = Some(USUAL_MEMORY);
    let control = options.control.clone();
    host::lend(host, &control);
    let answer = KEPT.with_borrow_mut(|kept| answer(kept, route, body, options, seed.into()));
    match answer {
        Ok(result) => json!({ "result": result, "warnings": control.take_warnings() }),
        Err(problem) => {
            let mut answer = json!(problem);
            answer["limit"] = json!(problem.kind == ErrorKind::Limit);
            answer
        }
    }
    .to_string()
}

fn answer(
    Kept { puzzles, methods, solver }: &mut Kept,
    route: &str,
    body: &str,
    mut options: Options,
    seed: u64,
) -> Result<Value> {
    let body: Value = serde_json::from_str(body)?;
    match (route.strip_prefix("method:"), route) {
        (Some(method), _) => {
            methods.call(method, serde_json::from_value(body)?, options, solver, seed)
        }
        (_, "deal" | "solve" | "explore") => {
            // The page can cancel, and takes no other core or user's memory.
            options.time = Some(std::time::Duration::from_secs(3600));
            parse::<Search>(route, body)?.answer(puzzles, options, solver, seed)
        }
        _ => parse::<Quick>(route, body)?.answer(puzzles),
    }
}
