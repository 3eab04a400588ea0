-- What is open now, worst first. Parameters: project, branch.
SELECT project, finding_id AS id, severity, rule, path, line, subject, since,
       max(0, CAST(julianday(:now) - julianday(since) AS INTEGER)) AS age_days, caused_by, message, fix
FROM episodes
WHERE resolved_run IS NULL AND standing = 'open'
  AND project = coalesce(:project, project) AND coalesce(branch = :branch, on_default_branch)
ORDER BY instr('critical high medium low info', severity), since, project, path, line, subject;
