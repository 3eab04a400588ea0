-- The latest runs, with their open findings. Parameters: project, branch, kind, limit.
SELECT r.id, r.as_of, r.project, r.branch, substr(r.commit_sha, 1, 10) AS "commit", r.kind, r.origin, r.status,
       (SELECT count(*) FROM findings f WHERE f.run_id = r.id AND f.standing = 'open') AS open
FROM (SELECT * FROM runs
      WHERE project = coalesce(:project, project) AND branch = coalesce(:branch, branch) AND kind = coalesce(:kind, kind)
      ORDER BY charted_at DESC, seq DESC, id DESC LIMIT coalesce(:limit, 20)) r
ORDER BY r.charted_at DESC, r.seq DESC, r.id DESC;
