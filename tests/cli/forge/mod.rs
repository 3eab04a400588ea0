//! The forge probes.

mod faults;
mod gitea;
mod issues;
mod mock;
mod work;
