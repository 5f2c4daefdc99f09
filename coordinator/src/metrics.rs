//! Health and Prometheus metrics over plain HTTP. They are only counts: no name, data or token.

use crate::hub::{Hub, State};
use crate::scheduler::Queue;
use axum::http::header::CONTENT_TYPE;
use axum::{Router, extract, routing::get};
use prometheus_client::metrics::{counter::ConstCounter, gauge::ConstGauge};
use prometheus_client::{encoding::text::encode, registry::Registry};
use std::sync::Arc;
use tokio::net::TcpListener;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Shared = extract::State<Arc<Hub>>;

pub(crate) async fn serve(hub: Arc<Hub>, listener: TcpListener) {
    let health = async |hub: Shared| hub.with(|_| "ok\n");
    let metrics = async |hub: Shared| ([(CONTENT_TYPE, OPEN_METRICS)], hub.with(|s| metrics(s)));
    let routes = Router::new()
        .route("/healthz", get(health))
        .route("/metrics", get(metrics));
    if let Err(error) = axum::serve(listener, routes.with_state(hub)).await {
        tracing::error!(%error, "the metrics service has stopped");
    }
}

fn metrics(state: &State) -> String {
    let runs = state.live.keys().filter_map(|&id| state.scheduler.run(id));
    let tasks = |count: fn(&Queue) -> u64| runs.clone().flat_map(|r| r.queues()).map(count).sum();
    let gauges: [(_, _, u64); 6] = [
        ("workers", "Connected workers", state.peers.len() as u64),
        ("slots", "Their slots", state.scheduler.slots()),
        ("runs", "Runs in progress", state.live.len() as u64),
        ("tasks_open", "Their tasks to do", tasks(Queue::open)),
        ("tasks_done", "Their tasks on disk", tasks(Queue::done)),
        (
            "tasks_set_aside",
            "Their tasks given up",
            tasks(Queue::set_aside),
        ),
    ];
    let counts = state.counts;
    let counters = [
        ("leases", "Leases granted", counts.leases),
        ("results", "Results acknowledged", counts.results),
        ("task_failures", "Attempts that failed", counts.failures),
        (
            "workers_lost",
            "Workers gone unannounced",
            counts.workers_lost,
        ),
        ("commits", "Transactions with results", counts.commits),
    ];
    let mut registry = Registry::with_prefix("linkfold");
    for (name, help, value) in gauges {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    for (name, help, value) in counters {
        registry.register(name, help, ConstCounter::new(value));
    }
    let mut text = String::new();
    encode(&mut text, &registry).expect("a string takes any text");
    text
}
