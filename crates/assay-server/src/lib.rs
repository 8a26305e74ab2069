//! The HTTP API, the registry, schedules and the studio.
