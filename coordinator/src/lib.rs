//! The scheduler, the store and the gRPC service.
