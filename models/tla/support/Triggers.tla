------------------------------ MODULE Triggers ------------------------------
(* A hint for Z3, under a quantifier: use the claim whenever `terms` occur.   *)
(* They are a tuple of applications of hidden operators or of parts of the    *)
(* state, which together have all of the bound variables. No hint can make a  *)
(* false claim provable.                                                      *)

\* @type: (a, Bool) => Bool;
Whenever(terms, claim) == claim

(* A hint within a step: prove it separately for each of `values`, which are *)
(* written out. That `value` is one of them is then an obligation.           *)
\* @type: (a, Set(a)) => Bool;
Separately(value, values) == TRUE
=============================================================================
