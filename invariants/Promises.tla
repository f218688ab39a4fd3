------------------------------- MODULE Promises -------------------------------
(* What an active Realm is entitled to find at each protected address. A       *)
(* promise is fixed at activation, and from then on changes only by the        *)
(* Realm's own writes and requests. Its initial measurement is fixed too.      *)
EXTENDS Calls, Isolation

\* @typeAlias: promises = Int -> { words: $ipa -> $word, initial: $measurement };
\* No read may succeed where this is promised.
NoRam == Public("no RAM")

\* RAM that the Host has not backed yet must turn out to be zero.
\* @type: ($machine, Int, $ipa) => $word;
AsItStands(m, rd, ipa) ==
    LET entry == LeafWalk(m, m.realms[rd].stage2, ipa).entry
    IN  IF entry.ripas # "RAM" THEN NoRam
        ELSE IF entry.hipas = "ASSIGNED" THEN Load(m, MappedPa(entry, ipa).granule, ipa.offset) ELSE Zero

(* Whether a pending request lets the address change. Asking for RAM does not  *)
(* give up RAM that the Realm has, unless it also accepts destroyed pages.     *)
\* @type: ($machine, Int, $ipa, $word) => Bool;
IsAskedToChange(m, rd, ipa, promise) ==
    \E rec \in Values(m.recs) :
        /\ rec.rd = rd /\ ~Before(ipa, rec.request.next) /\ Before(ipa, rec.request.top)
        /\ rec.request.ripas = "EMPTY" \/ rec.request.consent \/ promise \in {NoRam, AnyWord}

(* What a step writes at a Realm's own wish: its store, the results of its call, *)
(* or the Host's reply to its host call. AnyWord is whatever then stands there.  *)
\* @typeAlias: write = { rd: Int, ipa: $ipa, word: $word };
\* @type: ($machine, $call, $outcome) => Set($write);
OwnWrites(m, call, outcome) ==
    LET rec == m.recs[call.rec.granule]
        Write(ipa, word) == {[rd |-> rec.rd, ipa |-> ipa, word |-> word]}
    IN  IF outcome.failed # {} \/ outcome.results.fault \/ outcome.results.exit # "" THEN {}
        ELSE IF call.name = "REALM_WRITE" THEN Write(call.ipa, [call.word EXCEPT !.owner = rec.rd])
        ELSE IF call.name \in {"REALM_CONFIG", "ATTESTATION_TOKEN_CONTINUE"} THEN Write(call.ipa, AnyWord)
        ELSE IF call.name = "REC_ENTER" /\ rec.pending.name = "HOST_CALL" THEN Write(rec.pending.block, AnyWord)
        ELSE {}

\* The promises in state `m`, given those before the step and what Realms wrote in it.
\* @type: ($machine, Set($ipa), $promises, Set($write)) => $promises;
PromisesIn(m, ipas, before, written) ==
    LET Promise(rd, ipa) ==
            LET old == IF rd \in DOMAIN before THEN before[rd].words[ipa] ELSE AnyWord
                writes == {write \in written : write.rd = rd /\ write.ipa = ipa}
                new == IF writes = {} THEN old ELSE (CHOOSE write \in writes : TRUE).word
            IN  IF IsAskedToChange(m, rd, ipa, old) THEN AnyWord
                ELSE IF new = AnyWord THEN AsItStands(m, rd, ipa) ELSE new
        active == {rd \in DOMAIN m.realms : m.realms[rd].state # "NEW" \/ rd \in DOMAIN before}
    IN  TLCEval([rd \in active |->
            [words |-> TLCEval([ipa \in {a \in ipas : IsProtected(m.realms[rd].stage2, a)} |-> Promise(rd, ipa)]),
             initial |-> IF rd \in DOMAIN before THEN before[rd].initial ELSE m.realms[rd].initial]])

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
