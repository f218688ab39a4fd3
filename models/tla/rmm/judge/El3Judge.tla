------------------------------- MODULE El3Judge -------------------------------
(* Holds the events of one call to EL3 against `delegation`'s program. Further *)
(* invalidations and flushes are harmless, and allowed anywhere.               *)
EXTENDS Machine, El3, Words

CONSTANT
    \* The kinds of step that the log records. Any other is taken to have happened unseen.
    \* @type: Set(Str);
    Recorded

\* @typeAlias: el3Call = { granule: Int, todo: Seq($instruction), ok: Bool, valid: Bool };
\* @type: $el3Call;
NoEl3Call == [granule |-> NoGranule, todo |-> <<>>, ok |-> FALSE, valid |-> FALSE]

\* Calls do not overlap, so the check's result is known at the start.
\* @type: ($machine, Str, Str, $pa) => $el3Call;
El3Begun(m, world, direction, pa) ==
    LET ok == Transition(Gpi(m, pa.granule), world, direction).ok
        \* @type: $instruction => Bool;
        IsRecorded(instruction) == instruction.op \in Recorded
    IN  IF pa.offset # 0 \/ ~IsMemory(pa) THEN NoEl3Call
        ELSE [granule |-> pa.granule, ok |-> ok, valid |-> TRUE,
              todo |-> SelectSeq(IF ok THEN Program(world, direction) ELSE Locking \o Unlocking,
                                 IsRecorded)]

\* @type: ($el3Call, Str, Str, Str, Str) => Bool;
IsNextStep(call, op, space, paWord, sizeWord) ==
    LET pa == AsPa(paWord)
        size == AsPa(sizeWord)
        covers == \/ size.high > 0 /\ pa.high = 0 /\ pa.granule <= call.granule
                  \/ pa.high = 0 /\ pa.offset = 0 /\ (call.granule - pa.granule) \in 0..(size.granule - 1)
    IN  /\ call.todo # <<>>
        /\ Head(call.todo) = [op |-> op, space |-> space]
        /\ op = "write" => pa = Pa(call.granule) /\ size = Pa(1)
        /\ op \in {"invalidate", "flush"} => covers

\* An address that EL3 does not manage may be refused before the lock is taken, or after.
\* @type: ($el3Call, Str) => Bool;
IsHarmless(call, op) == op \in {"invalidate", "flush"} \/ (~call.valid /\ op \in {"lock", "unlock"})
=============================================================================
