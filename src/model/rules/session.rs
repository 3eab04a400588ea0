//! The rules of the probes of agents, state, commit claims and plans.

rules! {}
