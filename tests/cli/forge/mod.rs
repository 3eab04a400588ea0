//! The forge probes.
