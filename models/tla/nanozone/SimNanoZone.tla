----------------------------- MODULE SimNanoZone -----------------------------
(* For random walks, as SimRmm is. *)
EXTENDS MCNanoZone

SimNext ==
    \/ SetUp
    \/ \E name \in Tried : script = <<>> /\ OneOf(Moves(name)) /\ nano' # nano
=============================================================================
