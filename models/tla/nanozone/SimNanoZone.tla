----------------------------- MODULE SimNanoZone -----------------------------
(* For random walks, as SimRmm is. *)
EXTENDS MCNanoZone

SimNext ==
    \/ SetUp
    \/ script = <<>> /\ OneOf(AddedCalls(nano)) /\ nano' # nano
    \/ \E name \in Tried : script = <<>> /\ OneOf(Moves(name)) /\ nano' # nano
=============================================================================
