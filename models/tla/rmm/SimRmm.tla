------------------------------- MODULE SimRmm -------------------------------
(* For random walks. Nearly every call is refused, so a walk that chose among *)
(* all of them would stand still. TLC makes an action of each name here, and  *)
(* picks one at random. A step that changes nothing is evaluated, not taken.  *)
EXTENDS MCRmm

SimNext ==
    \/ script # <<>> /\ MCNext
    \/ UNCHANGED depth /\ SomeAddedCall /\ vars' # vars
    \/ \E name \in Issued : script = <<>> /\ UNCHANGED depth /\ SomeCallNamed(name) /\ vars' # vars
=============================================================================
