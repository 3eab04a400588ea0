//! What instruction files say about the project, and the manifests that it is checked against.
