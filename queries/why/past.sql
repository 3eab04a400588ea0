-- Findings that had no episode, such as a commit's false claim, by the start of their id or subject. It reads every
-- run. Parameters: text, project.
SELECT r.project, r.branch, 0 AS is_current, 2 AS rank, f.id, f.rule, f.severity, f.standing, f.path, f.line, f.subject,
       f.message, f.fix, f.evidence, f.caused_by, max(r.id) AS run_id
FROM runs r CROSS JOIN findings f ON f.run_id = r.id
WHERE r.project = coalesce(:project, r.project) AND length(:text) >= 4
  AND :text IN (substr(f.id, 1, length(:text)), substr(f.subject, 1, length(:text)))
GROUP BY r.project, f.id;
