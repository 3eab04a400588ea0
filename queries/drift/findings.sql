-- Open findings with the commit that caused each, worst first. Parameters: project, branch, limit.
SELECT e.project, e.finding_id AS id, e.severity, e.rule, e.path, e.line, e.since, e.message, e.fix, e.caused_by,
       c.author, c.subject AS commit_subject
FROM episodes e
LEFT JOIN commits c ON c.sha = e.caused_by AND c.project = e.project
WHERE e.resolved_run IS NULL AND e.standing = 'open'
  AND e.project = coalesce(:project, e.project) AND coalesce(e.branch = :branch, e.on_default_branch)
ORDER BY instr('critical high medium low info', e.severity), e.since, e.project, e.path, e.line, e.subject, e.rule
LIMIT coalesce(:limit, -1);
