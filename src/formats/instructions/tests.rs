//! Tests of the readers of instruction files and manifests.
