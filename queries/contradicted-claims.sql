-- Commit messages that their own diffs contradict, newest first. Parameters: project.
SELECT k.project, k.sha, k.author, k.committed_at, k.subject, k.reason, c.subject AS commit_subject,
       k.subject IN (SELECT json_extract(w.value, '$.subject')
                     FROM latest_runs r, json_each(r.settings, '$.waivers') w
                     WHERE r.project = k.project AND r.on_default_branch
                       AND coalesce(json_extract(w.value, '$.until') >= date(:now), 1)) AS waived
FROM claims k
JOIN commits c ON c.sha = k.sha AND c.project = k.project
WHERE k.state = 'contradicted' AND k.project = coalesce(:project, k.project)
ORDER BY k.committed_at DESC, k.project, k.subject;
