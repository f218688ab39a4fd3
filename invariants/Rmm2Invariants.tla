---------------------------- MODULE Rmm2Invariants ----------------------------
(* For `rmm2`, in addition to those of `rmm`. *)
EXTENDS Rmm2, SequentialInvariants, OperationInvariants

\* A DELEGATED granule is not zero, but nobody sees it before it has been wiped.
NeverSeenUnwiped == "wiping" \notin brokenWishes

\* Where a Realm's measurement has a page, the Realm would find that page at its activation, or no RAM.
Substitutions ==
    UNION {{[action |-> "SUBSTITUTED", args |-> Given([NoCall EXCEPT !.rd = Pa(rd), !.ipa = ipa], NoCall),
             promised |-> loaded[rd][ipa], word |-> AsItStands(machine, rd, ipa)] :
               ipa \in {each \in DOMAIN loaded[rd] : AsItStands(machine, rd, each) \notin {NoRam, loaded[rd][each]}}} :
           rd \in DOMAIN loaded}
MeasuredPagesStay == Substitutions = {}
===============================================================================
