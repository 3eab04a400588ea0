//! The REST APIs of GitHub, GitLab and Gitea, behind one small interface.
