-- Every episode of one finding, on every branch. Parameters: id, project.
SELECT e.branch, e.since, e.opened_run, e.opened_at, e.opened_commit, e.resolved_run, e.resolved_at, e.resolved_commit,
       c.subject AS resolved_subject
FROM episodes e
LEFT JOIN commits c ON c.project = e.project AND c.sha = e.resolved_commit
WHERE e.finding_id = :id AND e.project = coalesce(:project, e.project)
ORDER BY e.on_default_branch DESC, e.branch, e.opened_at;
