----------------------------- MODULE MCDeviceLocks ----------------------------
(* From each prepared state, every choice of `Calls` calls and every way of interleaving them. *)
(* It cannot extend MCRmmLocks, whose bound From is an operator here.                          *)
EXTENDS DeviceLockInvariants, DeviceLockScenes

CONSTANTS
    \* @type: Seq(Str);
    CpuCount,
    \* @type: Int;
    Calls

VARIABLE
    \* @type: Int;
    begun

AllCpus == Items(CpuCount)
No == FALSE

MCInit == DeviceLocksInit /\ begun = 0

\* In one piece, since TLC starts by going through all that each operator without arguments uses.
MCNext ==
    \/ script # <<>> /\ UNCHANGED <<promises, begun>> /\ DeviceScripted(Head(script))
    \/ script = <<>> /\ begun < Calls /\ begun' = begun + 1 /\ UNCHANGED <<script, rmm>> /\ \E name \in Issued : BeginDeviceCall(name)
    \/ UNCHANGED <<script, rmm, begun>> /\ \E cpu \in DOMAIN tasks : CanProceed(tasks[cpu]) /\ DeviceStep(cpu, tasks[cpu])
    \* The end of a run is no deadlock, so TLC reports any other stop.
    \/ DOMAIN tasks = {} /\ UNCHANGED <<vars, rmm, begun>> /\ Announce([action |-> "IDLE", args |-> [begun |-> begun]])

View == Canonical(<<vars, rmm, begun>>)
===============================================================================
