-- The rules that were on in a run and that it could not decide, by reason.
SELECT reason, group_concat(rule, ', ') AS rules
FROM (SELECT rule, coalesce(reason, status) AS reason FROM coverage
      WHERE run_id = :run AND status <> 'checked' AND json_extract(scope, '$.off') IS NOT 1
      ORDER BY rule)
GROUP BY reason
ORDER BY reason;
