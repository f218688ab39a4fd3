------------------------------- MODULE Promises -------------------------------
(* What an active Realm is entitled to find at each protected address. A       *)
(* promise is fixed at activation, and from then on changes only by the        *)
(* Realm's own writes and RIPAS requests. No command reads it.                 *)
EXTENDS Machine, Isolation

\* @typeAlias: promises = Int -> ($ipa -> $word);
\* No read may succeed where this is promised.
NoRam == Public("no RAM")

\* RAM that the Host has not backed yet must turn out to be zero.
\* @type: ($machine, Int, $ipa) => $word;
AsItStands(m, rd, ipa) ==
    LET entry == Walk(m.tables, m.realms[rd].stage2, ipa, PageLevel).entry
    IN  IF entry.ripas # "RAM" THEN NoRam
        ELSE IF entry.hipas = "ASSIGNED" THEN Load(m, entry.granule, ipa.offset) ELSE Zero

(* Whether a pending request lets the address change. Asking for RAM does not  *)
(* give up RAM that the Realm has, unless it also accepts destroyed pages.     *)
\* @type: ($machine, Int, $ipa, $word) => Bool;
IsAskedToChange(m, rd, ipa, promise) ==
    \E rec \in Values(m.recs) :
        /\ rec.rd = rd /\ ~Before(ipa, rec.request.next) /\ Before(ipa, rec.request.top)
        /\ rec.request.ripas = "EMPTY" \/ rec.request.consent \/ promise \in {NoRam, AnyWord}

\* The promises in state `m`, given those before the step and what Realms wrote in it.
\* @type: ($machine, Set($ipa), $promises, Set({ rd: Int, ipa: $ipa })) => $promises;
PromisesIn(m, ipas, before, written) ==
    LET Promise(rd, ipa) ==
            LET old == IF rd \in DOMAIN before THEN before[rd][ipa] ELSE AnyWord
            IN  IF IsAskedToChange(m, rd, ipa, old) THEN AnyWord
                ELSE IF [rd |-> rd, ipa |-> ipa] \in written THEN SecretOf(rd)
                ELSE IF old = AnyWord THEN AsItStands(m, rd, ipa) ELSE old
        active == {rd \in DOMAIN m.realms : m.realms[rd].state = "ACTIVE"}
    IN  TLCEval([rd \in active |->
            TLCEval([ipa \in {a \in ipas : IsProtected(m.realms[rd].stage2, a)} |-> Promise(rd, ipa)])])

\* A destroyed Realm's data belongs to no later Realm, even one with the same RD.
Departed == -2

\* @type: $machine => $machine;
WithOrphansLabelled(m) ==
    LET \* @type: $word => $word;
        Labelled(word) == IF word.owner \in DOMAIN m.realms \union {Nobody} THEN word
                          ELSE [word EXCEPT !.owner = Departed]
    IN  [m EXCEPT !.memory = TLCEval([g \in DOMAIN m.memory |->
            TLCEval([offset \in DOMAIN m.memory[g] |-> Labelled(m.memory[g][offset])])])]
=============================================================================
