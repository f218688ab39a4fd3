---------------------------- MODULE LockInvariants ----------------------------
(* For `rmm-locks`, in addition to RmmInvariants.                              *)
EXTENDS RmmLocks, RmmInvariants

OneOwner == OneOwnerApartFrom(UNION {Items(task.claims.granules) : task \in Values(tasks)})

\* Every return, refusals included, and every effect is one that `rmm` allows.
RefinesRmm == ~unexplained

\* @type: (Str, Set(Str)) => Bool;
WaitsFor(cpu, cpus) == \E other \in cpus : Wanted(tasks[cpu]) \intersect tasks[other].held # {}

\* The CPUs that wait only for each other.
Stuck ==
    {[action |-> "WAIT", cpu |-> cpu,
      args |-> [command |-> tasks[cpu].call.name, granules |-> Wanted(tasks[cpu]),
                holds |-> tasks[cpu].held]] :
        cpu \in UNION {cpus \in SUBSET DOMAIN tasks : \A member \in cpus : WaitsFor(member, cpus)}}
NoDeadlock == Stuck = {}
=============================================================================
