-- Episodes for the timeline: those that last, worst first, then the latest to be fixed. Parameters: project, branch,
-- limit.
SELECT project, severity, standing, rule, path, subject, since, opened_at, resolved_at, resolved_commit
FROM episodes
WHERE project = coalesce(:project, project) AND coalesce(branch = :branch, on_default_branch)
ORDER BY resolved_at DESC NULLS FIRST, standing != 'open', instr('critical high medium low info', severity), since,
         project, path, subject, rule
LIMIT coalesce(:limit, -1);
