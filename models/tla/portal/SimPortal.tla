------------------------------ MODULE SimPortal ------------------------------
(* For random walks, as SimRmm is. *)
EXTENDS MCPortal

SimNext ==
    \/ SetUp
    \/ Searching /\ OneOf(Accesses \union AddedCalls(soc)) /\ soc' # soc
    \/ \E name \in Tried \ {"WRITE", "SUBMIT"} : Searching /\ OneOf(Requests(name)) /\ soc' # soc
=============================================================================
