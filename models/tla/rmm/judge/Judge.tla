-------------------------------- MODULE Judge --------------------------------
(* What the tools ask about a log of RMM 1.0. Verdicts.tla has the rest.      *)
EXTENDS Verdicts

Unread == NothingRead

\* @type: ($judged, $exchange) => $ruling;
Judge(j, e) == JudgeWhole(j, e)

\* A call that others overlap begins,
\* @type: ($judged, $exchange) => $ruling;
Begin(j, e) ==
    IF IsBeyondMemory(e) THEN Open(j)
    ELSE Accepted({[j EXCEPT !.tasks = Put(@, e.cpu, task)] : task \in NewTasks(j, e.cpu, e.name, e.args, e.set)})

\* and takes its steps among theirs.
\* @type: ($judged, Int) => { next: Set($judged) };
Advance(j, cpu) ==
    [next |-> IF cpu \notin Unfinished(j) THEN {} ELSE UNION {StepsOf(j, other) : other \in Related(j, cpu)}]

\* @type: $judged => { next: Set($judged) };
AdvanceAny(j) == [next |-> UNION {StepsOf(j, cpu) : cpu \in DOMAIN j.tasks}]
=============================================================================
