-- How the claims in each author's commit messages were judged. Parameters: since, project.
SELECT author, count(DISTINCT sha) AS commits, count(*) AS claims, sum(state = 'confirmed') AS confirmed,
       sum(state = 'unverified') AS unverified, sum(state = 'contradicted') AS contradicted
FROM claims
WHERE project = coalesce(:project, project) AND committed_at >= coalesce(:since, '')
GROUP BY author
ORDER BY contradicted DESC, claims DESC, author;
