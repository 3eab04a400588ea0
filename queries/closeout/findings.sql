-- A run's findings, worst first.
SELECT id, rule, severity, standing, path, line, subject, message, fix,
       (SELECT group_concat(value, ', ') FROM json_each(evidence, '$.stale_evidence')) AS at_risk,
       json_extract(evidence, '$.diff') IS NOT NULL AS has_diff
FROM findings
WHERE run_id = :run
ORDER BY instr('critical high medium low info', severity), path, line, rule, subject;
