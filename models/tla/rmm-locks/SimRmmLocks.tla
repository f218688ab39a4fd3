----------------------------- MODULE SimRmmLocks -----------------------------
(* For random walks, as SimRmm is. They make any number of calls. *)
EXTENDS MCRmmLocks

\* Otherwise a call that needs no lock would hide a deadlock from TLC.
NotAllWaiting == DOMAIN tasks = {} \/ \E cpu \in DOMAIN tasks : CanProceed(tasks[cpu])

SimNext ==
    \/ UNCHANGED begun /\ Continue
    \/ Idle
    \/ \E name \in Issued :
          /\ script = <<>> /\ NotAllWaiting /\ UNCHANGED <<script, begun>>
          /\ BeginNamed(name) /\ vars' # vars
=============================================================================
