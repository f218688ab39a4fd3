------------------------------ MODULE Rmm2Wishes ------------------------------
(* What a step of RMM 2.0 may not do, beside what Wishes has. *)
EXTENDS Promises, Lifecycles

\* A list begins at any of its page's entries, which is the one address that is not a page's.
\* @type: ($call, $call) => $call;
WithListAsPage(call, effect) ==
    IF call.name \in {"OP_MEM_DONATE", "OP_MEM_RECLAIM"} \/ effect.name \in {"DATA_DESTROY", "RTT_DATA_UNMAP", "RTT_UNPROT_UNMAP"}
    THEN [effect EXCEPT !.buffer = [@ EXCEPT !.offset = @ % 8]] ELSE effect

\* A range command tells of progress within its range, and no command uses a list beyond its page.
\* @type: ($call, $call, $results) => Bool;
GoesBeyond(call, effect, results) ==
    \/ /\ effect.top # NoIpa /\ results.top # NoIpa /\ results.exit = "" /\ effect.name # "RTT_SET_RIPAS"
       /\ ~Before(effect.ipa, results.top) \/ Before(effect.top, results.top)
    \/ call.name \in {"OP_MEM_DONATE", "OP_MEM_RECLAIM"} /\ call.buffer.offset + 8 * results.count > PageSize

\* The hardware ignores the low bits of a block's address, and so would reach granules that nobody has checked.
\* @type: ($call, $outcome) => Bool;
MapsMisalignedBlock(effect, outcome) ==
    /\ effect.size > 1 /\ outcome.results.top # NoIpa /\ effect.rd.granule \in DOMAIN outcome.next.realms
    /\ LET entry == LeafWalk(outcome.next, outcome.next.realms[effect.rd.granule].stage2, effect.ipa).entry IN
       entry.pages > 1 /\ entry.hipas \in {"ASSIGNED", "ASSIGNED_NS"} /\ ~StartsBlock(entry.granule, entry.pages)

\* Whether anybody can read a granule, if they map it.
\* @type: ($machine, Int) => Bool;
IsOpen(m, g) == StateOf(m, g) \in {"UNDELEGATED", "DATA"}

\* A granule that the RMM gives out has nothing of what it had before (A2.3.8), unless the Host's page is copied over it.
\* @type: ($machine, $call, $machine) => Bool;
ShowsRemnant(m, effect, next) ==
    effect.name # "DATA_CREATE" /\ \E g \in DOMAIN next.memory : IsOpen(next, g) /\ ~IsOpen(m, g)

\* A Realm that is granted an encryption context of its own has one, of those that there are.
\* @type: ($call, $attempt) => Bool;
MisrecordsContext(effect, attempt) ==
    /\ effect.name = "REALM_CREATE" /\ effect.flags = PrivateMec /\ attempt.outcome.failed = {}
    /\ effect.rd.granule \notin attempt.rmm.private \/ Cardinality(attempt.rmm.private) > Offer.privateMecs

\* What an object has on loan stays with it for as long as it exists. The RMM itself always does.
\* @type: ($rmm, $attempt) => Bool;
TakesLoanInUse(rmm, attempt) ==
    \E g \in DOMAIN rmm.loans :
        /\ rmm.loans[g].handle = ""
        /\ rmm.loans[g].object \in {NoGranule} \union DOMAIN attempt.outcome.next.realms \union DOMAIN attempt.outcome.next.recs
        /\ g \notin DOMAIN attempt.rmm.loans \/ attempt.rmm.loans[g] # rmm.loans[g]

\* The word that was last measured at each address of each new Realm.
\* @typeAlias: loaded = Int -> ($ipa -> $word);
\* @type: ($loaded, $call, $outcome) => $loaded;
LoadedAfter(loaded, effect, outcome) ==
    LET rd == effect.rd.granule IN
    IF outcome.failed # {} THEN loaded
    ELSE IF effect.name \in {"REALM_ACTIVATE", "REALM_TERMINATE"} THEN Drop(loaded, rd)
    ELSE IF effect.name # "DATA_CREATE" \/ outcome.next.realms[rd].state # "NEW" THEN loaded
    ELSE LET word == Load(outcome.next, effect.granule.granule, 0) IN
         PutUnless(loaded, rd, PutUnless(Get(loaded, rd, Empty), effect.ipa, IF effect.flags = 1 THEN word ELSE Zero, Zero), Empty)
===============================================================================
