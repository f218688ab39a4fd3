------------------------------- MODULE GateJudge -------------------------------
EXTENDS Gate, Rulings

Unread == Boot

Judge(m, e) ==
    LET outcome == Outcome(m, e.args.call) IN
    OnOutcome(m, WentThrough(e), outcome.failed, outcome.next, FALSE, Allowed(outcome.next))

Try(m, call) == Attempt(Outcome(m, call), <<call.who>>)
=============================================================================
