//! The rules of the probes that read a forge.

rules! {}
