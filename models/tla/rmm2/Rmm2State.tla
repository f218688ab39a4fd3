------------------------------ MODULE Rmm2State -------------------------------
(* The variable that `rmm2` and `rmm2-locks` add to those of 1.0. *)
EXTENDS RmmState, Moves2

VARIABLE
    \* @type: $rmm;
    rmm
===============================================================================
