-- The last run of each check, with its totals. Parameters: project, branch.
SELECT project, kind, status, reason, as_of, commit_sha, counts, id
FROM latest_runs
WHERE project = coalesce(:project, project) AND coalesce(branch = :branch, on_default_branch)
ORDER BY project, seq DESC;
