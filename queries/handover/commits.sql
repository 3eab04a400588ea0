-- Some commits. Parameters: ids (a JSON array), project.
SELECT sha, author, committed_at, subject
FROM commits
WHERE sha IN (SELECT value FROM json_each(:ids)) AND project = coalesce(:project, project)
ORDER BY sha;
