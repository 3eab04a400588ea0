//! The probes of agents, state, claims and plans.
