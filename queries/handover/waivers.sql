-- The waivers that some runs were given, the first to expire first. Parameters: runs (a JSON array of ids).
SELECT json_extract(w.value, '$.rule') AS rule, json_extract(w.value, '$.path') AS path,
       json_extract(w.value, '$.subject') AS subject, json_extract(w.value, '$.reason') AS reason,
       json_extract(w.value, '$.until') AS until,
       CAST(julianday(json_extract(w.value, '$.until')) - julianday(date(:now)) AS INTEGER) AS days_left
FROM runs r, json_each(r.settings, '$.waivers') w
WHERE r.id IN (SELECT value FROM json_each(:runs))
ORDER BY until NULLS LAST, rule, path, subject;
