-- A grounding run's sources, in the order of the source list.
SELECT subject, state, reason, json_extract(evidence, '$.short_name') AS short_name
FROM observations
WHERE run_id = :run AND probe = 'grounding'
ORDER BY json_extract(evidence, '$.line');
