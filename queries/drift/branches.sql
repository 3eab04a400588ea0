-- Every branch that has runs, in every project.
SELECT DISTINCT project, branch FROM latest_runs ORDER BY project, branch;
