------------------------------ MODULE Triggers ------------------------------
(* A hint for Z3, under a quantifier: use the claim whenever `terms` occur.   *)
(* They are a tuple of applications of hidden operators or of parts of the    *)
(* state, which together have all of the bound variables. No hint can make a  *)
(* false claim provable.                                                      *)

\* @type: (a, Bool) => Bool;
Whenever(terms, claim) == claim
=============================================================================
