-- Release tags and their times, newest first. Parameters: project.
SELECT t.name, t.sha, c.committed_at
FROM tags t CROSS JOIN commits c ON c.sha = t.sha AND c.project = t.project
WHERE t.is_release AND t.project = coalesce(:project, t.project)
ORDER BY c.committed_at DESC, t.name DESC;
