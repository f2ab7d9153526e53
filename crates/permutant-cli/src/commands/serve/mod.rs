//! `permutant serve`: the page, and the requests that it makes. `docs/page.md` lists them.

mod guard;
mod jobs;
mod refusal;
mod routes;

use std::net::{Ipv4Addr, TcpListener};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use clap::Args;
use jobs::Jobs;
use permutant_api::Puzzles;
use routes::Shared;

use crate::failure::{Failure, Result};
use crate::options::units;
use crate::output::{print, screen};
use crate::status::Status;

const MOST_BODY_BYTES: usize = 256 << 10;

#[derive(Args, Debug)]
pub struct Serve {
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 8525)]
    port: u16,
    /// The time allowed for each search: 500ms, 10s, 5m
    #[arg(long, default_value = "60s", value_parser = units::duration, help_heading = "Limits")]
    time: Duration,
    /// The memory for all searches together: 512M, 4G
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = units::bytes)]
    #[arg(help_heading = "Limits")]
    memory: u64,
    /// The most searches at once
    #[arg(long, value_name = "N", default_value = "2", value_parser = units::positive)]
    #[arg(help_heading = "Limits")]
    searches: NonZeroUsize,
    /// The most threads for each search [default: one for each core]
    #[arg(long, value_name = "N", value_parser = units::positive, help_heading = "Limits")]
    threads: Option<NonZeroUsize>,
    /// Read no table from the cache, and save none
    #[arg(long, help_heading = "Limits")]
    no_cache: bool,
}

impl Serve {
    pub fn run(self) -> Result<Status> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).map_err(|error| {
            let cause = format!("cannot listen on port {}: {error}", self.port);
            Failure::new(Status::SystemFault, cause).with_help("--port 0 takes any that is free")
        })?;
        let fault = |error| Failure::new(Status::SystemFault, format!("cannot serve: {error}"));
        let address = listener.local_addr().map_err(fault)?;
        listener.set_nonblocking(true).map_err(fault)?;
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(fault)?;
        print(&format!("http://{address}/\n"))?;
        screen::note("open that address in a browser; Ctrl-C ends the server");
        let serve = async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, self.router()).await
        };
        runtime.block_on(serve).map(|()| Status::Answered).map_err(fault)
    }

    fn router(&self) -> Router {
        let mut options = permutant::Options::default();
        (options.time, options.threads) = (Some(self.time), self.threads);
        if self.no_cache {
            options.cache = permutant::Cache::Off;
        }
        options.memory = Some(self.memory / self.searches.get() as u64);
        let shared =
            Shared { puzzles: Puzzles::default(), jobs: Jobs::new(options, self.searches.get()) };
        routes::routes()
            .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
            .layer(axum::middleware::from_fn(guard::guard))
            .with_state(Arc::new(shared))
    }
}
