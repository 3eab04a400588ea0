-- The findings of the latest runs and of all episodes that a text may mean, best match first, each as it was last
-- seen. Parameters: text, project, branch.
WITH seen AS (
    SELECT r.project, r.branch, r.on_default_branch, 1 AS is_current, r.id AS run_id, f.id, f.rule, f.severity,
           f.standing, f.path, f.line, f.subject, f.message, f.fix, f.evidence, f.caused_by
    FROM latest_runs r CROSS JOIN findings f ON f.run_id = r.id
    UNION ALL
    SELECT project, branch, on_default_branch, resolved_run IS NULL, opened_run, finding_id, rule, severity,
           standing, path, line, subject, message, fix, evidence, caused_by
    FROM episodes
), ranked AS (
    SELECT *, CASE WHEN id = :text THEN 0
                   WHEN rtrim(:text, '/') IN (rtrim(subject, '/'), path, evidence ->> 'target') THEN 1
                   WHEN length(:text) >= 4 AND substr(id, 1, length(:text)) = :text THEN 2
                   WHEN instr(lower(subject), lower(:text)) OR instr(lower(path), lower(:text)) THEN 3 END AS rank,
           row_number() OVER (PARTITION BY project, id
                              ORDER BY branch IS :branch DESC, on_default_branch DESC, is_current DESC, run_id DESC) AS place
    FROM seen WHERE project = coalesce(:project, project)
)
SELECT project, branch, is_current, rank, id, rule, severity, standing, path, line, subject, message, fix, evidence, caused_by
FROM ranked WHERE rank IS NOT NULL AND place = 1
ORDER BY rank, is_current DESC, project, path, line, id;
