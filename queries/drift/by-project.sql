-- The change in each project's open findings on each day that had one. Parameters: project, branch.
WITH ours AS NOT MATERIALIZED (
    SELECT * FROM phases
    WHERE standing = 'open' AND project = coalesce(:project, project) AND coalesce(branch = :branch, on_default_branch))
SELECT project, date(at) AS day, sum(change) AS change
FROM (SELECT project, began_at AS at, 1 AS change FROM ours
      UNION ALL
      SELECT project, ended_at, -1 FROM ours WHERE ended_at IS NOT NULL)
GROUP BY project, day
HAVING sum(change) != 0
ORDER BY project, day;
