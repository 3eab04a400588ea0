-- The episodes of some findings, newest first. Parameters: ids (a JSON array), project, branch.
SELECT finding_id AS id, since, opened_at, opened_commit, resolved_commit
FROM episodes
WHERE finding_id IN (SELECT value FROM json_each(:ids))
  AND project = coalesce(:project, project) AND coalesce(branch = :branch, on_default_branch)
ORDER BY opened_at DESC, finding_id;
