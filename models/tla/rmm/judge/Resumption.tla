------------------------------ MODULE Resumption ------------------------------
(* Where a Realm resumes. This is judged where the log has `pc`, and its Realms *)
(* do nothing but its stimuli.                                                  *)
EXTENDS Allowances

(* `pcs` is where the REC may next run, or empty if that is not known. `entry`  *)
(* is where it has asked to start another. Its last abort had the syndrome      *)
(* `esr` and the address `far`, and it has been given that abort at `elr`.      *)
(* `beyond` says that the address lay beyond the Realm's IPA width.             *)
\* @typeAlias: place = { pcs: Set(Str), entry: Set(Str), esr: Str, far: Str, elr: Set(Str), beyond: Bool };
\* @type: Set(Str) => $place;
StartingAt(pcs) == [pcs |-> pcs, entry |-> {}, esr |-> "", far |-> "", elr |-> {}, beyond |-> FALSE]

\* @type: $place => $place;
Advanced(place) ==
    StartingAt({LET at == AsIpa(pc) IN IpaWord([at EXCEPT !.offset = @ + 4]) : pc \in place.pcs})

\* @type: ($place, Set(Str)) => $place;
Injected(place, vectors) == [place EXCEPT !.pcs = vectors, !.elr = place.pcs]

\* IL, and the class of an unknown reason.
UnknownException == "0x2000000"

\* HVC traps with the next instruction as its return address, and A4.5 does not say which the Realm is given.
\* @type: ($place, $call, Set(Str)) => $place;
Undefined(place, call, vectors) ==
    LET elr == place.pcs \union IF Bits(call.esr, 26, 6) = 22 THEN Advanced(place).pcs ELSE {}
    IN  [StartingAt(vectors) EXCEPT !.esr = UnknownException, !.elr = elr]

\* @type: Str => Bool;
IsExternal(esr) == Bits(esr, 0, 6) \in {16} \union 19..23

\* A Realm is given its own mistakes and recoverable memory errors at once.
\* A5.2.7, A5.2.8
\* @type: ($place, $machine, $call, $results, Set(Str)) => $place;
Aborted(place, m, call, results, vectors) ==
    LET esr == IF call.esr # "" THEN call.esr
               ELSE IF results.runs \/ results.base # NoIpa THEN "0x90000004" ELSE "0x90000010"
        stopped == [StartingAt(place.pcs) EXCEPT !.esr = esr, !.far = IpaWord(call.ipa),
                       !.beyond = results.runs /\ ~InRange(RecOf(m, call).stage2, call.ipa)]
    IN  IF results.runs \/ (IsExternal(esr) /\ Bits(esr, 11, 2) = 0) THEN Injected(stopped, vectors) ELSE stopped

\* Whether the Host may inject an abort after a memory error is left open.
\* A4.2.3, A4.4
\* @type: ($place, $rec, $entryFlags, Set(Str)) => $place;
Reentered(place, rec, flags, vectors) ==
    IF flags.inject /\ rec.abort.kind # ""
    THEN IF place.esr = "" THEN StartingAt({})
         ELSE IF IsExternal(place.esr) THEN StartingAt(IF {} \in {place.pcs, vectors} THEN {} ELSE place.pcs \union vectors)
         ELSE Injected(place, vectors)
    ELSE IF flags.emulated THEN Advanced(place) ELSE place

\* Whether a call that has succeeded has the Realm take an exception. After a memory error it may or may not.
\* @type: (Int -> $place, $machine, $call, $results) => Set(Bool);
Excepts(places, m, call, results) ==
    CASE call.name = "INSTRUCTION" -> {call.latitude = "undefined"}
      [] call.name \in ByRealms /\ results.fault -> IF results.runs THEN {TRUE} ELSE IF results.base = NoIpa THEN BOOLEAN ELSE {FALSE}
      [] call.name = "REC_ENTER" /\ call.entry.inject /\ RecOf(m, call).abort.kind # "" ->
            LET esr == Get(places, call.rec.granule, StartingAt({})).esr IN IF esr = "" \/ IsExternal(esr) THEN BOOLEAN ELSE {TRUE}
      [] OTHER -> {FALSE}

\* `pc` is the one in REC_CREATE's parameters, if that is known.
\* @type: (Int -> $place, $machine, $call, Set(Str), Set(Str), $outcome) => (Int -> $place);
PlacesAfter(places, m, call, pc, vectors, outcome) ==
    LET rec == call.rec.granule
        target == call.target.granule
        place == Get(places, rec, StartingAt({}))
        results == outcome.results
    IN
    CASE call.name \in {"REALM_READ", "REALM_WRITE", "REALM_ABORT"} ->
            IF results.fault THEN Put(places, rec, Aborted(place, m, call, results, vectors)) ELSE places
      [] call.name \in {"IRQ", "FIQ", "SERROR"} -> places
      [] call.name = "INSTRUCTION" ->
            Put(places, rec, IF call.latitude = "undefined" THEN Undefined(place, call, vectors) ELSE Advanced(place))
      \* After an exit for an absent page, the Realm makes its call again.
      [] OTHER ->
            IF call.name \in ByRealms
            THEN IF results.exit = "SYNC" THEN places
                 ELSE Put(places, rec, [Advanced(place) EXCEPT !.entry = When(call.name = "CPU_ON", IpaWord(call.ipa))])
            ELSE IF outcome.failed # {} THEN places
            ELSE IF call.name = "REC_CREATE" THEN Put(places, rec, StartingAt(pc))
            ELSE IF call.name = "REC_DESTROY" THEN Drop(places, rec)
            ELSE IF call.name = "REC_ENTER" THEN Put(places, rec, Reentered(place, m.recs[rec], call.entry, vectors))
            ELSE IF call.name = "PSCI_COMPLETE" /\ outcome.next.recs[target].runnable # m.recs[target].runnable
            THEN Put(places, target, StartingAt(place.entry))
            ELSE places

(* What it takes for a Realm to run at `pc`, as Excuse. `el1` is ESR_EL1, FAR_EL1 *)
(* and ELR_EL1. An injected abort is taken from EL1, and is an external one      *)
(* (A5.2.7) or, beyond the IPA width, an address size fault (A5.2.8).            *)
\* @type: ($place, Str, Seq(Str)) => Str;
PlaceExcuse(place, pc, el1) ==
    LET status == Bits(el1[1], 0, 6)
        isExternal == status = 16 /\ (IsExternal(place.esr) \/ Flag(el1[1], 9))
        isTaken == /\ Bits(el1[1], 26, 6) = Bits(place.esr, 26, 6) + 1
                   /\ IsExternal(place.esr) \/ el1[2] = place.far
                   /\ el1[3] \in place.elr
    IN  IF pc = "" \/ place.pcs = {} THEN ""
        ELSE IF pc \notin place.pcs THEN Never
        ELSE IF place.elr = {} \/ Len(el1) # 3 THEN ""
        ELSE IF place.esr = UnknownException THEN (IF el1[1] = place.esr /\ el1[3] \in place.elr THEN "" ELSE Never)
        ELSE IF ~isTaken THEN Never
        ELSE IF isExternal THEN (IF place.beyond THEN ExternalBeyondIpa ELSE "")
        ELSE IF place.beyond /\ status \in 0..3 \union {41} THEN "" ELSE Never
=============================================================================
