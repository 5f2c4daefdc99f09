mod operations;
mod pipeline;
mod views;
