-- Each probe of a run, with how many things it saw in each state.
SELECT p.probe, p.status, p.reason,
       (SELECT group_concat(seen, ', ')
        FROM (SELECT count(*) || ' ' || state AS seen FROM observations o
              WHERE o.run_id = p.run_id AND o.probe = p.probe GROUP BY state ORDER BY state)) AS states
FROM probe_runs p
WHERE p.run_id = :run
ORDER BY p.probe;
