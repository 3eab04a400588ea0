-- What the latest runs skipped or left undecided, and why. Parameters: project, branch, or runs (a JSON array of ids).
WITH
chosen AS MATERIALIZED (
    SELECT * FROM latest_runs
    WHERE :runs IS NULL AND project = coalesce(:project, project) AND coalesce(branch = :branch, on_default_branch)
    UNION ALL
    SELECT * FROM runs WHERE id IN (SELECT value FROM json_each(:runs))),
gaps (run_id, probe, rule, status, reason) AS (
    SELECT r.id, p.probe, NULL, p.status, p.reason
    FROM chosen r CROSS JOIN probe_runs p ON p.run_id = r.id
    WHERE p.status != 'ran'
    UNION ALL
    -- A probe that did not run gives its reason to all its rules, which need no rows of their own.
    SELECT r.id, NULL, c.rule, iif(json_extract(c.scope, '$.off'), 'off', c.status), c.reason
    FROM chosen r CROSS JOIN coverage c ON c.run_id = r.id
    WHERE c.status != 'checked'
      AND NOT EXISTS (SELECT 1 FROM probe_runs p WHERE p.run_id = r.id AND p.status != 'ran' AND p.reason = c.reason)
    UNION ALL
    SELECT id, NULL, NULL, 'failed', reason
    FROM chosen r WHERE status = 'error' AND NOT EXISTS (SELECT 1 FROM probe_runs WHERE run_id = r.id)
    UNION ALL
    SELECT id, NULL, NULL, 'partial',
           'the run asked only for ' || (SELECT group_concat(value, ', ') FROM json_each(r.settings, '$.probes'))
    FROM chosen r WHERE json_extract(settings, '$.probes') IS NOT NULL)
SELECT r.project, r.kind, g.probe, g.rule, g.status, g.reason, g.run_id, r.as_of
FROM gaps g JOIN chosen r ON r.id = g.run_id
ORDER BY r.project, instr('failed partial not-checked skipped off', g.status), r.kind, g.probe, g.rule;
