---------------------------------- MODULE Wipes ----------------------------------
(* `rmm` wipes with zeros, but a firmware may leave another pattern (A2.2.4).     *)
(* A word whose halves are equal counts as one, unless the log has stored it in   *)
(* a Realm or in a granule that was then delegated. Any other word cannot be told *)
(* from what is left of the RMM's own objects.                                    *)
EXTENDS Readings

\* `open` has the granules that were wiped, each with the offsets that have been set to zero since.
\* @typeAlias: wipes = { open: Int -> Set(Int), stored: Set(Str) };
\* @type: $wipes;
NoWipes == [open |-> Empty, stored |-> {}]

\* @type: Str => Bool;
IsPattern(word) ==
    /\ IsKnown(word) /\ word # Zero.value
    /\ Bits(word, 0, 16) = Bits(word, 32, 16) /\ Bits(word, 16, 16) = Bits(word, 48, 16)

\* Where an access that did not fault has gone.
\* @type: ($machine, $call) => $pa;
Reached(m, call) ==
    IF call.name \in {"HOST_READ", "HOST_WRITE"} THEN call.granule
    ELSE MappedPa(LeafWalk(m, RecOf(m, call).stage2, call.ipa).entry, call.ipa)

\* @type: ($wipes, $pa, $word) => $wipes;
Written(wipes, pa, word) ==
    IF word.value # Zero.value \/ pa.granule \notin DOMAIN wipes.open THEN wipes
    ELSE [wipes EXCEPT !.open = Put(@, pa.granule, @[pa.granule] \union {pa.offset})]

\* After a call that has succeeded. A page that the RMM writes to is judged as zeros from then on.
\* @type: ($wipes, $machine, $call, $results) => $wipes;
WipesAfter(wipes, m, call, results) ==
    LET granule == call.granule.granule
        \* @type: Set($word) => $wipes;
        Storing(words) == [wipes EXCEPT !.stored = @ \union {w.value : w \in {word \in words : IsPattern(word.value)}}]
        rec == RecOf(m, call)
        block == LeafWalk(m, rec.stage2, rec.pending.block).entry
    IN
    CASE call.name \in {"GRANULE_UNDELEGATE", "DATA_CREATE_UNKNOWN"} -> [wipes EXCEPT !.open = Put(@, granule, {})]
      [] call.name = "GRANULE_DELEGATE" -> [Storing(Values(Contents(m, granule))) EXCEPT !.open = Drop(@, granule)]
      [] call.name = "DATA_DESTROY" ->
            [Storing(Values(Contents(m, results.granule.granule))) EXCEPT !.open = Drop(@, results.granule.granule)]
      [] call.name = "DATA_CREATE" -> Storing(Values(call.words))
      [] call.name = "HOST_WRITE" /\ ~results.fault -> Written(wipes, call.granule, call.word)
      [] call.name = "REALM_WRITE" /\ ~results.fault -> Written(Storing({call.word}), Reached(m, call), call.word)
      [] call.name = "REALM_CONFIG" /\ results.runs -> [wipes EXCEPT !.open = Drop(@, Reached(m, call).granule)]
      [] call.name = "REC_ENTER" ->
            [wipes EXCEPT !.open = DropAll(@, {call.buffer.granule}
                                              \union When(rec.pending.name = "HOST_CALL" /\ IsRam(block),
                                                          MappedPa(block, rec.pending.block).granule))]
      [] OTHER -> wipes

\* For a read of which the model has zero.
\* @type: ($wipes, $machine, $call, Str) => Bool;
MayBeWiped(wipes, m, call, word) ==
    /\ IsPattern(word) /\ word \notin wipes.stored
    /\ call.name = "REALM_READ" => IsUsable(LeafWalk(m, RecOf(m, call).stage2, call.ipa).entry)
    /\ LET pa == Reached(m, call) IN pa.granule \in DOMAIN wipes.open /\ pa.offset \notin wipes.open[pa.granule]
=============================================================================
