-- What a closeout's frontmatter says of one run. Another kind of run takes its topics from the pass before it.
SELECT r.kind, r.status, r.reason, r.commit_sha, r.branch, r.dirty, r.as_of,
       coalesce((SELECT json_extract(g.counts, '$.topics') FROM runs g
                 WHERE g.project = r.project AND g.id <= r.id AND json_extract(g.counts, '$.topics') IS NOT NULL
                 ORDER BY g.id DESC LIMIT 1), 0) AS topics
FROM runs r
WHERE r.id = :run;
