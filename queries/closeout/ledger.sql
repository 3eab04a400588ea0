-- The ledger cells that a grounding run changed.
SELECT json_extract(u.value, '$.line') AS line, json_extract(u.value, '$.row') AS "row",
       json_extract(u.value, '$.cell') AS cell, json_extract(u.value, '$.before') AS "before",
       json_extract(u.value, '$.after') AS "after"
FROM observations o, json_each(o.evidence, '$.ledger') u
WHERE o.run_id = :run AND o.probe = 'grounding'
ORDER BY line, u.key;
