//! The gRPC protocol between coordinator, workers and clients.
