-- What is open now, worst first. Parameters: project, branch.
WITH
latest AS MATERIALIZED (
    SELECT id, project, commit_sha, first_value(commit_sha) OVER (PARTITION BY project ORDER BY seq DESC) AS newest
    FROM latest_runs WHERE project = coalesce(:project, project) AND coalesce(branch = :branch, on_default_branch)),
seen AS (SELECT f.id || r.project FROM latest r CROSS JOIN findings f ON f.run_id = r.id WHERE r.commit_sha IS r.newest)
SELECT project, finding_id AS id, severity, rule, path, line, subject, since,
       max(0, CAST(julianday(:now) - julianday(since) AS INTEGER)) AS age_days, caused_by, message, fix,
       finding_id || project NOT IN seen AS no_longer_checked
FROM episodes
WHERE resolved_run IS NULL AND standing = 'open'
  AND project = coalesce(:project, project) AND coalesce(branch = :branch, on_default_branch)
ORDER BY instr('critical high medium low info', severity), since, project, path, line, subject;
