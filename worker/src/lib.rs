//! The connection, data cache and slots that run tasks.
